"""What an inversion hands to the sampler: a prior and a likelihood on the unit cube."""

from typing import NamedTuple, Protocol

import numpy as np

from ..arrays import Array


class Terms(NamedTuple):
    """The two logarithms at each of n points; either may be −inf. Gradients are (n, size), if asked for."""

    log_prior: Array
    log_likelihood: Array
    prior_gradient: Array | None = None
    likelihood_gradient: Array | None = None


class Posterior(Protocol):
    """Points are (n, size), strictly inside the unit cube."""

    @property
    def names(self) -> tuple[str, ...]:
        """Of the quantities that `observe` gives."""

    @property
    def size(self) -> int: ...

    @property
    def watched(self) -> int:
        """Summaries cover this many leading quantities."""

    @property
    def has_gradient(self) -> bool: ...

    @property
    def cost(self) -> float:
        """Roughly the microseconds that one point takes. It sizes batches, and must not come from a clock."""

    def draw(self, generator: np.random.Generator, count: int) -> Array:
        """Independent points from the prior."""

    def evaluate(self, points: Array, gradient: bool = False) -> Terms:
        """A gradient need only be a fixed function of the point: the Metropolis test corrects its errors."""

    def observe(self, points: Array) -> Array:
        """The physical quantities, (n, names)."""
