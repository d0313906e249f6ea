"""Effective samples a second on the default problem, beside emcee; and the time to a finished answer.

Give it paths to time your own curves too: ``python -m benchmarks.surface_waves FILE...``.
"""

import sys
import time
import warnings
from pathlib import Path

import emcee
import numpy as np
from pysurf96.wrapper import Surf96Error

from benchmarks.dispersion import compare, with_disba, with_pysurf96
from bkcore import dispersion
from bkcore.problems import surface_waves
from bkcore.problems.surface_waves.plan import plan_for
from bkcore.problems.surface_waves.results import misfits
from bkcore.sampling.chains import advance
from bkcore.sampling.diagnostics import summarise
from bkcore.sampling.run import Run
from bkcore.settings.surface_waves import SurfaceWaveSettings

WALKERS, EMCEE_STEPS, EMCEE_WARMUP = 32, 8000, 800
OUR_STEPS, SEEDS = 2300, range(1, 8)


def our_rate(problem, seed):
    """On one core, with the starts and the warm-up."""
    start = time.thread_time()
    plan = plan_for(problem.curve, problem.earth)
    run = Run.start({"velocity": problem.targets["velocity"]}, plan, seed)
    chains = advance(run.chains["velocity"], OUR_STEPS)
    seconds = time.thread_time() - start
    return summarise(chains.draws).ess / seconds


def emcee_rate(problem, solver):
    """The same posterior from the same kind of starts, with emcee's own estimate of the effective size."""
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

    target, generator = problem.targets["velocity"], np.random.default_rng(0)
    walkers = target.observe(np.array([target.start(generator) for _ in range(WALKERS)]))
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
    print(f"{label:44}{seconds:7.2f} s   R-hat {run.rhat:.3f}   ESS {run.ess:5.0f}   misfit {misfit:.2f}")


def main():
    warnings.filterwarnings("ignore", module="pysurf96")
    problem = surface_waves.prepare(SurfaceWaveSettings())
    for experiment in ("compare", "control"):  # Compile, or load from the cache.
        surface_waves.start(surface_waves.prepare(SurfaceWaveSettings(experiment=experiment))).completed(400)

    seconds, _ = compare("love", "group", 15, problem.curve.periods, chained=True)
    name = min(("pysurf96", "disba"), key=seconds.get)
    ours = np.median([our_rate(problem, seed) for seed in SEEDS])
    theirs = emcee_rate(problem, with_pysurf96 if name == "pysurf96" else with_disba)
    print("Smallest effective sample size a second, one core, warm-up included")
    print(
        f"ours {ours:,.0f}; emcee with DEMove on {name} {theirs:,.0f}: "
        f"{ours / theirs:.0f}× (target 30×, aim 100×)\n"
    )

    print("From settings to the end of the run, on all cores (target for the default: 3 s)")
    time_to_finish("default, three parametrisations")
    for experiment in ("control", "powers", "design"):
        time_to_finish(experiment, experiment=experiment)
    time_to_finish("Rayleigh waves", wave="rayleigh")
    time_to_finish("50 layers", layers=50)
    periods = np.geomspace(4, 15, 60)
    rows = zip(periods, dispersion([14], [3.2, 3.9], periods), strict=True)
    time_to_finish(
        "60 periods", "\n".join(["period_s,velocity_km_s", *(f"{t},{v}" for t, v in rows)]).encode()
    )
    for path in map(Path, sys.argv[1:]):
        time_to_finish(path.name, path.read_bytes())


if __name__ == "__main__":
    main()
