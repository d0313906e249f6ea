"""Impedance inversion (section 3.1 of Zhao, Curtis & Mosegaard), in (v, ρ) and in (v, I)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..bands.conditional import conditional
from ..forward.layers import gardner
from ..forward.reflectivity import reflection_coefficient
from ..jit import kernel
from ..sampling.run import Plan, Run
from ..sampling.target import Moves, Target
from ..sampling.warp import warp, warp_all, warp_table
from ..settings.impedance import ImpedanceSettings
from .impedance_exact import BOUNDS, Reflection, density, impedance, per_unit
from .quadrature import Function, Tabulated

# The recipe leaves the first coordinate free, so these read the curve along ρ and along I. v2 is ρ.
SWAPPED = {"velocity": "v2, v1", "impedance": "v1 v2, v1"}
PARAMETRISATIONS = tuple(SWAPPED)
COORDINATES: dict[str, Function] = {"velocity": np.positive, "density": density, "impedance": impedance}
TRUTH = ((1.5, 1.2), (2.7, 2.2))  # (km/s, g/cm³) of each layer in the paper; neither is on Gardner's curve


@dataclass(frozen=True, eq=False)
class Problem:
    """`priors` and the exact `posteriors` (one for each unknown layer) are keyed by parametrisation."""

    settings: ImpedanceSettings
    reflection: Reflection
    priors: Mapping[str, Function]
    posteriors: Mapping[str, list[Tabulated]]

    @property
    def names(self) -> tuple[str, ...]:
        return ("v1", "v2")[-self.settings.layers :]

    def regulariser(self, parametrisation: str, per: str) -> Function:
        """The prior per unit of the coordinate `per`; minus its logarithm is the penalty."""
        return per_unit(COORDINATES[per], self.priors[parametrisation])

    def map(self, parametrisation: str, per: str) -> list[tuple[float, ...]]:
        """Velocities at the peak of the density per unit `per`: one model, or the two ends of a ridge."""
        return self.reflection.best(self.regulariser(parametrisation, per))

    @property
    def least_misfit(self) -> float:
        """How many σ the datum lies from the nearest value that any allowed model predicts."""
        reach = self.reflection.predict(*np.ix_(*[BOUNDS] * self.settings.layers))
        datum = self.reflection.datum
        return float(abs(datum - np.clip(datum, reach.min(), reach.max())) / self.reflection.sigma)

    @property
    def warning(self) -> str:
        """A sentence if no model fits the datum, and otherwise nothing."""
        if self.least_misfit < 2:
            return ""
        return (
            f"No model on Gardner's curve fits this datum: the nearest is {self.least_misfit:.1f} σ away. "
            "The posterior is pressed against the prior's bounds."
        )

    def rows(self, per: str) -> list[list[str]]:
        """The exact results as text: a name, then a cell for each parametrisation."""
        peaks = [self.map(name, per) for name in self.posteriors]
        rows = []
        for layer, name in enumerate(self.names):
            marginals = [each[layer] for each in self.posteriors.values()]
            spans = [" to ".join(f"{model[layer]:.4f}" for model in peak) for peak in peaks]
            rows += [
                [f"{name}: mean", *(f"{each.mean:.4f}" for each in marginals)],
                [f"{name}: sd", *(f"{each.sd:.4f}" for each in marginals)],
                [f"{name}: MAP per unit {per}", *spans],
            ]
        return rows


class Model(NamedTuple):
    tables: Array  # one row for each unknown layer
    top_impedance: float  # used when there is one
    datum: float
    sigma: float


@kernel
def log_density(model: Model, scratch: Array, position: Array, gradient: Array) -> tuple[float, float]:
    velocities = scratch[0]
    log_prior = warp(model.tables, position, velocities, scratch[1], gradient)
    top = model.top_impedance if position.size == 1 else velocities[0] * gardner(velocities[0])
    predicted = reflection_coefficient(top, velocities[-1] * gardner(velocities[-1]))
    return log_prior, -0.5 * ((predicted - model.datum) / model.sigma) ** 2


@cache
def prior(parametrisation: str, along: str = "velocity") -> Function:
    """The density of velocity along Gardner's curve, from the rule."""
    found = conditional("gardner", parametrisation if along == "velocity" else SWAPPED[parametrisation])
    # The search for a MAP asks for thousands of values. This series gives them faster, to rounding.
    return np.polynomial.Chebyshev.interpolate(found.pdf, 24, BOUNDS)


def prepare(settings: ImpedanceSettings) -> Problem:
    """The exact posteriors."""
    top = settings.top_velocity * settings.top_density if settings.layers == 1 else None
    reflection = Reflection(settings.datum, settings.sigma, top)
    priors = {name: prior(name, settings.along) for name in PARAMETRISATIONS}
    posteriors = {name: reflection.posterior(each) for name, each in priors.items()}
    return Problem(settings, reflection, priors, posteriors)


def start(problem: Problem) -> Run:
    """Chains that know the priors and the physics, and nothing of the exact posteriors."""
    targets = {name: _target(problem, each) for name, each in problem.priors.items()}
    plan = Plan(warmup=2000, budget=400_000, ess=3000, first_check=4000)
    return Run.start(targets, plan, problem.settings.seed)


def _target(problem: Problem, velocity_prior: Function) -> Target:
    layers, reflection = problem.settings.layers, problem.reflection
    tables = np.tile(warp_table(velocity_prior, *BOUNDS), (layers, 1))
    return Target(
        log_density,
        Model(tables, reflection.top_impedance or 0.0, reflection.datum, reflection.sigma),
        np.empty((2, layers)),
        start=lambda generator: generator.standard_normal(layers),
        observe=partial(warp_all, tables),
        names=problem.names,
        moves=Moves(walk=0.7, coordinate=0.3),
        thin=10,
    )
