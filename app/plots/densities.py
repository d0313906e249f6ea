"""The density along the curve, by itself and for every parametrisation and path at once."""

from collections.abc import Mapping

import numpy as np

from bkcore.arrays import Array
from bkcore.bands.conditional import Conditional
from bkcore.bands.density import Density
from bkcore.parametrisations import PARAMETRISATIONS

from ..charts.builders import joined, round_up, under, vertical
from ..charts.model import Area, Axis, Chart, Labels, Line, Mark, Points
from .pictures import axis_label


def free_symbol(exact: Conditional) -> str:
    return "v" if exact.averaged else exact.space.constraint.symbols[exact.space.curve.free]


def free_unit(exact: Conditional) -> str:
    return exact.space.constraint.units[exact.space.curve.free]


def trace(density: Density) -> tuple[Array, Array]:
    """Points that follow a density closely, down to zero at both ends."""
    x = np.union1d(np.linspace(density.lower, density.upper, 90), density.x[:: 1 + density.x.size // 120])
    return np.r_[x[0], x, x[-1]], np.r_[0.0, np.nan_to_num(density.pdf(x), posinf=density.y.max()), 0.0]


def _peak(density: Density) -> float:
    """Its greatest height, short of the tip of a pole."""
    return float(min(density.y.max(), 2.5 / density.sd))


def density_chart(
    exact: Conditional, colour: str, others: Mapping[str, Conditional], typed: Conditional | None
) -> Chart:
    """`others` are limits to compare with, by the name of their parametrisation; `typed` is one more."""
    limit, symbol, unit = exact.limit, free_symbol(exact), free_unit(exact)
    shown = exact.density if exact.averaged else limit.density
    compared = {name: each.density for name, each in others.items() if each.density}
    # From the limits alone, so that the axes hold still while ε changes.
    peaks = [_peak(each) for each in (shown, *compared.values(), typed and typed.density) if each]
    lower, upper = exact.space.curve.box[:2]
    top = round_up(1.08 * max(peaks if shown else [*peaks, 6.0 / (upper - lower)]))
    margin = 0.02 * (upper - lower)
    x_axis = Axis(axis_label(symbol, unit), lower - margin, upper + margin)
    y_axis = Axis("Density" + (f" (per {unit})" if unit else ""), 0.0, top)

    layers: list[Mark] = [
        Line(*trace(each), name, others[name].space.parametrisation.label.lower(), width=1.2, alpha=0.7)
        for name, each in compared.items()
    ]
    if typed and typed.density:
        layers.append(Line(*trace(typed.density), "accent", "as typed", width=1.8, dash="short"))
    if shown:
        label = (
            "exact"
            if exact.averaged
            else "limit ε → 0"
            if limit.status == "proper"
            else "the band’s own limit"
        )
        layers.append(Line(*trace(shown), colour, label, width=3.0))
    else:
        x = np.linspace(limit.ends[0], limit.ends[-1], 400)
        weight = limit.weight(x)
        weight = (weight * 0.12 * top / np.median(weight[weight > 0])).clip(max=2.0 * top)
        layers.append(Line(x, weight, colour, "limit: improper, arbitrary scale", width=3.0))
    if exact.density:
        if exact.epsilon:
            x, y = trace(exact.density)
            layers.append(Line(x, y.clip(max=2.0 * top), "ink", f"exact at ε = {exact.epsilon:g}", width=1.4))
        marked = shown or exact.density
        layers.append(
            vertical(
                marked.mean,
                Axis("", 0.0, 4.0 * top),
                "muted",
                "mean" if shown else "mean at this ε",
                dash="short",
            )
        )
        if shown and shown.modes:
            heights = shown.pdf(shown.modes).clip(max=0.98 * top)
            layers.append(
                Points(shown.modes, heights, colour, f"MAP per unit {symbol}", marker="diamond", size=13)
            )
    outcome = (
        f"Its mean is {shown.mean:.3f} and its sd {shown.sd:.3f}." if shown else "Its limit is improper."
    )
    return Chart(
        "Density along the constraint",
        x_axis,
        y_axis,
        layers,
        f"The density of {symbol}. {outcome}",
        square=True,
    )


def grid_chart(cells: Mapping[tuple[str, str], Conditional], chosen: tuple[str, str]) -> Chart:
    """Small multiples in one frame: a column for each parametrisation and a row for each path."""
    columns, rows = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    layers: list[Mark] = []
    words: list[tuple[float, float, str]] = []
    outlines: dict[str, list[tuple[Array, Array]]] = {name: [] for name in columns}
    for column, name in enumerate(columns):
        for row, path in enumerate(rows):
            left, bottom = column + 0.08, len(rows) - row - 0.94
            if (name, path) == chosen:
                box_x, box_y = column + np.array([0, 1, 1, 0]), bottom - 0.06 + np.array([0, 0, 1, 1])
                layers.append(Area(box_x, box_y, "muted", "shown above", alpha=0.18))
            cell = cells.get((name, path))
            if cell is None or cell.density is None:
                words.append((column + 0.5, bottom + 0.35, cell.status if cell else "–"))
                continue
            x = np.linspace(cell.density.lower, cell.density.upper, 40)
            y = cell.pdf(x)
            y = 0.58 * y / max(y.max(), 2.0 / np.ptp(x))
            outlines[name].append((left + np.linspace(0.0, 0.84, x.size), bottom + y))
            words.append((column + 0.5, bottom + 0.76, f"{cell.density.mean:.3f}"))
    for name, curves in outlines.items():
        floors = [np.floor(y[0]) + 0.06 for _, y in curves]
        areas = [under(x, y - floor, name) for (x, y), floor in zip(curves, floors, strict=True)]
        heights = joined(np.add(area.y, floor) for area, floor in zip(areas, floors, strict=True))
        layers.append(Area(joined(area.x for area in areas), heights, name, alpha=0.22))
        layers.append(Line(joined(x for x, _ in curves), joined(y for _, y in curves), name))
    places_x, places_y, texts = zip(*words, strict=True)
    layers.append(Labels(places_x, places_y, "ink", texts=texts))
    listed = "; ".join(
        f"{name}, {path}: {cell.mean:.3f}" for (name, path), cell in cells.items() if cell.mean
    )
    return Chart(
        "Every parametrisation and path: the limit’s shape, and its mean in km/s",
        Axis(
            "Parametrisation",
            0,
            len(columns),
            ticks={index + 0.5: PARAMETRISATIONS[name].short for index, name in enumerate(columns)},
        ),
        Axis("", 0, len(rows), ticks={len(rows) - index - 0.5: path for index, path in enumerate(rows)}),
        layers,
        f"The mean for each parametrisation and path. {listed}.",
        pick="pair",
    )
