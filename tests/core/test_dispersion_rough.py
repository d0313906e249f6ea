"""Thousands of rough models, against a slow method that shares nothing with the solver, and disba."""

import disba
import numba
import numpy as np
import pytest

from bkcore import dispersion


@numba.njit
def system(rayleigh, k, omega, vs, vp, density):
    """The equations of motion, y′ = Ay, for displacements and then stresses (Aki & Richards, 7.24, 7.28)."""
    mu, modulus, inertia = density * vs**2, density * vp**2, density * omega**2
    a = np.zeros((4, 4))
    if rayleigh:
        ratio = 1 - 2 * mu / modulus
        a[0, 1], a[0, 2], a[1, 0], a[1, 3] = k, 1 / mu, -k * ratio, 1 / modulus
        a[2, 0], a[2, 3] = 4 * k * k * mu * (1 - mu / modulus) - inertia, k * ratio
        a[3, 1], a[3, 2] = -inertia, -k
    else:  # Two uncoupled copies, so that both waves take the same road.
        a[0, 2] = a[1, 3] = 1 / mu
        a[2, 0] = a[3, 1] = mu * k * k - inertia
    return a


@numba.njit
def has_slower_mode(rayleigh, c, omega, thickness, vs, vp, density):
    """Whether the energy fails to be positive, found by stepping the impedance up through thin slices."""
    k, mu = omega / c, density[-1] * vs[-1] ** 2
    s, p = np.sqrt(max(1 - (c / vs[-1]) ** 2, 0.0)), np.sqrt(1 - (c / vp[-1]) ** 2)
    z00, z01, z11 = -mu * k * s, 0.0, -mu * k * s
    if rayleigh:
        scale = -mu * k * (1 - s * s) / (1 - p * s)
        z00, z01, z11 = scale * p, -scale - 2 * mu * k, scale * s
    for layer in range(len(thickness) - 1, -1, -1):
        slices = int(thickness[layer] * max(k, omega / vs[layer]) / 0.25) + 1
        a = system(rayleigh, k, omega, vs[layer], vp[layer], density[layer]) * (-thickness[layer] / slices)
        e = np.eye(4)
        for order in range(12, 0, -1):
            e = np.eye(4) + a @ e / order
        y = np.empty((4, 2))
        for _ in range(slices):
            for row in range(4):
                y[row, 0] = e[row, 0] + e[row, 2] * z00 + e[row, 3] * z01
                y[row, 1] = e[row, 1] + e[row, 2] * z01 + e[row, 3] * z11
            determinant = y[0, 0] * y[1, 1] - y[0, 1] * y[1, 0]
            if determinant <= 0 or y[0, 0] + y[1, 1] <= 0:
                return True
            z00 = (y[2, 0] * y[1, 1] - y[2, 1] * y[1, 0]) / determinant
            z01 = (y[2, 1] * y[0, 0] - y[2, 0] * y[0, 1]) / determinant
            z11 = (y[3, 1] * y[0, 0] - y[3, 0] * y[0, 1]) / determinant
    return z00 > 0 or z00 * z11 < z01 * z01


def slow_phase(wave, period, *model):
    """Walk up from below any mode, then bisect the first step that passes one."""

    def passed(c):
        return has_slower_mode(wave == "rayleigh", c, 2 * np.pi / period, *model)

    vs = model[1]
    grid = np.geomspace(0.4 * vs.min(), vs[-1], 12)
    step = next((index for index, c in enumerate(grid) if passed(c)), None)
    if step is None:
        return np.nan
    assert step > 0
    low, high = grid[step - 1], grid[step]
    while high - low > 1e-8 * high:
        middle = (low + high) / 2
        low, high = (low, middle) if passed(middle) else (middle, high)
    return high


def rough_model(seed):
    """Unsorted layers from metres to tens of km, with periods from far below to far above their scale."""
    rng = np.random.default_rng(seed)
    layers = rng.integers(2, 11)
    thickness = 10 ** rng.uniform(-2.5, 1.5) * 10 ** rng.uniform(-2, 0, layers - 1)
    vs = rng.uniform(0.4, 4.5) * rng.choice([1.3, 3.0, 8.0]) ** rng.uniform(-1, 0, layers)
    if rng.random() < 0.7:
        vs[-1] = vs.max() * rng.uniform(1, 1.2)
    vp, density = vs * rng.uniform(1.45, 3.5, layers), rng.uniform(1.5, 3.3, layers)
    periods = np.sum(thickness / vs[:-1]) * 10 ** rng.uniform(-1.3, 1.7, 8)
    return periods, thickness, vs, vp, density


def ours(wave, kind, periods, thickness, vs, vp, density):
    return dispersion(thickness, vs, periods, vp=vp, density=density, wave=wave, kind=kind)


@pytest.mark.parametrize("wave", ["love", "rayleigh"])
def test_phase_velocity_matches_the_slow_method(wave):
    found, expected = [], []
    for seed in range(2000):
        periods, *model = rough_model(seed)
        found.append(ours(wave, "phase", periods, *model)[0])
        expected.append(slow_phase(wave, periods[0], *model))
    assert 30 < np.isnan(expected).sum() < 600
    np.testing.assert_allclose(found, expected, rtol=1e-7)


@pytest.mark.parametrize("wave", ["love", "rayleigh"])
def test_group_velocity_is_the_slope_of_the_phase_curve(wave):
    errors = []
    for seed in range(2000):
        periods, *model = rough_model(seed)
        above, below = (f / ours(wave, "phase", periods / f, *model) for f in (1 + 1e-5, 1 - 1e-5))
        errors.append(ours(wave, "group", periods, *model) * (above - below) / 2e-5 - 1)
    assert np.isfinite(errors).mean() > 0.7
    assert np.nanmax(np.abs(errors)) < 3e-4


@pytest.mark.parametrize("wave", ["love", "rayleigh"])
@pytest.mark.parametrize("kind", ["phase", "group"])
@pytest.mark.parametrize("stride", [0.02, 1.0])
def test_warm_starts_change_nothing(wave, kind, stride):
    rng = np.random.default_rng(1)
    thickness, periods = rng.uniform(0.2, 3, 11), rng.permutation(np.geomspace(0.2, 60, 13))
    vs = 1 + 3.5 * np.abs((rng.uniform(0, 2, 12) + np.cumsum(rng.normal(0, stride, (1000, 12)), 0)) % 2 - 1)
    warm = dispersion(thickness, vs, periods, wave=wave, kind=kind)
    cold = [dispersion(thickness, model, periods, wave=wave, kind=kind) for model in vs]
    assert 0 < np.isnan(warm).mean() < 0.7
    np.testing.assert_allclose(warm, cold, rtol=1e-9 if kind == "phase" else 1e-5)


def test_rayleigh_group_velocity_survives_rock_over_mud():
    rng = np.random.default_rng(3)
    thickness, periods = rng.uniform(0.001, 0.02, 5), np.geomspace(0.01, 2, 16)
    vs = np.exp(rng.uniform(np.log(0.1), np.log(4.5), (3000, 6)))
    forwards, backwards = (
        dispersion(thickness, vs[::way], periods, wave="rayleigh")[::way] for way in (1, -1)
    )
    np.testing.assert_allclose(forwards, backwards, rtol=1e-3)


@pytest.mark.parametrize("wave", ["love", "rayleigh"])
def test_disba_agrees_where_a_mode_exists(wave):
    rng = np.random.default_rng(2)
    thickness, periods = np.ones(15), np.array([4.0, 6, 8, 9, 10, 11, 12, 15])
    for vs in np.column_stack([rng.uniform(1.5, 4.3, (200, 14)), rng.uniform(4.3, 5, 200)]):
        model = thickness, 1.73 * vs, vs, 0.31 * (1730 * vs) ** 0.25
        phase = disba.PhaseDispersion(*model, dc=0.001)(periods, wave=wave).velocity
        group = disba.GroupDispersion(*model, dc=0.001, dt=0.005)(periods, wave=wave).velocity
        np.testing.assert_allclose(
            dispersion(thickness[1:], vs, periods, wave=wave, kind="phase"), phase, rtol=1e-5
        )
        np.testing.assert_allclose(dispersion(thickness[1:], vs, periods, wave=wave), group, rtol=3e-3)
