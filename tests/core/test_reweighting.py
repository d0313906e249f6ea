"""Reweighting against answers known in closed form."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import norm

import bkcore
from bkcore.errors import InputError


def uniform(count=20_000, width=2):
    return np.random.default_rng(0).uniform(0.5, 2.5, (count, width))


def power_mean(exponent):
    """The mean of v^exponent on [0.5, 2.5], as a density."""
    grid = np.linspace(0.5, 2.5, 20_001)
    return np.trapezoid(grid ** (exponent + 1), grid) / np.trapezoid(grid**exponent, grid)


def correlated(seed, count=20_000, memory=0.9):
    """A chain whose logarithm is normal, with sd 0.2 and that much autocorrelation."""
    noise = np.random.default_rng(seed).normal(size=count + 500)
    return np.exp(0.2 * lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise)[500:])


@pytest.mark.parametrize("exponent", [2, -1, -2])
def test_a_power_moves_the_chosen_column_and_no_other(exponent):
    result = bkcore.check(uniform(), exponent, "v", names=["v", "h"])
    assert result.reliable
    assert result.after.mean == pytest.approx([power_mean(exponent), 1.5], abs=0.015)
    expected = np.array([power_mean(exponent) - 1.5, 0]) / (2 / np.sqrt(12))
    assert (abs(result.shift - expected) < 4 * result.shift_mcse).all()


def test_no_power_changes_nothing():
    result = bkcore.check(uniform(), 0)
    assert result.reliable
    assert result.pareto_k is None
    np.testing.assert_allclose(result.after, result.before)
    np.testing.assert_allclose(result.before.sd, uniform().std(axis=0))


def test_the_monte_carlo_error_is_the_scatter_of_repeated_correlated_runs():
    results = [bkcore.check(correlated(seed), 2) for seed in range(60)]
    shifts = [(result.after.mean - result.before.mean)[0] for result in results]
    errors = [(result.shift_mcse * result.before.sd)[0] for result in results]
    assert np.mean(errors) == pytest.approx(np.std(shifts), rel=0.25)
    # 20,000 × (1 − 0.9)/(1 + 0.9) effective draws, times exp(−(2 × 0.2)²) for the weights.
    assert np.mean([result.ess for result in results]) == pytest.approx(897, rel=0.1)


def test_a_claim_follows_the_exact_probability_until_the_weights_fail():
    result = bkcore.check({"v": correlated(0, memory=0)}, 2)
    claim = result.probability("v", 1.1, [-2, 0, 3, 40])
    exact = norm.sf(np.log(1.1), claim.exponents * 0.2**2, 0.2)
    assert (abs(claim.probability - exact)[:3] < 4 * claim.mcse[:3]).all()
    assert np.isnan(claim.probability[3])


@pytest.mark.parametrize(
    ("draws", "exponent", "reason"),
    [
        (uniform(width=50), 4, "Pareto k.*Run the inversion again"),
        (uniform(width=50), 1000, "Run the inversion again"),
        (correlated(0, count=1000), 1, "Run them longer"),
        (uniform().reshape(4, -1, 2) + np.arange(4)[:, None, None], 1, "not converged"),
    ],
)
def test_untrustworthy_weights_give_no_shifted_numbers(draws, exponent, reason):
    result = bkcore.check(draws, exponent)
    assert not result.reliable
    assert result.after is result.shift is result.shift_mcse is None
    assert "mean after" not in result.table()
    assert re.search(reason, result.reason)


def test_only_chosen_columns_need_be_positive_and_complete():
    draws = uniform(width=3)
    draws[4, 1], draws[6, 2] = -1, np.nan
    assert bkcore.check(draws, 2, "x1").names == ("x1", "x2")
    with pytest.raises(InputError, match="Draw 5, column 'x2': -1 is not positive"):
        bkcore.check(draws, 2, "x2")
    with pytest.raises(InputError, match="Draw 7, column 'x3': the value is missing"):
        bkcore.check(draws, 2, "x3")


def test_a_notebook_shows_names_as_text():
    shown = bkcore.check(uniform(), 2, "1", names=["<b>v", "h"])._repr_html_()
    assert "&lt;b&gt;v" in shown and "shift (sd)" in shown


def test_bad_arguments():
    with pytest.raises(InputError, match="exponent"):
        bkcore.check(uniform(), np.nan)
    with pytest.raises(InputError, match="never change"):
        bkcore.check(np.ones((200, 2)), 2)


def test_any_function_of_the_draws_can_be_the_log_weight():
    frame = pd.DataFrame(uniform(), columns=["v", "h"])
    result = bkcore.check(
        frame, log_weight=lambda draws: np.where(draws.h < 1.5, 2 * np.log(draws.v), -np.inf)
    )
    assert result.exponent is None
    assert result.after.mean == pytest.approx([power_mean(2), 1.0], abs=0.02)
    assert result.table().loc["h", "beyond noise"]
    assert result.probability("h", 1.5).probability == pytest.approx([0.5, 0], abs=0.01)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda draws: draws["depth"], "raised KeyError"),
        (lambda draws: 1.0, "one number for each of 20,000"),
        (lambda draws: draws.x1.where(draws.index != 6), "Draw 7: log_weight gave nan"),
        (lambda draws: draws.x1 - np.inf, "weight of zero"),
    ],
)
def test_a_faulty_log_weight_is_named(function, message):
    with pytest.raises(InputError, match=message):
        bkcore.check(uniform(), log_weight=function)


def test_several_kinds_of_quantity_are_asked_about():
    vs, other = uniform(2000).T
    frame = pd.DataFrame({"Vs_1": vs, "vs_2 (km/s)": other, "h1": 10 * vs[::-1], "sigma": other[::-1] / 20})
    with pytest.raises(InputError, match="more than one kind of quantity: vs, h, sigma"):
        bkcore.check(frame, 2)
    assert bkcore.check(frame, 2, "vs").chosen == ("Vs_1", "vs_2 (km/s)")
    assert len(bkcore.check(frame, 0.1, "*").chosen) == 4
    with pytest.raises(InputError, match="seem to hold more than one kind"):
        bkcore.check(frame.to_numpy(), 2)
    elastic = pd.DataFrame({"vp": 1.73 * vs, "vs": vs, "rho": 0.31 * (1730 * vs) ** 0.25}).round(3)
    for samples, columns in ((elastic, "v*"), (elastic.to_numpy(), None)):
        with pytest.raises(InputError, match="functions of each other"):
            bkcore.check(samples, columns=columns)
