"""Scattered starting models that already fit the curve, so that precise data do not strand a chain."""

import numpy as np
from scipy.optimize import least_squares
from scipy.special import ndtr, ndtri

from ...arrays import Array
from ...errors import InputError
from ...files.curves import Curve
from .earth import Earth

STEP = 1e-4
MOST_EVALUATIONS = 40


def fitted_start(curve: Curve, earth: Earth, generator: np.random.Generator) -> Array:
    """Return vs for each layer: a fit to the data, drawn towards a random model from the prior."""
    return fitted_model(curve, earth, generator.standard_normal(earth.layers))


def fitted_model(curve: Curve, earth: Earth, anchor: Array) -> Array:
    """The least-squares vs, damped towards ``anchor``: a model in standard normal coordinates."""
    bounds = earth.tied_bounds
    lower, upper = bounds.T

    def model(normal: Array) -> Array:
        return lower + (upper - lower) * ndtr(normal)

    def residuals(normal: Array) -> Array:
        misfit = (earth.predict(curve, model(normal)) - curve.velocity) / curve.sigma
        return np.concatenate([misfit, normal - anchor], axis=-1)

    def jacobian(normal: Array) -> Array:
        nearby = residuals(normal + STEP * np.eye(earth.layers + 1, earth.layers))
        return np.nan_to_num(nearby[:-1] - nearby[-1]).T / STEP

    for vs in _first_guesses(curve, earth, bounds):
        first = ndtri(np.clip((vs - lower) / (upper - lower), 1e-3, 1 - 1e-3))
        if np.isfinite(residuals(first)).all():
            return model(least_squares(residuals, first, jacobian, max_nfev=MOST_EVALUATIONS, ftol=1e-3).x)
    raise InputError(
        "No model within these bounds traps a wave at every period. "
        "Raise upper-bottom, the greatest vs in the half-space."
    )


def _first_guesses(curve: Curve, earth: Earth, bounds: Array) -> tuple[Array, Array]:
    """The velocities laid out at a third of their wavelengths; then the model surest to trap a wave."""
    order = np.argsort(curve.periods * curve.velocity)
    rising = np.maximum.accumulate(curve.velocity[order])
    guess = np.interp(earth.edges[1:], (curve.periods * curve.velocity)[order] / 3, rising)
    guess *= np.linspace(1.0, 1.2, earth.layers)
    margin = 0.05 * np.ptp(bounds, axis=1)
    return np.clip(guess, bounds[:, 0] + margin, bounds[:, 1] - margin), np.append(
        bounds[:-1, 0], bounds[-1, 1]
    )
