"""From settings to inversions: one in velocity and one in another variable, or a sweep of such pairs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import cast

import numpy as np

from bkcore.arrays import Array
from bkcore.bands.conditional import conditional
from bkcore.bands.density import Density, divergence
from bkcore.bands.relation import read_relation
from bkcore.forward.travel_times import travel_times
from bkcore.inversion.curve_prior import CurvePrior
from bkcore.inversion.run import Inversion, InversionRun
from bkcore.sampling.effort import Effort
from bkcore.sampling.run import Run
from bkcore.settings.tomography import TomographySettings

from .geometry import CELL_SIZE, CELLS, block_centres, chequerboard, chosen_point, ring, stations_of
from .likelihood import TimesLikelihood

BLOCKS = (2, 4)
SWEPT_STATIONS = (4, 8, 12, 16)


@dataclass(frozen=True, eq=False)
class Case:
    """One set of stations and one block size. Its posteriors are named `prefix` + parametrisation."""

    parametrisations: tuple[str, str]
    block: int
    stations: Array
    prefix: str = ""

    @property
    def has_data(self) -> bool:
        return len(self.stations) > 1

    def draws(self, run: Run) -> dict[str, Array]:
        """Velocities (chains, n, blocks) under each parametrisation."""
        return {name: run.chains[self.prefix + name].draws for name in self.parametrisations}


@dataclass(frozen=True, eq=False)
class Problem:
    settings: TomographySettings
    cases: tuple[Case, ...]
    targets: Mapping[str, Inversion]


@cache
def prior(block: int, parametrisation: str, reading: str) -> Density:
    """The prior of one block's velocity, from the rule."""
    return cast(Density, conditional(f"block-{block}x{block}", parametrisation, reading=reading).density)


@cache
def prior_kl(block: int, reading: str, other: str = "slowness") -> float:
    """One block's KL(velocity‖other) with no data: exact, by quadrature."""
    return divergence(prior(block, "velocity", reading), prior(block, other, reading))


def prepare(settings: TomographySettings) -> Problem:
    chosen_point(settings)  # A bad one is refused before the run, not after.
    if settings.sweep:
        cases = tuple(
            Case(settings.parametrisations, block, ring(count), f"{block}x{block} {count} stations ")
            for block in BLOCKS
            for count in SWEPT_STATIONS
        )
    else:
        cases = (Case(settings.parametrisations, settings.block, stations_of(settings)),)
    targets = {
        case.prefix + name: _target(case, name, settings) for case in cases for name in case.parametrisations
    }
    return Problem(settings, cases, targets)


def start(problem: Problem) -> InversionRun:
    effort = Effort(particles=256, budget=6e6, evidence_error=0.6, from_uniform=True)
    if problem.settings.sweep:
        effort = replace(effort, ess=200, evidence_error=1.5, first_check=10)
    elif not problem.cases[0].has_data:
        effort = Effort()
    elif problem.settings.block == 2:  # Four times the unknowns cost some twenty times the work.
        effort = replace(effort, evidence_error=1.0)
    return InversionRun.start(problem.targets, effort, problem.settings.seed)


@cache
def _blocks_prior(block: int, parametrisation: str, reading: str) -> CurvePrior:
    density = prior(block, parametrisation, reading)
    ranges = np.tile([[density.lower], [density.upper]], (CELLS // block) ** 2)
    return CurvePrior(read_relation("", ("v",)), density.pdf, ranges)


def _target(case: Case, parametrisation: str, settings: TomographySettings) -> Inversion:
    observed = travel_times(chequerboard(), CELL_SIZE, case.stations)  # no noise is added, as in the paper
    return Inversion(
        _blocks_prior(case.block, parametrisation, settings.reading),
        TimesLikelihood(CELLS // case.block, case.block * CELL_SIZE, case.stations, observed, settings.sigma),
        tuple(f"v({x:g}, {y:g})" for x, y in block_centres(case.block).T),
    )
