"""One reflection coefficient, inverted exactly: posteriors by quadrature, and least regularised misfit.

Section 3.1 of Zhao, Curtis & Mosegaard. Each unknown layer lies on Gardner's curve, so its velocity is its
one free number, and ``prior`` is the density of that velocity along the curve.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..forward.layers import gardner
from ..forward.reflectivity import reflection_coefficient
from .quadrature import Function, Tabulated, marginals, minimum, nodes, normalised

BOUNDS = (1.0, 3.0)  # km/s
VELOCITIES = nodes(*BOUNDS)
FLAT = 1e-7  # A misfit that varies by less than this along a line has no single minimum.


def density(velocity: Array) -> Array:
    """ρ on Gardner's curve, in g/cm³."""
    return gardner.py_func(velocity)


def impedance(velocity: Array) -> Array:
    """I = vρ on Gardner's curve, in km/s × g/cm³."""
    return velocity * density(velocity)


def slope(function: Function, velocity: Array) -> Array:
    """The derivative of an analytic function by a complex step, which is exact to rounding."""
    return function(velocity + 1e-20j).imag / 1e-20


@dataclass(frozen=True)
class Reflection:
    """The datum, its standard deviation, and the top layer's impedance, or None if that is unknown too."""

    datum: float
    sigma: float
    top_impedance: float | None

    has_gradient, cost = False, 0.1

    def __call__(self, models: Array, gradient: bool) -> tuple[Array, None]:
        """The log likelihood of models (n, 2, unknown layers) of velocity and density."""
        return -self._misfit_of(*(models[:, 0] * models[:, 1]).T), None

    def predict(self, *velocities: Array) -> Array:
        """The reflection coefficient, from the unknown layers' velocities, top first."""
        return self._coefficient(*map(impedance, velocities))

    def misfit(self, *velocities: Array) -> Array:
        """Half of χ²: minus the log-likelihood, up to a constant."""
        return self._misfit_of(*map(impedance, velocities))

    def _coefficient(self, *impedances: Array) -> Array:
        top = impedances[0] if self.top_impedance is None else self.top_impedance
        return reflection_coefficient(top, impedances[-1])

    def _misfit_of(self, *impedances: Array) -> Array:
        return 0.5 * ((self._coefficient(*impedances) - self.datum) / self.sigma) ** 2

    def regularised(self, prior: Function, *velocities: Array) -> Array:
        """What a deterministic inversion minimises: ½χ² − Σ ln prior, or minus the log-posterior."""
        return self.misfit(*velocities) - sum(np.log(prior(velocity)) for velocity in velocities)

    def posterior(self, prior: Function) -> list[Tabulated]:
        """The marginal density of each unknown layer's velocity, top first."""
        if self.top_impedance is None:
            return list(
                marginals(VELOCITIES, relative(self.regularised(prior, *np.ix_(*[VELOCITIES.x] * 2))))
            )
        return [normalised(VELOCITIES, relative(self.regularised(prior, VELOCITIES.x)))]

    def best(self, prior: Function) -> list[tuple[float, ...]]:
        """The velocities of least regularised misfit: one model, or the two ends of a ridge of equals."""
        if self.top_impedance is not None:
            return [minimum(lambda velocity: self.regularised(prior, velocity), [BOUNDS])]

        # The datum fixes only v2/v1, so the valley is straight in the ratio and the place along it.
        def cost(log_ratio: Array, place: Array) -> Array:
            return self.regularised(prior, *_along_ratio(log_ratio, place))

        widest = np.log(BOUNDS[1] / BOUNDS[0])
        log_ratio, place = minimum(cost, [(-widest, widest), (0.0, 1.0)])
        is_ridge = abs(log_ratio) < widest and np.ptp(cost(np.array(log_ratio), np.linspace(0, 1, 9))) < FLAT
        models = _along_ratio(np.array(log_ratio), np.array([0.0, 1.0] if is_ridge else [place]))
        return [(float(top), float(bottom)) for top, bottom in zip(*models, strict=True)]


def relative(cost: Array) -> Array:
    """exp(−cost), scaled to a peak of 1 so that data far from every model do not underflow."""
    return np.exp(cost.min() - cost)


def per_unit(coordinate: Function, prior: Function) -> Function:
    """The same prior as a density per unit of ``coordinate``, still looked up by velocity."""
    return lambda velocity: prior(velocity) / slope(coordinate, velocity)


def _along_ratio(log_ratio: Array, place: Array) -> tuple[Array, Array]:
    """(v1, v2) at a fraction ``place`` of the way along the part of v2 = ratio × v1 inside the box."""
    low, high = BOUNDS
    ratio = np.exp(log_ratio)
    first, last = np.maximum(low, low / ratio), np.minimum(high, high / ratio)
    top = first + place * (last - first)
    return np.clip(top, low, high), np.clip(top * ratio, low, high)
