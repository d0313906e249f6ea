"""From settings, and perhaps a file, to the inversions of one experiment."""

from dataclasses import dataclass, fields

from ...files.curves import Curve
from ...inversion.run import Inversion, InversionRun
from ...parametrisations import PARAMETRISATIONS, suited
from ...settings.surface_waves import SurfaceWaveSettings
from .design import Design, design
from .earth import Earth
from .inversions import BUDGET_SECONDS, UNFIT_SECONDS, begin, formulas, tied, untied
from .reading import read_curve
from .scaling import scaled_to

PAPER_POWERS = (2.0, 1.0, 0.5, -0.5, -1.0, -2.0)  # Figure 22
HOPELESS = 5.0  # rms misfit, in standard deviations
COMPARED = tuple(name for name in suited(velocity=True, density=True) if PARAMETRISATIONS[name].compared)


@dataclass(frozen=True, eq=False)
class Problem:
    settings: SurfaceWaveSettings
    curve: Curve
    synthetic: bool
    earth: Earth
    targets: dict[str, Inversion]  # by parametrisation; "velocity" is the first
    design: Design | None = None
    hopeless: bool = False  # no least-squares fit comes near the curve, so the run is kept short


def prepare(settings: SurfaceWaveSettings, content: bytes | None = None) -> Problem:
    """Set up the experiment for a file's content, or for the synthetic curve."""
    curve = read_curve(settings, content)
    given = {
        field.name: value for field in fields(Earth) if (value := getattr(settings, field.name)) is not None
    }
    earth, misfit = (Earth(**given), 0.0) if content is None else scaled_to(curve, given)
    found = None
    if settings.experiment == "design":
        found = design(curve, earth, settings.at_depth, settings.wanted, settings.seed)
    if settings.experiment == "control":
        targets = untied(curve, earth, COMPARED)
    else:
        targets = tied(curve, earth, _parametrisations(settings, found))
    return Problem(
        settings, curve, content is None, earth, targets, found, misfit > HOPELESS**2 * len(curve.periods)
    )


def start(problem: Problem) -> InversionRun:
    return begin(
        problem.targets, problem.settings.seed, UNFIT_SECONDS if problem.hopeless else BUDGET_SECONDS
    )


def power_name(power: float) -> str:
    return {1.0: "velocity", -1.0: "slowness"}.get(power, f"power {power:g}")


def _parametrisations(settings: SurfaceWaveSettings, found: Design | None) -> dict[str, str]:
    if settings.experiment == "compare":
        return {name: formulas(name) for name in COMPARED}
    base = {"velocity": formulas("velocity")}
    if settings.experiment == "powers":
        return base | {power_name(power): formulas("power", power) for power in PAPER_POWERS}
    return base | {"power": formulas("power", settings.power if found is None else found.power)}
