"""Effective samples a second on the default problem, beside emcee; and the time to a finished answer.

Give it paths to time your own curves too:
``python -m benchmarks.surface_waves FILE...``. Each must name its wave and kind.
"""

import sys
import time
import warnings
from dataclasses import replace
from pathlib import Path

import emcee
import numpy as np
from pysurf96.wrapper import Surf96Error

from benchmarks.dispersion import compare, with_disba, with_pysurf96
from benchmarks.rates import our_rate
from bkcore import dispersion
from bkcore.problems import surface_waves
from bkcore.problems.surface_waves.results import misfits
from bkcore.settings.surface_waves import SurfaceWaveSettings

WALKERS, EMCEE_STEPS, EMCEE_WARMUP = 32, 8000, 800


def emcee_rate(problem, solver, draws):
    """The same posterior, with emcee's own estimate of the effective size. Its walkers start in it."""
    curve, thickness = problem.curve, problem.earth.thickness
    lower, upper = problem.earth.tied_bounds.T
    unpaid = [0.0]

    def log_probability(vs):
        if (vs < lower).any() or (vs > upper).any():
            return -np.inf
        # The peers return a curve even where no mode is trapped. Telling them so is not on their clock.
        start = time.thread_time()
        trapped = np.isfinite(dispersion(thickness, vs, curve.periods)).all()
        unpaid[0] += time.thread_time() - start
        try:
            predicted = solver(thickness, vs, curve.periods, "love", "group") if trapped else np.inf
        except Surf96Error:
            return -np.inf
        return -0.5 * np.sum(((predicted - curve.velocity) / curve.sigma) ** 2)

    walkers = np.random.default_rng(0).choice(np.unique(draws, axis=0), WALKERS, replace=False)
    sampler = emcee.EnsembleSampler(WALKERS, len(lower), log_probability, moves=emcee.moves.DEMove())
    start = time.thread_time()
    sampler.run_mcmc(emcee.State(walkers, random_state=np.random.RandomState(0).get_state()), EMCEE_STEPS)
    seconds = time.thread_time() - start - unpaid[0]
    longest = sampler.get_autocorr_time(discard=EMCEE_WARMUP, tol=0).max()
    return WALKERS * (EMCEE_STEPS - EMCEE_WARMUP) / longest / seconds


def time_to_finish(label, content=None, **settings):
    start = time.perf_counter()
    problem = surface_waves.prepare(SurfaceWaveSettings(**settings), content)
    run = surface_waves.start(problem).completed()
    seconds = time.perf_counter() - start
    misfit = misfits(problem, run)["velocity"].rms
    print(f"{label:44}{seconds:7.2f} s   {run.status}   ESS {run.ess:5.0f}   misfit {misfit:.2f}")


def main():
    warnings.filterwarnings("ignore", module="pysurf96")
    problem = surface_waves.prepare(SurfaceWaveSettings())
    for experiment in ("compare", "control"):  # Compile, or load from the cache.
        surface_waves.start(surface_waves.prepare(SurfaceWaveSettings(experiment=experiment))).completed(400)

    seconds, _ = compare("love", "group", 15, problem.curve.periods, chained=True)
    name = min(("pysurf96", "disba"), key=seconds.get)
    alone = replace(problem, targets={"velocity": problem.targets["velocity"]})
    ours, run = our_rate(
        lambda seed: surface_waves.start(replace(alone, settings=SurfaceWaveSettings(seed=seed))), 20
    )
    theirs = emcee_rate(
        problem, with_pysurf96 if name == "pysurf96" else with_disba, run.chains["velocity"].pooled
    )
    print("Smallest effective sample size a second, one core, tempering included")
    print(
        f"ours {ours:,.0f}; emcee with DEMove on {name} {theirs:,.0f}: "
        f"{ours / theirs:.0f}× (target 60×, aim 200×)\n"
    )

    print("From settings to the end of the run, on all cores (for the default: target 3 s, aim 1 s)")
    time_to_finish("default, three parametrisations")
    for experiment in ("control", "powers", "design"):
        time_to_finish(experiment, experiment=experiment)
    time_to_finish("Rayleigh waves", wave="rayleigh")
    time_to_finish("50 layers", layers=50)
    periods = np.geomspace(4, 15, 60)
    rows = zip(periods, dispersion([14], [3.2, 3.9], periods), strict=True)
    time_to_finish(
        "60 periods",
        "\n".join(["period_s,Love group velocity_km_s", *(f"{t},{v}" for t, v in rows)]).encode(),
    )
    for path in map(Path, sys.argv[1:]):
        time_to_finish(path.name, path.read_bytes())


if __name__ == "__main__":
    main()
