"""Walkers, chains and weights, however they are laid out. All draws are synthetic."""

from functools import cache
from pathlib import Path

import emcee
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from bkcore import InputError, check

CASES = Path(__file__).parent / "samples"
SD = 0.2  # of ln x


@cache
def ensemble(seed, walkers=16, steps=1200):
    """emcee's (steps, walkers, 2) of two independent lognormal variables, started in equilibrium."""

    def log_density(x):
        logs = np.log(np.maximum(x, 1e-9))
        return -(logs**2 / (2 * SD**2) + logs).sum(axis=1)

    sampler = emcee.EnsembleSampler(walkers, 2, log_density, vectorize=True)
    sampler.random_state = np.random.RandomState(seed).get_state()
    sampler.run_mcmc(np.random.default_rng(seed).lognormal(0, SD, (walkers, 2)), steps)
    return sampler.get_chain()


def frame(draws):
    return pd.DataFrame(draws.reshape(-1, 2), columns=["v1", "v2"])


def labelled(draws):
    return frame(draws).assign(walker=np.tile(range(draws.shape[1]), len(draws)))


LAYOUTS = {
    "steps first": lambda draws: draws,
    "walkers first": lambda draws: draws.swapaxes(0, 1),
    "flat": frame,
    "flat, walker after walker": lambda draws: frame(draws.swapaxes(0, 1)),
    "shuffled": lambda draws: frame(draws).sample(frac=1, random_state=0),
    "a random part": lambda draws: frame(draws).sample(frac=0.6, random_state=0),
    "labelled": labelled,
    "labelled, of unequal lengths": lambda draws: labelled(draws)[:-5],
    "an array for each name": lambda draws: {"v1": draws[..., 0], "v2": draws[..., 1], "lp": draws[..., 0]},
}


def test_errors_are_the_scatter_of_emcee_runs_about_the_exact_shift():
    exact = np.exp(1.5 * SD**2) - np.exp(0.5 * SD**2)
    for layout in ("steps first", "flat"):
        results = [check(LAYOUTS[layout](ensemble(seed)), 1) for seed in range(12)]
        scores = [(r.after.mean - r.before.mean - exact) / (r.shift_mcse * r.before.sd) for r in results]
        assert 0.7 < np.sqrt(np.mean(np.square(scores))) < 1.4


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_run_is_worth_the_same_in_every_layout(layout):
    tau = emcee.autocorr.integrated_time(ensemble(0), tol=0).max()
    result = check(LAYOUTS[layout](ensemble(0)), 0)
    assert result.reliable
    assert result.ess == pytest.approx(16 * 1200 / tau, rel=0.35)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("walkers", "steps"), [(32, 150), (600, 20)])
def test_a_short_run_is_withheld_in_every_layout(layout, walkers, steps):
    assert "not converged" in check(LAYOUTS[layout](ensemble(0, walkers, steps)), 1).reason


def test_walkers_that_differ_a_little_but_for_good_are_found():
    random = np.random.default_rng(0)
    draws = 3 + 0.1 * random.normal(size=(100, 20)) + 0.05 * random.normal(size=20)
    assert "20 interleaved walkers" in check(draws.ravel(), 1).reason


@pytest.mark.parametrize("name", ["walkers_flat.csv", "walkers_3d.npy", "swapped_chains.csv"])
def test_stuck_chains_are_withheld(name):
    assert "not converged" in check(CASES / name, 2).reason


def test_a_column_that_is_not_weighted_is_diagnosed_too():
    draws = np.random.default_rng(0).uniform(1, 2, (4, 500, 2))
    draws[0, :, 1] += 1
    assert "for x2" in check(draws, 1, "x1").reason


def test_copies_of_a_few_draws_are_worth_a_few():
    random = np.random.default_rng(0)
    assert not check(random.permutation(np.repeat(random.uniform(1, 2, (60, 2)), 100, axis=0)), 1).reliable
    assert check(random.normal(3, 0.1, 6000).round(2), 1).ess > 4000  # Rounding is not copying.


def test_healthy_chains_are_not_withheld():
    for seed in range(40):
        random = np.random.default_rng(seed)
        draws = 9 + lfilter([0.3], [1, -0.7], random.normal(size=(4, 600, 6)), axis=1)[:, 100:]
        assert check(draws, 0.2).reliable and check(draws.reshape(-1, 6), 0.2).reliable


def test_a_short_warm_up_is_noticed_and_can_be_discarded():
    draws = ensemble(0).copy()
    draws[:8] += np.linspace(3, 0, 8)[:, None, None]
    for layout in ("steps first", "flat", "flat, walker after walker"):
        assert "discard" in check(LAYOUTS[layout](draws), 1).reason
        result = check(LAYOUTS[layout](draws), 1, discard=8)
        assert result.reliable and result.before.mean == pytest.approx(draws[8:].mean(axis=(0, 1)))


def test_named_arrays_that_may_be_walkers_or_layers():
    good, stuck = ensemble(0), ensemble(0) + np.arange(16)[:, None]
    assert check({"v": good[..., 0], "h": good[..., 1]}, 1, "v").names == ("v", "h")
    arrays = {"v": stuck[..., 0], "h": stuck[..., 1]}
    for asked in (arrays, {"v": good[..., 0]}):
        with pytest.raises(InputError, match="walkers or layers"):
            check(asked, 1, "v")
    assert "not converged" in check(arrays, 1, "v", walkers=16).reason
    assert len(check(arrays, 1, "v", walkers=1).names) == 32


def test_stans_warm_up_is_left_out():
    result = check(CASES / "stan_saved_warmup.csv", 2)
    assert np.r_[*result.before, result.after.mean] == pytest.approx([3.0023, 0.1013, 3.0092], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "means"),
    [("multiplicity_no_header.txt", [3.433, 3.344]), ("weight_in_short_comment.txt", [3.484, 3.452])],
)
def test_unnamed_weights_are_asked_about_and_then_used(name, means):
    with pytest.raises(InputError, match="Does column x1 hold the draws' weights"):
        check(CASES / name, columns="x3")
    table = check(CASES / name, columns="3", weights="x1").table()
    assert list(table.loc["x3", ["mean before", "mean after"]]) == pytest.approx(means, abs=1e-3)


V = np.random.default_rng(0).uniform(2, 4, 5000)
W = np.exp(-((V - 3.3) ** 2) / 0.18)
MEANS = [np.average(V, weights=W), np.average(V, weights=W * V**2)]


@pytest.mark.parametrize(
    "name",
    ["weight", "Weights", "sample_weight", "mult", "log_weight", ".log_weight", "logwt", "lnw", "logW"],
)
def test_named_weights_are_used(name):
    column = np.log(W) - 900 if "log" in name or "ln" in name else W
    for samples in (
        pd.DataFrame({name: column, "v": V, "minuslogpost": W, "chi2__a": W}),
        {"v": V, name: column},
    ):
        result = check(samples, 2)
        assert np.r_[result.before.mean, result.after.mean] == pytest.approx(MEANS)


def test_getdist_names_its_columns_in_another_file(tmp_path):
    np.savetxt(tmp_path / "run_1.txt", np.c_[W, -np.log(W), V])
    (tmp_path / "run.paramnames").write_text("vs*\tv_s\n")
    assert check(tmp_path / "run_1.txt", 2).after.mean == pytest.approx(MEANS[1:])


@pytest.mark.parametrize(
    "samples",
    [
        {"w": 7 * W, "v": V},
        {"v": V, "q": W / W.sum()},
        {"v": V, "n": np.ceil(5 * W)},
        np.c_[V, np.log(W / W.sum())],
        np.c_[np.log(W) - 5, V],
        np.c_[2 + np.ceil(5 * W), V],
        np.c_[37 * W**3, V],
        np.c_[np.exp(V[::-1]) ** 1.3, V],
    ],
)
def test_what_may_be_weights_is_never_silently_a_parameter(samples):
    with pytest.raises(InputError, match="hold the draws' weights"):
        check(samples, 2)


def test_nested_samples_are_independent_though_sorted():
    scores = []
    for seed in range(30):
        v = np.random.default_rng(seed).uniform(0.5, 6, 3000)
        log_likelihood = 3 * np.log(v) - 4 * v  # Gamma(4, 4), which is skewed
        points = pd.DataFrame({"v": v, "logL": log_likelihood, "logwt": log_likelihood})
        result = check(points.sort_values("logL", ignore_index=True), 1)
        grid = np.linspace(0.5, 6, 5001)
        before, after = (np.average(grid, weights=grid**power * np.exp(-4 * grid)) for power in (3, 4))
        scores.append(
            (result.after.mean - result.before.mean - after + before) / result.shift_mcse / result.before.sd
        )
    assert 0.7 < np.sqrt(np.mean(np.square(scores))) < 1.3
    with pytest.raises(InputError, match="sorted by logL"):
        check(points.sort_values("logL", ignore_index=True)[["v", "logL"]], 1)


def test_weights_do_not_hide_a_slow_chain():
    v = 3 + lfilter([0.01], [1, -0.998], np.random.default_rng(0).normal(size=5000))
    assert "Run them longer" in check({"v": v, "weight": v}, 1).reason


def test_a_netcdf_file_of_release_1_0_0_opens():
    result = check(CASES / "impedance_1.0.0.nc", -1, "velocity")
    assert result.names == ("velocity[0]", "impedance[0]")
    assert result.after.mean[0] == pytest.approx(2.3407, abs=0.05)  # The exact mean in (v, I).
