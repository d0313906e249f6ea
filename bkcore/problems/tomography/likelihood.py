"""The Gaussian likelihood of travel times between all pairs of stations, and its gradient."""

from dataclasses import dataclass

import numpy as np

from bkcore.arrays import Array
from bkcore.forward.first_arrivals import aligned_rows, all_pairs, lay_out
from bkcore.forward.rays import add_ray_lengths, trace_rays
from bkcore.jit import kernel


@dataclass(frozen=True, eq=False)
class TimesLikelihood:
    """−½ Σ ((t − observed)/σ)² over pairs, for models (n, 1, blocks) of velocity in km/s."""

    across: int  # blocks along a side
    block_size: float  # km
    stations: Array  # (n, 2) km
    observed: Array  # (n, n) s
    sigma: float  # s

    has_gradient = True

    @property
    def cost(self) -> float:
        count = len(self.stations)
        return (0.1 * self.across**2 + 0.4 * count) * np.ceil(count / 16) + 0.02 * count**2

    def __call__(self, models: Array, gradient: bool) -> tuple[Array, Array | None]:
        found, slopes = np.zeros(len(models)), np.zeros((len(models) * gradient, models.shape[-1]))
        if len(self.stations) > 1:
            geometry = self.across, self.block_size, np.array(self.stations, float, order="C")
            _fill(*geometry, self.observed, self.sigma, np.ascontiguousarray(models[:, 0]), found, slopes)
        return found, slopes[:, None] if gradient else None


@kernel
def _fill(
    across: int,
    size: float,
    stations: Array,
    observed: Array,
    sigma: float,
    models: Array,
    out: Array,
    slopes: Array,
) -> None:
    """Each model's log likelihood and, unless `slopes` is empty, its gradient."""
    count, survey = len(stations), lay_out(across, across, stations, size)
    times, weights = np.empty((count, count)), np.empty(count * (count - 1) // 2)
    # Several times the room that rays need. Without it the gradient is zero, which is slow but valid.
    path, links = np.empty((len(weights) * 8 * across, 3), np.float32), aligned_rows(len(survey.times))
    for model in range(len(models)):
        for block in range(across * across):
            survey.slowness[block // across + 1, block % across + 1] = size / models[model, block]
        all_pairs(survey, times)
        pair = 0
        for source in range(count):
            for receiver in range(source + 1, count):
                residual = (times[source, receiver] - observed[source, receiver]) / sigma
                out[model] -= 0.5 * residual * residual
                weights[pair] = residual / sigma
                pair += 1
        vertices = trace_rays(survey, times, links, path) if len(slopes) else len(path)
        if vertices < len(path):
            add_ray_lengths(path, vertices, weights, slopes[model])
            for block in range(across * across):
                slopes[model, block] *= size / models[model, block] ** 2
