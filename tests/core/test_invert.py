"""`bkcore.invert` on users' own models, against sums over grids."""

import numba
import numpy as np
import pytest

from bkcore import InputError, invert

GARDNER = {
    "bounds": {"v": (1, 3), "rho": (1, 3)},
    "relation": "rho = 0.31*(1000*v)^0.25",
    "parametrisations": {"velocity": "v, rho", "impedance": "v, v*rho"},
}


def reflection(v, rho):
    top, bottom = v * rho
    return -0.5 * (((bottom - top) / (bottom + top) - 0.535) / 0.14) ** 2


def flat(*_):
    return 0.0


def assert_means(summary, expected):
    assert (np.abs(summary.mean - expected) < 4 * summary.mcse + 1e-4).all()


def middles(lower, upper, count=1000):
    return lower + (upper - lower) * (np.arange(count) + 0.5) / count


@pytest.fixture(scope="module")
def run():
    return invert(reflection, **GARDNER, count=2)


def test_a_plain_function_gives_the_exact_posteriors(run):
    assert run.converged
    assert run.names == ("v1", "v2")
    assert_means(run.summaries["velocity"], [1.2856, 2.5545])
    assert_means(run.summaries["impedance"], [1.2380, 2.4845])


def test_a_numba_function_gives_the_same_draws_from_a_compiled_loop(run):
    fast = invert(numba.njit(reflection), **GARDNER, count=2)
    assert fast.chains["impedance"].target.likelihood.loop
    np.testing.assert_allclose(fast.chains["impedance"].draws, run.chains["impedance"].draws, rtol=1e-6)


def test_results_are_tables_and_labelled_arrays(run):
    table = run.compare().loc["impedance"]
    np.testing.assert_allclose(table["shift"], [-0.0476, -0.07], atol=4 * table.shift_error.max())
    assert table.resolved.all()
    assert (table.lower < table["mean"]).all() and (table["mean"] < table.upper).all()
    assert not run.compare().loc["velocity"].resolved.any()
    assert run.posterior()["impedance"].sel(impedance_quantity="v2").mean() == pytest.approx(
        table["mean"]["v2"]
    )
    assert "converged" in repr(run)


def test_one_parametrisation_twice_shows_no_effect():
    twice = invert(reflection, **GARDNER | {"parametrisations": {"a": "v, rho", "b": "2v, rho/3"}}, count=2)
    assert not twice.compare().resolved.any()
    assert abs(twice.evidence().joint_kl["b"]) < 4 * twice.evidence().joint_kl_error["b"]


def test_many_variables_under_their_own_names_in_any_order():
    """Two free and four tied. K and k differ, e is no constant, and an equation may use a later one."""
    found = invert(
        lambda R, e, K, k, ρ, z: -0.5 * ((R - 5) / 2) ** 2,
        {"R": (0, 99), "e": (1, 2), "K": (0, np.inf), "k": (1, 3), "ρ": (0, 99), "z": (-9, 9)},
        "R = K + e; K = e k^2; 2k = ρ; z = e - k",
        {"logs": "log(R), 1/e, log(K), k, ρ, z"},
    )
    e, k = np.ix_(middles(1, 2), middles(1, 3))
    prior, likelihood = (e * k**2 + e) * e * k**2, np.exp(-0.5 * ((e * k**2 + e - 5) / 2) ** 2)
    summary = found.summaries["logs"]
    assert found.names == ("e", "k")
    assert_means(summary, [np.average(each + 0 * prior, weights=prior * likelihood) for each in (e, k)])
    assert summary.log_evidence == pytest.approx(
        np.log(np.average(likelihood, weights=prior)), abs=4 * summary.log_evidence_error
    )


def test_each_unit_has_its_own_bounds_over_any_number_of_decades():
    found = invert(flat, {"x": ([1e-9, 2.0], [1.0, 3.0]), "y": (0, 9)}, "y = x", {"steep": "x, x y"}, count=2)
    logs = found.chains["steep"].summarise(np.log(found.chains["steep"].draws))
    assert_means(logs, [np.log(1e-9) / 2, np.log(6) / 2])


@pytest.mark.parametrize(
    ("relation", "note", "mean"),
    [
        ("y = x^2", "So x keeps to 0 to 1", 0.5),
        ("y = sqrt(x - 1.5)", "no number for y", 2.0),
        ("y = 2sin(pi x/2)^2", "parts of 0 to 2.5", 17 / 12),
    ],
)
def test_a_relation_that_partly_leaves_the_bounds_trims_the_prior_and_says_so(relation, note, mean):
    def inside(x, y):
        assert 0 <= y[0] <= 1 + 1e-9
        return 0.0

    with pytest.warns(UserWarning, match=f"leaves the bounds.*{note}"):
        found = invert(inside, {"x": (0, 3), "y": (0, 1)}, relation)
    assert_means(found.summaries["physical"], mean)


def test_impossible_models_count_as_zero_in_the_evidence():
    summary = invert(lambda x: 0.0 if x[0] > 0.97 else -np.inf, {"x": (0, 1)}).summaries["physical"]
    assert summary.log_evidence == pytest.approx(np.log(0.03), abs=4 * summary.log_evidence_error)
    assert_means(summary, 0.985)


def test_a_function_may_write_to_its_arguments_and_carry_a_large_constant():
    def careless(x):
        x -= 0.3
        return -1e7 - 0.5 * (x[0] / 0.01) ** 2

    summary = invert(careless, {"x": (0, 1)}).summaries["physical"]
    assert_means(summary, 0.3)
    assert summary.log_evidence == pytest.approx(
        -1e7 + np.log(0.01 * np.sqrt(2 * np.pi)), abs=4 * summary.log_evidence_error
    )


def fails_when_fast(v, rho):
    if v[0] > 2.9:
        raise ZeroDivisionError("no rock is so fast")
    return 0.0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"log_likelihood": fails_when_fast},
            r"raised ZeroDivisionError: no rock is so fast \(at v = \[2\.9",
        ),
        ({"log_likelihood": numba.njit(fails_when_fast)}, r"raised ZeroDivisionError: no rock.*v = \[2\.9"),
        ({"log_likelihood": lambda v, rho: np.nan if v[0] > 2.9 else 0.0}, r"is nan at v = \[2\.9"),
        ({"log_likelihood": numba.njit(lambda v, rho: np.log(v[0] - 1.1))}, r"is nan at v = \[1\.0"),
        ({"log_likelihood": lambda v, rho: np.inf}, "is inf at"),
        ({"log_likelihood": lambda v, rho: -np.inf}, "zero at all but 0 of"),
        ({"log_likelihood": lambda v, rho: None}, "one real number, but returned None"),
        ({"log_likelihood": lambda v, rho: v, "count": 2}, r"shape \(2,\); sum it"),
        ({"log_likelihood": lambda v: 0.0}, "TypeError.*positional argument"),
        ({"log_likelihood": "v"}, "must be a function of v, rho"),
        ({"relation": "rho = 310*(1000*v)^0.25"}, "leaves the bounds everywhere: it gives rho from 1743"),
        ({"relation": "rho = density"}, "unknown name 'density'"),
        ({"relation": "rho/v = 1"}, "one variable alone"),
        ({"relation": "rho = v; rho = 2"}, "rho twice"),
        ({"relation": "rho = v; v = rho"}, "ties every variable"),
        ({"relation": "rho = v rho"}, "circular"),
        ({"relation": "rho = __import__('os')"}, "In the relation"),
        ({"relation": "rho = v", "parametrisations": {"w": "v + rho, v rho"}}, "w: .*singular all along"),
        (
            {"relation": "rho = 1.7", "parametrisations": {"w": "v + rho, v rho"}},
            "singular on the relation at v = 1.7 ",
        ),
        ({"parametrisations": {"cube": "v, (rho - 2)^3"}}, "singular on the relation at v = 1.73"),
        ({"relation": "rho = 2", "parametrisations": {"p": "rho, v"}}, "do not change along the relation"),
        ({"parametrisations": {"p": "log(v - 2), rho"}}, "undefined at v = 1"),
        ({"parametrisations": {"p": "v"}}, "2 formulas"),
        ({"parametrisations": ["v, rho"]}, "must map each name"),
        ({"bounds": {"v": (0, 3), "rho": (0, 3)}}, "impedance: The prior grows without limit towards v = 0"),
        ({"bounds": {"v": (3, 1), "rho": (1, 3)}}, "lower bound of v, 3"),
        ({"bounds": {"v": (1, np.inf), "rho": (1, 3)}}, "v must be finite"),
        ({"bounds": {"v": ([1, 1, 1], 3), "rho": (1, 3)}, "count": 2}, "or 2 numbers"),
        ({"bounds": {"v p": (1, 3), "rho": (1, 3)}}, "'v p' cannot name a variable"),
        ({"count": 0}, "count must be a whole number"),
        ({"count": 10**6}, "from 1 to 1,000"),
    ],
)
def test_each_fault_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        invert(**{"log_likelihood": flat} | GARDNER | changes)


@pytest.mark.parametrize(
    ("bounds", "coordinates", "message"),
    [
        ((0, 1), "a, b, a c", "singular on the relation at a = "),
        ((1, 3), "a, b, (c - 4)^3", "singular on the relation"),
    ],
)
def test_a_map_that_is_singular_on_a_surface_is_named(bounds, coordinates, message):
    with pytest.raises(InputError, match=message):
        invert(flat, {"a": bounds, "b": bounds, "c": (0, 9)}, "c = a + b", {"p": coordinates})
