"""What a band hands to its Markov chains."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array


@dataclass(frozen=True, eq=False)
class Target:
    """A density to sample, in the coordinates that the chains move in.

    ``log_density(model, scratch, position)`` is a kernel. −inf or NaN from it rejects the proposal.
    """

    log_density: Any
    model: Any  # read-only, and shared among chains
    scratch: Any  # arrays that the kernel may change; each chain has its own copy
    start: Callable[[np.random.Generator], Array]  # a dispersed position; asked again if it is rejected
    observe: Callable[[Array], Array]  # positions (n, d) -> the quantities to keep (n, k)
    names: tuple[str, ...]  # of those k quantities
    walk_share: float  # of proposals that move all coordinates at once; the others move one
    thin: int = 1  # steps from one kept draw to the next, at first
    watched: int | None = None  # diagnostics cover this many leading quantities; by default all
