"""A curve and its layers as inversions: with vp and density tied to vs or, for the control, all free."""

from collections.abc import Iterable, Mapping

from ...bands.relation import read_relation
from ...errors import InputError
from ...files.curves import Curve
from ...forward.dispersion import LEAST_VP_OVER_VS
from ...inversion.own_variables import OwnVariablesPrior
from ...inversion.run import Inversion, InversionRun
from ...inversion.tied import tied_priors
from ...parametrisations import coordinates, fixed_ratio
from ...sampling.effort import Effort
from ...sampling.population import NothingPossible
from .earth import Earth
from .likelihood import VARIABLES, CurveLikelihood

# Of one core for each parametrisation, by the likelihood's stated cost; and for a curve that nothing fits.
BUDGET_SECONDS, UNFIT_SECONDS = 240.0, 5.0
NO_MODE = (
    "Hardly any model within these bounds traps a wave at every period. "
    "Raise upper-bottom, the greatest vs in the half-space."
)


def formulas(name: str, power: float | None = None) -> str:
    """A parametrisation's coordinates, in the order of the likelihood's variables."""
    return coordinates(name, VARIABLES[:2], VARIABLES[2], power)


def tied(curve: Curve, earth: Earth, parametrisations: Mapping[str, str]) -> dict[str, Inversion]:
    """The posterior of vs in each layer, for each parametrisation's formulas."""
    relation, likelihood = (
        read_relation(fixed_ratio(earth.vp_vs), VARIABLES),
        CurveLikelihood(curve, earth.thickness),
    )
    priors = tied_priors(relation, dict(parametrisations), earth.limits)
    return {name: Inversion(prior, likelihood) for name, prior in priors.items()}


def untied(curve: Curve, earth: Earth, names: Iterable[str]) -> dict[str, Inversion]:
    """The posterior of vs, vp and density in each layer. Each parametrisation moves in its own variables."""
    # Love waves do not feel vp, and the paper asks only vp > vs. Rayleigh waves need a stable solid.
    floors = {"vp": f"{LEAST_VP_OVER_VS if curve.wave == 'rayleigh' else 1.0}*vs"}
    likelihood = CurveLikelihood(curve, earth.thickness)
    labels = tuple(f"{name}{layer + 1}" for name in ("vs", "vp", "density") for layer in range(earth.layers))
    priors = {name: OwnVariablesPrior(VARIABLES, earth.limits, formulas(name), floors) for name in names}
    return {name: Inversion(prior, likelihood, labels, earth.layers) for name, prior in priors.items()}


def begin(inversions: Mapping[str, Inversion], seed: int, seconds: float = BUDGET_SECONDS) -> InversionRun:
    cost = next(iter(inversions.values())).cost
    # A cheap curve may as well draw more than convergence asks.
    effort = Effort(
        budget=1e6 * seconds / cost, first_check=2 * min(max(round(25 / cost), 2), 10), from_uniform=True
    )
    try:
        return InversionRun.start(inversions, effort, seed)
    except NothingPossible:
        raise InputError(NO_MODE) from None
