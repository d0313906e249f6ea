"""The part of a page that shows a band and its chains."""

from dataclasses import dataclass
from typing import Any

from bkcore.bands.conditional import Conditional
from bkcore.files.results import row
from bkcore.problems import band
from bkcore.sampling.run import Run
from bkcore.settings.band import BandSettings

from ..plots.bands import Outline, mapped, picture
from ..plots.densities import Compared, density_chart, free_symbol, free_unit
from ..plots.elements import binned
from ..words import band as words
from ..words.runs import marked
from .base import Page, Upload, View, python_call, stop_if_unwanted

_POINTS = 800  # the latest samples are drawn


@dataclass(frozen=True, eq=False)
class Comparison:
    """A band with all that it is compared to."""

    problem: band.BandProblem
    colour: str
    others: list[Compared]
    plain: Conditional  # the linear band in the physical variables
    outline: Outline
    rows: list[list[object]]


class BandPage(Page):
    command = "density"
    tabulated = ("density",)
    pace = 40

    def colour(self, settings: Any) -> str:
        raise NotImplementedError

    def compared(self, settings: Any, plain: Conditional) -> list[Compared]:
        raise NotImplementedError

    def prepare(self, settings: BandSettings, upload: Upload | None) -> Comparison:
        problem = band.prepare(settings)
        stop_if_unwanted()
        same_prior = settings.replace(prior="1") if settings.shape else settings
        plain = band.solve(same_prior, None, parametrisation="velocity", path="linear")
        stop_if_unwanted()
        colour, others = self.colour(settings), self.compared(settings, plain)
        stop_if_unwanted()
        rows = words.statistics_rows(problem.exact, colour, others, plain)
        return Comparison(problem, colour, others, plain, Outline.of(problem.exact), rows)

    def start(self, problem: Comparison) -> Run:
        return band.start(problem.problem)

    def band_view(self, shown: Comparison, name: str, warped: bool = False) -> View:
        exact = shown.problem.exact
        charts = {
            "chosen": picture(shown.outline, shown.colour, True, warped),
            "physical": picture(shown.outline, shown.colour, False, warped),
            "density": density_chart(exact, shown.colour, shown.others),
        }
        typed = next((each.result for each in shown.others if each.label == "As typed"), None)
        texts = {
            "finding": words.finding(exact, shown.colour, shown.plain, name)
            + words.beside_typed(exact, typed),
            "remarks": words.remarks(exact),
            "equations": words.equations(exact),
        }
        cases = {each.label.lower(): each.result.density for each in shown.others}
        cases |= {"exact": exact.density} if exact.averaged else {"limit ε → 0": exact.limit.density}
        cases |= {f"exact at ε = {exact.epsilon:g}": exact.density} if exact.epsilon else {}
        numbers = [
            row(case, free_symbol(exact), moment, getattr(density, moment), free_unit(exact))
            for case, density in cases.items()
            for moment in ("mean", "sd") * bool(density)
        ]
        return View(charts, texts, numbers=numbers)

    def draw_run(self, settings: Any, problem: Comparison, run: Run, still: View) -> View:
        exact, draws, colour = problem.problem.exact, run.chains["band"].draws, problem.colour
        x, y = draws[:, -_POINTS // len(draws) :, -2:].reshape(-1, 2).T
        y, charts = problem.outline.magnified(x, y), dict(still.charts)
        for name, new in (("chosen", True), ("physical", False)):
            places = mapped(exact.space, x, y, new)
            charts[name] = charts[name].plus(
                charts[name].axes.points(*places, colour, "samples", size=2.2, alpha=0.7)
            )
        bars = charts["density"].axes.histogram(
            *binned(draws[..., 0], *exact.support, 36), colour, marked(run, "chains")
        )
        charts["density"] = charts["density"].plus(bars)
        texts = {
            "table": words.statistics(exact, problem.rows, run),
            "agreement": words.disagreement(exact, run),
        }
        return View({name: charts[name] for name in ("chosen", "physical", "density")}, texts)

    def quantities(self, problem: Comparison) -> dict[str, Any]:
        space = problem.problem.exact.space
        units = space.constraint.units[:: -1 if space.curve.free else 1]
        return {"unit": units[0] if units[0] == units[1] else units}

    def automatic(self, problem: Comparison) -> dict[str, Any]:
        return {"box": list(map(float, problem.problem.exact.space.constraint.box))}

    def options(self, settings: BandSettings) -> dict[str, Any]:
        return BandSettings(**settings.values()).changes()

    def python(self, settings: BandSettings, steps: int | None, file: str = "") -> str:
        return python_call("band", settings, steps) + "\nprint(problem.exact)"
