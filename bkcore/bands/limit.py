"""The density that a band leaves on its curve: in the limit ε → 0, and at a finite width."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .curve import boundaries
from .density import Density, Function
from .rule import limit_weight
from .slices import MOST_PIECES, band_values, intervals
from .space import Space

Status = Literal["proper", "improper", "undefined"]

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)
_MOST_PANELS = 100_000  # in one round over all slices


@dataclass(frozen=True, eq=False)
class Limit:
    status: Status
    weight: Function  # never normalised
    ends: Array  # of each stretch of the support
    density: Density | None  # if it is undefined, this is the band's own limit; if improper, None
    pole: float | None  # where an improper weight diverges
    other_curve: bool  # g is also zero somewhere else, and the band holds that too


def find_limit(space: Space) -> Limit:
    curve = space.curve
    order = _order_of_zero(space)
    other_curve = order == 1 and _has_other_roots(space)

    def roots(x: Array) -> Array:
        return intervals(space.band, x)[..., 0] if other_curve else curve.height(x)[:, None]

    def weight(x: Array) -> Array:
        y = roots(x)
        rows = np.nonzero(np.isfinite(y))[0]
        along, y = x[rows], y[np.isfinite(y)]
        # The conditions of a block are alike and separate, so their Jacobian is diagonal.
        jacobian = _steepness(space, along, y, order)[:, None, None] * np.eye(space.constraint.cells - 1)
        return np.bincount(rows, limit_weight(space.prior_at(along, y), jacobian), x.size)

    ends = boundaries(lambda x: np.isfinite(roots(x)[:, 0]), curve.probes) if other_curve else curve.ends
    density = Density(weight, ends[0], ends[-1], [*ends, *curve.ends])
    if not 0.0 < density.total < np.inf:
        raise InputError(
            "The prior times the band's width is zero, or too large to hold, all along the curve."
        )
    status: Status = "undefined" if order > 1 else "proper" if density.pole is None else "improper"
    return Limit(status, weight, ends, density if density.pole is None else None, density.pole, other_curve)


def band_density(space: Space, limit: Limit, epsilon: float) -> Density:
    """The exact density of the free variable, given that |g| < ε."""
    band = space.band._replace(epsilon=epsilon)

    def mass(x: Array) -> Array:
        pieces = _countable(intervals(band, x))
        rows = np.nonzero(np.isfinite(pieces[..., 0]))[0]
        start, end = pieces[np.isfinite(pieces[..., 0])].T
        return np.bincount(rows, _prior_mass(space, x[rows], start, end), x.size) ** (
            space.constraint.cells - 1
        )

    # Every slice through the curve must meet the band, or the band's edges have not been found.
    x, y = space.curve.points
    pieces, slack = intervals(band, x), 1e-9 * np.ptp(band.box[2:])
    if ((pieces[..., 0] <= y[:, None] + slack) & (pieces[..., 1] >= y[:, None] - slack)).any(
        axis=1
    ).mean() < 0.95:
        raise InputError("The band cannot be traced: g changes too fast beside the curve. Shrink the box.")
    ends = boundaries(
        lambda x: np.isfinite(intervals(band, x)[:, 0, 0]), np.union1d(space.curve.probes, x[::4])
    )
    # A thin band rounds off the limit's steps and poles, on a scale that even nodes would miss.
    scales = (ends[-1] - ends[0]) * np.outer([-1, 1], 0.1 ** np.arange(2, 9)).ravel()
    features = [*np.add.outer(limit.ends, scales[np.abs(scales) > 1e-4 * np.ptp(ends)]).ravel(), *limit.ends]
    features += [] if limit.pole is None else list(limit.pole + scales)
    density = Density(mass, ends[0], ends[-1], [*ends, *features], tolerance=2e-7)
    widest = np.nanmax(np.diff(intervals(band, np.r_[x[::8], density.x[::16]])))
    if not 0.0 < density.total < np.inf or widest < 1e-12 * max(map(abs, band.box[2:])):
        raise InputError("This band is too thin for the computer's numbers to resolve; raise ε or rescale g.")
    return density


def _prior_mass(space: Space, x: Array, start: Array, end: Array) -> Array:
    """∫ p dy over each interval, on twice as many panels until it settles."""
    width = end - start
    if space.prior.kind == "number":
        return space.prior.value * width
    mass, rows = np.full(x.size, np.inf), np.arange(x.size)
    panels = 1 + int(8 * width.max(initial=0.0) / np.ptp(space.curve.box[2:]))
    while rows.size:
        if panels * rows.size > _MOST_PANELS:
            raise InputError("The prior is too sharply peaked to integrate across this band. Shrink the box.")
        shares = ((np.arange(panels)[:, None] + 0.5 * (1.0 + _NODES)) / panels).ravel()
        values = space.prior_at(x[rows, None], start[rows, None] + width[rows, None] * shares)
        coarse = mass[rows]
        mass[rows] = width[rows] * (values @ np.tile(_WEIGHTS, panels)) / (2 * panels)
        rows, panels = rows[np.abs(mass[rows] - coarse) > 1e-6 * mass.max()], 2 * panels
    return mass


def _countable(pieces: Array) -> Array:
    if np.isinf(pieces).any():
        raise InputError(f"The band falls into more than {MOST_PIECES} strips side by side; shrink the box.")
    return pieces


def _steepness(space: Space, x: Array, y: Array, order: int) -> Array:
    """|∂g/∂y|. Where g vanishes to a higher order k, the band's width follows |∂ᵏg/∂yᵏ|^(1/k)."""
    if order == 1:
        return band_values(space.band, x, y)[1]
    step = 1e-4 * np.ptp(space.curve.box[2:]) * np.array([[-1.0], [1.0]])
    return np.abs(band_values(space.band, x, y + step)[1]).mean(axis=0) ** (1.0 / order)


def _order_of_zero(space: Space) -> int:
    """k, where g grows as the kth power of the distance from the curve."""
    x, y = space.curve.points
    bottom, top = space.curve.box[2:]
    scale = np.minimum(top - bottom, y) if bottom > 0 else top - bottom  # a box may span decades
    steps = scale * np.array([[0.0], [2e-5], [4e-5]])
    values, slopes = np.abs(band_values(space.band, x, y + steps))
    with np.errstate(all="ignore"):
        ratios = np.nan_to_num([values[0] / values[1], np.log2(values[2] / values[1])], nan=1e3)
    off_curve, growth = np.median(ratios, axis=1)
    if not off_curve < 0.01:
        raise InputError("The band function must be zero all along the constraint, and not zero beside it.")
    if not abs(growth - round(growth)) < 0.1 or growth < 0.5 or not np.isfinite(slopes[1]).any():
        raise InputError("The band function must be smooth across the constraint.")
    return round(growth)


def _has_other_roots(space: Space) -> bool:
    x = space.curve.probes[1::4]
    roots = _countable(intervals(space.band, x))[..., 0]
    distance = np.abs(roots - space.curve.height(x)[:, None])
    return bool((np.isfinite(roots) & ~(distance < 1e-6 * np.ptp(space.curve.box[2:]))).any(axis=1).sum() > 1)
