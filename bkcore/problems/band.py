"""A band closing on a constraint (Zhao, Curtis & Mosegaard, sections 2 and 4)."""

from dataclasses import dataclass, replace
from typing import Any

from ..bands.conditional import Conditional, conditional
from ..bands.drawing import coordinates_for, read_heights
from ..bands.formula import parse_values
from ..bands.tape import evaluate
from ..bands.target import band_target
from ..errors import InputError
from ..sampling.chain_run import ChainRun, Plan
from ..settings.band import THINNEST, BandSettings

_WARMUP_DRAWS, _MOST_DRAWS = 100, 16_000


@dataclass(frozen=True, eq=False)
class BandProblem:
    settings: BandSettings
    exact: Conditional


def prepare(settings: BandSettings) -> BandProblem:
    """The exact density. A `shape` replaces the parametrisation, path and prior with those that yield it."""
    if settings.shape:
        plain = settings.replace(parametrisation="velocity", path="linear", prior="1", shape="")
        coordinates = coordinates_for(solve(plain, None).space.curve, read_heights(settings.shape))
        drawn = solve(plain.replace(parametrisation=coordinates), settings.epsilon)
        return BandProblem(
            settings, replace(drawn, solve_typed=None)
        )  # the drawing is the band that is meant
    return BandProblem(settings, solve(settings, settings.epsilon))


def solve(settings: BandSettings, epsilon: float | None, **changes: str) -> Conditional:
    """`conditional` for these settings, or for another `parametrisation` or `path`."""
    names = ("constraint", "parametrisation", "path", "power", "reading", "mirror", "prior")
    chosen: dict[str, Any] = {name: getattr(settings, name) for name in names} | changes
    return conditional(**chosen, epsilon=epsilon, box=_read_box(settings.box))


def start(problem: BandProblem) -> ChainRun:
    """Chains on the full-space prior inside the band; for the limit, inside the thinnest band."""
    if problem.settings.epsilon is None:
        problem = prepare(problem.settings.replace(epsilon=THINNEST))
    target = band_target(problem.exact)
    plan = Plan(_WARMUP_DRAWS * target.thin, _MOST_DRAWS * target.thin, ess=3000.0)
    return ChainRun.start({"band": target}, plan, problem.settings.seed)


def _read_box(box: str) -> tuple[float, ...] | None:
    if not box:
        return None
    try:
        nodes = parse_values(box, (), "box", 4)
    except InputError as error:
        raise InputError(f"{error} Give v1's bounds and then v2's, as in 0.5, 2.5, 0.5, 2.5.") from None
    return tuple(evaluate(nodes, {"unused": 0.0})[0])
