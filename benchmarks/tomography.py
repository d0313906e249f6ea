"""Tomography with 16 stations: time to converge, and effective samples a second beside emcee.

emcee on eikonalfm, the fastest peer of `benchmarks.travel_times`, would need many minutes to
measure its own autocorrelation time, and a short run overstates its ESS. So emcee samples
the same posterior through our solver, and each solution is charged at eikonalfm's measured cost. Its
walkers start in the posterior, and neither warm-up nor its own overhead is charged.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import emcee
import numpy as np

from benchmarks.travel_times import with_eikonalfm
from bkcore import travel_times
from bkcore.problems import tomography
from bkcore.problems.tomography.geometry import CELL_SIZE, CELLS, SIDE, chequerboard
from bkcore.settings.tomography import TomographySettings

SECONDS_ALLOWED = {4: 10, 2: 60}
EMCEE_STEPS = 15_000


def converge(block):
    """The first run with R-hat < 1.05 and ESS ≥ 200, its wall time, and that of the first informative map."""
    began = time.perf_counter()
    problem = tomography.prepare(TomographySettings(block=block))
    run, first_map, truth = tomography.start(problem), None, chequerboard(block).ravel()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        while (run.rhat >= 1.05 or run.ess < 200) and not run.finished:
            run = run.advanced(100 if first_map else 10, pool.map)
            if not first_map and np.corrcoef(run.chains["velocity"].pooled.mean(axis=0), truth)[0, 1] > 0.6:
                first_map = time.perf_counter() - began
    return problem, run, time.perf_counter() - began, first_map


def peer_seconds(case, draws):
    """CPU seconds that eikonalfm takes for one posterior model."""
    across, began = CELLS // case.block, time.process_time()
    for velocity in draws[:500]:
        with_eikonalfm(velocity.reshape(across, across), case.stations)
    return (time.process_time() - began) / 500


def emcee_yield(problem, draws, move):
    """emcee's smallest ESS for each forward solution, and its length in autocorrelation times."""
    case, sigma = problem.cases[0], problem.settings.sigma
    across, solutions = CELLS // case.block, 0
    observed = travel_times(chequerboard(), CELL_SIZE, case.stations)

    def log_posterior(walkers):
        nonlocal solutions
        inside = (np.abs(walkers - 1.5) <= 1).all(axis=1)
        solutions += inside.sum()
        times = travel_times(walkers[inside].reshape(-1, across, across), SIDE / across, case.stations)
        result = np.full(len(walkers), -np.inf)
        result[inside] = -0.25 * (((times - observed) / sigma) ** 2).sum(
            axis=(1, 2)
        )  # each pair is there twice
        return result

    starts = np.random.default_rng(0).choice(np.unique(draws, axis=0), 2 * across**2 + 2, replace=False)
    sampler = emcee.EnsembleSampler(*starts.shape, log_posterior, moves=move, vectorize=True)
    sampler.random_state = np.random.RandomState(0).get_state()
    sampler.run_mcmc(starts, EMCEE_STEPS)
    lengths = EMCEE_STEPS / sampler.get_autocorr_time(tol=0).max()
    return lengths * len(starts) / solutions, lengths


def main():
    tomography.start(tomography.prepare(TomographySettings())).completed(500)  # compiles and imports
    runs = {}
    for block, allowed in SECONDS_ALLOWED.items():
        problem, run, seconds, first_map = converge(block)
        runs[block] = problem, run
        print(
            f"{block}×{block} blocks: R-hat {run.rhat:.3f} and ESS {run.ess:.0f} in both parametrisations "
            f"after {seconds:.1f} s (target {allowed} s); first map {first_map:.2f} s (target 1 s)"
        )
    problem, run = runs[4]
    run = run.completed(2400)
    ours = run.summaries["velocity"].ess / run.chains["velocity"].cpu_seconds
    print(f"\nSmallest ESS a CPU second, 4×4 blocks in velocity\n  ours, warm-up included {ours:10.1f}")
    draws, rates = run.chains["velocity"].pooled, []
    seconds = peer_seconds(problem.cases[0], draws)
    for move in (emcee.moves.StretchMove(), emcee.moves.DEMove()):
        each, lengths = emcee_yield(problem, draws, move)
        rates.append(each / seconds)
        print(f"  emcee, {type(move).__name__:15} {rates[-1]:10.1f}  ({lengths:.0f} autocorrelation times)")
    print(f"  {ours / max(rates):.0f}× (target 30×)")


if __name__ == "__main__":
    main()
