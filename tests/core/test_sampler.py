from functools import partial
from typing import NamedTuple

import numpy as np
import pytest

from bkcore.errors import InputError
from bkcore.jit import kernel
from bkcore.sampling import chains as sampler
from bkcore.sampling.diagnostics import summarise
from bkcore.sampling.run import Plan, Run
from bkcore.sampling.target import Moves, Target
from bkcore.sampling.warp import warp, warp_all, warp_table


class Sum(NamedTuple):
    """Two parameters whose sum is measured."""

    tables: np.ndarray
    datum: float
    sigma: float


@kernel
def log_density(model, scratch, position, gradient):
    log_prior = warp(model.tables, position, scratch[0], scratch[1], gradient)
    residual = (scratch[0, 0] + scratch[0, 1] - model.datum) / model.sigma
    for index in range(2):
        gradient[1, index] = -residual / model.sigma * scratch[1, index]
    return log_prior, -0.5 * residual**2


def target(moves, exponent=2.0, datum=3.0):
    tables = np.stack([warp_table(lambda v: v**exponent, 0.5, 2.5), warp_table(np.ones_like, 0.5, 2.5)])
    start, observe = lambda generator: generator.standard_normal(2), partial(warp_all, tables)
    return Target(log_density, Sum(tables, datum, 0.2), np.zeros((2, 2)), start, observe, ("a", "b"), moves)


def exact_means():
    a, b = np.meshgrid(*[np.linspace(0.5, 2.5, 1001)[:-1] + 0.001] * 2)
    weight = a**2 * np.exp(-0.5 * ((a + b - 3) / 0.2) ** 2)
    return np.array([np.average(a, weights=weight), np.average(b, weights=weight)])


def errors_off(moves, exponent):
    run = Run.start({"one": target(moves, exponent)}, Plan(warmup=1000, budget=10**6, ess=3000), seed=1)
    run = run.completed()
    assert run.converged
    return np.abs(run.summaries["one"].mean - exact_means()) / run.summaries["one"].mcse


@pytest.mark.parametrize(
    "moves", [Moves(walk=1), Moves(coordinate=1), Moves(hamiltonian=1), Moves(0.3, 0.3, 0.4)]
)
def test_each_move_finds_the_exact_posterior_and_not_a_wrong_one(moves):
    assert errors_off(moves, exponent=2.0).max() < 4
    assert errors_off(moves, exponent=1.0).min() > 6


def test_draws_do_not_depend_on_how_the_steps_are_cut():
    first = sampler.start(target(Moves(0.3, 0.3, 0.4)), seed=7, warmup=500)
    pieces = first
    for steps in [1, 74, 425, 1, 2047, 3000, 4452]:
        pieces = sampler.advance(pieces, steps)
    np.testing.assert_array_equal(pieces.draws, sampler.advance(first, 10_000).draws)
    assert first.steps == first.draws.shape[1] == 0


def test_a_run_stops_at_the_same_step_however_it_is_driven():
    first = live = Run.start({"one": target(Moves(walk=1))}, Plan(warmup=500, budget=10**6), seed=3)
    while not live.finished:
        live = live.advanced(777)
    for other in (first.completed(), first.completed(live.steps)):
        np.testing.assert_array_equal(live.chains["one"].draws, other.chains["one"].draws)


def test_memory_does_not_grow_with_the_steps():
    chains = sampler.advance(sampler.start(target(Moves(walk=1)), seed=1, warmup=500), 200_000)
    assert sampler.CAPACITY // 2 <= chains.draws.shape[1] <= sampler.CAPACITY


def test_a_spent_budget_is_not_called_converged():
    run = Run.start({"one": target(Moves(walk=1))}, Plan(warmup=100, budget=300), seed=1).completed()
    assert (run.steps, run.finished, run.converged) == (300, True, False)


def test_short_and_stuck_chains_get_no_clean_bill():
    assert summarise(np.random.default_rng(0).normal(size=(4, 10, 1))) is None
    assert summarise(np.ones((4, 100, 1))).rhat == np.inf


def test_a_target_with_no_probability_anywhere_says_so():
    with pytest.raises(InputError, match="No chain can start"):
        sampler.start(target(Moves(walk=1), datum=np.nan), seed=1, warmup=100)


def test_the_warp_reaches_far_into_a_steep_tail():
    from scipy.special import ndtri

    tables = warp_table(lambda v: v**30, 0.5, 2.5)[None]
    normal = ndtri((1.0**31 - 0.5**31) / (2.5**31 - 0.5**31))
    assert warp_all(tables, np.array([[normal]]))[0, 0] == pytest.approx(1.0, abs=1e-3)


def test_a_run_shows_itself_in_a_notebook():
    run = Run.start({"<one>": target(Moves(walk=1))}, Plan(warmup=100, budget=300), seed=1)
    assert "not converged" in run._repr_html_()
    run = run.completed()
    assert "&lt;one&gt;: mean" in run._repr_html_()
    assert f"<td>b</td><td>{run.summaries['<one>'].mean[1]:.4f} ±" in run._repr_html_()


def test_a_covariance_spoilt_by_rounding_is_not_learnt():
    chains = sampler.advance(sampler.start(target(Moves(walk=1)), seed=2, warmup=1000), 149)
    for member in chains.members:  # What sums of squares can come to when a chain barely moves.
        member.walker.moments[:2, :2] = [[1e6, 2e6], [2e6, 1e6]]
    np.testing.assert_array_equal(sampler.advance(chains, 1).factor, np.eye(2))
