"""The charts of the tomography page."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bkcore.arrays import Array
from bkcore.forward.travel_times import ray_paths
from bkcore.problems.tomography.geometry import CELL_SIZE, CELLS, SIDE, block_centres, chequerboard
from bkcore.problems.tomography.problem import BLOCKS, Case, prior, prior_kl
from bkcore.settings.tomography import TomographySettings

from ..charts.builders import histogram, joined, round_up, under, vertical
from ..charts.model import Axis, Chart, Handles, Image, Labels, Line, Mark, Points

EAST, NORTH = Axis("x (km)", 0.0, SIDE), Axis("y (km)", 0.0, SIDE)
VELOCITY = Axis("velocity (km/s)", 0.5, 2.5)
SPEEDS = (VELOCITY.lower, VELOCITY.upper)
_GRID = np.linspace(*SPEEDS, 201)


def _map(title: str, image: Image, marks: Sequence[Mark], summary: str, **more: Any) -> Chart:
    return Chart(title, EAST, NORTH, [image, *marks], summary, square=True, **more)


def _image(values: Array, limits: tuple[float, float], colours: str, label: str) -> Image:
    across = round(values.size**0.5)
    return Image(values.reshape(across, across), (0.0, SIDE), (0.0, SIDE), limits, colours, label)


def _speeds(values: Array) -> Image:
    return _image(values, SPEEDS, "viridis", "km/s")


def _outline(block: int, index: int) -> list[Mark]:
    """White on black, so that it shows on any colour."""
    corners = 0.47 * block * CELL_SIZE * np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])
    x, y = block_centres(block)[:, [index]] + corners
    return [Line(x, y, "black", width=3.5), Line(x, y, "white", width=1.5)]


def true_model(case: Case) -> Chart:
    rays = ray_paths(chequerboard(), CELL_SIZE, case.stations)
    lines = Line(
        joined(ray[:, 0] for ray in rays), joined(ray[:, 1] for ray in rays), "white", alpha=0.55, width=1
    )
    return _map(
        "True model (synthetic) and its rays",
        _speeds(chequerboard()),
        [lines],
        f"A chequerboard of 1 and 2 km/s, with {len(case.stations)} stations and {len(rays)} bent rays.",
        handles=Handles("positions", case.stations[:, 0], case.stations[:, 1], "station", editable=True),
    )


def overlay(case: Case, index: int) -> list[Mark]:
    """The stations and the chosen block, for maps of results."""
    return [
        *_outline(case.block, index),
        Points(case.stations[:, 0], case.stations[:, 1], "accent", size=10, marker="triangle"),
    ]


def posterior_maps(name: str, draws: Array, marks: list[Mark]) -> dict[str, Chart]:
    mean, sd = draws.mean(axis=(0, 1)), draws.std(axis=(0, 1))
    return {
        f"mean_{name}": _map(
            f"Mean, in {name}",
            _speeds(mean),
            marks,
            f"The blocks' mean velocities run from {mean.min():.2f} to {mean.max():.2f} km/s.",
            pick="cell",
        ),
        f"sd_{name}": _map(
            f"Standard deviation, in {name}",
            _image(sd, (0.0, 0.6), "cividis", "km/s"),
            marks,
            f"The blocks' standard deviations run from {sd.min():.2f} to {sd.max():.2f} km/s.",
            pick="cell",
        ),
    }


def disagreement_map(case: Case, kl: dict[str, Any], marks: list[Mark]) -> Chart:
    exact = kl["exact"] is not None
    values = np.full_like(kl["blocks"], kl["exact"]) if exact else kl["blocks"]
    top = max(6.0, round_up(values.max()) if exact else 0.0)
    bounded, signs = kl["lower_bounds"] & (not exact), []
    for colour, where in (("white", values < 0.6 * top), ("black", values >= 0.6 * top)):
        x, y = block_centres(case.block)[:, bounded & where]
        signs.append(Labels(x, y, colour, texts=["≥"] * len(x)))
    return _map(
        "Where they disagree" + (" (exact)" if exact else " (≥: a lower bound)" if bounded.any() else ""),
        _image(values, (0.0, top), "magma", "nats of KL"),
        [*marks, *signs],
        f"The KL divergence of a block runs from {values.min():.2f} to {values.max():.2f} nats.",
        pick="cell",
    )


def marginals(case: Case, reading: str, draws: dict[str, Array], cell: dict[str, Any], summary: str) -> Chart:
    bars = [
        histogram(values[..., cell["index"]].ravel(), *SPEEDS, name, f"in {name}", bins=60)
        for name, values in draws.items()
    ]
    density = Axis("density (s/km)", 0.0, round_up(1.1 * max(np.asarray(bar.y).max() for bar in bars)))
    layers: list[Mark] = [*bars, vertical(cell["truth"], density, "ink", "truth", dash="dotted", width=2)]
    for name, peak in cell["map"].items():
        layers.append(
            Line(_GRID, prior(case.block, name, reading).pdf(_GRID), name, f"{name} prior", width=1.5)
        )
        if peak is not None:
            layers.append(
                Points([peak], [0.96 * density.upper], name, f"{name} MAP", marker="diamond", size=11)
            )
    x, y = block_centres(case.block)[:, cell["index"]]
    return Chart(f"The block at x = {x:g}, y = {y:g} km", VELOCITY, density, layers, summary)


def prior_draw(seed: int) -> dict[str, Chart]:
    """One draw of the cells' prior, and its block averages."""
    fine = np.random.default_rng(seed).uniform(*SPEEDS, (CELLS, CELLS))
    charts = {}
    for block in (1, *BLOCKS):
        values = fine.reshape(CELLS // block, block, -1, block).mean(axis=(1, 3))
        title = f"Averaged over {block} × {block}" if block > 1 else "A draw from the prior"
        summary = f"Velocities with a standard deviation of {values.std():.2f} km/s."
        charts[f"draw_{block}"] = _map(title, _speeds(values), [], summary)
    return charts


def block_prior(block: int, settings: TomographySettings) -> Chart:
    reading = settings.reading
    priors = {name: prior(block, name, reading) for name in settings.parametrisations}
    curves = {name: each.pdf(_GRID) for name, each in priors.items()}
    layers: list[Mark] = [under(_GRID, curve, name) for name, curve in curves.items()]
    layers += [Line(_GRID, curve, name, f"in {name}") for name, curve in curves.items()]
    means = " and ".join(f"{each.mean:.3f} km/s in {name}" for name, each in priors.items())
    return Chart(
        f"Prior of {block} × {block} {'tied' if reading == 'tie' else 'averaged'} cells: "
        f"KL {prior_kl(block, reading, settings.other):.3f}",
        VELOCITY,
        Axis("density (s/km)", 0.0, round_up(max(curve.max() for curve in curves.values()))),
        layers,
        f"The prior mean is {means}.",
    )


def sweep(rows: list[dict[str, Any]], summary: str) -> Chart:
    layers: list[Mark] = []
    for block, colour in zip(BLOCKS, ("ink", "power"), strict=True):
        count, kl, noise, bound = np.array(
            [
                [row[key] for key in ("stations", "estimate", "noise_floor", "lower_bound")]
                for row in rows
                if row["block"] == block
            ]
        ).T
        name, bound = f"{block} × {block}", bound.astype(bool)
        layers += [
            Line(count, kl, colour, f"{name} blocks"),
            Line(count[1:], noise[1:], colour, f"{name} noise floor", dash="dotted", width=1.2),
            Points(count[~bound], kl[~bound], colour),
            Points(
                count[bound],
                kl[bound],
                colour,
                f"{name} lower bound" if bound.any() else "",
                marker="triangle",
                size=12,
            ),
        ]
    stations = Axis(
        "stations on the ring", -0.5, 16.5, ticks={row["stations"]: str(row["stations"]) for row in rows}
    )
    return Chart(
        "Disagreement against data", stations, Axis("mean KL (nats)", 1e-3, 30.0, log=True), layers, summary
    )
