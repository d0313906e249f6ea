"""Reading and reweighting a large file of samples, beside the few lines that a user would write."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from bkcore import check

ROWS, COLUMNS, EXPONENT = 100_000, 50, 0.5
TARGET_SECONDS = 2


def ours(path):
    return check(path, EXPONENT).after.mean


def peer(path):
    """No checks, diagnostics or Monte Carlo errors: the least that gives the same means."""
    draws = np.load(path) if path.suffix == ".npy" else pd.read_csv(path).to_numpy()
    log_weights, _ = array_stats.psislw(-EXPONENT * np.log(draws).sum(axis=1))
    return np.exp(log_weights) @ draws


def timed(function, path):
    start = time.perf_counter()
    result = function(path)
    return time.perf_counter() - start, result


def write(path, rows):
    draws = np.random.default_rng(0).uniform(2, 4, (rows, COLUMNS))
    if path.suffix == ".npy":
        np.save(path, draws)
    else:
        np.savetxt(
            path, draws, "%.8f", ",", header=",".join(f"vs{index}" for index in range(COLUMNS)), comments=""
        )


def main():
    with tempfile.TemporaryDirectory() as folder:
        for path in (Path(folder, "draws.csv"), Path(folder, "draws.npy")):
            seconds = []
            for repeats in (1, 10):
                write(path, repeats * ROWS)
                our_time, our_means = timed(ours, path)
                peer_time, peer_means = timed(peer, path)
                np.testing.assert_allclose(our_means, peer_means, rtol=1e-3)
                seconds.append(our_time)
                print(
                    f"{path.suffix} {repeats * ROWS:>9,} x {COLUMNS}: ours {our_time:.2f} s "
                    f"(target {TARGET_SECONDS * repeats} s), bare read and PSIS {peer_time:.2f} s, "
                    f"ours/theirs {our_time / peer_time:.2f}"
                )
            print(f"{path.suffix} 10 times the rows: {seconds[1] / seconds[0]:.1f} times as long (target 10)")


if __name__ == "__main__":
    main()
