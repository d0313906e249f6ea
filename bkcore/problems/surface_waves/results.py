"""What a run says: how well each posterior fits the curve, and how far their means differ."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from ...arrays import Array
from ...forward.dispersion import dispersion
from ...sampling.run import Run
from .problem import Problem

# Dozens of differences are looked at together, so chance alone often passes two standard errors.
RESOLVED = 4.0
UNMIXED = 1.1  # Above this R-hat, a Monte Carlo error means nothing.


@dataclass(frozen=True)
class Misfit:
    """The rms residual in standard deviations, averaged over draws, and that average's error."""

    rms: float
    error: float
    acceptable: bool


@dataclass(frozen=True, eq=False)
class Difference:
    """A posterior's mean less the velocity posterior's, by layer, and its Monte Carlo standard error."""

    value: Array
    error: Array

    @property
    def scores(self) -> Array:
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.nan_to_num(np.abs(self.value) / self.error)

    @property
    def resolved(self) -> Array:
        return self.scores > RESOLVED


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
    """Each posterior's misfit, once there are draws."""
    curve = problem.curve
    periods, index = np.unique(curve.periods, return_inverse=True)
    count = int(np.clip(4000 // len(periods), 8, 500))
    # Good errors give χ² ≈ N. Allow twice that, or more where few data leave room for chance.
    limit = np.sqrt(max(2.0, chdtri(len(index), 1e-3) / len(index)))
    found = {}
    for name, chains in run.chains.items():
        if chains.draws.size:
            residuals = (
                predictions(problem, chains.pooled, periods, count)[:, index] - curve.velocity
            ) / curve.sigma
            rms = np.sqrt(np.nanmean(residuals**2, axis=1))
            found[name] = Misfit(
                float(rms.mean()), float(rms.std(ddof=1) / np.sqrt(count)), bool(rms.mean() < limit)
            )
    return found


def differences(run: Run) -> dict[str, Difference]:
    """Each other posterior against the velocity one; empty until the chains roughly agree."""
    if run.rhat > UNMIXED:
        return {}
    base = run.summaries["velocity"]
    return {
        name: Difference(summary.mean - base.mean, np.hypot(summary.mcse, base.mcse))
        for name, summary in run.summaries.items()
        if name != "velocity"
    }


def confirmation(problem: Problem, run: Run) -> tuple[float, float, bool]:
    """The designed run's mean at the chosen depth, its error, and whether it is the one wanted."""
    assert problem.design is not None
    summary, design = run.summaries["power"], problem.design
    mean, error = float(summary.mean[design.layer]), float(summary.mcse[design.layer])
    return (
        mean,
        error,
        design.reachable and bool(abs(mean - design.wanted) < 3 * np.hypot(error, design.error)),
    )
