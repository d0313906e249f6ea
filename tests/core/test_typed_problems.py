"""Typed problems chosen to make an exact answer lie. Each gets the value worked out by hand, or a refusal."""

import numpy as np
import pytest
from scipy.integrate import quad

from bkcore import InputError, conditional
from bkcore.bands import work
from bkcore.bands.density import Density
from bkcore.bands.formula import parse_values
from bkcore.bands.tape import evaluate
from bkcore.bands.text import formula_text

pytestmark = pytest.mark.filterwarnings("error")
NORMALS = "exp(-(v1^2+v2^2)/2)"
POLAR = "sqrt(v1^2+v2^2), atan2(v2,v1)"
LIMIT_AND_BAND = pytest.mark.parametrize("epsilon", [None, 0.01])


@LIMIT_AND_BAND
@pytest.mark.parametrize(
    ("spike", "area"),
    [
        ("exp(-(v1-2.03)^2/2e-6)/0.001", np.sqrt(2 * np.pi)),
        ("e^(-(v1-2.03)^2/2e-16)/1e-8", np.sqrt(2 * np.pi)),
        ("exp(-(v1^2-4.06v1+4.1209)/2e-8)/1e-4", np.sqrt(2 * np.pi)),
        ("exp(-(v2-2.03)^2/2e-8)/1e-4", np.sqrt(2 * np.pi)),
        ("(v1-2.03)^2 exp(-(v1-2.03)^2/2e-10)/1e-15", np.sqrt(2 * np.pi)),
        ("max(0, 1 - abs(v1-2.03)/1e-6)/1e-6", 1.0),
        ("1e-8/((v1-2.03)^2 + 1e-16)", np.pi),
        ("1e6 (tanh(1e8(v1-2.03)) - tanh(1e8(v1-2.030001)))", 2.0),
    ],
)
def test_no_spike_is_lost(spike, area, epsilon):
    result = conditional("v2=v1", "velocity", epsilon=epsilon, prior=f"exp(-(v1-1)^2/0.02)/0.1 + {spike}")
    broad = np.sqrt(2 * np.pi)
    assert result.mean == pytest.approx((broad + 2.03 * area) / (broad + area), abs=1e-5 * result.sd)


def test_a_spike_off_the_curve_counts_in_a_wide_band():
    prior = "1 + 1e10 exp(-((v1+v2-3.7)^2 + (v1-v2+0.3)^2)/1e-10)"  # π/2 at (1.7, 2)
    result = conditional("v2=v1", "velocity", epsilon=0.5, prior=prior)
    assert result.mean == pytest.approx((1.75 * 1.5 + np.pi / 2 * 1.7) / (1.75 + np.pi / 2), abs=1e-6)


def test_a_spike_in_the_coordinates_or_the_curve_is_found():
    area = 10 * np.sqrt(np.pi)
    widened = conditional("v2=v1", "v1, v2/(1 + 1e6 exp(-(v1-2.03)^2/1e-10))")
    assert widened.mean == pytest.approx((3 + 2.03 * area) / (2 + area), abs=1e-6)
    dip = conditional("v2 = 3 - 1.5exp(-(v1-1.9003)^2/1e-10)", "velocity")
    assert dip.support == pytest.approx(1.9003 + 1e-5 * np.sqrt(np.log(3)) * np.array([-1, 1]), abs=1e-9)


def test_the_second_grid_finds_what_the_first_one_misses():
    def bump(x):
        return 1 + np.exp(-(((x - 0.5 / 31) / 1e-4) ** 2)) / (1e-4 * np.sqrt(np.pi))

    assert Density(bump, 0, 1).mean == pytest.approx((0.5 + 0.5 / 31) / 2)
    noise = np.random.default_rng(1)
    with pytest.raises(InputError, match="two grids"):
        Density(lambda x: np.where(x < 0.5, noise.random(x.size), 0.0) + 1, 0, 1, tolerance=1e-3)


@pytest.mark.parametrize(
    ("arguments", "prior", "pole"),
    [
        (("v2=1.5", "w"), "exp(-(v1-2.2)^2/0.02)", 1.5),
        (("v2=1.5", "w"), "exp(-(v1-2.2)^2/0.0002)", 1.5),  # underflows at the pole
        (("v2=1.5", "velocity", "(v2-1.5)(v1-1.2345)^2"), "exp(-(v1-2.2)^2/0.002)", 1.2345),
        (("v2=v1", "velocity"), "1 + 1e-9/abs(v1-1.2345)", 1.2345),
        (("v2=v1", "velocity"), "abs(tan(v1))", np.pi / 2),
    ],
)
def test_a_pole_is_improper_however_little_of_it_shows(arguments, prior, pole):
    result = conditional(*arguments, prior=prior)
    assert (result.status, result.limit.pole) == ("improper", pytest.approx(pole))


def test_a_pole_that_the_prior_removes_is_proper():
    assert conditional("v2=1.5", "w", prior="abs(v1-1.5)").sd == pytest.approx(2 / np.sqrt(12))
    mean = 1.5 + 0.125 / (0.5 - 0.5 * np.log(2))
    assert conditional("v2=1.5", "w", prior="max(0, v1-2)").mean == pytest.approx(mean)


@pytest.mark.parametrize("prior", ["1/v1^2", "1/v2", "1/abs(v1-v2+0.02)", "1/((v1-0.3)^2 + (v2-0.32)^2)"])
def test_a_prior_that_cannot_be_integrated_is_refused(prior):
    with pytest.raises(InputError, match="prior cannot be integrated"):
        conditional("v2=v1", "velocity", epsilon=0.1, prior=prior, box=(0, 1, 0, 1))


@pytest.mark.parametrize(
    ("prior", "across"),
    [
        ("1/sqrt(v2)", lambda x: np.sqrt(min(x + 0.1, 1)) - np.sqrt(max(x - 0.1, 0))),
        ("max(0, 0.5 - v2)", lambda x: max(0.5 - max(x - 0.1, 0), 0) ** 2 - max(0.4 - x, 0) ** 2),
    ],
)
def test_a_singular_or_kinked_prior_that_can_be_integrated_is(prior, across):
    mass, moment = (
        quad(lambda x, k=k: x**k * across(x), 0, 1, points=[0.1, 0.4, 0.6, 0.9])[0] for k in (0, 1)
    )
    result = conditional("v2=v1", "velocity", epsilon=0.1, prior=prior, box=(0, 1, 0, 1))
    assert result.mean == pytest.approx(moment / mass, abs=2e-6)


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (("v2=v1", "velocity"), {"prior": "exp(-((v1-1.228)^2+(v2-1.772)^2)/0.0002)"}, "underflows"),
        (("v2=v1", "velocity"), {"prior": "exp(720 - (v1-1.51)^2/1e-6)"}, "infinite around 1.5"),
        (("v2=v1", "v1, tanh(v2)"), {"box": (0, 25, 0, 25)}, "levels off"),
        (("v2=v1", "v1, 1 - exp(-v2)"), {"box": (0, 45, 0, 45)}, "levels off"),
        (("(v1-1.3)*(v2-1.5)=0", "velocity"), {}, "one branch"),
        (("v1 v2 - 1.5v1 - 1.3v2 + 1.95 = 0", "velocity"), {}, "one branch"),
        (("(v1-1.3)^2 (v2-1.5)=0", "velocity"), {}, "one branch"),
        (("(v2-1.3)^2 (v2-v1)=0", "velocity"), {}, "one branch"),
        (("min(v1, v2) = 1", "velocity"), {}, "one branch"),
        (("(v2-v1)(v2-v1-1e-3)(v2-v1+2e-3)=0", "velocity"), {}, "one branch"),
        (("v1=2v2", "velocity", "(v1-2v2)(v1-0.7)"), {}, "another curve, through v1 = 0.7"),
        (("v2 = max(0.5, v1-1)", "velocity"), {}, "one side of the curve"),
        (("v2=v1", "velocity", "max(v2-v1, v1(v2-v1))"), {}, "thin band and the rule disagree"),
        (("v2 = 1.5 + 0.5sin(10v1)", "velocity", "perpendicular", 0.05), {}, "too wide"),
        (("v1=0", "v1, v2"), {"prior": "cos(v2)", "box": (-1, 1, -1.6, 1.6)}, r"At v1 = 0, v2 = -1\.5[89]"),
        (("v2=1.5+2sin(900v1)", "slowness", "perpendicular"), {}, "too much work"),
        (("v2=v1", "velocity", "linear", 1), {"prior": "2 + sin(300v1) sin(300v2)"}, "too much work"),
    ],
)
def test_what_cannot_be_trusted_is_refused(arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        conditional(*arguments, **options)
    assert work.left() == np.inf


def test_a_flattening_coordinate_is_answered_while_it_can_be():
    assert conditional("v2=v1", "v1, tanh(v2)", box=(0, 10, 0, 10)).mean == pytest.approx(9.5, abs=1e-5)


@pytest.mark.parametrize("epsilon", [None, 1e-6, 0.1])
@pytest.mark.parametrize(("constraint", "sd"), [("v2=0", np.sqrt(2)), ("v2=v1", 1)])
def test_a_line_through_the_origin_keeps_both_halves_in_polar_coordinates(constraint, sd, epsilon):
    result = conditional(constraint, POLAR, epsilon=epsilon, prior=NORMALS, box=(-7, 7, -7, 7))
    # With a wide band, the mean of cos²θ over it.
    expected = np.sqrt(1 + np.sin(0.2) / 0.2) if (constraint, epsilon) == ("v2=0", 0.1) else sd
    assert (result.mean, result.sd) == pytest.approx((0, expected), abs=1e-5)


@pytest.mark.parametrize(
    ("coordinates", "folds"),
    [
        ("v1, v2/v1", False),
        ("1/v1, v2", False),
        ("tan(v1/2), v2", False),
        ("v1^2, v2", True),
        ("abs(v1), v2", True),
        ("1/v1^2, v2", True),
    ],
)
def test_a_pole_is_not_a_fold(coordinates, folds):
    assert conditional("v2=v1", coordinates, box=(-4, 4, -4, 4)).space.folds == folds


def test_equal_modes_are_all_given():
    result = conditional("v2=v1", "v1, v2/v1", prior=NORMALS, box=(-4, 4, -4, 4))
    assert result.modes == pytest.approx((-np.sqrt(0.5), np.sqrt(0.5)), abs=1e-6)
    assert result.mode is None
    tilted = conditional("v2=v1", "v1, v2/v1", prior=f"{NORMALS} (1 + v1/1e4)", box=(-4, 4, -4, 4))
    assert tilted.mode == pytest.approx(np.sqrt(0.5), abs=1e-4)


@LIMIT_AND_BAND
def test_a_rounded_bound_may_overshoot_the_priors_zero(epsilon):
    result = conditional("v1=0", "v1, v2", epsilon=epsilon, prior="cos(v2)", box=(-1, 1, -1.5708, 1.5708))
    assert result.sd == pytest.approx(np.sqrt(np.pi**2 / 4 - 2), abs=1e-6)


def test_the_path_typed_bounds_the_sides_as_they_were_written():
    exponentials = {"prior": "exp(-v1-v2)", "box": (0, 30, 0, 30)}
    default, typed = (
        conditional("v2/v1 = 1", "velocity", path, **exponentials) for path in ("linear", "typed")
    )
    assert (default.mean, typed.mean, default.typed.mean) == pytest.approx((0.5, 1, 1))
    assert default.band == "|v2 - f(v1)| < epsilon, where v2 = f(v1) is the curve"
    assert typed.band == default.summary()["typed"]["band"] == "|v2/v1 - 1| < epsilon"
    assert typed.typed is None
    assert conditional("v2 - v1 = 0", "velocity", **exponentials).typed is None
    assert list(default.to_frame()["mean"].items()) == [("linear", default.mean), ("typed", typed.mean)]
    assert "|v2/v1 - 1| &lt; epsilon" in default._repr_html_()


def test_answers_with_one_mean_can_still_differ():
    result = conditional("v2/v1 = 1", "velocity", prior=NORMALS, box=(-7, 7, -7, 7))
    assert (result.sd, result.typed.sd) == pytest.approx((np.sqrt(0.5), 1))


@pytest.mark.parametrize(
    ("arguments", "band"),
    [
        (("v1=2v2", "slowness", "linear", 0.1), "|2*n1 - n2| < 0.1, where n1 = 1/v1, n2 = 1/v2"),
        (("v1=2v2", "slowness", "inverse", 0.1), "|v1 - 2*v2| < 0.1"),
        (("v1=2v2", "velocity", "perpendicular", 0.1), "distance from the curve in (v1, v2) < 0.1"),
        (("v1 v2 = 2", "slowness", "typed", 0.1), "|v1*v2 - 2| < 0.1"),
    ],
)
def test_the_band_is_named(arguments, band):
    assert conditional(*arguments).band == band


@pytest.mark.parametrize(
    "text",
    ["v1 - (v2 - 1)", "v1/(2v2)/3", "-(v1 + 1)^-v2", "(v1^2)^3 - -v2", "1/v1 * -v2", "atan2(v1, pi)*1e-9"],
)
def test_a_printed_formula_can_be_typed_back(text):
    def value(text):
        return evaluate(parse_values(text, ("v1", "v2"), "formula"), {"v1": 0.7, "v2": 1.9})[0]

    assert value(formula_text(parse_values(text, ("v1", "v2"), "formula")[0])) == pytest.approx(value(text))
