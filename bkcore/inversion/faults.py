"""What can be wrong with a relation or a parametrisation, found before any sampling and named."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..bands.relation import Relation
from ..bands.rule import jacobians, recipe_weight
from ..errors import InputError
from .curve_prior import SHARES
from .prior import spread_points

PROBES = 2**14  # for several free variables
SLACK = 1e-12  # A relation that just touches a bound has not left it.


class Kept(NamedTuple):
    """The part of one unit's box where the relation keeps within the bounds."""

    ranges: Array  # (free, 2)
    whole: bool  # it keeps within them all through those ranges
    note: str  # empty if nothing is lost


def within(values: Array, limits: Array) -> Array:
    """Whether each unit's values (n, variables, units) are finite and within limits (variables, 2, units)."""
    room = SLACK * np.abs(values)
    with np.errstate(invalid="ignore"):
        return ((values + room >= limits[:, 0]) & (values - room <= limits[:, 1]) & np.isfinite(values)).all(
            axis=1
        )


def kept_range(relation: Relation, own: Array) -> Kept:
    """`own` is one unit's bounds, (variables, 2). Outside them the prior is zero."""
    ranges = own[relation.free_places]

    def values_at(shares: Array) -> Array:
        return relation.values((ranges[:, 0] + np.ptp(ranges, axis=1) * shares)[..., None])

    def keeps(shares: Array) -> Array:
        return within(values_at(shares), own[..., None])[:, 0]

    shares = SHARES[:, None] if len(ranges) == 1 else spread_points(PROBES, len(ranges))
    inside = keeps(shares)
    if inside.all():
        return Kept(ranges, True, "")
    fault = _departure(relation, values_at(shares)[..., 0], own)
    if not inside.any():
        raise InputError(
            f"The relation leaves the bounds everywhere: {fault}. Check the bounds and the units."
        )
    if len(ranges) > 1:
        lost = f"{1 - inside.mean():.0%} of the range of {', '.join(relation.free)}"
        return Kept(ranges, False, f"The relation leaves the bounds: {fault}. The prior is zero on {lost}.")
    first, last = np.flatnonzero(inside)[[0, -1]]
    ends = [
        _edge(keeps, SHARES[near], SHARES[far]) if 0 <= far < len(SHARES) else float(far > 0)
        for near, far in ((first, first - 1), (last, last + 1))
    ]
    lower, upper = ranges[0, 0] + np.ptp(ranges) * np.array(ends)
    whole = bool(inside[first:last].all())
    left = f"{relation.free[0]} keeps to {'' if whole else 'parts of '}{lower:.5g} to {upper:.5g}"
    return Kept(np.array([[lower, upper]]), whole, f"The relation leaves the bounds: {fault}. So {left}.")


def _edge(keeps: Callable[[Array], Array], inside: float, outside: float) -> float:
    for _ in range(5):
        shares = np.linspace(inside, outside, 129)
        beyond = max(1, int(keeps(shares[:, None]).argmin()))
        inside, outside = shares[beyond - 1], shares[beyond]
    return inside


def _departure(relation: Relation, values: Array, own: Array) -> str:
    """How the tied variable that is most often outside its bounds misses them."""
    index = int((~((values >= own[:, 0]) & (values <= own[:, 1]))).sum(axis=0).argmax())
    name, found = relation.variables[index], values[:, index]
    if not np.isfinite(found).all():
        return f"it gives no number for {name} at some values of {', '.join(relation.free)}"
    reach = f"{found.min():.4g} to {found.max():.4g}"
    return f"it gives {name} from {reach}, where its bounds are {own[index, 0]:g} to {own[index, 1]:g}"


def check_map(relation: Relation, coordinates: str, limits: Array) -> None:
    """Refuse new coordinates in which the rule gives no prior, anywhere that some unit can be."""
    ranges = limits[relation.free_places]
    lower, upper = ranges[:, 0].min(axis=1), ranges[:, 1].max(axis=1)

    def allowed(shares: Array) -> Array:
        free = lower + (upper - lower) * shares.clip(SHARES[0], SHARES[-1])
        distinct = np.unique(limits, axis=-1)
        return free[within(relation.values(free[..., None]), distinct).any(axis=1)]

    def volumes(free: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.abs(np.linalg.det(jacobians(relation, coordinates, free)[1]))

    free = allowed(spread_points(1024, len(lower)))
    if not len(free):  # The units' ranges are slivers of their union.
        free = ranges.mean(axis=1).T
    along, jacobian = jacobians(relation, coordinates, free)
    undefined = ~np.isfinite(jacobian).all(axis=(1, 2)) | ~np.isfinite(along).all(axis=(1, 2))
    if undefined.any():
        raise InputError(f"The new coordinates are undefined at {_place(relation, free[undefined][0])}.")
    if _degenerate(jacobian * np.abs(relation.at(free)[0]).max(axis=0).clip(1e-300)):
        raise InputError(
            "The map to the new coordinates is singular all along the relation (its Jacobian's determinant "
            "is zero), so it gives no prior there. Choose other coordinates."
        )
    if _degenerate(along * (upper - lower)):
        raise InputError(
            f"The new coordinates in the place of {', '.join(relation.free)} do not change along the "
            "relation. List them in the order of the bounds, with one that varies for each free variable."
        )
    # A determinant may touch zero between the probes, so the search closes in on each of its dips.
    found, around = volumes(free), 2.0 * spread_points(64, len(lower)) - 1.0
    for start in _dips(free, found, upper - lower):
        best, least = free[start], found[start]
        for zoom in 0.1 * 0.25 ** np.arange(14):
            near = np.vstack([best, allowed((best - lower) / (upper - lower) + zoom * around)])
            nearby = np.nan_to_num(volumes(near), nan=np.inf)
            best, least = near[nearby.argmin()], nearby.min()
        singular = least <= 1e-5 * np.median(found) and least <= 1e-3 * found[start]
        if (np.minimum(best - lower, upper - best) < 1e-6 * (upper - lower)).any():
            # On a bound, what matters is the prior. With one free variable, its table looks more closely.
            weight, *others = recipe_weight(relation, coordinates, np.vstack([best, free]))
            singular = len(lower) > 1 and not weight < 1e8 * np.median(others)
        if singular:
            raise InputError(
                f"The map to the new coordinates is singular on the relation at {_place(relation, best)} "
                "(its Jacobian's determinant is zero). Narrow the bounds, or choose other coordinates."
            )


def _dips(free: Array, found: Array, widths: Array) -> list[int]:
    """Up to four probes that are lower than their neighbours, and far lower than most; the lowest first."""
    low = np.argsort(found)[: len(found) // 8]
    low = low[found[low] < 0.2 * np.median(found)]
    near = np.abs((free[low, None] - free[low]) / widths).max(axis=2, initial=0.0) < 0.05
    return [int(index) for rank, index in enumerate(low) if not near[rank, :rank].any()][:4]


def _degenerate(matrices: Array) -> bool:
    """Whether most have rows that depend on one another, to rounding."""
    lengths = np.linalg.norm(matrices, axis=2, keepdims=True).clip(1e-300)
    return bool(np.median(np.abs(np.linalg.det(matrices / lengths))) < 1e-12)


def _place(relation: Relation, free: Array) -> str:
    return ", ".join(f"{name} = {value:.4g}" for name, value in zip(relation.free, free, strict=True))
