"""A run's results in plain sentences, for the page and the command alike."""

import numpy as np

from ...sampling.run import Run
from .earth import Earth
from .problem import Problem
from .results import RESOLVED, UNMIXED, Misfit, confirmation, differences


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


def with_error(value: float, error: float) -> str:
    """Both to the same place: the error's second figure, or its first if that is large."""
    places = int(np.clip(np.ceil(-np.log10(error / 3)), 0, 8)) if error > 0 else 3
    return f"{value:.{places}f}\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}{error:.{places}f}"


def layering(earth: Earth) -> str:
    return (
        f"{earth.layers} layers, with the half-space {depth_range(earth, earth.layers - 1)}. "
        f"The prior on vs spans {earth.lower_top:g}–{earth.upper_top:g} km/s at the top and "
        f"{earth.lower_bottom:g}–{earth.upper_bottom:g} km/s at the bottom."
    )


def finding(problem: Problem, run: Run) -> str:
    if not run.summaries:
        return "Sampling. The means are compared once the chains have enough draws."
    if run.rhat > UNMIXED:
        return f"Provisional: the chains disagree (R-hat {run.rhat:.2f}), so the means cannot be compared."
    if problem.design:
        sentence = _designed(problem, run)
    elif problem.settings.experiment == "control":
        sentence = _controlled(run)
    else:
        sentence = _compared(problem, run)
    return sentence if run.converged else f"Provisional: {sentence[0].lower()}{sentence[1:]}"


def cautions(problem: Problem, run: Run, misfits: dict[str, Misfit]) -> list[str]:
    """Why the result should not be trusted, if it should not."""
    found = []
    if not run.warming_up and misfits and not any(each.acceptable for each in misfits.values()):
        least = min(each.rms for each in misfits.values())
        found.append(
            f"The model cannot fit these data: its curves miss by {least:.1f} standard deviations (rms). "
            "Check the wave, the kind of velocity and the units; then try larger errors, wider bounds, "
            "more depth or more layers."
        )
    if run.summaries and run.finished and not run.converged:
        found.append(
            f"The chains have not converged (R-hat {run.rhat:.2f}, {run.ess:,.0f} effective samples), "
            "so the means and their differences may be wrong by more than their errors. Very small errors, "
            "wide bounds and many layers make a posterior hard to sample: try larger errors or fewer layers."
        )
    if problem.design and problem.design.rhat > 1.05:
        found.append(
            f"The trial runs that chose the power had not converged (R-hat {problem.design.rhat:.2f})."
        )
    return found


def _compared(problem: Problem, run: Run) -> str:
    resolved = np.any([each.resolved for each in differences(run).values()], axis=0)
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
    found = differences(run).values()
    score = max(each.scores.max() for each in found)
    largest = max(np.abs(each.value).max() for each in found)
    verdict = "agree" if score <= RESOLVED else "do not agree"
    return (
        f"With the constraint lifted, the three {verdict} within Monte Carlo error: "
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
    if np.ptp(design.predicted) < RESOLVED * np.sqrt(2) * design.errors.mean():
        sentence += " But at this depth the power's effect is lost in Monte Carlo noise, so any would do."
    return sentence
