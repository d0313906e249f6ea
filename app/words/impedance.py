"""The impedance inversion in words."""

from bkcore.problems.impedance import Problem


def warning(problem: Problem) -> str:
    """A sentence if no model fits the datum, and otherwise nothing."""
    if problem.least_misfit < 2:
        return ""
    return (
        f"No model on Gardner's curve fits this datum: the nearest is {problem.least_misfit:.1f} σ away. "
        "The posterior is pressed against the prior's bounds."
    )


def exact_rows(problem: Problem, per: str) -> list[list[str]]:
    """The exact results as text: a name, then a cell for each parametrisation."""
    peaks = [problem.map(name, per) for name in problem.posteriors]
    rows = []
    for layer, name in enumerate(problem.names):
        marginals = [each[layer] for each in problem.posteriors.values()]
        spans = [" to ".join(f"{model[layer]:.4f}" for model in peak) for peak in peaks]
        rows += [
            [f"{name}: mean", *(f"{each.mean:.4f}" for each in marginals)],
            [f"{name}: sd", *(f"{each.sd:.4f}" for each in marginals)],
            [f"{name}: MAP per unit {per}", *spans],
        ]
    return rows
