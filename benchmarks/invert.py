"""A user's plain Python likelihood in three parametrisations: `bkcore.invert` beside three runs of emcee.

emcee has the better of its two usual moves, starts in the posterior, and is given each prior as a power.
"""

import time

import emcee
import numba
import numpy as np

import bkcore
from bkcore.parametrisations import RELATIONS
from bkcore.problems.surface_waves.earth import Earth, synthetic_curve

PARAMETRISATIONS = {"velocity": "vs, vp, rho", "slowness": "1/vs, 1/vp, rho", "impedance": "vs, vp, vp*rho"}
EXPONENTS = (0, 2, -1)
CURVE, THICKNESS, WALKERS, REPEATS = synthetic_curve(), Earth().thickness, 32, 8


def reflection(vs, vp, rho):
    top, bottom = vp * rho
    return -0.5 * (((bottom - top) / (bottom + top) - 0.3) / 0.1) ** 2


def love_curve(vs, vp, rho):
    misfit = np.sum(((bkcore.dispersion(THICKNESS, vs, CURVE.periods) - CURVE.velocity) / CURVE.sigma) ** 2)
    return -0.5 * misfit if misfit < np.inf else -np.inf


def ours(likelihood, lower, upper):
    """The smallest effective size that all three have, for each CPU second; and the last run."""
    bounds = {"vs": (lower, upper), "vp": (0, 99), "rho": (0, 99)}
    began = time.process_time()
    runs = [
        bkcore.invert(likelihood, bounds, RELATIONS["gardner"], PARAMETRISATIONS, len(lower), seed)
        for seed in range(REPEATS)
    ]
    seconds = (time.process_time() - began) / REPEATS
    variances = [[(each.mcse / each.sd) ** 2 for each in run.summaries.values()] for run in runs]
    return 1 / np.mean(variances, axis=0).max() / seconds, runs[-1]


def theirs(likelihood, lower, upper, run, move, steps):
    def log_probability(vs, exponent):
        if (vs < lower).any() or (vs > upper).any():
            return -np.inf
        vp = 1.73 * vs
        return exponent * np.log(vs).sum() + likelihood(vs, vp, 0.31 * (1000 * vp) ** 0.25)

    seconds, sizes = 0.0, []
    for chains, exponent in zip(run.chains.values(), EXPONENTS, strict=True):
        walkers = np.random.default_rng(0).choice(np.unique(chains.pooled, axis=0), WALKERS, replace=False)
        sampler = emcee.EnsembleSampler(*walkers.shape, log_probability, moves=move, args=(exponent,))
        began = time.process_time()
        sampler.run_mcmc(emcee.State(walkers, random_state=np.random.RandomState(0).get_state()), steps)
        seconds += time.process_time() - began
        sizes.append(WALKERS * steps / sampler.get_autocorr_time(tol=0).max())
    return min(sizes) / seconds


if __name__ == "__main__":
    cases = {
        "Two layers, one reflection": (reflection, np.full(2, 1.0), np.full(2, 3.0), 1500),
        "Fifteen layers, a Love curve": (love_curve, *Earth().tied_bounds.T, 5000),
    }
    ours(*cases["Two layers, one reflection"][:3])  # Compile, or load from the cache.
    print("Smallest effective sample size a second, for all three (target 2×, aim 10×)")
    for name, (*problem, steps) in cases.items():
        rate, run = ours(*problem)
        peer = max(
            theirs(*problem, run, move, steps) for move in (emcee.moves.StretchMove(), emcee.moves.DEMove())
        )
        print(f"{name:32} ours {rate:7,.0f}   emcee {peer:6,.0f}   {rate / peer:.1f}×")
    began = time.perf_counter()
    ours(numba.njit(reflection), np.full(2, 1.0), np.full(2, 3.0))
    print(f"The first, by numba: {(time.perf_counter() - began) / REPEATS:.2f} s a run, compiling included")
