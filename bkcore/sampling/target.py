"""What a problem hands to the sampler."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array


class Moves(NamedTuple):
    """The share of each kind of proposal; the shares add up to one."""

    walk: float = 0.0  # all coordinates at once, with the covariance learnt in warm-up
    coordinate: float = 0.0  # one coordinate, with its own learnt step
    hamiltonian: float = 0.0  # a leapfrog trajectory; needs the gradient


@dataclass(frozen=True, eq=False)
class Target:
    """A density to sample, in the coordinates that the chains move in.

    ``log_density(model, scratch, position, gradient)`` is a kernel that returns the log prior and
    the log likelihood; either may be −inf or NaN, which rejects the proposal. For Hamiltonian moves
    it fills the two rows of ``gradient`` too. They need only be a fixed function of the position:
    the Metropolis test corrects any error in them.
    """

    log_density: Any
    model: Any  # read-only, and shared among chains
    scratch: Any  # arrays that the kernel may change; each chain has its own copy
    start: Callable[[np.random.Generator], Array]  # a dispersed position; asked again if it is rejected
    observe: Callable[[Array], Array]  # positions (n, d) -> the quantities to keep (n, k)
    names: tuple[str, ...]  # of those k quantities
    moves: Moves
    thin: int = 1  # steps from one kept draw to the next, at first
    first_heat: float = 1.0  # the likelihood's power at the start; it rises to 1 early in warm-up
    most_leapfrogs: int = 32
    watched: int | None = None  # diagnostics cover this many leading quantities; by default all
