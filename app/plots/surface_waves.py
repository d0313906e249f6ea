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

from ..charts.builders import horizontal, joined, round_up, vertical
from ..charts.model import Area, Axis, Chart, Image, Line, Mark, Points
from ..words.surface_waves import depth_range, describe

BINS, ROWS = 48, 180  # of a density image
CURVES_DRAWN = 60  # among all the parametrisations
COLOURS = {"power 2": "power", "power 0.5": "muted", "power -0.5": "ink", "power -2": "accent"}


def colour(name: str) -> str:
    return COLOURS.get(name, name)


def _depth_axis(earth: Earth) -> Axis:
    return Axis("Depth (km)", float(earth.edges[-1]), 0.0)


def _stairs(earth: Earth, values: Array) -> tuple[Array, Array]:
    return np.repeat(values, 2), np.repeat(earth.edges, 2)[1:-1]


def _bars(x: Array, y: Array, error: Array, colour: str) -> Line:
    gaps = np.full(len(x), np.nan)
    return Line(
        np.c_[x, x, gaps].ravel(), np.c_[y - error, y + error, gaps].ravel(), colour, width=1.2, dash="solid"
    )


def _histograms(vs: Array, axis: Axis) -> Array:
    """Each layer's share of draws in each bin, (layers, BINS)."""
    layers = vs.shape[1]
    bins = ((vs - axis.lower) * (BINS / (axis.upper - axis.lower))).astype(np.intp) + BINS * np.arange(layers)
    counts = np.bincount(bins.ravel(), minlength=BINS * layers).reshape(layers, BINS)
    # Smoothed among the occupied bins only, so that nothing leaks past a bound.
    smooth, cover = gaussian_filter1d(np.array([counts, counts > 0], float), 1.0)
    return np.where(counts > 0, smooth / cover.clip(1e-9), 0.0) / max(len(vs), 1)


def posteriors(problem: Problem, run: Run) -> list[Chart]:
    """Density against depth for each parametrisation, under every mean (Figures 9, 11 and 22)."""
    earth, bounds = problem.earth, problem.earth.vs_bounds
    margin = 0.03 * np.ptp(bounds)
    x, y = Axis("Shear velocity (km/s)", bounds.min() - margin, bounds.max() + margin), _depth_axis(earth)
    draws = {name: chains.pooled[:, : earth.layers] for name, chains in run.chains.items()}
    shares = {name: _histograms(vs, x) for name, vs in draws.items()}
    peaks = np.max(list(shares.values()), axis=(0, 2)).clip(1e-9)[:, None]
    rows = np.searchsorted(earth.edges[1:-1], (np.arange(ROWS) + 0.5) * y.lower / ROWS)
    means = {name: vs.mean(axis=0) for name, vs in draws.items()}

    walls = [_stairs(earth, side) for side in bounds.T]
    marks: list[Mark] = [
        Line(
            joined(w[0] for w in walls),
            joined(w[1] for w in walls),
            "muted",
            "prior bounds",
            width=1,
            dash="short",
        )
    ]
    if problem.design:
        middle = earth.edges[problem.design.layer : problem.design.layer + 2].mean()
        marks.append(Points([problem.design.wanted], [middle], "accent", "wanted", marker="x", size=12))

    def panel(name: str) -> Chart:
        title = describe(problem, name)
        image = Image((shares[name] / peaks)[rows], (x.lower, x.upper), (0, y.lower), (0, 1.35), "density")
        lines = [
            Line(
                *_stairs(earth, mean),
                colour(other),
                describe(problem, other),
                width=3.2 if other == name else 1.7,
            )
            for other, mean in means.items()
        ]
        summary = (
            f"Posterior density of shear velocity against depth with {title}. "
            f"Its mean is {means[name][0]:.3g} km/s at the top and {means[name][-1]:.3g} at the bottom."
        )
        heading = title if "=" in title else title.capitalize()
        return Chart(heading, x, y, [image, *lines, *marks], summary, pick="wish" if problem.design else "")

    return [panel(name) for name in draws]


def difference_chart(problem: Problem, run: Run) -> Chart:
    """Each mean less the velocity one, in a band of two standard errors; dots mark what is beyond chance."""
    earth, found = problem.earth, shifts(run)
    y, middles = _depth_axis(earth), (earth.edges[1:] + earth.edges[:-1]) / 2
    largest = max((float(np.abs(each.value).max()) for each in found.values()), default=0.0)
    reach = round_up(max(0.14 * np.ptp(earth.vs_bounds, axis=1).max(), 1.05 * largest))
    layers: list[Mark] = [vertical(0, y, "velocity")]
    for name, each in found.items():
        (left, depth), (right, _) = (_stairs(earth, each.value + side * each.error) for side in (-2, 2))
        layers += [
            Area(np.r_[left, right[::-1]], np.r_[depth, depth[::-1]], colour(name), alpha=0.2),
            Line(*_stairs(earth, each.value), colour(name), describe(problem, name)),
            Points(each.value[each.resolved], middles[each.resolved], colour(name), size=6),
        ]
    resolved = sum(int(each.resolved.sum()) for each in found.values())
    summary = (
        f"The largest difference in mean is {largest:.2g} km/s; {resolved} are beyond Monte Carlo noise."
    )
    return Chart(
        "Difference in mean", Axis("Mean less velocity's mean (km/s)", -reach, reach), y, layers, summary
    )


def data_chart(problem: Problem) -> Chart:
    curve = problem.curve
    shortest, longest = curve.periods.min(), curve.periods.max()
    wide = longest > 6 * shortest
    margin = 0.04 * max(longest - shortest, 0.2 * longest)
    ends = (shortest / 1.15, longest * 1.15) if wide else (shortest - margin, longest + margin)
    # One wild error bar should not flatten the curve.
    room = 3 * np.median(curve.sigma) + 0.1 * np.ptp(curve.velocity)
    y = Axis(
        f"{str(curve.kind).capitalize()} velocity (km/s)",
        max(curve.velocity.min() - room, 0),
        curve.velocity.max() + room,
    )
    layers = [
        _bars(curve.periods, curve.velocity, curve.sigma, "ink"),
        Points(
            curve.periods,
            curve.velocity,
            "ink",
            "synthetic data" if problem.synthetic else "your data",
            size=6,
        ),
    ]
    title = f"{str(curve.wave).capitalize()} waves: data and predictions"
    return Chart(title, Axis("Period (s)", *ends, log=bool(wide)), y, layers, f"{curve.label}.")


def predicted_curves(problem: Problem, run: Run) -> list[Line]:
    """The curves of a few draws from each posterior (Figure 10)."""
    periods = np.geomspace(problem.curve.periods.min(), problem.curve.periods.max(), 24)
    lines = []
    for name, chains in run.chains.items():
        curves = predictions(problem, chains.pooled, periods, CURVES_DRAWN // len(run.chains))
        x, label = joined([periods] * len(curves)), describe(problem, name)
        lines.append(Line(x, joined(curves), colour(name), label, alpha=0.5, width=1))
    return lines


def design_chart(problem: Problem, run: Run) -> Chart:
    """The chosen layer's mean against the power: trial runs, the fitted curve and the confirming run."""
    design = problem.design
    assert design is not None
    x = Axis("Power a", POWERS[0] - 0.2, POWERS[-1] + 0.2)
    shown = np.r_[design.means - 3 * design.errors, design.means + 3 * design.errors, design.wanted]
    y = Axis(
        "Mean shear velocity (km/s)", shown.min() - 0.08 * np.ptp(shown), shown.max() + 0.08 * np.ptp(shown)
    )
    layers: list[Mark] = [
        horizontal(design.wanted, x, "accent", "wanted"),
        Line(POWERS[::10], design.predicted[::10], "muted"),
        _bars(TRIED, design.means, 2 * design.errors, "ink"),
        Points(TRIED, design.means, "ink", "trial runs", size=6),
    ]
    if run.summaries:
        mean, error, _ = confirmation(problem, run)
        at = np.array([design.power]), np.array([mean])
        layers += [
            _bars(*at, np.array([2 * error]), "power"),
            Points(*at, "power", "fresh run", marker="diamond", size=13),
        ]
    summary = (
        f"The powers reach means from {design.predicted.min():.3g} to {design.predicted.max():.3g} km/s."
    )
    return Chart(f"The mean {depth_range(problem.earth, design.layer)}, by power", x, y, layers, summary)
