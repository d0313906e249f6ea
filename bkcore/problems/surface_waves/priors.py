"""The parametrisations, and the prior on vs that the rule gives each along the constraint."""

from collections.abc import Callable

from ...arrays import Array
from ...bands.relation import read_relation
from ...bands.rule import recipe_weight
from ...parametrisations import coordinates, fixed_ratio

PARAMETRISATIONS: dict[str, tuple[str, ...]] = {
    "velocity": ("vp", "vs", "rho"),
    "slowness": ("1/vp", "1/vs", "rho"),
    "impedance": ("vp", "vs", "rho*vp"),
}
PAPER_POWERS = (2.0, 1.0, 0.5, -0.5, -1.0, -2.0)  # Figure 22


def with_power(power: float) -> tuple[str, ...]:
    return tuple(coordinates("power", ("vp", "vs"), "rho", power).split(", "))


def power_name(power: float) -> str:
    return {1.0: "velocity", -1.0: "slowness"}.get(power, f"power {power:g}")


def prior(coordinates: tuple[str, ...], vp_vs: float) -> Callable[[Array], Array]:
    """The unnormalised density of vs, once vp = (vp/vs) × vs and Gardner's relation are imposed."""
    relation = read_relation(fixed_ratio(vp_vs), ("vp", "vs", "rho"))
    return lambda vs: recipe_weight(relation, ", ".join(coordinates), vs[..., None])
