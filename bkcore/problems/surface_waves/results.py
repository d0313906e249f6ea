"""What a run says: how well each posterior fits the curve and, if none does, why."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from ...arrays import Array
from ...comparison import Difference
from ...forward.dispersion import dispersion
from ...sampling.run import Run
from .problem import Problem

SMOOTH_DEGREE = 10  # of a polynomial in ln(period) that can follow any real curve
PRESSED = 0.05  # A mean within this share of its range from a bound is held there.


@dataclass(frozen=True)
class Misfit:
    """The rms residual in standard deviations, averaged over draws, and that average's error."""

    rms: float
    error: float
    acceptable: bool


@dataclass(frozen=True)
class Obstacle:
    """What may keep every model from fitting a curve."""

    roughness: float  # the rms residual of the best smooth curve, in standard deviations
    too_rough: bool
    scatter: float  # the rms residual of the best smooth curve with equal weights, in per cent
    at_lower: tuple[int, ...]  # the layers that are pressed against their lower bound
    at_upper: tuple[int, ...]


def predictions(problem: Problem, draws: Array, periods: Array, count: int) -> Array:
    """The curves of ``count`` evenly spaced draws, (count, periods)."""
    chosen = draws[np.linspace(0, len(draws) - 1, count).astype(int)]
    curve, earth = problem.curve, problem.earth
    if chosen.shape[1] == earth.layers:
        return earth.predict(curve, chosen, periods)
    vs, vp, density = np.split(chosen, 3, axis=1)
    return dispersion(
        earth.thickness, vs, periods, vp=vp, density=density, wave=str(curve.wave), kind=str(curve.kind)
    )


def misfits(problem: Problem, run: Run) -> dict[str, Misfit]:
    """Each posterior's misfit."""
    curve = problem.curve
    periods, index = np.unique(curve.periods, return_inverse=True)
    count = int(np.clip(4000 // len(periods), 8, 500))
    limit = _allowed(len(index))
    found = {}
    for name, chains in run.chains.items():
        if chains.kept:
            residuals = (
                predictions(problem, chains.pooled, periods, count)[:, index] - curve.velocity
            ) / curve.sigma
            rms = np.sqrt(np.nanmean(residuals**2, axis=1))
            found[name] = Misfit(
                float(rms.mean()), float(rms.std(ddof=1) / np.sqrt(count)), bool(rms.mean() < limit)
            )
    return found


def obstacle(problem: Problem, run: Run) -> Obstacle:
    curve, earth = problem.curve, problem.earth
    degree, place = min(SMOOTH_DEGREE, len(np.unique(curve.periods)) - 1), np.log(curve.periods)
    basis = np.polynomial.chebyshev.chebvander(np.interp(place, [place.min(), place.max()], [-1, 1]), degree)

    def rms(scale: Array) -> float:
        terms, data = basis / scale[:, None], curve.velocity / scale
        return float(np.sqrt(np.mean((terms @ np.linalg.lstsq(terms, data)[0] - data) ** 2)))

    lower, upper = earth.tied_bounds.T
    shares = (run.chains["velocity"].pooled[:, : earth.layers].mean(axis=0) - lower) / (upper - lower)
    pressed = (tuple(np.flatnonzero(room < PRESSED).tolist()) for room in (shares, 1 - shares))
    return Obstacle(
        rms(curve.sigma), rms(curve.sigma) > _allowed(len(place)), 100 * rms(curve.velocity), *pressed
    )


def _allowed(count: int) -> float:
    """The rms misfit that still fits. Good errors give χ² ≈ N: allow twice that, or more for few data."""
    return float(np.sqrt(max(2.0, chdtri(count, 1e-3) / count)))


def confirmation(problem: Problem, run: Run) -> tuple[float, float, bool]:
    """The designed run's mean at the chosen depth, its error, and whether it is the one wanted."""
    assert problem.design is not None
    summary, design = run.summaries["power"], problem.design
    mean, error = float(summary.mean[design.layer]), float(summary.mcse[design.layer])
    return (
        mean,
        error,
        design.reachable
        and bool(Difference.between((mean, error), (design.wanted, design.error)).has_sign() is None),
    )
