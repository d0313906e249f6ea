"""The charts of the impedance inversion (Figures 4 to 7 of the paper)."""

from dataclasses import replace
from functools import cache

import numpy as np
from contourpy import contour_generator

from bkcore.arrays import Array
from bkcore.bands.catalogue import named_coordinates
from bkcore.bands.rule import volume_factor
from bkcore.problems.impedance import PARAMETRISATIONS, TRUTH, Problem
from bkcore.problems.impedance_exact import BOUNDS, VELOCITIES, density, impedance, relative, slope
from bkcore.problems.quadrature import normalised

from ..charts.builders import histogram, joined, round_up, under, vertical
from ..charts.model import Axis, Chart, Image, Labels, Line, Mark, Points

NAMES = {name: f"({', '.join(named_coordinates(name).symbols)})" for name in PARAMETRISATIONS} | {
    "velocity": "(v, ρ)"
}
SYMBOLS = {"velocity": "v", "density": "ρ", "impedance": "I"}
PIXELS = 200
CENTRES = np.linspace(*BOUNDS, 2 * PIXELS + 1)[1::2]
VELOCITY = Axis("Velocity v (km/s)", *BOUNDS)
DENSITY = Axis("Density ρ (g/cm³)", 1.7, 2.35)
# A little wider than the prior, since a MAP often lies on its edge.
TOP, BOTTOM = Axis("Top layer, v₁ (km/s)", 0.95, 3.05), Axis("Lower layer, v₂ (km/s)", 0.95, 3.05)

Peak = list[tuple[float, ...]]  # one model, or the two ends of a ridge


def posterior(problem: Problem, name: str, peak: Peak, per: str) -> Chart:
    """Prior, likelihood and posterior of velocity under one parametrisation."""
    x, layers = VELOCITIES.x, problem.posteriors[name]
    tallest = max(layer.pdf.max() for each in problem.posteriors.values() for layer in each)
    y = Axis("Density (per km/s)", 0, round_up(1.05 * max(tallest, 1.0)))
    marks: list[Mark] = [under(x, problem.priors[name](x), "muted", "prior", alpha=0.16)]
    if len(layers) == 1:
        likelihood = normalised(VELOCITIES, relative(problem.reflection.misfit(x))).pdf
        marks.append(Line(x, likelihood, "muted", "likelihood", width=5, alpha=0.45))
    heights = [np.interp(layer.mean, x, layer.pdf) for layer in layers]
    marks += [
        Line(joined([x] * len(layers)), joined(each.pdf for each in layers), name, "posterior", width=2.5),
        Points([layer.mean for layer in layers], heights, "ink", "mean", marker="diamond", size=12),
        _truths([velocity for velocity, _ in TRUTH[-len(layers) :]], y),
    ]
    if len(layers) == 1:
        marks.append(
            Points(peak[0], np.interp(peak[0], x, layers[0].pdf), "accent", _map_label(per), size=10)
        )
    else:
        above = np.add(heights, 0.1 * y.upper)
        marks.append(Labels([layer.mean for layer in layers], above, texts=["top", "lower"]))
    means = " and ".join(f"{layer.mean:.3f}" for layer in layers)
    what = "The lower layer" if len(layers) == 1 else "Each layer"
    return Chart(f"{what}, in {NAMES[name]}", VELOCITY, y, marks, f"Posterior mean velocity {means} km/s.")


def densities(problem: Problem) -> Chart:
    """The same posteriors, as densities of ρ."""
    x, marks, tallest, means = VELOCITIES.x, [], 0.0, []
    for name, layers in problem.posteriors.items():
        curves = [layer.pdf / slope(density, x) for layer in layers]
        marks.append(Line(joined([density(x)] * len(layers)), joined(curves), name, NAMES[name], width=2.5))
        tallest = max(tallest, np.max(curves))
        means.append(f"{VELOCITIES.weights @ (layers[-1].pdf * density(x)):.3f} in {NAMES[name]}")
    y = Axis("Density (per g/cm³)", 0, round_up(1.05 * tallest))
    summary = f"The lower layer's mean density, in g/cm³, is {' and '.join(means)}."
    return Chart(
        "Posterior of ρ" + (", for each layer" if problem.settings.layers == 2 else ""),
        DENSITY,
        y,
        [*marks, replace(_truths([TRUTH[1][1]], y), label="lower layer’s truth")],
        summary,
    )


def misfits(problem: Problem, peaks: dict[str, Peak], per: str) -> Chart:
    """The regularised misfit above its minimum; for two layers, at the best v2 for each v1."""
    layers, marks, lowest = problem.settings.layers, [], []
    for name, peak in peaks.items():
        regulariser = problem.regulariser(name, per)
        cost = problem.reflection.regularised(regulariser, *np.ix_(*[VELOCITIES.x] * layers))
        least = problem.reflection.regularised(regulariser, *np.array(peak[0])[:, None])
        profile = cost.reshape(len(cost), -1).min(axis=1) - least
        marks.append(Line(VELOCITIES.x, np.minimum(profile, 10), name, NAMES[name], width=2.5))
        lowest.append(" to ".join(f"{model[0]:.3f}" for model in peak) + f" km/s in {NAMES[name]}")
    minima = [
        Points([model[0] for model in peak], [0] * len(peak), name, size=11) for name, peak in peaks.items()
    ]
    return Chart(
        f"Regularised misfit, per unit {SYMBOLS[per]}" + (", at the best v₂" if layers == 2 else ""),
        BOTTOM if layers == 1 else TOP,
        Axis("Misfit above its minimum", -0.1, 1.5),
        [*marks, *minima],
        f"The misfit is least at {' and at '.join(lowest)}.",
    )


def pair(problem: Problem, name: str, peak: Peak, per: str) -> Chart:
    """The joint posterior of the two velocities."""
    cost = problem.reflection.regularised(problem.priors[name], CENTRES[None, :], CENTRES[:, None])
    top, bottom = problem.posteriors[name]
    tops, bottoms = np.transpose(peak)
    marks: list[Mark | Image] = [
        Image(relative(cost), BOUNDS, BOUNDS, (0, 1), "density", "Density over its peak"),
        _within_one_sigma(problem),
        Line(tops, bottoms, "accent", width=4),
        Points(tops, bottoms, "accent", _map_label(per), size=11),
        Points([top.mean], [bottom.mean], "ink", "mean", marker="diamond", size=13),
        Points([TRUTH[0][0]], [TRUTH[1][0]], "ink", "truth", marker="star", size=15),
    ]
    summary = f"The mean is v₁ = {top.mean:.3f}, v₂ = {bottom.mean:.3f} km/s. The MAP is a "
    summary += "ridge." if len(peak) == 2 else "single point."
    return Chart(f"Both velocities, in {NAMES[name]}", TOP, BOTTOM, marks, summary, square=True)


@cache
def plane(name: str) -> Chart:
    """One layer's prior before the constraint, in the parametrisation's own coordinates."""
    own = name == "velocity"
    y = Axis(DENSITY.label, *BOUNDS) if own else Axis("Impedance I (km/s · g/cm³)", 1, 9)
    second, velocity = np.meshgrid(
        np.linspace(y.lower, y.upper, 2 * PIXELS + 1)[1::2], CENTRES, indexing="ij"
    )
    rho = second if own else second / velocity
    stretch = volume_factor(("v", "rho" if own else "v*rho"), {"v": velocity.ravel(), "rho": rho.ravel()})
    prior = np.where((rho > BOUNDS[0]) & (rho < BOUNDS[1]), 0.25 / stretch.reshape(rho.shape), np.nan)
    velocities, rhos = np.transpose(TRUTH)
    marks: list[Mark | Image] = [
        Image(prior, BOUNDS, (y.lower, y.upper), (0, 0.35), "density", "Prior density"),
        Line(CENTRES, (density if own else impedance)(CENTRES), name, "Gardner's curve", width=3),
        Points(velocities, rhos * (1 if own else velocities), "ink", "true layers", marker="star", size=14),
    ]
    summary = "The prior is flat along Gardner's curve." if own else "The prior falls along Gardner's curve."
    return Chart(f"The prior in {NAMES[name]}", VELOCITY, y, marks, summary)


def with_histograms(chart: Chart, draws: dict[str, Array], support: Array, label: str = "") -> Chart:
    """Add a histogram of each column of each parametrisation's draws."""
    bars = [
        histogram(column, support[0], support[1], name, "" if layer else label)
        for name, columns in draws.items()
        for layer, column in enumerate(columns.T)
    ]
    return replace(chart, layers=[*chart.layers, *bars])


def with_draws(chart: Chart, draws: Array, name: str) -> Chart:
    """Add a few hundred of the draws to a chart of both velocities."""
    shown = draws[:: max(1, len(draws) // 250)]
    return replace(
        chart, layers=[Points(shown[:, 0], shown[:, 1], name, "samples", size=3, alpha=0.7), *chart.layers]
    )


def _within_one_sigma(problem: Problem) -> Line:
    """The likelihood's contours on which the prediction misses the datum by σ."""
    reflection = problem.reflection
    misfit = contour_generator(CENTRES, CENTRES, reflection.misfit(CENTRES[None, :], CENTRES[:, None]))
    pieces = [np.asarray(piece) for piece in misfit.lines(0.5)]
    x, y = (joined(piece[:, axis] for piece in pieces) for axis in range(2))
    return Line(x, y, "muted", "likelihood, ±σ", width=1.2)


def _map_label(per: str) -> str:
    return f"MAP per unit {SYMBOLS[per]}"


def _truths(values: list[float], y: Axis) -> Line:
    line = vertical(0, y, "ink", "truth", dash="dashed")
    return replace(line, x=joined([value] * 2 for value in values), y=joined([line.y] * len(values)))
