"""A density on an interval, by adaptive Gauss–Legendre quadrature that also notices poles."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..errors import InputError

Function = Callable[[Array], Array]

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(5)
_FIRST_PANELS, _MOST_SPLITS, _ROUNDS = 12, 32, 26


class Density:
    """`function`, normalised over [lower, upper]. `breaks` are places where it may jump or bend.

    If `pole` is not None the integral diverges there, and the other results mean nothing.
    """

    def __init__(
        self,
        function: Function,
        lower: float,
        upper: float,
        breaks: Iterable[float] = (),
        tolerance: float = 1e-10,
    ) -> None:
        self.function, self.lower, self.upper = function, float(lower), float(upper)
        decades: Iterable[float] = np.geomspace(lower, upper, 40) if upper > 100 * lower > 0 else []
        edges = np.unique(
            np.clip([*np.linspace(lower, upper, _FIRST_PANELS + 1), *decades, *breaks], lower, upper)
        )
        self.x, self.widths, values, unsettled = _integrate(function, edges, tolerance)
        self.total = float(self.widths @ values)
        peak = float(unsettled[0, unsettled[2].argmax()]) if unsettled.size else None
        self.pole = peak if peak is not None and self._diverges_at(peak) else None
        if self.pole is None and unsettled[1] @ unsettled[2] > 3e-4 * self.total:
            raise InputError(f"The density has a spike near {peak:.6g} that is too sharp to integrate.")
        self.y = values / (self.total or 1.0)  # the density at the nodes `x`
        self.mean = float(self.widths @ (self.y * self.x))
        self.sd = float(np.sqrt(self.widths @ (self.y * (self.x - self.mean) ** 2)))

    def pdf(self, x: ArrayLike) -> Array:
        x = np.asarray(x, dtype=float)
        near = x.clip(self.lower, self.upper)
        values = self.function(near.ravel()).reshape(x.shape) / self.total
        return np.where(np.abs(x - near) > 1e-9 * (self.upper - self.lower), 0.0, values)[()]

    @cached_property
    def mode(self) -> float | None:
        """Where the density is highest; None if it is flat there."""
        x = np.r_[self.lower, self.x, self.upper]
        y = np.r_[self.pdf(self.lower), self.y, self.pdf(self.upper)]
        if self.widths[self.y > (1.0 - 1e-5) * self.y.max()].sum() > 0.1 * self.sd * np.sqrt(12.0):
            return None
        for _ in range(5):
            best = int(np.nanargmax(y))
            x = np.linspace(x[max(best - 1, 0)], x[min(best + 1, x.size - 1)], 33)
            y = self.function(x)
        return float(x[np.nanargmax(y)])

    def _diverges_at(self, place: float) -> bool:
        """Whether the function grows at least as fast as 1/distance."""
        near = place + (self.upper - self.lower) * np.array([-1e-7, 1e-7, -1e-5, 1e-5])
        values = np.where((near > self.lower) & (near < self.upper), self.function(near), 0.0)
        return bool(values[:2].sum() > 96.0 * values[2:].sum() > 0.0)


def divergence(first: Density, second: Density) -> float:
    """KL(first ‖ second) = ∫ p ln(p/q), in nats; inf if the second rules out what the first allows."""
    held = first.y > 0.0
    with np.errstate(divide="ignore"):
        ratio = np.log(first.y[held]) - np.log(second.pdf(first.x[held]))
    return max(0.0, float((first.widths * first.y)[held] @ ratio))


def _integrate(function: Function, edges: Array, tolerance: float) -> tuple[Array, Array, Array, Array]:
    """Sorted nodes, their weights and values, and the same three where halving never settled."""

    def rule(starts: Array, widths: Array) -> Array:
        nodes = starts[:, None] + 0.5 * widths[:, None] * (1.0 + _NODES)
        values = np.nan_to_num(function(nodes.ravel()), nan=0.0, posinf=0.0).reshape(nodes.shape)
        return np.stack([nodes, 0.5 * widths[:, None] * _WEIGHTS, values])

    starts, widths = edges[:-1], np.diff(edges)
    panels = rule(starts, widths)
    coarse, settled, settled_mass = (panels[1] * panels[2]).sum(axis=1), [], 0.0
    for _ in range(_ROUNDS):
        starts, widths = np.r_[starts, starts + 0.5 * widths], 0.5 * np.r_[widths, widths]
        panels = rule(starts, widths)
        fine = (panels[1] * panels[2]).sum(axis=1)
        error = np.abs(fine.reshape(2, -1).sum(axis=0) - coarse)
        # Rounding noise never settles, so only the worst panels are split further.
        floor = np.sort(error)[-_MOST_SPLITS - 1] if error.size > _MOST_SPLITS else 0.0
        again = np.tile(error > max(floor, tolerance * (settled_mass + fine.sum())), 2)
        settled.append(panels[:, ~again])
        settled_mass += fine[~again].sum()
        starts, widths, coarse, panels = starts[again], widths[again], fine[again], panels[:, again]
        if not again.any():
            break
    nodes, weights, values = np.concatenate([*settled, panels], axis=1).reshape(3, -1)
    order = np.argsort(nodes)
    return nodes[order], weights[order], values[order], panels.reshape(3, -1)
