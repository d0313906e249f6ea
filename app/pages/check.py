"""Am I affected? The visitor's own samples, reweighted to another prior."""

import math
from collections.abc import Mapping
from dataclasses import replace

from markupsafe import Markup

from bkcore.errors import InputError
from bkcore.files.limits import UPLOAD
from bkcore.files.samples import Samples, parse_samples
from bkcore.problems import affected
from bkcore.problems.reweighting import Check
from bkcore.settings.check import CheckSettings

from ..markup import html, note, table
from . import check_charts as charts
from .base import Control, Page, Upload, View

_LIMIT = f"At most {UPLOAD.rows:,} draws and {UPLOAD.values:,} values. {UPLOAD.advice}"
_QUESTIONS = {"sampled", "prior", "constraint", "other"}


class CheckPage(Page):
    slug = "check"
    title = "Am I affected?"
    settings = CheckSettings
    command = "check"
    view_only = tuple(CheckSettings.fields())  # None of them changes the samples.

    def settle(self, settings: CheckSettings, changes: Mapping[str, str]) -> tuple[CheckSettings, list[str]]:
        # A new answer asks for a newly derived exponent, and a new parameter has another scale.
        if _QUESTIONS & set(changes):
            settings = settings.replace(exponent=None)
        if "parameter" in changes:
            settings = settings.replace(exceeds=None)
        return settings.updated(changes)

    def prepare(self, settings: CheckSettings, upload: Upload | None) -> Samples:
        if upload is None:
            return affected.example()
        samples = parse_samples(upload.content)
        return replace(samples, notes=(f"Read {upload.name}.", *samples.notes))

    def draw(self, settings: CheckSettings, problem: Samples) -> View:
        if settings.parameter not in problem.names or settings.parameter in problem.faults:
            settings = settings.replace(parameter="")  # It named a column of the last file.
        usable = {name: name for name in problem.names if name not in problem.faults}
        view = View(
            {"priors": charts.priors(settings)} if settings.exponent is None else {},
            {
                "reading": affected.explain(settings),
                "limit": html("<p>{}</p>", _LIMIT),
                "source": _source(problem),
            },
            {
                "parameter": Control(options={"": "The one that moves most"} | usable),
                "columns": Control(placeholder="all; or vs*, or 1-15"),
                "exponent": Control(placeholder=f"{affected.exponent_for(settings):g}"),
            },
        )
        try:
            return view | _result_view(affected.assess(problem, settings), settings)
        except InputError as error:  # Keep the file, so that the visitor can pick other columns.
            return view | View(texts={"finding": note(error, "warning")})

    def warm_up(self) -> list[CheckSettings]:
        return [CheckSettings(), CheckSettings(constraint="imposed")]

    def python(self, settings: CheckSettings, steps: int | None, file: str = "") -> str:
        columns = f", columns={settings.columns!r}" if settings.columns else ""
        samples = repr(file) if file else "example()"
        imports = "import bkcore\n" + ("" if file else "from bkcore.problems.affected import example\n")
        exponent = affected.exponent_for(settings)
        return f"{imports}\nresult = bkcore.check({samples}, exponent={exponent:g}{columns})"


def _source(samples: Samples) -> str:
    draws, width = samples.values.shape
    names = (
        ", ".join(samples.names) if width <= 8 else f"{', '.join(samples.names[:6])}, …, {samples.names[-1]}"
    )
    return " ".join([*samples.notes, f"{draws:,} draws of {names}."])


def _result_view(result: Check, settings: CheckSettings) -> View:
    claim = affected.claim_for(result, settings)
    look = charts.Look.of(settings)
    figures = {"profile": charts.profile(result, look), "marginal": charts.marginal(result, claim, look)}
    if result.reliable:
        figures["shift"] = charts.shift(result, look)
    if not math.isnan(claim.at(0)[0]):
        figures["claim"] = charts.sweep(result, claim, look)
    finding = affected.describe(result)
    headings, rows = result.table()
    rows = [[cell.replace(" ± ", "\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}") for cell in row] for row in rows]
    texts = {
        "finding": finding if result.reliable else note(finding, "warning"),
        "diagnostics": " ".join([affected.diagnostics(result), *result.source.left_out]),
        "verdict": _verdict(result, claim),
        "table": table(headings, rows, label="Before and after"),
    }
    return View(figures, texts, {"exceeds": Control(placeholder=f"{claim.value:g}")})


def _verdict(result: Check, claim: affected.Claim) -> Markup:
    before, after = claim.at(0), claim.at(result.exponent)
    if math.isnan(before[0]):
        return html("These chains are too short or too unsettled to give the chance of a claim.")
    start = html(
        "The chance that {} exceeds {:g} is <b>{:.2f}</b> ± {:.2f} under your prior",
        claim.parameter,
        claim.value,
        *before,
    )
    if not result.reliable:
        return start + ". These draws cannot give it under the other."
    return start + html(", and <b>{:.2f}</b> ± {:.2f} under the other.", *after)


PAGE = CheckPage()
