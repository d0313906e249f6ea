"""The named constraints and paths. All are formulas; no result is written here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..parametrisations import GARDNER, PARAMETRISATIONS, coordinates, rename, suited

Box = tuple[float, float, float, float]  # lower and upper bound of the first variable, then the second


@dataclass(frozen=True)
class Coordinates:
    """New coordinates n1, n2 of the plane, as formulas of v1 and v2. `a` is the power's exponent."""

    label: str
    formulas: str
    symbols: tuple[str, str]
    units: tuple[str, str] = ("", "")


@dataclass(frozen=True, eq=False)
class Constraint:
    label: str
    equation: str  # in the physical variables; it only names the curve
    parametrisations: tuple[str, ...]
    # The equation L = R as the paper writes it in a parametrisation, or on one of its paths. Where
    # none is given, it is the curve solved for n2.
    sides: Mapping[str | tuple[str, str], str] = field(default_factory=dict)
    box: Box = (0.5, 2.5, 0.5, 2.5)
    symbols: tuple[str, str] = ("v₁", "v₂")
    units: tuple[str, str] = ("km/s", "km/s")
    cells: int = 2  # each cell but the first meets the equation as v2


def named_coordinates(name: str) -> Coordinates:
    """One that changes the density reads v2 as the density."""
    entry = PARAMETRISATIONS[name]
    formulas = coordinates(name, ("v1", "v2")) if entry.density == "rho" else coordinates(name, ("v1",), "v2")
    return Coordinates(entry.label, formulas, entry.symbols, entry.units)


# The band is |g| < ε, where the constraint reads L = R.
PAPER_PATHS = {
    "linear": "l - r",
    "reciprocal": "1/l - 1/r",
    "quadratic": "l^2 - r^2",
    "inverse": "l - r",  # with L and R of the velocity form
    "perpendicular": "l - r",  # with L − R the distance from the curve
}
PATHS = PAPER_PATHS | {"typed": "l - r"}  # with L and R the equation's own sides, as they were written

_CELL_BY_CELL = suited(velocity=True)
_TWO_VELOCITIES = suited(velocity=True, pair=True)
_EQUAL = Constraint(
    "v₁ = v₂", "v1 = v2", _TWO_VELOCITIES, {**dict.fromkeys(_CELL_BY_CELL, "n1 = n2"), "w": "n1^2 = 4n2"}
)

CONSTRAINTS = {
    "v1=2v2": Constraint(
        "v₁ = 2v₂",
        "v1 = 2v2",
        _TWO_VELOCITIES,
        {
            "velocity": "n1 = 2n2",
            "slowness": "2n1 = n2",
            "w": "2n1^2 = 9n2",
            "log": "n1 = n2 + log(2)",
            "power": "n1 = 2^a n2",
            ("velocity", "reciprocal"): "n1/2 = n2",
            ("slowness", "reciprocal"): "n1 = n2/2",
            ("w", "reciprocal"): "n1^2/9 = n2/2",
        },
    ),
    "v2=1.5": Constraint(
        "v₂ = 1.5 km/s",
        "v2 = 1.5",
        _TWO_VELOCITIES,
        {
            "velocity": "n2 = 1.5",
            "slowness": "n2 = 2/3",
            "w": "n1 = 1.5 + 2n2/3",
            "log": "n2 = log(1.5)",
            "power": "n2 = 1.5^a",
        },
    ),
    "v1=v2": _EQUAL,
    "gardner": Constraint(
        "Gardner’s relation",
        rename(GARDNER, vp="v1", rho="v2"),
        suited(density=True),
        {"velocity": "n2 = 0.31 (1000n1)^0.25", "impedance": "n2 = 0.31 n1 (1000n1)^0.25"},
        (1.0, 3.0, 1.0, 3.0),
        ("v", "ρ"),
        ("km/s", "g/cm³"),
    ),
    "block-2x2": replace(_EQUAL, label="2 × 2 block of cells", parametrisations=_CELL_BY_CELL, cells=4),
    "block-4x4": replace(_EQUAL, label="4 × 4 block of cells", parametrisations=_CELL_BY_CELL, cells=16),
}

READINGS = {"tie": "Tie the cells (condition)", "average": "Average the cells (push forward)"}
