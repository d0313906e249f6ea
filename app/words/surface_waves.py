"""A run's results in plain sentences, for the page and the command alike."""

import numpy as np

from bkcore.comparison import Difference, comparable, shifts
from bkcore.problems.surface_waves import Problem
from bkcore.problems.surface_waves.earth import Earth, FollowingEarth
from bkcore.problems.surface_waves.results import Misfit, confirmation, obstacle
from bkcore.sampling.run import Run

from .runs import qualified, standing, with_error


def describe(problem: Problem, name: str) -> str:
    """A parametrisation's name, for a legend or a sentence."""
    if name != "power":
        return name.replace("power ", "a = ").replace("-", "−")
    power = problem.design.power if problem.design else problem.settings.power
    return f"a = {power:g}".replace("-", "−") + (" (logarithms)" if power == 0 else "")


def depth_range(earth: Earth, layer: int) -> str:
    """Where a layer is, in metres for a shallow model."""
    scale, unit = (1000, "m") if earth.depth < 1 else (1, "km")
    top, foot = (f"{float(f'{depth:.3g}'):g}" for depth in scale * earth.edges[layer : layer + 2])
    return f"below {top} {unit}" if layer == earth.layers - 1 else f"at {top}–{foot} {unit}"


def layering(earth: Earth) -> str:
    return (
        f"{earth.layers} layers, with the half-space {depth_range(earth, earth.layers - 1)}. "
        f"The prior on vs spans {earth.lower_top:g}–{earth.upper_top:g} km/s at the top and "
        f"{earth.lower_bottom:g}–{earth.upper_bottom:g} km/s at the bottom"
        + (", and follows the curve in between." if isinstance(earth, FollowingEarth) else ".")
    )


def finding(problem: Problem, run: Run) -> str:
    if run.warming_up:
        return qualified(run, "The models began as draws from the prior, and the data are drawing them in.")
    if not run.summaries:
        return qualified(run, "The means are compared once there are enough draws.")
    if not comparable(run):
        return qualified(
            run, f"The replicates disagree (R-hat {run.rhat:.2f}), so the means cannot be compared."
        )
    if problem.design:
        sentence = _designed(problem, run)
    elif problem.settings.experiment == "control":
        sentence = _controlled(run)
    else:
        sentence = _compared(problem, run)
    return qualified(run, sentence)


def cautions(problem: Problem, run: Run, misfits: dict[str, Misfit]) -> list[str]:
    """Why the result should not be trusted, if it should not."""
    found = []
    if not run.warming_up and not any(each.acceptable for each in misfits.values()):
        least = min(each.rms for each in misfits.values())
        found.append(
            f"The model cannot fit these data: its curves miss by {least:.1f} standard deviations (rms). "
            + _cause(problem, run)
        )
    if run.status == "not converged":
        found.append(standing(run))
    if problem.design and not problem.design.converged:
        found.append("The trial runs that chose the power had not converged.")
    return found


def _cause(problem: Problem, run: Run) -> str:
    found = obstacle(problem, run)
    if found.too_rough:
        stated = 100 * np.median(problem.curve.sigma / problem.curve.velocity)
        return (
            f"Nor can any smooth curve (the best misses by {found.roughness:.1f}): the points scatter by "
            f"about {found.scatter:.2g} %, and their typical error is given as {stated:.2g} %. "
            "Set the errors to at least that scatter."
        )
    sides = {"lower": found.at_lower, "upper": found.at_upper}
    held = [
        f"{side} bound in layer{'s' * (len(layers) > 1)} {', '.join(str(layer + 1) for layer in layers)}"
        for side, layers in sides.items()
        if layers
    ]
    check = "the wave, the kind of velocity and the units"
    if held:
        return f"The models press on the {' and the '.join(held)}. Check {check}; then widen the bounds."
    return (
        f"The curve is smooth and no bound is in the way. Check {check}; then try more depth or more layers."
    )


def _compared(problem: Problem, run: Run) -> str:
    resolved = np.any([each.resolved for each in shifts(run).values()], axis=0)
    if not resolved.any():
        return "The means differ by no more than Monte Carlo noise at any depth."
    means = np.array([summary.mean for summary in run.summaries.values()])
    layer = int((np.ptp(means, axis=0) * resolved).argmax())
    order = np.argsort(means[:, layer])
    names = [describe(problem, name) for name in run.summaries]
    shown = order if len(order) <= 3 else order[[0, -1]]
    *others, last = (f"{means[index, layer]:#.3g} km/s with {names[index]}" for index in shown)
    where = depth_range(problem.earth, layer)
    return f"From the same data and prior, the mean shear velocity {where} is {', '.join(others)} and {last}."


def _controlled(run: Run) -> str:
    found = shifts(run).values()
    score = max(each.scores.max() for each in found)
    largest = max(np.abs(each.value).max() for each in found)
    verdict = "do not agree" if any(each.resolved.any() for each in found) else "agree"
    return (
        f"With the constraint lifted, the posteriors {verdict} within Monte Carlo error: "
        f"their means differ by at most {largest:.2g} km/s, and by at most {score:.1f} standard errors."
    )


def _designed(problem: Problem, run: Run) -> str:
    design = problem.design
    assert design is not None
    mean, error, confirmed = confirmation(problem, run)
    wish = f"a mean of {design.wanted:g} km/s {depth_range(problem.earth, design.layer)}"
    power, result = describe(problem, "power"), f"{with_error(mean, error)} km/s"
    if not design.reachable:
        span = f"{design.predicted.min():#.3g} to {design.predicted.max():#.3g} km/s"
        return (
            f"No power in range gives {wish}: they reach from {span}. The nearest, {power}, gives {result}."
        )
    verdict = "A fresh run confirms it:" if confirmed else "A fresh run does not confirm it:"
    sentence = f"For {wish}, use {power}. {verdict} {result}."
    if not Difference(np.ptp(design.predicted), np.sqrt(2) * design.errors.mean()).resolved:
        sentence += " But at this depth the power's effect is lost in Monte Carlo noise, so any would do."
    return sentence
