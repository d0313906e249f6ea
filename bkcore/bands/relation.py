"""A typed relation: some of a unit's variables, the tied ones, as formulas of the free ones."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..errors import InputError
from .algebra import values_of
from .formula import Node, check_names, names_in, parse, substitute
from .tape import play_all, record


@dataclass(frozen=True, eq=False)
class Relation:
    """The curve or surface m = φ(t), where m is all the `variables` and t is the `free` ones."""

    variables: tuple[str, ...]
    free: tuple[str, ...]  # in the order of `variables`
    formulas: tuple[Node, ...]  # one for each variable, of the free ones alone

    @property
    def tied(self) -> tuple[str, ...]:
        return tuple(name for name in self.variables if name not in self.free)

    @property
    def free_places(self) -> list[int]:
        return [self.variables.index(name) for name in self.free]

    @cached_property
    def tape(self) -> Array:
        return record(self.formulas, self.free)

    def values(self, free: Array) -> Array:
        """m alone, and sooner, for t of shape (n, free, units): (n, variables, units)."""
        out = np.empty((len(free), len(self.variables), free.shape[-1]))
        for index, found in enumerate(
            values_of(self.formulas, dict(zip(self.free, free.swapaxes(0, 1), strict=True)))
        ):
            out[:, index] = found
        return out

    def at(self, free: ArrayLike) -> tuple[Array, Array]:
        """For t of shape (..., free): m of shape (..., variables), and ∂m/∂t, (..., variables, free)."""
        return play_all(self.tape, len(self.variables), np.asarray(free))


@lru_cache(maxsize=256)
def read_relation(text: str, variables: tuple[str, ...]) -> Relation:
    """Read equations such as "vp = 1.73 vs; rho = 0.31 (1000 vp)^0.25". With none, every variable is free.

    Each has a tied variable alone on one side. They may come in any order, and use one another.
    """
    check_names(variables)
    equations = ", ".join(filter(str.strip, text.split(";")))
    waiting: dict[str, Node] = {}
    for node in parse(equations, variables, "relation") if equations else ():
        name, formula = _sides(node)
        if name in waiting:
            raise InputError(f"The relation gives {name} twice. Put each tied variable on the left once.")
        waiting[name] = formula
    free = tuple(name for name in variables if name not in waiting)
    if not free:
        raise InputError("The relation ties every variable, so nothing is left to infer.")
    known = {name: Node("name", name=name) for name in free}
    while waiting:
        ready = [name for name, formula in waiting.items() if names_in(formula) <= known.keys()]
        if not ready:
            raise InputError(
                f"The relation is circular: {', '.join(waiting)} cannot be worked out from {', '.join(free)}."
            )
        known |= {name: substitute(waiting.pop(name), known) for name in ready}
    return Relation(variables, free, tuple(known[name] for name in variables))


def _sides(equation: Node) -> tuple[str, Node]:
    """The tied variable's name, and its formula."""
    if equation.kind == "=":
        for alone, formula in (equation.arguments, equation.arguments[::-1]):
            if alone.kind == "name":
                return alone.name, formula
    raise InputError(
        "Each equation of the relation must have one variable alone on its left, as in vp = 1.73*vs. "
        "Join several with semicolons. Decimals take a point."
    )
