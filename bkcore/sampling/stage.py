"""One stage of a population: moves at a fixed β, until the particles have forgotten where they began."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Array
from .moves import Guide, Particles
from .tempering import relative_weights

MIXING = 1.0  # a stage ends when correlation with its start has fallen to about exp(−MIXING)…
MEMORY = 0.45  # …and that of the likelihood, as measured, to this


class Decorrelation(NamedTuple):
    """1 − the correlation across one move."""

    of_fit: float  # the likelihood
    of_place: float  # the geometric mean over the coordinates


@dataclass(frozen=True, eq=False)
class Stage:
    guides: tuple[Guide, Guide]  # for each half of the particles, the other half as the stage began
    rise: float  # the last one of β; it sets the scale on which a change of likelihood counts
    limits: tuple[float, float]  # the least and the most evaluations for each particle
    began: Array  # the particles' log likelihoods
    mixing: float = 0.0  # summed over the moves
    memory: float = 1.0  # the likelihood's correlation with `began`, which shows stuck particles
    work: float = 0.0  # evaluations for each particle

    @classmethod
    def begin(cls, particles: Particles, rise: float, limits: tuple[float, float]) -> Self:
        half = len(particles.cube) // 2
        guides = Guide(particles.take(slice(half, None))), Guide(particles.take(slice(half)))
        return cls(guides, rise, limits, particles.log_likelihood)

    @property
    def over(self) -> bool:
        least, most = self.limits
        return (self.mixing >= MIXING and self.memory <= MEMORY and self.work >= least) or self.work >= most

    def repeated(self, particles: Particles, refit: bool) -> "Stage":
        """The next one at the same β."""
        new = Stage.begin(particles, self.rise, self.limits)
        return new if refit else replace(new, guides=self.guides)

    def decorrelation(self, before: Particles, after: Particles) -> Decorrelation:
        """Across a move of some of the first half."""
        jumps, others = after.cube - before.cube, self.guides[0]
        each = np.einsum("ij,ij->j", jumps, jumps) / (2.0 * len(jumps) * others.variances + 1e-300)
        of_place = float(np.exp(np.log(each + 1e-300).mean()))
        fits = np.concatenate([before.log_likelihood, after.log_likelihood, others.particles.log_likelihood])
        first, second, usual = np.split(relative_weights(fits, self.rise), [len(jumps), 2 * len(jumps)])
        if usual.var() < 1e-24:  # The likelihood is flat.
            return Decorrelation(of_place, of_place)
        return Decorrelation(float(np.mean((second - first) ** 2) / (2.0 * usual.var())), of_place)

    def after(self, particles: Particles, found: Decorrelation, share: float, work: float) -> Self:
        """Once this `share` of the particles has made a move that decorrelated them so much."""
        weights = relative_weights(np.stack([self.began, particles.log_likelihood]), self.rise)
        weights -= weights.mean(axis=1, keepdims=True)
        products = weights @ weights.T
        return replace(
            self,
            mixing=self.mixing + share * np.sqrt(found.of_fit * min(found)),
            memory=float(products[0, 1] / np.sqrt(products[0, 0] * products[1, 1] + 1e-24)),
            work=self.work + work,
        )
