"""`conditional`: the density along a constraint, for a parametrisation and a way of approach."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from ..arrays import Array
from ..errors import InputError
from .average import average_density
from .catalogue import READINGS, Box
from .density import Density
from .limit import Limit, Status, band_density, find_limit
from .space import Space, build_space
from .text import band_text
from .work import FOR_BAND, FOR_LIMIT, allowance, left

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Conditional:
    """The density of `variable`. Unless the status is "proper" there is none, and its moments are None."""

    space: Space
    limit: Limit  # as ε → 0, whatever `epsilon` is
    epsilon: float | None
    density: Density | None
    averaged: bool = False
    solve_typed: "Callable[[], Conditional] | None" = None  # the same problem on the path "typed"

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
        """The MAP per unit of `variable`; None too if the density has a flat top, or several `modes`."""
        return self.density.mode if self.density else None

    @property
    def modes(self) -> tuple[float, ...]:
        """The places where the density is highest."""
        return self.density.modes if self.density else ()

    @property
    def band(self) -> str | None:
        """The band that was used, such as "|v2/v1 - 1| < 0.1". An averaged block has none."""
        return None if self.averaged else band_text(self.space, self.epsilon)

    @cached_property
    def typed(self) -> "Conditional | None":
        """On the default path: the answer for the equation's left side less its right, if that differs."""
        try:
            other = self.solve_typed() if self.solve_typed else None
        except InputError:
            return None  # The sides as written make no usable band, so there is no second answer.
        if other is None:
            return None
        same_width = other.epsilon == self.epsilon
        alike = (
            _alike(self.density, other.density)
            if same_width
            else _alike(self.limit.density, other.limit.density)
        )
        return None if alike else other

    def pdf(self, x: ArrayLike) -> Array:
        if not self.density:
            raise InputError(
                f"There is no density: the limit is {self.status}. A band of finite epsilon may have one."
            )
        return self.density.pdf(x)

    def summary(self) -> dict[str, Any]:
        """The results by name. "typed" holds those of `typed`, where there is one."""
        names = ("status", "variable", "support", "mean", "sd", "mode", "modes", "band")
        results = {name: getattr(self, name) for name in names}
        return results | ({"typed": self.typed.summary()} if self.typed else {})

    def __repr__(self) -> str:
        return f"Conditional({', '.join(f'{name}={value!r}' for name, value in self.summary().items())})"

    def to_frame(self) -> "pd.DataFrame":
        """A row for this path, and one for the path "typed" where its answer differs."""
        import pandas as pd  # slow to import, and only this needs it

        rows = {each.space.path: each.summary() for each in (self, self.typed) if each}
        return pd.DataFrame.from_dict(rows, orient="index").drop(columns="typed", errors="ignore")

    def _repr_html_(self) -> str:
        return str(self.to_frame().to_html())


def _alike(first: Density | None, second: Density | None) -> bool:
    """Whether two exact answers are the same, to the accuracy to which they were checked."""
    if not (first and second):
        return first is second
    some = slice(None, None, 1 + first.x.size // 200)
    apart = float(
        first.widths[some]
        @ abs(second.pdf(first.x[some]) - first.y[some])
        / (first.widths[some] @ first.y[some])
    )
    moved = max(abs(first.mean - second.mean), abs(first.sd - second.sd)) / first.sd
    return bool(max(apart, moved) < 1e-4)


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
    new coordinates, and the band function g. The path "typed" takes for g the equation's left side less
    its right, as written; on the other named paths the equation only names the curve.

    `power` is a in vᵃ. `reading` says whether a block's cells are tied or averaged. `mirror` keeps the far
    side of a map that folds. `prior` is the full-space density, and `box` its bounds: v1's lower and upper,
    then v2's. An answer that fails its checks raises `InputError`, as bad input does.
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
    density, unspent = _density(space, limit, epsilon, FOR_BAND)
    as_typed = (constraint, parametrisation, "typed", float(power), False, prior, bounds)
    typed = partial(_typed, as_typed, epsilon, unspent) if space.path == "linear" else None
    return Conditional(space, limit, epsilon and float(epsilon), density, solve_typed=typed)


def _density(
    space: Space, limit: Limit, epsilon: float | None, operations: float
) -> tuple[Density | None, float]:
    """The density at this ε or in the limit, and how many of the operations are left."""
    if epsilon is None:
        return limit.density if limit.status == "proper" else None, operations
    with allowance(operations):
        return band_density(space, limit, float(epsilon)), left()


def _typed(problem: tuple[Any, ...], epsilon: float | None, operations: float) -> Conditional:
    """A problem at this ε if that can be solved in the operations left, and otherwise in the limit."""
    space, limit = _solved(*problem)
    try:
        return Conditional(space, limit, epsilon, _density(space, limit, epsilon, operations)[0])
    except InputError:
        return Conditional(space, limit, None, _density(space, limit, None, operations)[0])


@lru_cache(maxsize=512)
@allowance(FOR_LIMIT)
def _solved(
    constraint: str, parametrisation: str, path: str, power: float, mirror: bool, prior: str, box: Box | None
) -> tuple[Space, Limit]:
    space = build_space(constraint, parametrisation, path, power, mirror, prior, box)
    return space, find_limit(space)


_averaged = lru_cache(maxsize=32)(average_density)
