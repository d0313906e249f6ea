"""The one browser plot. HoloViews draws it once, with an empty layer of each kind; every chart on
every page is a copy of it whose data sources the browser fills. No visitor pays for building plots."""

from functools import cache
from typing import Any

import holoviews as hv
import numpy as np
from bokeh.core.property.vectorization import field
from bokeh.embed import json_item
from bokeh.models import LinearColorMapper, Patches, Range1d


def _expose(name: str, **columns: str) -> dict[str, Any]:
    """Options that name a layer's renderer, and take each of the glyph's `columns` from its data."""

    def hook(plot: Any, _element: Any) -> None:
        renderer = plot.handles["glyph_renderer"]
        renderer.update(name=name, selection_glyph=None, nonselection_glyph=None, muted_glyph=None)
        if name == "area":  # unlike the glyph that HoloViews picks, this one splits polygons at NaN
            renderer.glyph = Patches(line_color=None)
        renderer.glyph.update(**{key: field(column) for key, column in columns.items()})
        renderer.data_source.data = {column: [] for column in columns.values()}

    return {"hooks": [hook], "backend": "bokeh"}


@cache
def plot_item() -> Any:
    """The plot as JSON for `Bokeh.embed.embed_item`."""
    hv.renderer("bokeh")
    corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0)]
    stroke = {"xs": "x", "ys": "y"}
    layers = [
        hv.Image(np.eye(2)).opts(**_expose("image", image="image", x="x", y="y", dw="width", dh="height")),
        hv.Polygons([corners]).opts(**_expose("area", **stroke, fill_color="colour", fill_alpha="alpha")),
        hv.Path([corners]).opts(
            line_join="round",
            **_expose(
                "line",
                **stroke,
                line_color="colour",
                line_alpha="alpha",
                line_width="width",
                line_dash="dash",
            ),
        ),
        hv.Points(corners).opts(
            **_expose(
                "points",
                **{key: key for key in ("x", "y", "size", "marker")},
                fill_color="colour",
                fill_alpha="alpha",
                line_color="edge",
                line_alpha="alpha",
                line_width="width",
            )
        ),
        hv.Labels([(0.0, 0.0, "")]).opts(
            **_expose("labels", x="x", y="y", text="text", text_color="colour", text_align="align")
        ),
    ]
    overlay = hv.Overlay(layers).opts(toolbar=None, default_tools=[], show_legend=False, backend="bokeh")
    figure = hv.render(overlay, backend="bokeh")
    figure.select_one({"name": "image"}).glyph.color_mapper = LinearColorMapper(
        palette=["#000000"], low=0, high=256
    )
    figure.update(x_range=Range1d(), y_range=Range1d(), title=None, tools=[], toolbar_location=None)
    figure.update(sizing_mode="stretch_both", width=None, height=None, outline_line_color=None)
    figure.update(background_fill_color=None, border_fill_color=None, output_backend="canvas")
    figure.update(min_border_left=54, min_border_right=12, min_border_top=8, min_border_bottom=44)
    for axis in figure.axis:
        axis.update(minor_tick_line_color=None, major_tick_in=0, major_tick_out=4)
        axis.update(axis_label_text_font_style="normal", axis_label_standoff=6)
    figure.grid.visible = False
    item: Any = json_item(figure)
    item["doc"].pop("defs", None)  # Panel's own models, which a plot does not use
    return item
