"""All pairs among 16 stations: time and error beside four eikonal solvers on a 32 × 32 grid.

The converged answer is Dijkstra's, by SciPy, on a much denser graph than ours.
"""

import time

import eikonalfm
import fteikpy
import numpy as np
import pyfm2d
import skfmm
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from bkcore import travel_times

SIDE, GRID = 8.0, 32  # km, and the peers' points or cells along it
STEP = SIDE / GRID
TARGET = 10
_ANGLES = np.pi / 8 * (np.arange(16) + 0.5)
STATIONS = 4 + 3.6 * np.c_[np.cos(_ANGLES), np.sin(_ANGLES)]
PAIRS = np.triu_indices(len(STATIONS), 1)


def on_grid(velocity):
    return velocity.repeat(GRID // len(velocity), 0).repeat(GRID // len(velocity), 1)


def interpolate(fields, stations):
    """Read fields of cell-centre values at the stations."""
    position = np.clip(stations / STEP - 0.5, 0, GRID - 1.001)
    (i, j), (u, v) = position.astype(int).T, (position % 1).T
    lower = fields[:, j, i] * (1 - u) + fields[:, j, i + 1] * u
    return lower * (1 - v) + (fields[:, j + 1, i] * (1 - u) + fields[:, j + 1, i + 1] * u) * v


def with_eikonalfm(velocity, stations=STATIONS):
    speed, sources = on_grid(velocity), (stations[:-1, ::-1] / STEP).astype(int)
    fields = [eikonalfm.fast_marching(speed, source, (STEP, STEP), 2) for source in sources]
    return interpolate(np.array(fields), stations)


def with_scikit_fmm(velocity, stations=STATIONS):
    speed, fields = on_grid(velocity), []
    for column, row in (stations[:-1] / STEP).astype(int):
        front = np.ones_like(speed)
        front[row, column] = 0
        fields.append(skfmm.travel_time(front, speed, dx=STEP))
    return interpolate(np.array(fields), stations)


def with_pyfm2d(velocity, stations=STATIONS):
    options = pyfm2d.WaveTrackerOptions(cartesian=True, dicex=1, dicey=1, sourcegridrefine=False, quiet=True)
    extent = [STEP / 2, SIDE - STEP / 2] * 2
    result = pyfm2d.calc_wavefronts(on_grid(velocity).T, stations, stations[:-1], extent, options)
    return result.ttimes.reshape(-1, len(stations))


def with_fteikpy(velocity, stations=STATIONS):
    solver, points = fteikpy.Eikonal2D(on_grid(velocity), (STEP, STEP)), stations[:, ::-1].copy()
    return np.array([solver.solve(source, nsweep=1)(points) for source in points[:-1]])


def ours(velocity, stations=STATIONS):
    return travel_times(velocity, SIDE / len(velocity), stations)


PEERS = {
    "eikonalfm": with_eikonalfm,
    "scikit-fmm": with_scikit_fmm,
    "pyfm2d": with_pyfm2d,
    "fteikpy": with_fteikpy,
}


def converged(velocity):
    """Join every two points of each cell: 12 or more nodes a side, and more around each station."""
    cells = len(velocity)
    stations = STATIONS * cells / SIDE
    parts = max(12, 128 // cells)
    along, lines = np.meshgrid(np.arange(cells * parts + 1) / parts, np.arange(cells + 1.0))
    points = [np.c_[along.ravel(), lines.ravel()], np.c_[lines.ravel(), along.ravel()]]
    fine = np.arange(61) / 60
    for x, y in np.floor(stations):
        for side in (0, 1):
            points += [np.c_[x + fine, np.full(61, y + side)], np.c_[np.full(61, x + side), y + fine]]
    points = np.vstack([stations, np.unique(np.vstack(points).round(9), axis=0)])
    keys, times = [], []
    for (row, column), speed in np.ndenumerate(velocity):
        inside = np.flatnonzero(np.abs(points - (column + 0.5, row + 0.5)).max(axis=1) <= 0.5)
        upper = np.triu_indices(len(inside), 1)
        keys.append(inside[upper[0]] * len(points) + inside[upper[1]])
        times.append(cdist(points[inside], points[inside])[upper] * SIDE / cells / speed)
    order = np.argsort(np.concatenate(times))  # Of two chords along a side, the quicker is kept.
    keys, first = np.unique(np.concatenate(keys)[order], return_index=True)
    graph = coo_array((np.concatenate(times)[order][first], divmod(keys, len(points))), (len(points),) * 2)
    return dijkstra(graph.tocsr(), directed=False, indices=range(len(stations)))[:, : len(stations)]


def measure(solver, models, exact):
    """Seconds of CPU a model (the best of five rounds), and rms and worst error in per cent."""
    error = 100 * (np.array([solver(model)[PAIRS] for model in models]) / exact - 1)
    rounds = []
    for _ in range(5):
        start, calls = time.process_time(), 0
        while time.process_time() - start < 0.05:
            for model in models:
                solver(model)
            calls += len(models)
        rounds.append((time.process_time() - start) / calls)
    return min(rounds), np.sqrt(np.mean(error**2)), np.abs(error).max()


def main():
    random = np.random.default_rng(0)
    cases = {
        "chequerboard, 16 × 16 cells": [np.kron(1.0 + np.indices((4, 4)).sum(axis=0) % 2, np.ones((4, 4)))],
        "prior draws, 2 × 2 blocks": np.kron(random.uniform(0.5, 2.5, (6, 8, 8)), np.ones((2, 2))),
        "prior draws, 16 × 16 cells": random.uniform(0.5, 2.5, (4, 16, 16)),
        "prior draws, 32 × 32 cells": random.uniform(0.5, 2.5, (2, 32, 32)),
    }
    for case, models in cases.items():
        exact = np.array([converged(model)[PAIRS] for model in models])
        results = {name: measure(solver, models, exact) for name, solver in {"ours": ours, **PEERS}.items()}
        print(f"\n{case:32}{'ms':>8}{'rms %':>8}{'worst %':>9}")
        for name, (seconds, rms, worst) in results.items():
            print(f"  {name:30}{1000 * seconds:8.3f}{rms:8.2f}{worst:9.2f}")
        fastest = min(PEERS, key=lambda name: results[name][0])
        print(f"  {results[fastest][0] / results['ours'][0]:.0f}× {fastest} (target {TARGET}×)")


if __name__ == "__main__":
    main()
