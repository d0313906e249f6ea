"""A sample of the problems that `python -m benchmarks.calibration` runs."""

import numpy as np
import pytest

from tests.core.calibration import outcome

# The last two have narrow peaks that a hastier sampler gave wrong shares, with replicates that agreed.
SEEDS = [0, 1, 2, 4, 5, 7, 8, 9, 68, 240]


@pytest.fixture(scope="module")
def outcomes():
    return [outcome(seed) for seed in SEEDS]


def test_many_of_the_problems_have_several_peaks_and_all_converge(outcomes):
    assert sum(each.peaks > 1 for each in outcomes) >= len(SEEDS) // 2
    assert all(each.converged for each in outcomes)


@pytest.mark.parametrize("kind", ["mean_scores", "evidence_scores"])
def test_stated_errors_cover_the_actual_ones_and_are_not_inflated(outcomes, kind):
    scores = np.abs(np.concatenate([getattr(each, kind) for each in outcomes]))
    assert scores.max() < 5
    assert np.mean(scores < 3) >= 0.95
    assert np.sqrt(np.mean(scores**2)) > 0.5
