"""/design: a typed problem, or the change of variables that yields a density drawn by hand."""

import json
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from markupsafe import Markup

from bkcore.arrays import Array
from bkcore.bands import drawing
from bkcore.bands.conditional import Conditional
from bkcore.errors import InputError
from bkcore.problems import band
from bkcore.settings.band import DesignSettings

from ..band.page import BandPage, Shown
from ..charts.model import Axis, Chart, Handles
from ..markup import html
from .base import Control, View

_TYPED = ("parametrisation", "path", "prior")
_TOP = 3.0  # of the density's axis while drawing, in units of the flat density


class DesignPage(BandPage):
    slug = "design"
    title = "Design"
    settings = DesignSettings

    def settle(
        self, settings: DesignSettings, changes: Mapping[str, str]
    ) -> tuple[DesignSettings, list[str]]:
        wanted = dict(changes)
        if wanted.pop("example", None) is not None:
            settings = DesignSettings(seed=settings.seed)
        if "points" in wanted:
            wanted["shape"] = _heights(wanted.pop("points"))
        elif any(name in wanted for name in _TYPED):
            wanted.setdefault("shape", "")  # typing coordinates ends the drawing
        return settings.updated(wanted)

    def colour(self, settings: DesignSettings) -> str:
        return "power"

    def compared(self, settings: DesignSettings, plain: Conditional) -> dict[str, Conditional]:
        physical = replace(plain.space.parametrisation, label="Physical variables")
        return {"velocity": replace(plain, space=replace(plain.space, parametrisation=physical))}

    def typed(self, settings: DesignSettings) -> Conditional | None:
        return None if settings.shape else band.solve(settings, None).typed

    def draw(self, settings: DesignSettings, problem: Shown) -> View:
        exact = problem.problem.exact
        drawn = bool(settings.shape)
        view = self.band_view(
            problem, "the coordinates built from your drawing" if drawn else "your coordinates", True
        )
        controls = {name: Control(hidden=drawn) for name in _TYPED}
        controls["box"] = Control(placeholder=", ".join(f"{bound:g}" for bound in exact.space.constraint.box))
        controls["mirror"] = Control(hidden=not (exact.space.band.sheet or settings.mirror))
        draw_it = _mode_button("Draw it", drawn, DesignSettings().shape)
        mode = html('<div class="buttons">{}{}</div>', draw_it, _mode_button("Type it", not drawn, ""))
        if not drawn:
            used = html('<p class="caption">The band used: <code>{}</code></p>', exact.band or "none")
            return view | View(texts={"mode": mode, "used": used}, controls=controls)
        built = html(
            "<p>The coordinates, to paste into <i>Type it</i> or the command line:</p><pre>{}</pre>",
            exact.space.parametrisation.formulas,
        )
        sketch = _sketch(exact, view.charts["density"], drawing.read_heights(settings.shape))
        # Far from the curve a low h stretches n₂ enormously, so that picture keeps to its neighbourhood.
        reach = 0.5 * float(np.ptp(exact.space.curve.box[2:]))
        chosen = replace(view.charts["chosen"], y=Axis("n₂", -reach, reach))
        return view | View({"density": sketch, "chosen": chosen}, {"mode": mode, "built": built}, controls)


def _mode_button(label: str, pressed: bool, shape: str) -> Markup:
    button = '<button type="button" aria-pressed="{}" data-changes="{}">{}</button>'
    return html(button, json.dumps(pressed), json.dumps({"shape": shape}), label)


def _sketch(exact: Conditional, chart: Chart, heights: Array) -> Chart:
    """The density's chart with a handle on the curve at each knot, and axes that hold still."""
    knots = drawing.knots(exact.space.curve, heights.size)
    density = exact.limit.density
    assert density is not None  # h is positive and bounded
    handles = Handles("points", knots, heights / density.total, "Control point", vertical=True)
    top = max(_TOP / np.ptp(knots), 1.05 * float(density.y.max()))
    return replace(
        chart, title="Drag the points: the answer follows", y=replace(chart.y, upper=top), handles=handles
    )


def _heights(points: str) -> str:
    """The handles' places on the chart, as the setting `shape`."""
    try:
        _, y = np.array([point.split(",") for point in points.split(";")], dtype=float).T
    except ValueError:
        raise InputError("points must be places on the chart, as x,y;x,y.") from None
    return ",".join(f"{height:.3g}" for height in np.clip(y / max(y.max(), 1e-300), drawing.LOWEST, 1.0))


PAGE = DesignPage()
