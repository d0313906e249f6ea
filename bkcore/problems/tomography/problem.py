"""From settings to chains: one inversion in velocity and in slowness, or a sweep of several."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import cast

import numpy as np

from bkcore.arrays import Array
from bkcore.bands.conditional import conditional
from bkcore.bands.density import Density, divergence
from bkcore.forward.travel_times import travel_times
from bkcore.sampling.run import Plan, Run
from bkcore.sampling.target import Moves, Target
from bkcore.sampling.warp import warp_all, warp_table
from bkcore.settings.tomography import TomographySettings

from .geometry import CELL_SIZE, CELLS, block_centres, chequerboard, chosen_point, ring, stations_of
from .likelihood import Model, log_density

PARAMETRISATIONS = ("velocity", "slowness")
BLOCKS = (2, 4)
SWEPT_STATIONS = (4, 8, 12, 16)


@dataclass(frozen=True, eq=False)
class Case:
    """One set of stations and one block size. Its chains are named `prefix` + parametrisation."""

    block: int
    stations: Array
    prefix: str = ""

    @property
    def has_data(self) -> bool:
        return len(self.stations) > 1

    def draws(self, run: Run) -> dict[str, Array]:
        """Velocities (chains, n, blocks) under each parametrisation."""
        return {name: run.chains[self.prefix + name].draws for name in PARAMETRISATIONS}


@dataclass(frozen=True, eq=False)
class Problem:
    settings: TomographySettings
    cases: tuple[Case, ...]
    targets: Mapping[str, Target]


@cache
def prior(block: int, parametrisation: str, reading: str) -> Density:
    """The prior of one block's velocity, from the rule."""
    return cast(Density, conditional(f"block-{block}x{block}", parametrisation, reading=reading).density)


@cache
def prior_kl(block: int, reading: str) -> float:
    """KL(velocity‖slowness) with no data: exact, by quadrature."""
    return divergence(*(prior(block, name, reading) for name in PARAMETRISATIONS))


def prepare(settings: TomographySettings) -> Problem:
    chosen_point(settings)  # A bad one is refused before the run, not after.
    if settings.sweep:
        cases = tuple(
            Case(block, ring(count), f"{block}x{block} {count} stations ")
            for block in BLOCKS
            for count in SWEPT_STATIONS
        )
    else:
        cases = (Case(settings.block, stations_of(settings)),)
    targets = {
        case.prefix + name: _target(case, name, settings) for case in cases for name in PARAMETRISATIONS
    }
    return Problem(settings, cases, targets)


def start(problem: Problem) -> Run:
    """Four chains for each parametrisation, from independent draws of its prior."""
    if problem.settings.sweep:
        plan = Plan(warmup=400, budget=4000, ess=200, rhat=1.05, first_check=200)
    elif not problem.cases[0].has_data:
        plan = Plan(warmup=400, budget=20_000, ess=3000, first_check=1000)
    else:
        plan = Plan(warmup=400, budget=10_000, ess=400, rhat=1.03, first_check=200)
    return Run.start(problem.targets, plan, problem.settings.seed)


@cache
def _table(block: int, parametrisation: str, reading: str) -> Array:
    density = prior(block, parametrisation, reading)
    return warp_table(density.pdf, density.lower, density.upper)


def _target(case: Case, parametrisation: str, settings: TomographySettings) -> Target:
    across, size = CELLS // case.block, case.block * CELL_SIZE
    tables = np.tile(_table(case.block, parametrisation, settings.reading), (across**2, 1))
    observed = travel_times(chequerboard(), CELL_SIZE, case.stations)  # no noise is added, as in the paper
    return Target(
        log_density,
        Model(tables, across, size, np.array(case.stations, float, order="C"), observed, settings.sigma),
        np.empty((2, across**2)),
        start=lambda generator: generator.standard_normal(across**2),
        observe=partial(warp_all, tables),
        names=tuple(f"v({x:g}, {y:g})" for x, y in block_centres(case.block).T),
        moves=Moves(hamiltonian=1.0),
        # At first the data weigh as if σ were 2 s, so that no chain is caught in the nearest mode.
        first_heat=(settings.sigma / 2.0) ** 2,
    )
