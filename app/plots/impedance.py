"""The charts of the impedance inversion (Figures 4 to 7 of the paper)."""

from functools import cache

import numpy as np
from contourpy import contour_generator

from bkcore.arrays import Array
from bkcore.bands.catalogue import named_coordinates
from bkcore.bands.rule import volume_factor
from bkcore.problems.impedance import PARAMETRISATIONS, TRUTH, Problem
from bkcore.problems.impedance_exact import BOUNDS, VELOCITIES, density, impedance, relative, slope
from bkcore.problems.quadrature import normalised

from .elements import Axes, Chart, Element, across, binned, ceiling, dimension, joined

NAMES = {name: f"({', '.join(named_coordinates(name).symbols)})" for name in PARAMETRISATIONS}
NAMES["velocity"] = "(v, ρ)"
SYMBOLS = {"velocity": "v", "density": "ρ", "impedance": "I"}
PER = {name: f"MAP per unit {symbol}" for name, symbol in SYMBOLS.items()}
PIXELS = 160
CENTRES = np.linspace(*BOUNDS, 2 * PIXELS + 1)[1::2]
VELOCITY = dimension("Velocity v", "km/s", *BOUNDS)
DENSITY = dimension("Density ρ", "g/cm³", 1.7, 2.35)
# A little wider than the prior, since a MAP often lies on its edge.
TOP, BOTTOM = dimension("Top layer, v₁", "km/s", 0.95, 3.05), dimension("Lower layer, v₂", "km/s", 0.95, 3.05)

Peak = list[tuple[float, ...]]  # one model, or the two ends of a ridge


def posterior(problem: Problem, name: str, peak: Peak, per: str) -> Chart:
    """Prior, likelihood and posterior of velocity under one parametrisation."""
    x, layers = VELOCITIES.x, problem.posteriors[name]
    top = ceiling(*((x, layer.pdf) for each in problem.posteriors.values() for layer in each), least=1.05)
    on = Axes(VELOCITY, dimension("Density", "per km/s", 0, top))
    marks = [on.area(x, problem.priors[name](x), "muted", "prior", alpha=0.16)]
    if len(layers) == 1:
        likelihood = normalised(VELOCITIES, relative(problem.reflection.misfit(x))).pdf
        marks.append(on.curve(x, likelihood, "muted", "likelihood", size=5, alpha=0.45))
    centres, heights = np.transpose([(each.mean, np.interp(each.mean, x, each.pdf)) for each in layers])
    truths = [velocity for velocity, _ in TRUTH[-len(layers) :]]
    marks += [
        on.curve(joined([x] * len(layers)), joined(each.pdf for each in layers), name, "posterior", size=2.5),
        on.points(centres, heights, "ink", "mean", shape="diamond", size=12),
        *(on.vertical(truth, "ink", "truth", shape="dashed") for truth in truths),
        on.points(peak[0], np.interp(peak[0], x, layers[0].pdf), "accent", PER[per], size=10)
        if len(layers) == 1
        else on.labels(centres, heights + 0.1 * top, ["top", "lower"]),
    ]
    means = " and ".join(f"{layer.mean:.3f}" for layer in layers)
    what = "The lower layer" if len(layers) == 1 else "Each layer"
    return Chart(f"{what}, in {NAMES[name]}", on, marks, f"Posterior mean velocity {means} km/s.")


def densities(problem: Problem) -> Chart:
    """The same posteriors, as densities of ρ."""
    x, rho, posteriors = VELOCITIES.x, density(VELOCITIES.x), problem.posteriors.items()
    curves = {name: [each.pdf / slope(density, x) for each in layers] for name, layers in posteriors}
    top = ceiling(*((rho, each) for found in curves.values() for each in found))
    on = Axes(DENSITY, dimension("Density", "per g/cm³", 0, top))
    marks = [on.curve(rho, each, name, NAMES[name], size=2.5) for name in curves for each in curves[name]]
    marks.append(on.vertical(TRUTH[1][1], "ink", "lower layer’s truth", shape="dashed"))
    means = (f"{VELOCITIES.weights @ (each[-1].pdf * rho):.3f} in {NAMES[name]}" for name, each in posteriors)
    title = "Posterior of ρ" + ", for each layer" * (problem.settings.layers == 2)
    return Chart(title, on, marks, f"The lower layer's mean density, in g/cm³, is {' and '.join(means)}.")


def misfits(problem: Problem, peaks: dict[str, Peak], per: str) -> Chart:
    """The regularised misfit above its minimum; for two layers, at the best v2 for each v1."""
    layers, marks, lowest = problem.settings.layers, [], []
    on = Axes(BOTTOM if layers == 1 else TOP, dimension("Misfit above its minimum", "", -0.1, 1.5))
    for name, peak in peaks.items():
        regulariser = problem.regulariser(name, per)
        cost = problem.reflection.regularised(regulariser, *np.ix_(*[VELOCITIES.x] * layers))
        least = problem.reflection.regularised(regulariser, *np.array(peak[0])[:, None])
        profile = cost.reshape(len(cost), -1).min(axis=1) - least
        marks.append(on.curve(VELOCITIES.x, profile, name, NAMES[name], size=2.5))
        marks.append(on.points([model[0] for model in peak], [0] * len(peak), name, size=11))
        lowest.append(" to ".join(f"{model[0]:.3f}" for model in peak) + f" km/s in {NAMES[name]}")
    title = f"Regularised misfit, per unit {SYMBOLS[per]}" + ", at the best v₂" * (layers == 2)
    return Chart(title, on, marks, f"The misfit is least at {' and at '.join(lowest)}.")


def pair(problem: Problem, name: str, peak: Peak, per: str) -> Chart:
    """The joint posterior of the two velocities."""
    cost = problem.reflection.regularised(problem.priors[name], CENTRES[None, :], CENTRES[:, None])
    top, bottom = problem.posteriors[name]
    tops, bottoms = np.transpose(peak)
    on = Axes(TOP, BOTTOM, square=True, zoom=True)
    inner = Axes(TOP.clone(range=BOUNDS), BOTTOM.clone(range=BOUNDS))
    marks = [
        inner.image(relative(cost), dimension("Density over its peak", "", 0, 1), "density"),
        _within_one_sigma(on, problem),
        on.curve(tops, bottoms, "accent", size=4),
        on.points(tops, bottoms, "accent", PER[per], size=11),
        on.points([top.mean], [bottom.mean], "ink", "mean", shape="diamond", size=13),
        on.points([TRUTH[0][0]], [TRUTH[1][0]], "ink", "truth", shape="star", size=15),
    ]
    summary = f"The mean is v₁ = {top.mean:.3f}, v₂ = {bottom.mean:.3f} km/s. The MAP is a "
    summary += "ridge." if len(peak) == 2 else "single point."
    return Chart(f"Both velocities, in {NAMES[name]}", on, marks, summary)


@cache
def plane(name: str) -> Chart:
    """One layer's prior before the constraint, in the parametrisation's own coordinates."""
    own = name == "velocity"
    y = DENSITY.clone(range=BOUNDS) if own else dimension("Impedance I", "km/s · g/cm³", 1, 9)
    on = Axes(VELOCITY, y)
    second, velocity = np.meshgrid(across(on.y, 2 * PIXELS + 1)[1::2], CENTRES, indexing="ij")
    rho = second if own else second / velocity
    stretch = volume_factor(("v", "rho" if own else "v*rho"), {"v": velocity.ravel(), "rho": rho.ravel()})
    prior = np.where((rho > BOUNDS[0]) & (rho < BOUNDS[1]), 0.25 / stretch.reshape(rho.shape), np.nan)
    velocities, rhos = np.transpose(TRUTH)
    marks = [
        on.image(prior, dimension("Prior density", "", 0, 0.35), "density"),
        on.curve(CENTRES, (density if own else impedance)(CENTRES), name, "Gardner's curve", size=3),
        on.points(velocities, rhos * (1 if own else velocities), "ink", "true layers", shape="star", size=14),
    ]
    summary = "The prior is flat along Gardner's curve." if own else "The prior falls along Gardner's curve."
    return Chart(f"The prior in {NAMES[name]}", on, marks, summary)


def with_histograms(chart: Chart, draws: dict[str, Array], support: Array, label: str = "") -> Chart:
    """Add a histogram of each column of each parametrisation's draws."""
    bars = [
        chart.axes.histogram(*binned(column, support[0], support[1]), name, "" if layer else label)
        for name, columns in draws.items()
        for layer, column in enumerate(columns.T)
    ]
    return chart.plus(*bars)


def _within_one_sigma(on: Axes, problem: Problem) -> Element:
    """The likelihood's contours on which the prediction misses the datum by σ."""
    reflection = problem.reflection
    misfit = contour_generator(CENTRES, CENTRES, reflection.misfit(CENTRES[None, :], CENTRES[:, None]))
    pieces = [np.asarray(piece) for piece in misfit.lines(0.5)]
    x, y = (joined(piece[:, axis] for piece in pieces) for axis in range(2))
    return on.curve(x, y, "muted", "likelihood, ±σ", size=1.2)
