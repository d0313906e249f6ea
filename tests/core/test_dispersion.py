"""The dispersion solver against worked values, exact limits and bad input."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq

from bkcore import InputError, dispersion

# Love values are from Sturm-count bisection, Rayleigh values from disba with a fine search step.
CASES = json.loads(Path(__file__).with_name("dispersion_reference.json").read_text())
TOLERANCES = {
    "love_phase": {"atol": 1e-6},
    "love_group": {"atol": 1e-6},
    "rayleigh_phase": {"rtol": 1e-4},
    "rayleigh_group": {"rtol": 3e-3},
}


@pytest.mark.parametrize(
    ("case", "curve"),
    [pytest.param(c, curve, id=f"{c['name']}: {curve}") for c in CASES for curve in TOLERANCES if curve in c],
)
def test_reference_curves(case, curve):
    wave, kind = curve.split("_")
    model = case["thickness"], case["vs"], case["periods"]
    found = dispersion(*model, vp=case["vp"], density=case["density"], wave=wave, kind=kind)
    np.testing.assert_allclose(found, np.array(case[curve], float), **TOLERANCES[curve])


def test_defaults_are_love_group_velocity_with_gardners_density():
    crust = CASES[0]
    found = dispersion(crust["thickness"], crust["vs"], crust["periods"])
    np.testing.assert_allclose(found, crust["love_group"], atol=1e-6)


@pytest.mark.parametrize("period", [1e-3, 0.1, 1, 30, 1e3])
def test_one_layer_solves_loves_equation(period):
    def equation(c):
        inside, below = np.sqrt(1 / 4 - 1 / c**2), np.sqrt(1 / c**2 - 1 / 9)
        return 2 * np.pi / period * inside - np.arctan2(9 * below, 4 * inside)

    found = dispersion([1], [2, 3], period, density=2, kind="phase")
    assert found == pytest.approx(brentq(equation, 2, 3, xtol=1e-14), rel=1e-10)


@pytest.mark.parametrize("kind", ["phase", "group"])
@pytest.mark.parametrize("layers", [1, 5])
def test_a_uniform_earth_has_rayleighs_wave_and_no_love_wave(kind, layers):
    model = np.ones(layers - 1), np.full(layers, 3.0), [1e-3, 1, 1e3]
    found = dispersion(*model, vp=3 * np.sqrt(3), wave="rayleigh", kind=kind)
    np.testing.assert_allclose(found, 3 * np.sqrt(2 - 2 / np.sqrt(3)), rtol=1e-7)
    assert np.isnan(dispersion(*model, kind=kind)).all()


def test_a_fast_lid_traps_rayleigh_waves_only_at_long_periods():
    short, long = dispersion([5], [4, 2.5], [0.5, 200], wave="rayleigh", kind="phase")
    assert np.isnan(short)
    assert 2.2 < long < 2.5


@pytest.mark.parametrize("wave", ["love", "rayleigh"])
def test_splitting_layers_scaling_and_reordering_periods_change_nothing(wave):
    thickness, vs, periods = np.array([2, 1, 6.0]), np.array([3.0, 1.8, 3.5, 4.2]), np.geomspace(0.1, 80, 21)
    expected = dispersion(thickness, vs, periods, wave=wave)
    split = dispersion(
        np.repeat(thickness / 100, 100), [*np.repeat(vs[:-1], 100), vs[-1]], periods, wave=wave
    )
    np.testing.assert_allclose(split, expected, rtol=1e-5)
    np.testing.assert_allclose(dispersion(thickness / 1e4, vs, periods / 1e4, wave=wave), expected, rtol=1e-6)
    np.testing.assert_allclose(dispersion(thickness, vs, periods[::-1], wave=wave)[::-1], expected, rtol=1e-6)


@pytest.mark.parametrize("wave", ["love", "rayleigh"])
def test_a_thousand_strong_contrasts_do_not_overflow(wave):
    vs = np.array([0.1, *np.tile([3.0, 0.3], 500), 3.5])
    found = dispersion(np.full(1001, 0.05), vs, [0.02, 0.1], wave=wave, kind="phase")
    shallow = dispersion(np.full(9, 0.05), [*vs[:9], 3.5], [0.02, 0.1], wave=wave, kind="phase")
    assert np.isfinite(found).all()
    np.testing.assert_allclose(found, shallow, rtol=1e-8)


def test_shapes():
    vs = np.array([[2.0, 3.0], [2.5, 3.5], [2.2, 4.0]])
    assert dispersion([1], vs, [1, 2]).shape == (3, 2)
    assert dispersion([1], vs[:0], [1, 2]).shape == (0, 2)
    assert dispersion([1], vs[0], []).shape == (0,)
    found = dispersion([1], np.asfortranarray(vs, "f4"), [1], vp=[5, 7], density=2, wave="rayleigh")
    assert found[1] == pytest.approx(dispersion([1], vs[1], [1], vp=[5, 7], density=[2, 2], wave="rayleigh"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"thickness": [1, 1]}, "leaves out the half-space"),
        ({"thickness": [-1]}, "thickness must be positive"),
        ({"vs": [0, 3]}, "vs must be positive"),
        ({"vs": [np.nan, 3]}, "vs must be positive and finite"),
        ({"vs": [[2, 3], [2]]}, "array of numbers"),
        ({"vs": np.ones((2, 2, 2))}, "models, layers"),
        ({"periods": [np.inf]}, "periods must be positive and finite"),
        ({"periods": ["soon"]}, "array of numbers"),
        ({"density": [1, 2, 3]}, "does not match"),
        ({"vp": [2, 6], "wave": "rayleigh"}, "stable solid"),
        ({"wave": "stoneley"}, "wave must be"),
        ({"kind": "energy"}, "kind must be"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        dispersion(**{"thickness": [1], "vs": [2, 3], "periods": [1]} | change)


@pytest.mark.parametrize("wave", ["love", "rayleigh"])
@pytest.mark.parametrize("kind", ["phase", "group"])
def test_twin_channels_give_the_curve_of_one(wave, kind):
    """Their modes coincide to rounding error, so the secular function does not change sign there."""
    periods = [0.1, 0.2, 0.4]
    twins = dispersion([9, 1, 9, 1], [4, 2, 4, 2, 4], periods, wave=wave, kind=kind)
    np.testing.assert_allclose(twins, dispersion([9, 1], [4, 2, 4], periods, wave=wave, kind=kind), rtol=1e-4)
