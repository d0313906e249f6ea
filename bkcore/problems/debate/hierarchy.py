"""Unknown noise (the note's sections 3.1 and 3.3): posteriors follow the model, and priors stay put."""

from dataclasses import dataclass

import numpy as np
from scipy.special import k0

from ...arrays import Array
from ..quadrature import Tabulated, gaussian, marginals, nodes, normalised
from .cells import TIMES, VELOCITIES, likelihood, uniform

SCALES = nodes(0.0, 7.0, 120)  # A unit half-normal has 3e-12 of its mass beyond 7.
SIGMA_BOUNDS = (0.05, 0.2)  # s


def fixed_sigma(sigma: float) -> Tabulated:
    """The posterior of one cell's velocity when the noise is taken to be ``sigma`` s."""
    return normalised(VELOCITIES, uniform(VELOCITIES.x) * likelihood(VELOCITIES.x, TIMES[0], sigma))


def unknown_sigma() -> Tabulated:
    """The same with σ as a parameter, uniform between ``SIGMA_BOUNDS``, and integrated out."""
    sigmas = nodes(*SIGMA_BOUNDS, 24)
    averaged = sigmas.weights @ likelihood(VELOCITIES.x, TIMES[0], sigmas.x[:, None]) / sigmas.weights.sum()
    return normalised(VELOCITIES, uniform(VELOCITIES.x) * averaged)


@dataclass(frozen=True)
class Hierarchy:
    """Posteriors under m ~ N(0, δ²), y ~ N(km, λ²), with δ and λ unit half-normals."""

    spread: Tabulated  # of δ
    noise: Tabulated  # of λ
    evidence: float
    mean: float  # of m


def scale_prior() -> Tabulated:
    """The prior of δ and of λ. It takes no argument: neither k nor y has any part in it."""
    return normalised(SCALES, 2 * gaussian(SCALES.x, 1.0))


def hierarchy(slope: float, datum: float) -> Hierarchy:
    """Solve for the forward relation y = ``slope`` × m.

    m integrates out: y | δ, λ ~ N(0, k²δ² + λ²), and E[m | δ, λ, y] = kδ²y / (k²δ² + λ²).
    """
    spread, noise = np.ix_(SCALES.x, SCALES.x)
    variance = (slope * spread) ** 2 + noise**2
    prior = scale_prior().pdf
    joint = np.outer(prior, prior) * gaussian(datum, np.sqrt(variance))
    of_spread, of_noise = marginals(SCALES, joint)
    moment = SCALES.weights @ (joint * slope * spread**2 * datum / variance) @ SCALES.weights
    return Hierarchy(of_spread, of_noise, of_spread.mass, float(moment) / of_spread.mass)


def model_prior(m: Array) -> Array:
    """The prior density of m with δ integrated out, K₀(|m|) / π. It is infinite at m = 0."""
    return k0(np.abs(m)) / np.pi


def model_posterior(m: Array, slope: float, datum: float) -> Array:
    """The posterior density of m. It is infinite at m = 0 and at m = y / k, so no MAP is finite.

    The noise y − km is, like m, a normal times a half-normal, and has the same density.
    """
    return model_prior(m) * model_prior(datum - slope * m) / hierarchy(slope, datum).evidence
