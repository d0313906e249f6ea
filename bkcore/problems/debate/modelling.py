"""What a modeller can do about v1 = v2 without conditioning on it (the note's section 3.2)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ...arrays import Array
from ...bands.conditional import conditional
from ...bands.rule import volume_factor
from ..quadrature import Function, Tabulated, gaussian, marginals, nodes, normalised
from .cells import BOUNDS, SIGMA, TIMES, VELOCITIES, likelihood, uniform

CHANCES = nodes(0.0, 1.0, 40)


@dataclass(frozen=True)
class Shared:
    """The model with one velocity for both cells, compared with the model that has two."""

    posterior: Tabulated
    bayes_factor: float
    chance: Tabulated  # the posterior of q ~ U(0, 1), the chance that the velocities are equal


@dataclass(frozen=True)
class TwoCells:
    """One time for each of two cells, and their noise, all in s."""

    times: tuple[float, float] = TIMES
    sigma: float = SIGMA

    def likelihoods(self) -> list[Array]:
        """Each cell's likelihood at the nodes."""
        return [likelihood(VELOCITIES.x, time, self.sigma) for time in self.times]

    def separate(self) -> list[Tabulated]:
        """Each cell's velocity, under independent uniform priors."""
        return [normalised(VELOCITIES, uniform(VELOCITIES.x) * each) for each in self.likelihoods()]

    def shared(self, prior: Function) -> Shared:
        """One velocity, whose prior is proportional to ``prior``."""
        first, second = self.likelihoods()
        posterior = normalised(VELOCITIES, normalised(VELOCITIES, prior(VELOCITIES.x)).pdf * first * second)
        apart = float(np.prod([cell.mass for cell in self.separate()]))
        chance = normalised(CHANCES, CHANCES.x * posterior.mass + (1 - CHANCES.x) * apart)
        return Shared(posterior, posterior.mass / apart, chance)

    def correlated(self, correlation: float) -> Tabulated:
        """v1 under a Gaussian copula: both priors stay uniform, and the cells tend to agree."""
        scores = ndtri((VELOCITIES.x - BOUNDS[0]) / (BOUNDS[1] - BOUNDS[0]))
        first, second = np.ix_(scores, scores)
        given_first = gaussian(second - correlation * first, np.sqrt(1 - correlation**2))
        return self._first_cell(given_first / gaussian(second, 1.0))

    def tied(self, coordinate: Function, width: float) -> Tabulated:
        """v1 under the uniform prior times a Gaussian of ``width`` on the cells' gap in ``coordinate``."""
        first, second = np.ix_(*[coordinate(VELOCITIES.x)] * 2)
        return self._first_cell(gaussian(first - second, width))

    def _first_cell(self, prior: Array) -> Tabulated:
        return marginals(VELOCITIES, prior * np.outer(*self.likelihoods()))[0]


def shared_priors() -> dict[str, Function]:
    """Three priors for one velocity: what two bands leave on v1 = v2, and a flat one on a single slowness."""
    return {
        "velocity band": conditional("v1=v2", "velocity").pdf,
        "slowness band": conditional("v1=v2", "slowness").pdf,
        "flat in slowness": lambda velocity: volume_factor(["1/v"], {"v": velocity}),
    }
