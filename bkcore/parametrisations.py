"""The only table of parametrisations, and of named relations. All are formulas; no result is written here.

Nothing here imports NumPy, so that settings and help can list the names.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

SMALLEST_POWER = 1e-3  # nearer to zero, vᵃ stands for ln v, which is its limit


@dataclass(frozen=True)
class Parametrisation:
    """New coordinates for a unit (a layer or a cell), as formulas of its physical variables."""

    label: str
    short: str  # for a crowded axis
    symbols: tuple[str, str]  # of the new coordinates of two velocities or, failing that, of v and ρ
    units: tuple[str, str] = ("", "")
    velocity: str = "v"  # takes the place of each velocity v; `a` is a power that the user chooses
    density: str = "rho"  # takes the place of the density; here v is the P velocity
    pair: str = ""  # takes the place of two velocities v1, v2 together, and suits nothing else
    compared: bool = True  # an inversion that it suits runs it without being asked


# The first is the physical variables themselves. Colours follow this order, so add new ones at the end.
PARAMETRISATIONS = {
    "velocity": Parametrisation("Velocity", "v", ("v₁", "v₂"), ("km/s", "km/s")),
    "slowness": Parametrisation("Slowness", "1/v", ("s₁", "s₂"), ("s/km", "s/km"), velocity="1/v"),
    "w": Parametrisation("Sum and product", "w", ("w₁", "w₂"), ("km/s", "km²/s²"), pair="v1 + v2, v1 v2"),
    "impedance": Parametrisation("Impedance", "I", ("v", "I"), ("km/s", "km/s · g/cm³"), density="v*rho"),
    "log": Parametrisation("Logarithm", "ln v", ("ln v₁", "ln v₂"), velocity="log(v)", compared=False),
    "power": Parametrisation("Power", "vᵃ", ("v₁ᵃ", "v₂ᵃ"), velocity="v^a", compared=False),
}

VP_OVER_VS = 1.73
GARDNER = "rho = 0.31*(1000*vp)^0.25"  # g/cm³ and km/s (Gardner, Gardner & Gregory, 1974)


def fixed_ratio(vp_over_vs: float = VP_OVER_VS) -> str:
    """The paper's relation among vp, vs and rho: a fixed vp/vs, and Gardner's density."""
    return f"vp = {float(vp_over_vs)!r}*vs; {GARDNER}"


RELATIONS = {
    "gardner": fixed_ratio(),
    # Brocher (2005), equations 9 and 1; fitted for vs up to 4.5 km/s, and vp from 1.5 to 8.5 km/s.
    "brocher": "vp = 0.9409 + 2.0947*vs - 0.8206*vs^2 + 0.2683*vs^3 - 0.0251*vs^4; "
    "rho = 1.6612*vp - 0.4721*vp^2 + 0.0671*vp^3 - 0.0043*vp^4 + 0.000106*vp^5",
}


def suited(*, velocity: bool = False, density: bool = False, pair: bool = False) -> tuple[str, ...]:
    """The physical parametrisation, then each that changes a kind of variable that the problem ties."""
    physical, *others = PARAMETRISATIONS
    changing = (
        name
        for name in others
        if (velocity and PARAMETRISATIONS[name].velocity != "v")
        or (density and PARAMETRISATIONS[name].density != "rho")
        or (pair and PARAMETRISATIONS[name].pair)
    )
    return physical, *changing


def coordinates(name: str, velocities: Sequence[str], density: str = "", power: float | None = None) -> str:
    """A parametrisation's formulas for variables of these names. The P velocity is `vp`, or else the first.

    ``coordinates("slowness", ("vp", "vs"), "rho")`` is "1/vp, 1/vs, rho". With no `power`, `a` is left in.
    """
    entry = PARAMETRISATIONS[_limit_of(name, power)]
    exponent = "a" if power is None else f"({float(power)!r})"
    if entry.pair:
        return rename(entry.pair, v1=velocities[0], v2=velocities[1])
    formulas = [rename(entry.velocity, v=each, a=exponent) for each in velocities]
    if density:
        formulas.append(
            rename(entry.density, v="vp" if "vp" in velocities else velocities[0], rho=density, a=exponent)
        )
    return ", ".join(formulas)


def rename(formula: str, **names: str) -> str:
    """The formula with some of its names replaced."""
    return re.sub(r"[A-Za-z]\w*", lambda word: names.get(word[0], word[0]), formula)


def _limit_of(name: str, power: float | None) -> str:
    return "log" if name == "power" and power is not None and abs(power) < SMALLEST_POWER else name
