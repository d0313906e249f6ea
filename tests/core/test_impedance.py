"""The impedance inversion, against values worked out apart from the product."""

import numpy as np
import pytest

from bkapp.words.impedance import warning
from bkcore import conditional
from bkcore.forward.reflectivity import reflection_coefficient
from bkcore.problems import impedance
from bkcore.settings.impedance import ImpedanceSettings

NAMES = ("velocity", "impedance")


def solve(**settings):
    return impedance.prepare(ImpedanceSettings(**settings))


def near(expected):
    return pytest.approx(np.array(expected), abs=6e-5)


def test_the_true_layers_give_the_datum_and_its_opposite_from_below():
    top, bottom = (velocity * density for velocity, density in impedance.TRUTH)
    assert reflection_coefficient(top, bottom) == pytest.approx(0.535, abs=5e-4)
    assert reflection_coefficient(bottom, top) == pytest.approx(-0.535, abs=5e-4)


@pytest.mark.parametrize("name", NAMES)
def test_the_prior_is_the_rules(name):
    velocity = np.linspace(1, 3, 50)
    np.testing.assert_allclose(
        impedance.prior(name)(velocity), conditional("gardner", name).pdf(velocity), 1e-9
    )


def test_one_layer():
    problem = solve()
    found = [(each.mean, each.sd) for (each,) in problem.posteriors.values()]
    assert found == near([(2.4081, 0.3799), (2.3407, 0.3972)])
    assert [problem.map(name, "velocity") for name in NAMES] == near([[[2.6672]], [[2.4371]]])
    assert problem.map("impedance", "impedance") == near([[2.3878]])


def test_two_layers():
    problem = solve(layers=2)
    means = [[layer.mean for layer in each] for each in problem.posteriors.values()]
    assert means == near([(1.2856, 2.5545), (1.2380, 2.4845)])
    assert problem.map("velocity", "velocity") == near([(1, 2.5997), (3 / 2.5997, 3)])
    assert len(problem.map("impedance", "velocity")) == 1


def test_read_along_density_or_impedance_the_two_agree():
    velocity = np.linspace(1, 3, 9)
    for prior in solve(along="other").priors.values():
        np.testing.assert_allclose(prior(velocity) / prior(1.0), velocity**-0.75, rtol=1e-8)


@pytest.mark.parametrize("seed", range(12))
def test_no_point_of_a_fine_grid_beats_the_minimum(seed):
    generator = np.random.default_rng(seed)
    layers, per = 1 + seed % 2, list(impedance.COORDINATES)[seed % 3]
    problem = solve(layers=layers, datum=generator.uniform(-0.9, 0.9), sigma=0.02 * 50 ** generator.random())
    for name in NAMES:
        regulariser = problem.regulariser(name, per)
        grid = problem.reflection.regularised(regulariser, *np.ix_(*[np.linspace(1, 3, 401)] * layers))
        found = problem.reflection.regularised(regulariser, *np.transpose(problem.map(name, per)))
        assert found.max() <= grid.min() + 1e-6


def errors_off(problem, exact):
    run = impedance.start(problem).completed()
    assert run.converged
    return np.array(
        [
            np.abs(summary.mean - [layer.mean for layer in exact.posteriors[name]]) / summary.mcse
            for name, summary in run.summaries.items()
        ]
    )


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"layers": 2},
        {"layers": 2, "sigma": 0.02, "datum": 0},
        {"top_density": 3, "sigma": 0.02, "datum": 0.9},
    ],
)
def test_the_chains_find_the_exact_posterior(settings):
    problem = solve(**settings)
    assert errors_off(problem, problem).max() < 4


def test_samples_read_along_another_coordinate_do_not():
    assert errors_off(solve(along="other"), solve())[0].min() > 6


def test_the_evidence_and_the_joint_divergence_are_those_of_quadrature():
    run = impedance.start(solve(layers=2)).completed()
    top, bottom = np.ix_(*[np.linspace(1, 3, 1001)[:-1] + 0.001] * 2)
    likelihood = np.exp(
        -0.5 * (((bottom**1.25 - top**1.25) / (bottom**1.25 + top**1.25) - 0.535) / 0.14) ** 2
    )
    priors = np.ones_like(likelihood), 1 / (top * bottom)
    found = run.evidence()
    evidences = np.log([np.average(likelihood, weights=prior) for prior in priors])
    assert (np.abs(found.log_evidence - evidences) < 4 * found.log_evidence_error).all()
    first, second = (likelihood * prior / np.sum(likelihood * prior) for prior in priors)
    assert found.joint_kl["impedance"] == pytest.approx(
        np.sum(first * np.log(first / second)), abs=4 * found.joint_kl_error["impedance"]
    )
    assert found.joint_kl_error["impedance"] < 0.15


def test_a_datum_out_of_reach_is_called_so():
    assert not warning(solve())
    assert "No model" in warning(solve(datum=-0.5, sigma=0.05))
