"""Am I affected? From what a user did to the weight that gives the other answer, and what it changes."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..files.samples import Samples
from ..files.selection import pick_columns
from ..settings.check import CheckSettings
from ..settings.surface_waves import SurfaceWaveSettings
from .reweighting import Check, Probabilities, Reweighting, reweight

# The one coordinate of someone who samples only that. With Gardner's density, impedance grows as vs^1.25.
_ALONE = {"velocity": "vs", "slowness": "1/vs", "log": "log(vs)", "impedance": "vs*vs^0.25"}
_EXAMPLE_STEPS = 2000
_SWEEP_POINTS = 17
_RESOLVED = 4  # Monte Carlo errors. Among dozens of parameters, chance alone often passes three.


def layer_prior(parametrisation: str, constraint: str, vs: Array) -> Array:
    """The prior on one layer's vs, unnormalised, when it is uniform in that parametrisation.

    With no constraint this is an ordinary change of one variable. With one, it is the one rule.
    """
    # Imported here and in `example`, so that checking a file at a given exponent does not wait for numba.
    from ..bands.rule import volume_factor
    from .surface_waves.priors import PARAMETRISATIONS, prior, with_power

    if constraint == "imposed":
        coordinates = (PARAMETRISATIONS | {"log": with_power(0)})[parametrisation]
        return prior(coordinates, SurfaceWaveSettings().vp_vs)(vs)
    return volume_factor((_ALONE[parametrisation],), {"vs": vs})


@cache
def prior_power(parametrisation: str, constraint: str) -> float:
    """Each of these priors is a power of vs: this is its slope on logarithmic axes."""
    low, high = layer_prior(parametrisation, constraint, np.array([1.0, 2.0]))
    return round(float(np.log2(high / low)), 9) + 0.0


def exponent_for(settings: CheckSettings) -> float:
    """The power of each chosen column that turns the user's prior into the other one."""
    if settings.exponent is not None:
        return settings.exponent
    power = prior_power(settings.other, settings.constraint) - prior_power(
        settings.prior, settings.constraint
    )
    # A ratio of two densities has no Jacobian: vs^n is simply s^−n.
    return (power if settings.sampled == "velocity" else -power) + 0.0


def explain(settings: CheckSettings) -> str:
    """Where the exponent comes from, and whether the paper's effect applies at all."""
    exponent = exponent_for(settings)
    weight = f"Each draw is weighted by every chosen column to the power {exponent:g}.".replace("-", "−")
    if settings.exponent is not None:
        return f"The exponent was given, and not derived from how you sampled. {weight}"
    own, other = (prior_power(name, settings.constraint) for name in (settings.prior, settings.other))
    priors = f"Uniform in {settings.prior} is {as_power(own)}, and in {settings.other} {as_power(other)}."
    if settings.constraint == "imposed":
        return (
            "You conditioned on a curve of probability zero, so the parametrisation chose your prior: "
            f"this is the Borel–Kolmogorov effect. {priors} {weight}"
        )
    opposite = (
        f" The paper's slowness prior, {as_power(prior_power('slowness', 'imposed'))}, leans the opposite "
        "way: it comes from conditioning."
    )
    return (
        "You conditioned on nothing, so the Borel–Kolmogorov effect does not arise: you have ordinary prior "
        f"sensitivity. {priors}{opposite if 'slowness' in (settings.prior, settings.other) else ''} {weight}"
    )


def as_power(power: float) -> str:
    if power % 1:
        return f"vs^{power:g}"
    return (
        "vs" + f"{power:+g}".translate(str.maketrans("+-0123456789", "⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
        if power
        else "flat in vs"
    )


@dataclass(frozen=True, eq=False)
class Claim:
    """That a parameter exceeds a value, and its chance at each of a range of exponents."""

    parameter: str
    value: float
    sweep: Probabilities

    def at(self, exponent: float) -> tuple[float, float]:
        """The chance and its Monte Carlo error, at 0 or at the exponent checked."""
        index = int(np.searchsorted(self.sweep.exponents, exponent))
        return float(self.sweep.probability[index]), float(self.sweep.mcse[index])


def assess(samples: Samples, settings: CheckSettings) -> Check:
    return reweight(Reweighting(samples, settings.columns), exponent_for(settings))


def claim_for(result: Check, settings: CheckSettings) -> Claim:
    name = result.source.chosen[-1] if result.shift is None else result.names[int(abs(result.shift).argmax())]
    if settings.parameter:
        name, *others = pick_columns(result.names, [settings.parameter])
        if others:
            raise InputError(f"A claim is about one parameter, but that names {1 + len(others)}.")
    median = float(f"{np.median(result.source.column(name)):.4g}")
    value = median if settings.exceeds is None else settings.exceeds
    reach = max(4.0, np.ceil(abs(result.exponent)))
    exponents = np.union1d(np.linspace(-reach, reach, _SWEEP_POINTS), [0, result.exponent])
    return Claim(name, value, result.source.probabilities(name, value, exponents))


def describe(result: Check) -> str:
    """The finding, in a sentence. A shift within its Monte Carlo error is not called one."""
    if result.after is None or result.shift is None or result.shift_mcse is None:
        return f"These draws cannot say what the other prior would give. {result.reason}"
    if result.exponent == 0:
        return "The two priors are the same, so nothing moves."
    clear = abs(result.shift) > _RESOLVED * result.shift_mcse
    if not clear.any():
        return "No mean moves by more than its Monte Carlo noise."
    index = int((abs(result.shift) * clear).argmax())
    return (
        f"The other prior moves {result.names[index]} most, from {result.before.mean[index]:.4g} to "
        f"{result.after.mean[index]:.4g}: {abs(result.shift[index]):.2f} ± {result.shift_mcse[index]:.1g} "
        f"posterior standard deviations. {clear.sum()} of {clear.size} means move beyond Monte Carlo noise."
    )


def diagnostics(result: Check) -> str:
    pareto = "" if result.pareto_k is None else f"; Pareto k {result.pareto_k:.2f}"
    return f"{len(result.source.values):,} draws, worth {result.ess:,.0f} after weighting{pareto}."


@cache
def example() -> Samples:
    """The velocity run of the default surface-wave problem, whose data are synthetic."""
    from . import surface_waves

    problem = surface_waves.prepare(SurfaceWaveSettings())
    alone = replace(problem, targets={"velocity": problem.targets["velocity"]})
    chains = surface_waves.start(alone).completed(_EXAMPLE_STEPS).chains["velocity"]
    note = "Example: the velocity run of the surface-wave page, on its synthetic curve, in km/s."
    return Samples(chains.target.names, chains.pooled, len(chains.draws), (note,))
