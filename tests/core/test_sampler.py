"""The Markov chains that sample a band."""

import numpy as np
import pytest

from bkcore.errors import InputError
from bkcore.jit import kernel
from bkcore.sampling import chains as sampler
from bkcore.sampling.chain_run import ChainRun, Plan
from bkcore.sampling.diagnostics import summarise
from bkcore.sampling.target import Target


@kernel
def log_density(model, scratch, position):
    """Two parameters on [0.5, 2.5] whose sum is measured."""
    exponent, datum = model
    if max(abs(position[0] - 1.5), abs(position[1] - 1.5)) > 1:
        return -np.inf
    return exponent * np.log(position[0]) - 0.5 * ((position[0] + position[1] - datum) / 0.2) ** 2


def target(walk_share, exponent=2.0, datum=3.0):
    def start(generator):
        return generator.uniform(0.5, 2.5, 2)

    return Target(log_density, (exponent, datum), np.zeros(1), start, np.copy, ("a", "b"), walk_share)


def exact_means():
    a, b = np.meshgrid(*[np.linspace(0.5, 2.5, 1001)[:-1] + 0.001] * 2)
    weight = a**2 * np.exp(-0.5 * ((a + b - 3) / 0.2) ** 2)
    return np.array([np.average(a, weights=weight), np.average(b, weights=weight)])


def errors_off(walk_share, exponent):
    run = ChainRun.start(
        {"one": target(walk_share, exponent)}, Plan(warmup=1000, budget=10**6, ess=3000), seed=1
    )
    run = run.completed()
    assert run.converged
    return np.abs(run.summaries["one"].mean - exact_means()) / run.summaries["one"].mcse


@pytest.mark.parametrize("walk_share", [1, 0, 0.3])
def test_each_move_finds_the_exact_posterior_and_not_a_wrong_one(walk_share):
    assert errors_off(walk_share, exponent=2.0).max() < 4
    assert errors_off(walk_share, exponent=1.0).min() > 6


def test_draws_do_not_depend_on_how_the_steps_are_cut():
    first = sampler.start(target(0.3), seed=7, warmup=500)
    pieces = first
    for steps in [1, 74, 425, 1, 2047, 3000, 4452]:
        pieces = sampler.advance(pieces, steps)
    np.testing.assert_array_equal(pieces.draws, sampler.advance(first, 10_000).draws)
    assert first.steps == first.draws.shape[1] == 0


def test_a_run_stops_at_the_same_step_however_it_is_driven():
    first = live = ChainRun.start({"one": target(1)}, Plan(warmup=500, budget=10**6), seed=3)
    while not live.finished:
        live = live.advanced(777)
    for other in (first.completed(), first.completed(live.steps)):
        np.testing.assert_array_equal(live.chains["one"].draws, other.chains["one"].draws)


def test_memory_does_not_grow_with_the_steps():
    chains = sampler.advance(sampler.start(target(1), seed=1, warmup=500), 200_000)
    assert sampler.CAPACITY // 2 <= chains.draws.shape[1] <= sampler.CAPACITY


def test_a_spent_budget_is_not_called_converged():
    run = ChainRun.start({"one": target(1)}, Plan(warmup=100, budget=300), seed=1).completed()
    assert (run.steps, run.finished, run.converged) == (300, True, False)


def test_short_and_stuck_chains_get_no_clean_bill():
    assert summarise(np.random.default_rng(0).normal(size=(4, 10, 1))) is None
    assert summarise(np.ones((4, 100, 1))).rhat == np.inf


def test_a_target_with_no_probability_anywhere_says_so():
    with pytest.raises(InputError, match="No chain can start"):
        sampler.start(target(1, datum=np.nan), seed=1, warmup=100)


def test_a_run_shows_itself_in_a_notebook():
    run = ChainRun.start({"<one>": target(1)}, Plan(warmup=100, budget=300), seed=1)
    assert "warming up" in run._repr_html_()
    run = run.completed()
    assert "not converged" in run._repr_html_()
    assert "&lt;one&gt;" in run._repr_html_()
    assert run.summary().loc["b", ("<one>", "mean")] == run.summaries["<one>"].mean[1]


def test_a_covariance_spoilt_by_rounding_is_not_learnt():
    chains = sampler.advance(sampler.start(target(1), seed=2, warmup=1000), 149)
    for member in chains.members:  # What sums of squares can come to when a chain barely walk_share.
        member.walker.moments[:2, :2] = [[1e6, 2e6], [2e6, 1e6]]
    np.testing.assert_array_equal(sampler.advance(chains, 1).factor, np.eye(2))
