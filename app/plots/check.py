"""The charts of "Am I affected?"."""

from typing import NamedTuple

import numpy as np

from bkcore.arrays import Array
from bkcore.problems.affected import Claim
from bkcore.problems.reweighting import Check
from bkcore.problems.reweighting.priors import priors_for
from bkcore.settings.check import CheckSettings, named_priors

from ..charts.builders import horizontal, joined, round_up, under, vertical
from ..charts.model import Axis, Chart, Line, Mark, Points
from ..words import check as words

_BINS = 30
_MOST_TICKS = 5


class Look(NamedTuple):
    """The colours of the answer before and after."""

    before: str
    after: str

    @classmethod
    def of(cls, settings: CheckSettings) -> "Look":
        before, after = (name if name in named_priors() else "" for name in (settings.prior, settings.other))
        return cls(before or "ink", (after or "accent") if settings.exponent is None else "power")


def priors(settings: CheckSettings) -> dict[str, Chart]:
    """The chart by its name, unless the priors are not those of one velocity."""
    if settings.exponent is not None or (both := priors_for(settings)).relation.free != ("vs",):
        return {}
    vs, look = np.linspace(2, 5, 61), Look.of(settings)
    cases = {settings.other: (both.other, look.after), settings.prior: (both.own, look.before)}
    if settings.constraint == "none" and "slowness" in cases:
        conditioned = priors_for(settings.replace(constraint="imposed", prior="velocity", other="slowness"))
        cases["slowness, conditioned"] = conditioned.other, "muted"
    layers = []
    for label, (prior, colour) in cases.items():
        density = np.exp(prior.log_density(vs[:, None]))
        if not (np.isfinite(density).all() and density.any()):
            return {}
        layers.append(Line(vs, density / np.trapezoid(density, vs), colour, label))
    chart = Chart(
        "The priors on one layer, for bounds of 2 to 5 km/s",
        Axis("vs (km/s)", 2, 5),
        Axis("Prior density (s/km)", 0, 1.2),
        layers,
        words.explain(settings),
    )
    return {"priors": chart}


def profile(result: Check, look: Look) -> Chart:
    """The weighted columns only, which share a unit."""
    chosen = np.isin(result.names, result.chosen)
    places = np.arange(chosen.sum())
    before = result.before.mean[chosen], result.before.sd[chosen]
    layers = _intervals(places - 0.14, *before, look.before, "your prior")
    if result.after is not None:
        after = result.after.mean[chosen], result.after.sd[chosen]
        layers += _intervals(places + 0.14, *after, look.after, "the other prior")
    lower, upper = (before[0] - 2.4 * before[1]).min(), (before[0] + 2.4 * before[1]).max()
    return Chart(
        "Mean ± one standard deviation",
        _name_axis(result.chosen),
        Axis("Value (units of the samples)", lower, upper),
        layers,
        words.describe(result),
    )


def shift(result: Check, look: Look) -> Chart:
    assert result.shift is not None and result.shift_mcse is not None
    x = _name_axis(result.names)
    reach = round_up(max(0.9, float((abs(result.shift) + 2 * result.shift_mcse).max())))
    bars = _intervals(np.arange(len(result.names)), result.shift, 2 * result.shift_mcse, look.after, "shift")
    return Chart(
        "Shift of each mean, ± two Monte Carlo errors",
        x,
        Axis("Shift (posterior standard deviations)", -reach, reach),
        [horizontal(0, x, "muted"), *bars],
        words.describe(result),
    )


def marginal(result: Check, claim: Claim, look: Look) -> Chart:
    values = result.source.column(claim.parameter)
    lower, upper = np.quantile(values, [0.0005, 0.9995], weights=result.source.own, method="inverted_cdf")
    edges = np.histogram_bin_edges(values, _BINS, (lower, max(upper, lower + 1e-6 * (1 + abs(lower)))))
    cases = [(result.source.own, look.before, "your prior")]
    if result.reliable:
        cases.append((result.weights.values, look.after, "the other prior"))
    layers: list[Mark] = []
    tops = []
    for weights, colour, label in cases:
        density = np.histogram(values, edges, weights=weights)[0] / np.diff(edges)
        steps = np.repeat(edges, 2)[1:-1], np.repeat(density, 2)
        layers += [under(*steps, colour), Line(*steps, colour, label)]
        tops.append(density.max())
    y = Axis("Posterior density", 0, round_up(1.1 * max(tops)))
    return Chart(
        f"Posterior of {claim.parameter}",
        Axis(f"{claim.parameter} (units of the samples)", edges[0], edges[-1]),
        y,
        [*layers, vertical(claim.value, y, "ink", "your claim")],
        f"The posterior of {claim.parameter} under each prior, with the claim marked at {claim.value:g}.",
    )


def sweep(result: Check, claim: Claim, look: Look) -> Chart:
    exponents, chance, error = claim.sweep
    trusted = np.isfinite(chance)
    layers: list[Mark] = [
        Line(exponents, chance, "ink", "chance"),
        _bars(exponents[trusted], chance[trusted], 2 * error[trusted], "muted"),
        Points([0], [claim.at(0)[0]], look.before, "your prior", size=11),
    ]
    if result.reliable:
        after = claim.at(result.factor.strength)[0]
        layers.append(
            Points([result.factor.strength], [after], look.after, "the other prior", size=11, marker="square")
        )
    if not trusted.all():
        layers.append(
            Points(exponents[~trusted], np.full((~trusted).sum(), 0.03), "muted", "unreliable", marker="x")
        )
    return Chart(
        f"Chance that {claim.parameter} exceeds {claim.value:g}",
        Axis(
            "Power of the weight" if result.exponent is None else "Exponent on each weighted column",
            1.05 * exponents[0],
            1.05 * exponents[-1],
        ),
        Axis("Probability", 0, 1),
        layers,
        f"From exponent {exponents[trusted][0]:g} to {exponents[trusted][-1]:g}, where the weights hold, "
        f"the chance runs from {chance[trusted][0]:.2f} to {chance[trusted][-1]:.2f}.",
    )


def _intervals(x: Array, centre: Array, half: Array, colour: str, label: str) -> list[Mark]:
    points = Points(x, centre, colour, label, marker="circle" if label == "your prior" else "square")
    return [_bars(x, centre, half, colour), points]


def _bars(x: Array, centre: Array, half: Array, colour: str) -> Line:
    ends = np.c_[centre - half, centre + half]
    return Line(joined(np.c_[x, x]), joined(ends), colour, width=1.5, dash="solid")


def _name_axis(names: tuple[str, ...]) -> Axis:
    places = np.unique(np.linspace(0, len(names) - 1, _MOST_TICKS).round()).astype(int).tolist()
    return Axis("Parameter", -0.8, len(names) - 0.2, ticks={place: names[place][:14] for place in places})
