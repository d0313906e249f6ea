"""The debate's first part: conditioning on a random variable, and not on an event."""

from functools import lru_cache

import numpy as np

from bkcore.problems.debate import waiting
from bkcore.problems.debate.cells import BOUNDS
from bkcore.problems.debate.slices import DIFFERENCE, RATIO, Slices, slices

from ...markup import coloured, html
from ...plots.elements import Axes, Chart, across, ceiling, dimension, joined
from ..base import View
from .parts import REMEMBERED, line

FIRST, SECOND = dimension("v₁", "km/s", *BOUNDS), dimension("v₂", "km/s", *BOUNDS)
# The difference is the velocity band, and the ratio is the band in logarithms.
FAMILIES = {"v₁ − 2v₂": (DIFFERENCE, "velocity"), "v₁ / v₂": (RATIO, "log")}
FAST = 2.0  # km/s
RATE, WAIT = dimension("Rate θ", "buses per unit time", 0, 3), dimension("Waiting time Y", "", 0, 4)
BAND = 0.12  # ε, as drawn


@lru_cache(REMEMBERED)
def families(count: int, edit: bool) -> View:
    """Two ways to slice one square, their shared line, and what each mixes back to."""
    edges, on = np.linspace(*BOUNDS, 21), Axes(FIRST, dimension("Density", "per km/s", 0, 1.5))
    charts, shared, mixed, means, chances, shifts = {}, [], [], [], [], []
    for index, (name, (family, colour)) in enumerate(FAMILIES.items(), 1):
        whole = slices(family, count)
        cut = whole.edited() if edit else whole
        v1, density = whole.shared_density()
        charts[f"family_{index}"] = _square(name, cut, colour)
        shared.append(line(on, v1, density, colour, f"sliced by {name}"))
        steps = np.repeat(np.diff(cut.below(edges)) / np.diff(edges), 2)
        mixed.append(line(on, np.repeat(edges, 2)[1:-1], steps, colour, f"sliced by {name}"))
        means += [float(np.trapezoid(v1 * density, v1)), coloured(name, colour)]
        chances.append(cut.above(FAST))
        shifts.append(cut.above(FAST) - whole.above(FAST))
    exact = (BOUNDS[1] - FAST) / (BOUNDS[1] - BOUNDS[0])
    back = f"P(v₁ > {FAST:g}) mixes back to {chances[0]:.3f} and {chances[1]:.3f}; "
    back += f"more slices bring both to {exact:.3f}."
    differ = f"Its mean is {means[0]:.3f} km/s in one family and {means[2]:.3f} in the other."
    prior = on.horizontal(1 / (BOUNDS[1] - BOUNDS[0]), "muted", "the prior", size=6, alpha=0.4)
    charts["shared_line"] = Chart("The shared slice" + " before rewriting" * edit, on, shared, differ)
    charts["mixed"] = Chart("All slices, mixed back together", on, [prior, *mixed], back)
    finding = html(
        "On the shared line the mean of v₁ is <b>{:.3f}</b> km/s by {} and <b>{:.3f}</b> by {}. ", *means
    )
    finding += back
    if edit:
        finding += html(
            " Rewriting one slice added <b>{:.3f}</b> and <b>{:.3f}</b>, which fade too.", *shifts
        )
    return View(charts, {"slices": finding})


def _square(name: str, cut: Slices, colour: str) -> Chart:
    dots = [cut.dots(row) for row in range(len(cut.chance))]
    v1, v2 = np.concatenate(dots[: cut.shared] + dots[cut.shared + 1 :], axis=1)
    ends, on = [0, -1], Axes(FIRST, SECOND, square=True)
    layers = [
        on.curve(joined(cut.v1[:, ends]), joined(cut.v2[:, ends]), "faint", size=1),
        on.curve(cut.v1[cut.shared, ends], cut.v2[cut.shared, ends], "accent", "v₁ = 2v₂", size=1.2),
        on.points(v1, v2, colour, size=4.5),
        on.points(*dots[cut.shared], "accent", size=7),
    ]
    summary = (
        f"{len(dots)} slices; the shared one stands for {cut.chance[cut.shared]:.1%} of the probability."
    )
    return Chart(f"Sliced by {name}", on, layers, summary)


@lru_cache(REMEMBERED)
def waiting_times(wait: float) -> View:
    """Three bands about one observed waiting time, and their three limits."""
    rates, waits = (across(axis, 241)[1::2] for axis in (RATE, WAIT))
    joint = waiting.joint(rates[None, :], waits[:, None])
    bands, curves, means = [], [], []
    top = ceiling(
        *((rates, waiting.posterior(name, wait).pdf(rates)) for name in waiting.VARIABLES), least=1.9
    )
    plane, on = Axes(RATE, WAIT), Axes(RATE, dimension("Density of θ", "", 0, top))
    for name, colour in zip(waiting.VARIABLES, ("ink", "accent", "muted"), strict=True):
        half = BAND * waiting.band_width(name, rates, wait)
        posterior = waiting.posterior(name, wait)
        bands.append(line(plane, joined([rates] * 2), joined([wait - half, wait + half]), colour, name))
        curves.append(line(on, rates, posterior.pdf(rates), colour, name))
        means += [name, posterior.mean]
    finding = html(
        "Through {} the mean rate is <b>{:.3f}</b>, the answer of Bayes’ rule. "
        "Through {} it is <b>{:.3f}</b>, and through {} it is <b>{:.3f}</b>.",
        *means,
    )
    image = plane.image(joint, dimension("Joint density", "", 0, joint.max()), "density", key=False)
    shapes = f"About Y = {wait:g}, one band is even, one narrows as θ grows, and one widens."
    charts = {
        "waiting_bands": Chart("The joint density, and three bands", plane, [image, *bands], shapes),
        "waiting_limits": Chart("Their limits", on, curves, finding.striptags()),
    }
    return View(charts, {"waiting": finding})
