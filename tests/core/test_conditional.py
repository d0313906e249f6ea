import csv
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.optimize import brentq

from bkcore import InputError, conditional
from bkcore.bands.catalogue import CONSTRAINTS
from bkcore.bands.density import divergence
from bkcore.bands.relation import read_relation
from bkcore.bands.rule import recipe_weight
from bkcore.parametrisations import RELATIONS

# Worked out apart from the product: limits from symbolic derivatives, finite bands by counting grid points.
REFERENCE = list(csv.DictReader(Path(__file__).with_name("conditionals.csv").read_text().splitlines()))
SEEDED = settings(derandomize=True, deadline=None, max_examples=30, database=None)
SPHERE = {"prior": "cos(v2)", "box": (-1, 1, -1.5, 1.5)}


def name(row):
    return " ".join(list(row.values())[:4])


@pytest.mark.parametrize("row", [row for row in REFERENCE if not row["epsilon"]], ids=name)
def test_reference_limits(row):
    result = conditional(row["constraint"], row["parametrisation"], row["path"])
    assert result.status == row["status"]
    assert result.support == (float(row["lower"]), float(row["upper"]))
    density = result.limit.density
    if row["status"] != "proper":
        assert result.mean is result.sd is result.mode is None
        with pytest.raises(InputError, match=row["status"]):
            result.pdf(2.0)
    for moment in ("mean", "sd"):
        if row[moment]:
            assert getattr(density, moment) == pytest.approx(float(row[moment]), abs=1e-6)
    if row["exponent"]:
        assert np.log2(density.pdf(2.2) / density.pdf(1.1)) == pytest.approx(float(row["exponent"]), abs=1e-5)


@pytest.mark.parametrize("row", [row for row in REFERENCE if row["epsilon"]], ids=name)
def test_reference_bands(row):
    result = conditional(row["constraint"], row["parametrisation"], row["path"], float(row["epsilon"]))
    assert result.mean == pytest.approx(float(row["mean"]), abs=5e-4)


def test_a_band_too_thin_for_counting_agrees_with_root_finding():
    """|4w1⁴ − 81w2²| < 0.03 is 1e-4 to 2e-3 wide, so a grid misjudges it; here its edges are solved for."""

    def width(v1):
        def edge(level):
            return brentq(
                lambda v2: 4 * (v1 + v2) ** 4 - 81 * (v1 * v2) ** 2 - level, 0.4 * v1, 0.6 * v1, xtol=1e-15
            )

        return max(edge(-0.03), 0.5) - max(edge(0.03), 0.5)

    mass, moment = (
        quad(lambda v, k=k: v**k * width(v), 0.99, 2.5, points=[0.997, 1, 1.003], epsabs=1e-12)[0]
        for k in (0, 1)
    )
    assert moment / mass == pytest.approx(1.42856, abs=1e-5)
    assert conditional("v1=2v2", "w", "quadratic", 0.03).mean == pytest.approx(moment / mass, abs=1e-6)


@pytest.mark.parametrize(("epsilon", "expected"), [(0.03, 0.56146), (1e-3, 0.30692), (1e-6, 0.15979)])
def test_the_mass_of_the_cross_creeps_onto_its_pole(epsilon, expected):
    assert 2 * quad(conditional("v2=1.5", "w", epsilon=epsilon).pdf, 0.5, 1.4)[0] == pytest.approx(
        expected, abs=1e-5
    )


def test_the_mirror_is_left_out_unless_asked_for():
    assert conditional("v1=2v2", "w").space.folds
    assert conditional("v1=2v2", "w", mirror=True).mean == pytest.approx(1.2278, abs=1e-4)
    typed = conditional("v1=2v2", "velocity", "(v1 - 2v2)(2v1 - v2)")
    assert typed.limit.other_curve
    assert typed.mean == pytest.approx(1.2278, abs=1e-4)


@pytest.mark.parametrize(
    "case", [("v1=v2", "slowness"), ("block-4x4", "slowness"), ("v1=v2", "w", "quadratic")]
)
def test_the_error_shrinks_with_the_band(case):
    limit = conditional(*case).limit.density.mean
    errors = [abs(conditional(*case, epsilon=epsilon).mean - limit) for epsilon in (0.1, 0.01, 1e-4, 1e-6)]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < errors[0] / 100


@pytest.mark.parametrize(
    ("block", "reading", "mean", "sd", "apart"),
    [
        ("block-2x2", "tie", 2.1875, 0.2755, 1.8631),
        ("block-4x4", "tie", 2.4219, 0.0757, 14.718),
        ("block-2x2", "average", 1.316, 0.317, 0.201),
        ("block-4x4", "average", 1.261, 0.154, 1.090),
    ],
)
def test_both_readings_of_a_block(block, reading, mean, sd, apart):
    velocity, slowness = (conditional(block, each, reading=reading) for each in ("velocity", "slowness"))
    found = (slowness.mean, slowness.sd, divergence(velocity.density, slowness.density))
    assert found == pytest.approx((mean, sd, apart), abs=5e-4)


@SEEDED
@given(st.integers(-12, 12), st.sampled_from(["v1 - 2v2", "2/v1 - 1/v2", "v1/v2 - 2", "ln(v1/(2v2))"]))
def test_rescaling_g_changes_no_limit(power, function):
    scaled = conditional("v1=2v2", "velocity", f"-3e{power} ({function})")
    assert scaled.mean == pytest.approx(conditional("v1=2v2", "velocity", function).mean, abs=1e-9)


@SEEDED
@given(st.sampled_from(list(CONSTRAINTS)), st.floats(-3, 3), st.sampled_from([None, 0.1, 1e-5]))
def test_the_inverse_path_agrees_in_every_parametrisation(constraint, power, epsilon):
    expected = conditional(constraint, "velocity", epsilon=epsilon).mean
    for each in CONSTRAINTS[constraint].parametrisations:
        assert conditional(constraint, each, "inverse", epsilon, power=power).mean == pytest.approx(expected)


@SEEDED
@given(st.floats(-3, 3))
def test_a_power_gives_the_density_that_the_recipe_does(power):
    result = conditional("v1=2v2", "power", power=power)
    assert np.log2(result.pdf(2.2) / result.pdf(1.1)) == pytest.approx(1 - power, abs=1.1e-3)


@pytest.mark.parametrize(
    ("coordinates", "exponent"),
    [
        (("vp", "vs", "rho"), 0),
        (("1/vp", "1/vs", "rho"), 2),
        (("vp", "vs", "vp rho"), -1),
        (("ln(vp)", "ln(vs)", "rho"), 1),
    ],
)
def test_the_rule_in_three_dimensions(coordinates, exponent):
    weight = recipe_weight(
        read_relation(RELATIONS["gardner"], ("vp", "vs", "rho")), ", ".join(coordinates), [[1.5], [3.0]]
    )
    assert np.log2(weight[1] / weight[0]) == pytest.approx(exponent, abs=1e-12)


@pytest.mark.parametrize("path", ["linear", "quadratic", "inverse", "perpendicular"])
@pytest.mark.parametrize("epsilon", [None, 0.05])
def test_a_typed_constraint_only_names_the_curve(path, epsilon):
    means = [
        conditional(each, "1/v1, v2^2", path, epsilon).mean
        for each in ("v1*v2 = 2", "v2 = 2/v1", "ln(V1 V2/2)=0")
    ]
    assert means == pytest.approx([means[0]] * 3, abs=1e-6)


def test_typed_formulas_agree_with_the_named_ones():
    assert conditional("2v2 = v1", "v1 + v2, v1*v2").mean == pytest.approx(1.637035, abs=1e-6)
    assert conditional("v2 = v1**2/3", "log(v1), log(v2)").pdf([2.4, 3.0]) == pytest.approx(
        [3 * 2.4**2 / (2.5**3 - 1.5**1.5), 0]
    )


def test_the_same_great_circle_as_a_meridian_and_as_an_equator():
    meridian = conditional("v1 = 0", "v1, v2", **SPHERE)
    equator = conditional("v1 = 0", "atan2(sin(v2), cos(v1) cos(v2)), asin(sin(v1) cos(v2))", **SPHERE)
    assert meridian.variable == "v2"
    assert meridian.pdf([0, 1]) == pytest.approx(np.cos([0, 1]) / (2 * np.sin(1.5)))
    assert equator.pdf([0, 1]) == pytest.approx([1 / 3, 1 / 3])
    assert equator.mode is None


def test_a_peaked_prior_is_integrated_across_a_wide_band():
    result = conditional("v2 = v1", "velocity", epsilon=1, prior="exp(-((v1 - 1.3)^2 + (v2 - 1.5)^2)/0.0008)")
    assert (result.mean, result.sd) == pytest.approx((1.3, 0.02), abs=1e-6)


@pytest.mark.parametrize(
    ("arguments", "options", "mean"),
    [
        (("v2 = v1", "velocity"), {"prior": "1/v1", "box": (1e-9, 1, 1e-9, 1)}, 1 / np.log(1e9)),
        (("v1 v2 = 1", "1/v1, 1/v2"), {"box": (0.01, 100, 0.01, 100)}, np.log(1e4) / 99.99),
        (("v2 = 1.5 + 60sin(6v1)", "velocity", "linear", 0.1), {}, 5 * np.pi / 12),
        (("v1 = 1.3 + 0.001v2", "velocity", "linear", 0.1), {}, 1.5),
        (("v1 + v2 = 4.99", "velocity"), {}, 2.495),
        (("v2 = 3 - v1", "v1 v2, v1"), {}, 2 / (3 * np.log(1.8))),  # q ∝ |3 − 2v|/v
    ],
)
def test_awkward_curves_and_boxes(arguments, options, mean):
    assert conditional(*arguments, **options).mean == pytest.approx(mean, rel=1e-4)


def test_a_pole_that_can_be_integrated_is_proper():
    result = conditional("v2 = 1", "velocity", "(v2 - 1) sqrt(abs(v1 - 1.5))")
    assert (result.status, result.sd) == ("proper", pytest.approx(0.2**0.5, abs=1e-4))


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (("v2 = v1 + 9", "velocity"), {}, "misses the prior box"),
        (("(v1 - 1.5)^2 + (v2 - 1.5)^2 = 0.5", "velocity"), {}, "cannot be read along"),
        (("(v2 - v1)^2 = 0", "velocity"), {}, "do not cross"),
        (("v2 = v1", "velocity"), {"prior": "v1 - 0.52"}, "not negative"),
        (("v2 = v1", "velocity"), {"prior": "v1^-0.9", "box": (0, 1, 0, 1)}, "too sharp"),
        (("v1 - v2", "velocity"), {}, "must be an equation"),
        (("gardner", "w"), {}, "one of velocity, impedance"),
        (("v1=v2", "v1 + v2, 2v1 + 2v2"), {}, "not coordinates"),
        (("v1=v2", "log(v1 - 1), v2"), {}, "undefined or infinite"),
        (("v1=v2", "velocity", "v1 - 2v2"), {}, "zero all along"),
        (("v1=v2", "velocity", "sideways"), {}, "path must be one of"),
        (("v1=v2", "velocity"), {"epsilon": 0}, "positive"),
        (("v1=v2", "velocity"), {"epsilon": 1e-30}, "too thin"),
        (("v1=v2", "velocity"), {"prior": "v1 - 1"}, "not negative"),
        (("v1=v2", "velocity"), {"box": (1, 1, 0, 2)}, "above its lower"),
        (("v1=v2", "velocity"), {"reading": "average"}, "Only a block"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        conditional(*arguments, **options)
