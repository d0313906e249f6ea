"""Users' curves: defaults that follow their scale, and plain words when something is wrong."""

import numpy as np
import pytest

from bkcore import InputError, dispersion
from bkcore.problems import surface_waves
from bkcore.problems.surface_waves.findings import cautions, finding
from bkcore.problems.surface_waves.reading import Undecided
from bkcore.problems.surface_waves.results import misfits
from bkcore.sampling.run import Plan, Run
from bkcore.settings.surface_waves import SurfaceWaveSettings

SOIL = [0.002, 0.003, 0.004, 0.005, 0.006], [0.19, 0.27, 0.37, 0.48, 0.6, 0.74], np.geomspace(0.02, 0.3, 8)
BASIN = [0.3], [0.6, 3.0], np.geomspace(0.3, 5, 8)
MANTLE = [15, 20, 80, 100], [3.3, 3.8, 4.6, 4.3, 4.8], np.geomspace(8, 150, 8)


def table(periods, velocity, header="period_s,velocity_km_s"):
    return "\n".join([header, *(f"{t},{v}" for t, v in zip(periods, velocity, strict=True))]).encode()


def prepare(content, **settings):
    return surface_waves.prepare(SurfaceWaveSettings(**settings), content)


def short_run(problem):
    return Run.start(
        {"velocity": problem.targets["velocity"]}, Plan(warmup=100, budget=160), seed=1
    ).completed()


@pytest.mark.parametrize("model", [SOIL, BASIN, MANTLE], ids=["soil", "basin", "mantle"])
@pytest.mark.parametrize("wave", ["love", "rayleigh"])
@pytest.mark.parametrize("kind", ["phase", "group"])
def test_a_first_run_fits_at_any_scale(model, wave, kind):
    problem = prepare(table(model[2], dispersion(*model, wave=wave, kind=kind)), wave=wave, kind=kind)
    assert misfits(problem, short_run(problem))["velocity"].rms < 1.5


def test_data_that_no_model_fits_and_chains_that_stop_early_are_named():
    problem = prepare(table([5, 5, 10, 10], [2.5, 3.5, 2.6, 3.6]), error=1)
    run = short_run(problem)
    unfit, unconverged = cautions(problem, run, misfits(problem, run))
    assert "cannot fit" in unfit
    assert "have not converged" in unconverged
    assert finding(problem, run).startswith("Provisional")


@pytest.mark.parametrize(
    "periods", [np.array([9.0, 4, 9, 15, 4, 4]), np.geomspace(2, 40, 300)], ids=["repeats", "dense"]
)
def test_the_kernel_gives_the_likelihood_of_every_row(periods):
    generator = np.random.default_rng(0)
    velocity = dispersion([10], [3, 4], periods) * (1 + 0.02 * generator.standard_normal(len(periods)))
    problem = prepare(table(periods, velocity))
    target, curve = problem.targets["velocity"], problem.curve
    positions = np.array([target.start(generator) for _ in range(3)])
    found = [target.log_density(target.model, target.scratch, z, np.zeros((2, 15)))[1] for z in positions]
    residuals = (problem.earth.predict(curve, target.observe(positions)) - curve.velocity) / curve.sigma
    np.testing.assert_allclose(np.diff(found), np.diff(-0.5 * (residuals**2).sum(axis=1)), atol=1e-3)


def test_settings_override_the_scaled_defaults():
    earth = prepare(
        table(SOIL[2], dispersion(*SOIL)), layers=6, depth=0.03, upper_bottom=0.9, vp_vs=2.5
    ).earth
    assert (len(earth.thickness), earth.upper_bottom, earth.vp_vs) == (5, 0.9, 2.5)
    assert earth.thickness.sum() == pytest.approx(0.03)
    assert earth.lower_top < 0.19


def test_bare_columns_wait_for_the_user_and_selectors_never_override_a_header():
    picks = {"first_column": "frequency:Hz", "second_column": "velocity:m/s"}
    with pytest.raises(Undecided):
        prepare(b"2 300\n4 250\n")
    assert prepare(b"2 300\n4 250\n", **picks).curve.periods.tolist() == [0.5, 0.25]
    assert prepare(table([2, 4], [3, 3.2]), **picks).curve.periods.tolist() == [2, 4]


def test_several_curves_wait_for_a_choice():
    content = b"SURF96 L U X 0 5 3.0 0.1\nSURF96 R C X 0 5 2.9 0.1\n"
    with pytest.raises(Undecided, match="several curves"):
        prepare(content)
    assert prepare(content, wave="rayleigh").curve.kind == "phase"


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (None, {"lower_top": 4.4}, "upper-top"),
        (None, {"layers": 61}, "from 2 to 60"),
        (None, {"lower_bottom": 1, "upper_bottom": 1.1, "lower_top": 3}, "traps a wave"),
        (table(np.arange(1, 1002), np.full(1001, 3)), {}, "the limit is 1,000"),
        (
            table(np.arange(1, 65), np.linspace(3, 4, 64)),
            {"experiment": "design", "wave": "rayleigh", "layers": 20},
            "at most 16 layers",
        ),
    ],
    ids=["bounds", "layers", "no mode", "periods", "design"],
)
def test_impossible_problems_are_refused(content, settings, message):
    with pytest.raises(InputError, match=message):
        surface_waves.start(prepare(content, **settings))
