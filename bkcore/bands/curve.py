"""The curve that a constraint names, read along one of the two variables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..errors import InputError
from .band import Band
from .catalogue import Box
from .formula import Node, parse_equation
from .slices import intervals
from .tape import evaluate, record

VARIABLES = ("v1", "v2")
PROBES, FINE_PROBES = 257, 2049  # slices on which a band, and the curve itself, are looked for


@dataclass(frozen=True, eq=False)
class Curve:
    """y = φ(x), where x is the free variable: v1, or v2 if the curve can only be read along that."""

    miss: Node  # the equation's left side minus its right
    variables: tuple[str, str]  # the names of x and y
    box: Box  # of x, then y

    @property
    def free(self) -> int:
        return VARIABLES.index(self.variables[0])

    @cached_property
    def line(self) -> Band:
        tape = record([self.miss], self.variables)
        return Band(tape, tape, tape, self.box)

    @cached_property
    def probes(self) -> Array:
        return np.linspace(*self.box[:2], PROBES)

    @cached_property
    def ends(self) -> Array:
        """Where the curve enters and leaves the box, in order."""
        return boundaries(lambda x: np.isfinite(self.height(x)), np.linspace(*self.box[:2], FINE_PROBES))

    @cached_property
    def points(self) -> tuple[Array, Array]:
        """x and φ(x) inside the support, clear of any round value."""
        lengths = np.diff(self.ends, prepend=self.ends[0]) * (np.arange(self.ends.size) % 2)  # gaps count nil
        x = np.interp(np.linspace(0.0031, 0.9953, 129) * lengths.sum(), lengths.cumsum(), self.ends)
        y = self.height(x)
        return x[np.isfinite(y)], y[np.isfinite(y)]

    def height(self, x: Array) -> Array:
        """φ(x); NaN outside the box."""
        return intervals(self.line, x)[:, 0, 0]

    def grid(self, size: int) -> tuple[Array, Array]:
        """x and y at the centres of size × size cells of the box."""
        centres = (np.arange(size) + 0.5) / size
        x, y = (np.interp(centres, [0, 1], bounds) for bounds in (self.box[:2], self.box[2:]))
        return x[None, :].repeat(size, 0), y[:, None].repeat(size, 1)

    def evaluate(self, nodes: tuple[Node, ...], x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        """Formulas of v1 and v2 at (x, y), with their derivatives by x and y."""
        return evaluate(nodes, dict(zip(self.variables, (x, y), strict=True)))


@lru_cache(maxsize=256)
def read_curve(equation: str, box: Box) -> Curve:
    miss = Node("-", parse_equation(equation, VARIABLES, "constraint").arguments)
    readable, met = [], False
    for curve in (Curve(miss, ("v1", "v2"), box), Curve(miss, ("v2", "v1"), (*box[2:], *box[:2]))):
        roots = intervals(curve.line, curve.probes)
        if np.isfinite(roots[:, 1, 0]).any() or (np.diff(roots[:, 0]) > 1e-6 * np.ptp(curve.box[2:])).any():
            met |= np.isfinite(roots[:, 0, 0]).sum() > 2
        elif curve.ends.size and np.ptp(curve.ends) > 0 and curve.points[0].size > 120:
            if np.ptp(curve.ends) > 0.01 * np.ptp(curve.box[:2]):
                return curve
            readable.append(curve)  # nearly parallel to the slices, or a mere corner
    if readable:
        return readable[0]
    if met:
        raise InputError(
            "This curve cannot be read along v1 or along v2: some value of each meets it more than once. "
            "Shrink the box until it holds one branch."
        )
    raise InputError(
        f"The curve misses the prior box, v1 from {box[0]:g} to {box[1]:g} and v2 from {box[2]:g} to "
        f"{box[3]:g}: its two sides do not cross there. Move the curve or widen the box."
    )


def boundaries(present: Callable[[Array], Array], probes: Array) -> Array:
    """The first and last x of each stretch on which `present` holds, refined from the probes."""
    held = present(probes)
    changes = np.flatnonzero(np.diff(held))
    inner, outer = probes[changes + ~held[changes]], probes[changes + held[changes]]
    rows = np.arange(changes.size)
    for _ in range(10 if changes.size else 0):
        steps = np.linspace(inner, outer, 17, axis=1)
        first_out = np.maximum(1, present(steps.ravel()).reshape(steps.shape).argmin(axis=1))
        inner, outer = steps[rows, first_out - 1], steps[rows, first_out]
    return np.sort(np.r_[inner, probes[[0, -1]][held[[0, -1]]]])
