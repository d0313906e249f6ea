"""Travel-time tomography, in velocity and in slowness side by side."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from markupsafe import Markup

from bkcore.errors import InputError
from bkcore.problems import tomography
from bkcore.problems.tomography.geometry import chosen_point, stations_of
from bkcore.problems.tomography.problem import BLOCKS, Case, Problem
from bkcore.sampling.run import Run
from bkcore.settings.fields import options_of
from bkcore.settings.tomography import TomographySettings

from ..markup import coloured, html, table
from ..plots import tomography as charts
from ..words.runs import evidence_rows, standing
from ..words.tomography import cell_text, joint_text, kl_text, noise_text, sweep_table
from .base import Control, Page, View

_HINT = (
    "Drag a station on the true model; click there to add one, or double-click one to remove it. "
    "Click a block of any other map for its marginals."
)


class TomographyPage(Page):
    slug = command = "tomography"
    title = "Tomography"
    settings = TomographySettings
    module = tomography
    view_only = ("cell",)
    tabulated = ("sweep",)

    def settle(self, settings: TomographySettings, changes: Mapping[str, str]) -> tuple[Any, list[str]]:
        changes = {name: value for name, value in changes.items() if (name, value) != ("layout", "own")}
        if (points := changes.pop("points", None)) is not None:  # from the map
            changes |= {"positions": points} if points else {"stations": "0"}
        # The last way of placing stations that the visitor used is the one that counts.
        implied = {"positions": ""} if {"stations", "layout"} & set(changes) else {}
        if "stations" in changes:
            implied["layout"] = "ring"
        settled, messages = settings.updated({**implied, **changes})
        for name, read in (("positions", stations_of), ("cell", chosen_point)):
            try:
                read(settled)
            except InputError as error:
                settled = settled.replace(**{name: getattr(settings, name)})
                messages.append(str(error))
        return settled, messages

    def draw(self, settings: TomographySettings, problem: Problem) -> View:
        drawn = {f"prior_{n}": charts.block_prior(n, settings.reading, settings.other) for n in BLOCKS}
        drawn |= charts.prior_draw(settings.seed)
        if settings.sweep:
            unused = ("stations", "layout", "positions", "block", "cell")
            return View(drawn, controls=dict.fromkeys(unused, Control(hidden=True)))
        controls = {"stations": Control(hidden=bool(settings.positions) or settings.layout != "ring")}
        if settings.positions:
            layouts = {"own": "Your own stations"} | options_of(settings.fields()["layout"])
            controls["layout"] = Control(options=layouts, value="own")
        return View(drawn | {"truth": charts.true_model(problem.cases[0])}, {"hint": _HINT}, controls)

    def draw_run(self, settings: TomographySettings, problem: Problem, run: Run, still: View) -> View:
        found = tomography.findings(problem, run, chosen_point(settings))
        return _sweep_view(found["sweep"], run) if settings.sweep else _map_view(problem, run, found)

    def python(self, settings: TomographySettings, steps: int | None, file: str = "") -> str:
        return super().python(settings, steps) + "\nfindings = tomography.findings(problem, run)"


def _finding(case: Case, run: Run, kl: dict[str, Any]) -> Markup:
    means = {name: draws.mean() for name, draws in case.draws(run).items()}
    return html(
        "With {} the ground averages {} and {}; the truth is 1.50. "
        "The KL divergence is <b>{}</b> for the whole map, and <b>{}</b> for an average block ({}). {}",
        f"{len(case.stations)} stations" if case.has_data else "no data",
        *(coloured(f"{mean:.2f} km/s", name) + f" in {name}" for name, mean in means.items()),
        joint_text(kl),
        kl_text(kl),
        noise_text(kl) if case.has_data else f"exact; the draws give {kl_text(kl | {'exact': None})}",
        standing(run),
    )


def _map_view(problem: Problem, run: Run, found: dict[str, Any]) -> View:
    case, cell = problem.cases[0], found["cell"]
    draws, marks = case.draws(run), charts.overlay(case, cell["index"])
    summary = cell_text(cell)
    drawn = {
        "disagreement": charts.disagreement_map(case, found["kl"], marks),
        "marginals": charts.marginals(case, problem.settings.reading, draws, cell, summary),
    }
    for name, values in draws.items():
        drawn |= charts.posterior_maps(name, values, marks)
    texts = {"finding": _finding(case, run, found["kl"]), "cell": summary}
    texts |= {"evidence": table(*evidence_rows(run), "Evidence")} if run.summaries else {}
    return View(drawn, texts)


def _sweep_view(rows: list[dict[str, Any]], run: Run) -> View:
    sentences = []
    for block in BLOCKS:
        own = [row for row in rows if row["block"] == block]
        risen = [(a["stations"], b["stations"]) for a, b in pairwise(own) if b["estimate"] > a["estimate"]]
        rises = " and ".join(f"from {fewer} to {more}" for fewer, more in risen)
        sentences.append(
            f"With {block} × {block} blocks the mean KL divergence goes from {kl_text(own[0])} with no "
            f"stations to {kl_text(own[-1])} with {own[-1]['stations']}, "
            + (f"but the estimate rises {rises}." if rises else "and its estimate falls at every step.")
        )
    summary = " ".join(sentences)
    texts = {"finding": f"{summary} {standing(run)}", "sweep_table": table(*sweep_table(rows), "The sweep")}
    return View({"sweep": charts.sweep(rows, summary)}, texts)


PAGE = TomographyPage()
