"""`conditional`: the density along a constraint, for a parametrisation and a way of approach."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from numpy.typing import ArrayLike

from ..arrays import Array
from ..errors import InputError
from .average import average_density
from .catalogue import READINGS, Box
from .density import Density
from .limit import Limit, Status, band_density, find_limit
from .space import Space, build_space


@dataclass(frozen=True, eq=False, repr=False)
class Conditional:
    """The density of `variable`. Unless the status is "proper" there is none, and its moments are None."""

    space: Space
    limit: Limit  # as ε → 0, whatever `epsilon` is
    epsilon: float | None
    density: Density | None
    averaged: bool = False

    @property
    def status(self) -> Status:
        return "proper" if self.density else self.limit.status

    @property
    def variable(self) -> str:
        """ "v1", or "v2" for a curve that can only be read along that."""
        return self.space.curve.variables[0]

    @property
    def support(self) -> tuple[float, float]:
        lower, upper = (self.density.lower, self.density.upper) if self.density else self.limit.ends[[0, -1]]
        return float(f"{lower:.10g}"), float(f"{upper:.10g}")

    @property
    def mean(self) -> float | None:
        return self.density.mean if self.density else None

    @property
    def sd(self) -> float | None:
        return self.density.sd if self.density else None

    @property
    def mode(self) -> float | None:
        """The MAP per unit of `variable`; None too if the density has a flat top."""
        return self.density.mode if self.density else None

    def pdf(self, x: ArrayLike) -> Array:
        if not self.density:
            raise InputError(f"There is no density: the limit is {self.status}. A finite epsilon has one.")
        return self.density.pdf(x)

    def summary(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("status", "variable", "support", "mean", "sd", "mode")}

    def __repr__(self) -> str:
        return f"Conditional({', '.join(f'{name}={value!r}' for name, value in self.summary().items())})"

    def _repr_html_(self) -> str:
        shown = {
            name: f"{value:.6g}" if isinstance(value, float) else value
            for name, value in self.summary().items()
        }
        rows = "".join(f"<tr><th>{name}</th><td>{value}</td></tr>" for name, value in shown.items())
        caption = html.escape(f"{self.space.constraint.label} in {self.space.parametrisation.formulas}")
        return f"<table><caption>{caption}</caption>{rows}</table>"


def conditional(
    constraint: str,
    parametrisation: str,
    path: str = "linear",
    epsilon: float | None = None,
    *,
    power: float = 2.0,
    reading: str = "tie",
    mirror: bool = False,
    prior: str = "1",
    box: Sequence[float] | None = None,
) -> Conditional:
    """The density left on a constraint as the band |g| < ε closes on it, or at a given `epsilon`.

    Each of the first three arguments is a name from `catalogue`, or typed in v1 and v2: an equation, two
    new coordinates, and the band function g. `power` is a in vᵃ. `reading` says whether a block's cells
    are tied or averaged. `mirror` keeps the far side of a map that folds. `prior` is the full-space
    density, and `box` its bounds: v1's lower and upper, then v2's.
    """
    if reading not in READINGS:
        raise InputError(f"The reading must be one of {', '.join(READINGS)}.")
    if epsilon is not None and not 0.0 < epsilon < float("inf"):
        raise InputError("epsilon must be a positive number; leave it out for the limit.")
    if not abs(power) <= 10.0:
        raise InputError("The power must be from -10 to 10.")
    bounds = None if box is None else tuple(box)
    space, limit = _solved(constraint, parametrisation, path, float(power), mirror, prior, bounds)
    if reading == "average":
        if space.constraint.cells == 2:
            raise InputError("Only a block of cells can be averaged.")
        return Conditional(space, limit, None, _averaged(space), averaged=True)
    if epsilon is not None:
        return Conditional(space, limit, float(epsilon), band_density(space, limit, float(epsilon)))
    return Conditional(space, limit, None, limit.density if limit.status == "proper" else None)


@lru_cache(maxsize=512)
def _solved(
    constraint: str, parametrisation: str, path: str, power: float, mirror: bool, prior: str, box: Box | None
) -> tuple[Space, Limit]:
    space = build_space(constraint, parametrisation, path, power, mirror, prior, box)
    return space, find_limit(space)


_averaged = lru_cache(maxsize=32)(average_density)
