"""The charts of the surface-wave page."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from bkcore.arrays import Array
from bkcore.comparison import shifts
from bkcore.problems.surface_waves import Problem
from bkcore.problems.surface_waves.design import POWERS, TRIED
from bkcore.problems.surface_waves.earth import Earth
from bkcore.problems.surface_waves.results import confirmation, predictions
from bkcore.sampling.run import Run

from ..words.surface_waves import depth_range, describe
from .elements import Axes, Chart, Element, dimension, joined, round_up

BINS, ROWS = 48, 120  # of a density image
CURVES_DRAWN = 60  # among all the parametrisations
COLOURS = {"power 2": "power", "power 0.5": "muted", "power -0.5": "ink", "power -2": "accent"}


def colour(name: str) -> str:
    return COLOURS.get(name, name)


def _profile(earth: Earth, name: str, lower: float, upper: float) -> Axes:
    depth = dimension("Depth", "km", 0, earth.edges[-1])
    return Axes(dimension(name, "km/s", lower, upper), depth, downwards=True, zoom=True)


def _stairs(earth: Earth, values: Array) -> tuple[Array, Array]:
    return np.repeat(values, 2), np.repeat(earth.edges, 2)[1:-1]


def _histograms(vs: Array, lower: float, upper: float) -> Array:
    """Each layer's share of draws in each bin, (layers, BINS)."""
    layers = vs.shape[1]
    bins = ((vs - lower) * (BINS / (upper - lower))).astype(np.intp) + BINS * np.arange(layers)
    counts = np.bincount(bins.ravel(), minlength=BINS * layers).reshape(layers, BINS)
    # Smoothed among the occupied bins only, so that nothing leaks past a bound.
    smooth, cover = gaussian_filter1d(np.array([counts, counts > 0], float), 1.0)
    return np.where(counts > 0, smooth / cover.clip(1e-9), 0.0) / max(len(vs), 1)


def posteriors(problem: Problem, run: Run) -> list[Chart]:
    """Density against depth for each parametrisation, under every mean (Figures 9, 11 and 22)."""
    earth, bounds = problem.earth, problem.earth.vs_bounds
    margin = 0.03 * np.ptp(bounds)
    on = _profile(earth, "Shear velocity", bounds.min() - margin, bounds.max() + margin)
    draws = {name: chains.pooled[:, : earth.layers] for name, chains in run.chains.items()}
    shares = {name: _histograms(vs, *on.x.range) for name, vs in draws.items()}
    peaks = np.max(list(shares.values()), axis=(0, 2)).clip(1e-9)[:, None]
    count = earth.layers if np.allclose(np.diff(earth.edges), earth.edges[1]) else ROWS
    rows = np.searchsorted(earth.edges[1:-1], (np.arange(count) + 0.5) * earth.edges[-1] / count)
    means = {name: vs.mean(axis=0) for name, vs in draws.items()}

    x, y = (joined(each) for each in zip(*(_stairs(earth, side) for side in bounds.T), strict=True))
    marks = [on.curve(x, y, "muted", "prior bounds", size=1, shape="short")]
    if problem.design:
        middle = earth.edges[problem.design.layer : problem.design.layer + 2].mean()
        marks.append(on.points([problem.design.wanted], [middle], "accent", "wanted", shape="x", size=12))

    def mean(name: str, size: float) -> Element:
        return on.curve(*_stairs(earth, means[name]), colour(name), describe(problem, name), size=size)

    def panel(name: str) -> Chart:
        title = describe(problem, name)
        share = dimension("Density over its peak at this depth", "", 0, 1.35)
        image = on.image((shares[name] / peaks)[rows], share, "density", key=False)
        lines = (thin | {name: mean(name, 3.2)}).values()
        summary = (
            f"Posterior density of shear velocity against depth with {title}. "
            f"Its mean is {means[name][0]:.3g} km/s at the top and {means[name][-1]:.3g} at the bottom."
        )
        heading = title if "=" in title else title.capitalize()
        return Chart(heading, on, [image, *lines, *marks], summary, pick="wish" if problem.design else "")

    thin = {name: mean(name, 1.7) for name in means}
    return [panel(name) for name in draws]


def difference_chart(problem: Problem, run: Run) -> Chart:
    """Each mean less the velocity one, in a band of two standard errors; dots mark what is beyond chance."""
    earth, found = problem.earth, shifts(run)
    middles = (earth.edges[1:] + earth.edges[:-1]) / 2
    largest = max((float(np.abs(each.value).max()) for each in found.values()), default=0.0)
    reach = round_up(max(0.14 * np.ptp(earth.vs_bounds, axis=1).max(), 1.05 * largest))
    on = _profile(earth, "Mean less velocity's mean", -reach, reach)
    layers = [on.vertical(0, "velocity")]
    for name, each in found.items():
        (left, depth), (right, _) = (_stairs(earth, each.value + side * each.error) for side in (-2, 2))
        layers += [
            on.polygons([(np.r_[left, right[::-1]], np.r_[depth, depth[::-1]], 0.2)], colour(name)),
            on.curve(*_stairs(earth, each.value), colour(name), describe(problem, name)),
            on.points(each.value[each.resolved], middles[each.resolved], colour(name), size=6),
        ]
    resolved = sum(int(each.resolved.sum()) for each in found.values())
    summary = f"The means differ by up to {largest:.2g} km/s; {resolved} do so beyond Monte Carlo noise."
    return Chart("Difference in mean", on, layers, summary)


def data_chart(problem: Problem) -> Chart:
    curve = problem.curve
    shortest, longest = curve.periods.min(), curve.periods.max()
    wide = longest > 6 * shortest
    margin = 0.04 * max(longest - shortest, 0.2 * longest)
    ends = (shortest / 1.15, longest * 1.15) if wide else (shortest - margin, longest + margin)
    # One wild error bar should not flatten the curve.
    room = 3 * np.median(curve.sigma) + 0.1 * np.ptp(curve.velocity)
    span = max(curve.velocity.min() - room, 0), curve.velocity.max() + room
    y = dimension(f"{str(curve.kind).capitalize()} velocity", "km/s", *span)
    on = Axes(dimension("Period", "s", *ends), y, "x" * bool(wide), zoom=True)
    data, label = (curve.periods, curve.velocity), "synthetic data" if problem.synthetic else "your data"
    layers = [on.bars(*data, curve.sigma, "ink"), on.points(*data, "ink", label, size=6)]
    title = f"{str(curve.wave).capitalize()} waves: data and predictions"
    return Chart(title, on, layers, f"{curve.label}.")


def predicted_curves(on: Axes, problem: Problem, run: Run) -> list[Element]:
    """The curves of a few draws from each posterior (Figure 10)."""
    periods = np.geomspace(problem.curve.periods.min(), problem.curve.periods.max(), 24)
    lines = []
    for name, chains in run.chains.items():
        curves = predictions(problem, chains.pooled, periods, CURVES_DRAWN // len(run.chains))
        x, label = joined([periods] * len(curves)), describe(problem, name)
        lines.append(on.curve(x, joined(curves), colour(name), label, alpha=0.5, size=1))
    return lines


def design_chart(problem: Problem, run: Run) -> Chart:
    """The chosen layer's mean against the power: trial runs, the fitted curve and the confirming run."""
    design = problem.design
    assert design is not None
    shown = np.r_[design.means - 3 * design.errors, design.means + 3 * design.errors, design.wanted]
    margin = 0.08 * np.ptp(shown)
    y = dimension("Mean shear velocity", "km/s", shown.min() - margin, shown.max() + margin)
    on = Axes(dimension("Power a", "", POWERS[0] - 0.2, POWERS[-1] + 0.2), y)
    layers = [
        on.horizontal(design.wanted, "accent", "wanted"),
        on.curve(POWERS[::10], design.predicted[::10], "muted"),
        on.bars(TRIED, design.means, 2 * design.errors, "ink"),
        on.points(TRIED, design.means, "ink", "trial runs", size=6),
    ]
    if run.summaries:
        mean, error, _ = confirmation(problem, run)
        layers.append(on.bars([design.power], [mean], [2 * error], "power"))
        layers.append(on.points([design.power], [mean], "power", "fresh run", shape="diamond", size=13))
    summary = f"The powers give means of {design.predicted.min():.3g} to {design.predicted.max():.3g} km/s."
    return Chart(f"The mean {depth_range(problem.earth, design.layer)}, by power", on, layers, summary)
