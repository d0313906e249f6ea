"""The part of a page that shows a band and its chains."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bkcore.bands.conditional import Conditional
from bkcore.problems import band
from bkcore.sampling.run import Run
from bkcore.settings.band import BandSettings

from ..charts.builders import histogram
from ..charts.model import Mark, Points
from ..pages.base import Page, Upload, View, python_call
from ..words.runs import marked
from . import words
from .densities import density_chart
from .pictures import Outline, mapped, picture

_NEW_POINTS, _ALL_POINTS = 48, 800  # in a frame while the chains run, and once they have stopped


@dataclass(frozen=True, eq=False)
class Shown:
    """A band with all that it is compared to."""

    problem: band.BandProblem
    colour: str
    others: Mapping[str, Conditional]
    plain: Conditional
    typed: Conditional | None  # the limit on the path "typed", where it differs from the default's
    outline: Outline
    rows: list[list[object]]


class BandPage(Page):
    command = "density"
    pace = 40

    def colour(self, settings: Any) -> str:
        raise NotImplementedError

    def compared(self, settings: Any, plain: Conditional) -> dict[str, Conditional]:
        raise NotImplementedError

    def typed(self, settings: Any) -> Conditional | None:
        return None

    def prepare(self, settings: BandSettings, upload: Upload | None) -> Shown:
        problem = band.prepare(settings)
        same_prior = settings.replace(prior="1") if settings.shape else settings
        plain = band.solve(same_prior, None, parametrisation="velocity", path="linear")
        colour, others = self.colour(settings), self.compared(settings, plain)
        typed = self.typed(settings)
        rows = words.statistics_rows(problem.exact, colour, others, plain, typed)
        return Shown(problem, colour, others, plain, typed, Outline.of(problem.exact), rows)

    def start(self, problem: Shown) -> Run:
        return band.start(problem.problem)

    def band_view(self, shown: Shown, name: str, warped: bool = False) -> View:
        exact = shown.problem.exact
        charts = {
            "chosen": picture(shown.outline, shown.colour, True, warped),
            "physical": picture(shown.outline, shown.colour, False, warped),
            "density": density_chart(exact, shown.colour, shown.others, shown.typed),
        }
        texts = {
            "finding": words.finding(exact, shown.colour, shown.plain, name)
            + words.beside_typed(exact, shown.typed),
            "remarks": words.remarks(exact),
            "equations": words.equations(exact),
        }
        return View(charts, texts)

    def draw_run(self, settings: Any, problem: Shown, run: Run, still: View) -> View:
        exact, draws = problem.problem.exact, run.chains["band"].draws
        count = (_ALL_POINTS if run.finished else _NEW_POINTS) // len(draws)
        x, y = draws[:, -count:, -2:].reshape(-1, 2).T
        y = problem.outline.magnified(x, y)
        added: dict[str, Mark] = {
            name: Points(
                *mapped(exact.space, x, y, new),
                problem.colour,
                "samples",
                size=2.2,
                alpha=0.7,
                trail=not run.finished,
            )
            for name, new in (("chosen", True), ("physical", False))
        }
        label = marked(run, "chains")
        lower, upper = exact.support
        added["density"] = histogram(np.ravel(draws[..., 0]), lower, upper, problem.colour, label, bins=36)
        charts = {
            name: replace(still.charts[name], layers=[*still.charts[name].layers, layer])
            for name, layer in added.items()
        }
        return View(charts, {"table": words.statistics(exact, problem.rows, run)})

    def options(self, settings: BandSettings) -> dict[str, Any]:
        return BandSettings(**settings.values()).changes()

    def python(self, settings: BandSettings, steps: int | None, file: str = "") -> str:
        return python_call("band", settings, steps) + "\nprint(problem.exact)"
