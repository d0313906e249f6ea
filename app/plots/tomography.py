"""The charts of the tomography page."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from bkcore.arrays import Array
from bkcore.forward.travel_times import ray_paths
from bkcore.problems.tomography.geometry import CELL_SIZE, CELLS, SIDE, block_centres, chequerboard
from bkcore.problems.tomography.problem import BLOCKS, Case, prior, prior_kl

from .elements import Axes, Chart, Element, Handles, binned, ceiling, dimension, joined, round_up

MAP = Axes(dimension("x", "km", 0, SIDE), dimension("y", "km", 0, SIDE), square=True, zoom=True)
SPEEDS = (0.5, 2.5)
VELOCITY = dimension("velocity", "km/s", *SPEEDS)
_GRID = np.linspace(*SPEEDS, 201)


def _map(title: str, image: Element, marks: Sequence[Element], summary: str, **more: Any) -> Chart:
    return Chart(title, MAP, [image, *marks], summary, **more)


def _image(values: Array, value: Any = VELOCITY, colours: str = "viridis") -> Element:
    return MAP.image(values.reshape(round(values.size**0.5), -1), value, colours)


def _outline(block: int, index: int) -> list[Element]:
    """White on black, so that it shows on any colour."""
    corners = 0.47 * block * CELL_SIZE * np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])
    x, y = block_centres(block)[:, [index]] + corners
    return [MAP.curve(x, y, "black", size=3.5), MAP.curve(x, y, "white", size=1.5)]


def true_model(case: Case) -> Chart:
    rays = ray_paths(chequerboard(), CELL_SIZE, case.stations)
    x, y = (joined(ray[:, axis] for ray in rays) for axis in range(2))
    return _map(
        "True model (synthetic) and its rays",
        _image(chequerboard()),
        [MAP.curve(x, y, "white", alpha=0.55, size=1), _stations(case)],
        f"A chequerboard of 1 and 2 km/s, with {len(case.stations)} stations and {len(rays)} bent rays.",
        handles=Handles(case.stations[:, 0].tolist(), case.stations[:, 1].tolist(), "station", editable=True),
    )


def overlay(case: Case, index: int) -> list[Element]:
    """The stations and the chosen block, for maps of results."""
    return [*_outline(case.block, index), _stations(case)]


def _stations(case: Case) -> Element:
    return MAP.points(case.stations[:, 0], case.stations[:, 1], "accent", size=10, shape="triangle")


def posterior_maps(name: str, draws: Array, marks: list[Element]) -> dict[str, Chart]:
    def drawn(title: str, values: Array, *scale: Any) -> Chart:
        summary = f"The blocks’ values run from {values.min():.2f} to {values.max():.2f} km/s."
        return _map(f"{title}, in {name}", _image(values, *scale), marks, summary, pick="cell")

    sd = drawn("Standard deviation", draws.std(axis=(0, 1)), dimension("sd", "km/s", 0, 0.6), "cividis")
    return {f"mean_{name}": drawn("Mean", draws.mean(axis=(0, 1))), f"sd_{name}": sd}


def disagreement_map(case: Case, kl: dict[str, Any], marks: list[Element]) -> Chart:
    exact = kl["exact"] is not None
    values = np.full_like(kl["blocks"], kl["exact"]) if exact else kl["blocks"]
    top = round_up(max(values.max(), 1e-3))
    bounded, signs = kl["lower_bounds"] & (not exact), []
    for colour, where in (("white", values < 0.6 * top), ("black", values >= 0.6 * top)):
        x, y = block_centres(case.block)[:, bounded & where]
        signs.append(MAP.labels(x, y, ["≥"] * len(x), colour))
    return _map(
        "Where they disagree" + (" (exact)" if exact else " (≥: a lower bound)" if bounded.any() else ""),
        _image(values, dimension("KL", "nats", 0, top), "magma"),
        [*marks, *signs],
        f"The KL divergence of a block runs from {values.min():.2f} to {values.max():.2f} nats.",
        pick="cell",
    )


def marginals(case: Case, reading: str, draws: dict[str, Array], cell: dict[str, Any], summary: str) -> Chart:
    bars = {name: binned(values[..., cell["index"]], *SPEEDS, 60) for name, values in draws.items()}
    top = round_up(1.1 * max(heights.max() for heights, _ in bars.values()))
    on = Axes(VELOCITY, dimension("density", "s/km", 0, top))
    layers = [on.histogram(*each, name, f"in {name}") for name, each in bars.items()]
    layers.append(on.vertical(cell["truth"], "ink", "truth", shape="dotted", size=2))
    for name, peak in cell["map"].items():
        heights = prior(case.block, name, reading).pdf(_GRID)
        shrunk = int(np.ceil(heights.max() / top))  # a steep prior would dwarf the posteriors
        label = f"{name} prior" + f" ÷ {shrunk}" * (shrunk > 1)
        layers.append(on.curve(_GRID, heights / shrunk, name, label, size=1.5))
        if peak is not None:
            layers.append(on.points([peak], [0.96 * top], name, f"{name} MAP", shape="diamond", size=11))
    x, y = block_centres(case.block)[:, cell["index"]]
    return Chart(f"The block at x = {x:g}, y = {y:g} km", on, layers, summary)


@lru_cache(8)
def prior_draw(seed: int) -> dict[str, Chart]:
    """One draw of the cells' prior, and its block averages."""
    fine = np.random.default_rng(seed).uniform(*SPEEDS, (CELLS, CELLS))
    charts = {}
    for block in (1, *BLOCKS):
        values = fine.reshape(CELLS // block, block, -1, block).mean(axis=(1, 3))
        title = f"Averaged over {block} × {block}" if block > 1 else "A draw from the prior"
        summary = f"Velocities with a standard deviation of {values.std():.2f} km/s."
        charts[f"draw_{block}"] = _map(title, _image(values), [], summary)
    return charts


@lru_cache(16)
def block_prior(block: int, reading: str, other: str) -> Chart:
    priors = {name: prior(block, name, reading) for name in ("velocity", other)}
    curves = {name: each.pdf(_GRID) for name, each in priors.items()}
    top = ceiling(*((_GRID, each) for each in curves.values()))
    on = Axes(VELOCITY, dimension("density", "s/km", 0, top))
    layers = [on.area(_GRID, curve, name) for name, curve in curves.items()]
    layers += [on.curve(_GRID, curve, name, f"in {name}") for name, curve in curves.items()]
    means = " and ".join(f"{each.mean:.3f} km/s in {name}" for name, each in priors.items())
    title = f"Prior of {block} × {block} {'tied' if reading == 'tie' else 'averaged'} cells"
    return Chart(f"{title}: KL {prior_kl(block, reading, other):.3f}", on, layers, f"The means are {means}.")


def sweep(rows: list[dict[str, Any]], summary: str) -> Chart:
    ticks = {"x": {row["stations"]: str(row["stations"]) for row in rows}}
    x, y = dimension("stations on the ring", "", -0.5, 16.5), dimension("mean KL", "nats", 1e-3, 30)
    on, layers, keys = Axes(x, y, "y", ticks), [], ("stations", "estimate", "noise_floor", "lower_bound")
    for block, colour in zip(BLOCKS, ("ink", "power"), strict=True):
        count, kl, noise, bound = (np.array([it[key] for it in rows if it["block"] == block]) for key in keys)
        name, label = f"{block} × {block}", f"{block} × {block} lower bound" if bound.any() else ""
        layers += [
            on.curve(count, kl, colour, f"{name} blocks"),
            on.curve(count[1:], noise[1:], colour, f"{name} noise floor", shape="dotted", size=1.2),
            on.points(count[~bound], kl[~bound], colour),
            on.points(count[bound], kl[bound], colour, label, shape="triangle", size=12),
        ]
    return Chart("Disagreement against data", on, layers, summary)
