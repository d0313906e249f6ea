"""What a visitor takes away: the link, the numbers, the samples, a figure, and the way to repeat them."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlencode

import numpy as np

from bkcore.errors import InputError
from bkcore.files.results import csv_bytes, netcdf_bytes, provenance
from bkcore.sampling.run import Run
from bkcore.settings.fields import Settings, as_text, public_name

from .charts.figure import draw_figure
from .charts.model import Chart, Image
from .pages.base import Page, Upload


def query_string(settings: Settings) -> str:
    return urlencode(
        {public_name(name): as_text(value) for name, value in settings.changes().items()}, safe=",;"
    )


def command_line(page: Page, settings: Settings, upload: Upload | None, run: Run | None) -> str:
    if not page.command:
        return ""
    words = ["bk-explorer", page.command, *([f"./{upload.name}"] if upload else [])]
    for name, value in page.options(settings).items():
        if isinstance(value, bool):
            words.append(f"--{'' if value else 'no-'}{public_name(name)}")
        else:
            words.append(f"--{public_name(name)}={as_text(value)}")
    return shlex.join([*words, *([f"--steps={run.steps}"] if run and not run.warming_up else [])])


def export(
    kind: str,
    page: Page,
    settings: Settings,
    upload: Upload | None,
    charts: Mapping[str, Chart],
    run: Run | None,
) -> bytes:
    """A file of kind "csv", "nc", "svg" or "png"."""
    facts = {"page": page.slug, **provenance(settings, run)} | ({"data": upload.name} if upload else {})
    if kind == "nc":
        if not (run and all(chains.draws.size for chains in run.chains.values())):
            raise InputError("There are no samples yet. Press Run first.")
        return netcdf_bytes(run, facts)
    if not charts or kind not in ("csv", "svg", "png"):
        raise InputError("There is nothing of that kind to download.")
    if kind == "csv":
        return csv_bytes(("chart", "layer", "x_axis", "y_axis", "x", "y", "value"), _rows(charts), facts)
    return draw_figure(list(charts.values()), kind, json.dumps(facts))


def _rows(charts: Mapping[str, Chart]) -> Iterator[tuple[Any, ...]]:
    for chart in charts.values():
        for index, layer in enumerate(chart.layers):
            x: Any
            y: Any
            if isinstance(layer, Image):
                rows, columns = np.indices(layer.values.shape)
                x = np.interp(columns + 0.5, [0, layer.values.shape[1]], layer.x)
                y = np.interp(rows + 0.5, [0, layer.values.shape[0]], layer.y)
                values = layer.values.ravel().tolist()
            else:
                x, y = np.asarray(layer.x, dtype=float), np.asarray(layer.y, dtype=float)
                values = getattr(layer, "texts", [""] * x.size)
            names = (chart.title, layer.label or f"unlabelled {index}", chart.x.label, chart.y.label)
            for place in zip(x.ravel().tolist(), y.ravel().tolist(), values, strict=True):
                if np.isfinite(place[0] + place[1]):
                    yield (*names, *place)
