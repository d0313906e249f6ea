"""Charts as the browser receives them: small pieces of JSON, each named by its content.

A visitor is sent only the pieces that the last frame lacked.
"""

import base64
import hashlib
import json
import math
from dataclasses import asdict
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from bkcore.arrays import Array

from .model import Axis, Chart, Image, Labels, Line, Mark, Points
from .palette import DASHES, OWN_DASH


class Piece(NamedTuple):
    name: str
    text: str


_layers: WeakKeyDictionary[Mark | Image, Piece] = WeakKeyDictionary()


def pieces(chart: Chart) -> list[Piece]:
    """The chart's frame, its summary, and then its layers."""
    frame = {
        "kind": "frame",
        "title": chart.title,
        "x": _axis(chart.x),
        "y": _axis(chart.y),
        "pick": chart.pick,
        "square": chart.square,
    }
    if chart.handles:
        places = {"x": np.asarray(chart.handles.x).tolist(), "y": np.asarray(chart.handles.y).tolist()}
        frame["handles"] = vars(chart.handles) | places
    for layer in chart.layers:
        if layer not in _layers:
            _layers[layer] = _piece(_image(layer) if isinstance(layer, Image) else _mark(layer))
    summary = _piece({"kind": "summary", "text": chart.summary})
    return [_piece(frame), summary, *(_layers[layer] for layer in chart.layers)]


def dash_of(line: Line) -> tuple[int, ...]:
    return DASHES[line.dash or OWN_DASH.get(line.colour, "solid")]


def _piece(content: dict[str, Any]) -> Piece:
    text = json.dumps(content, separators=(",", ":"), ensure_ascii=False, allow_nan=False, default=float)
    return Piece(hashlib.blake2s(text.encode(), digest_size=6).hexdigest(), text)


def _axis(axis: Axis) -> dict[str, Any]:
    ticks = axis.ticks
    if axis.log and ticks is None:
        low, high = sorted((axis.lower, axis.upper))
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        steps = (1,) if high / low > 300 else (1, 2, 5) if high / low > 6 else (1, 1.5, 2, 3, 4, 5, 7)
        every = 1 + len(powers) // 9
        ticks = {step * 10.0**power: f"{step * 10.0**power:g}" for power in powers[::every] for step in steps}
    return asdict(axis) | {"ticks": None if ticks is None else list(ticks.items())}


def _mark(mark: Mark) -> dict[str, Any]:
    content = vars(mark) | {"kind": type(mark).__name__.lower(), "x": _floats(mark.x), "y": _floats(mark.y)}
    if isinstance(mark, Line):
        content["dash"] = dash_of(mark)
    if isinstance(mark, Labels):
        content["texts"] = list(mark.texts)
    if isinstance(mark, Points):
        content["trail"] = bool(mark.trail)
    return content


def _image(image: Image) -> dict[str, Any]:
    low, high = image.limits
    share = (np.asarray(image.values, dtype=float) - low) / ((high - low) or 1.0)
    levels = np.nan_to_num(254.0 * share.clip(0.0, 1.0) + 0.5, nan=255.0).astype(np.uint8)
    return vars(image) | {"kind": "image", "values": _text(levels), "shape": levels.shape}


def _floats(values: ArrayLike) -> str:
    return _text(np.asarray(values, dtype=float).clip(-1e30, 1e30).astype("<f4"))


def _text(array: Array) -> str:
    return base64.b64encode(array.tobytes()).decode()
