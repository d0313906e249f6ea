"""What the draws say, and how far to trust it. R-hat, ESS and errors come from arviz-stats."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array

LEAST_DRAWS = 50  # for each chain; fewer get no diagnostic, since it would only be noise


@dataclass(frozen=True, eq=False)
class Summary:
    """One entry of each array for each quantity, in its own unit."""

    mean: Array
    sd: Array
    mcse: Array  # Monte Carlo standard error of the mean
    ess: float  # the smallest bulk effective sample size
    rhat: float  # the largest rank-normalised split R-hat; inf when a chain has not moved


def summarise(draws: Array) -> Summary | None:
    """Summarise draws of shape (chains, n, quantities), or give None if they are too few."""
    from arviz_stats.base import array_stats  # takes a second, which exact results need not pay

    if draws.shape[1] < LEAST_DRAWS:
        return None
    series = np.ascontiguousarray(draws.transpose(2, 0, 1))
    stuck = bool((np.ptp(series, axis=2) == 0).any())
    with np.errstate(invalid="ignore", divide="ignore"):
        return Summary(
            mean=series.mean(axis=(1, 2)),
            sd=series.std(axis=(1, 2), ddof=1),
            mcse=np.asarray(array_stats.mcse(series, method="mean")),
            ess=0.0 if stuck else float(np.min(array_stats.ess(series, method="bulk"))),
            rhat=np.inf if stuck else float(np.max(array_stats.rhat(series, method="rank"))),
        )
