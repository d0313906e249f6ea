"""Designing the answer: the power whose inversion gives a wanted mean velocity at a chosen depth."""

from dataclasses import dataclass
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from numpy.polynomial import Polynomial

from ...arrays import Array
from ...errors import InputError
from ...files.curves import Curve
from ...settings.surface_waves import POWER_RANGE
from .earth import Earth
from .inversions import begin, formulas, tied
from .likelihood import CurveLikelihood

TRIED = np.linspace(*POWER_RANGE, 7)
POWERS = np.linspace(*POWER_RANGE, 801).round(2)
DEGREE = 3
MOST_COST = 36.0  # The trial runs come before any picture, so they have to be short.


@dataclass(frozen=True, eq=False)
class Design:
    layer: int
    wanted: float  # km/s
    power: float  # the one that delivers it, or else the one that comes nearest
    reachable: bool
    error: float  # Monte Carlo standard error of the mean predicted for that power
    predicted: Array  # the layer's mean at each of POWERS
    means: Array  # and as sampled at each of TRIED,
    errors: Array  # with these Monte Carlo errors
    rhat: float  # of those trial runs


def design(curve: Curve, earth: Earth, depth: float | None, wanted: float | None, seed: int) -> Design:
    """Fit a cubic to the means of short runs across the range of powers, and solve it.

    By default the depth is the half-space's, and the mean is three quarters of the way up what can be had.
    """
    if (cost := CurveLikelihood(curve, earth.thickness).cost) > MOST_COST:
        most = int(earth.layers * MOST_COST / cost)
        raise InputError(f"Finding a power for this curve would take too long. Use at most {most} layers.")
    layer = earth.layer_at(earth.depth if depth is None else depth)
    all_means, all_errors, rhat = _trial_runs(curve, earth, seed)
    means, errors = all_means[:, layer], np.nan_to_num(all_errors[:, layer]).clip(1e-9)
    predicted = Polynomial.fit(TRIED, means, DEGREE, w=1 / errors)(POWERS)
    if wanted is None:
        wanted = float(f"{predicted.min() + 0.75 * np.ptp(predicted):.3g}")
    miss = predicted - wanted
    crossings = np.flatnonzero(miss[:-1] * miss[1:] <= 0)
    # Of several powers that would do, take the one nearest to plain velocity.
    index = crossings[np.abs(POWERS[crossings] - 1).argmin()] if crossings.size else np.abs(miss).argmin()
    influence = np.vander(POWERS[[index]], DEGREE + 1) @ np.linalg.pinv(
        np.vander(TRIED, DEGREE + 1) / errors[:, None]
    )
    error = float(np.linalg.norm(influence))
    return Design(
        layer, wanted, float(POWERS[index]), bool(crossings.size), error, predicted, means, errors, rhat
    )


def _key(curve: Curve, earth: Earth, seed: int) -> tuple[object, ...]:
    return (
        hash(np.array([curve.periods, curve.velocity, curve.sigma]).tobytes()),
        curve.wave,
        curve.kind,
        earth,
        seed,
    )


@cached(LRUCache(16), key=_key, lock=Lock())
def _trial_runs(curve: Curve, earth: Earth, seed: int) -> tuple[Array, Array, float]:
    """Means and their errors, (powers, layers), and R-hat. Kept, so that another wish is answered at once."""
    run = begin(
        tied(curve, earth, {f"trial {power}": formulas("power", power) for power in TRIED.tolist()}), seed
    )
    run = run.completed(run.checkpoint)
    summaries = run.summaries.values()
    return np.array([each.mean for each in summaries]), np.array([each.mcse for each in summaries]), run.rhat
