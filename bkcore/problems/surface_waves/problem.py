"""From settings, and perhaps a file, to the inversions of one experiment."""

from dataclasses import dataclass, fields

from ...files.curves import Curve
from ...sampling.run import Run
from ...sampling.target import Target
from ...settings.surface_waves import SurfaceWaveSettings
from .design import Design, design
from .earth import Earth
from .free import free_target
from .plan import plan_for
from .priors import PAPER_POWERS, PARAMETRISATIONS, power_name, prior, with_power
from .reading import read_curve
from .scaling import scaled_to
from .tied import tied_target


@dataclass(frozen=True, eq=False)
class Problem:
    settings: SurfaceWaveSettings
    curve: Curve
    synthetic: bool
    earth: Earth
    targets: dict[str, Target]  # by parametrisation; "velocity" is always among them
    design: Design | None = None


def prepare(settings: SurfaceWaveSettings, content: bytes | None = None) -> Problem:
    """Set up the experiment for a file's content, or for the synthetic curve."""
    curve = read_curve(settings, content)
    given = {
        field.name: value for field in fields(Earth) if (value := getattr(settings, field.name)) is not None
    }
    earth = Earth(**given) if content is None else scaled_to(curve, given)
    found = None
    if settings.experiment == "control":
        targets = {name: free_target(curve, earth, name) for name in PARAMETRISATIONS}
    else:
        if settings.experiment == "design":
            found = design(curve, earth, settings.at_depth, settings.wanted, settings.seed)
        chosen = _parametrisations(settings, found)
        targets = {name: tied_target(curve, earth, prior(each, earth.vp_vs)) for name, each in chosen.items()}
    return Problem(settings, curve, content is None, earth, targets, found)


def start(problem: Problem) -> Run:
    return Run.start(problem.targets, plan_for(problem.curve, problem.earth), problem.settings.seed)


def _parametrisations(settings: SurfaceWaveSettings, found: Design | None) -> dict[str, tuple[str, ...]]:
    if settings.experiment == "compare":
        return PARAMETRISATIONS
    if settings.experiment == "powers":
        return {power_name(power): with_power(power) for power in PAPER_POWERS}
    power = settings.power if found is None else found.power
    return {"velocity": PARAMETRISATIONS["velocity"], "power": with_power(power)}
