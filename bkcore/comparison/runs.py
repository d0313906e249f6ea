"""A run's posteriors, each against the first. Their draws are independent, so errors add in squares."""

from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .difference import Difference

if TYPE_CHECKING:
    import pandas as pd

    from ..sampling.run import Run

UNMIXED = 1.1  # Above this R-hat, a Monte Carlo error means nothing.


def comparable(run: "Run") -> bool:
    return run.rhat <= UNMIXED


def shifts(run: "Run") -> dict[str, Difference]:
    """Each other posterior's means less the first's; none until the run is `comparable`."""
    if not comparable(run):
        return {}
    (_, base), *others = run.summaries.items()
    return {name: Difference.between((each.mean, each.mcse), (base.mean, base.mcse)) for name, each in others}


def contrast(run: "Run", name: str, base: str, weights: Array) -> Difference:
    """A weighted average of the quantities, in one posterior less another."""
    shares = np.asarray(weights, float)[:, None] / np.abs(weights).sum()
    found = (run.chains[each].summarise(run.chains[each].draws @ shares) for each in (name, base))
    return Difference.between(*((each.mean[0], each.mcse[0]) for each in found))


def joint_divergence(run: "Run", first: str, second: str) -> Difference:
    """KL(first‖second) between two whole posteriors, in nats. They share a likelihood, so it is exactly

        E_first[ln q_first − ln q_second] − ln Z_first + ln Z_second,

    with q the normalised priors and Z the evidences. Noise can take a small one below zero.
    """
    own, other = run.chains[first], run.chains[second]
    ratio = own.summarise((own.target.log_prior(own.draws) - other.target.log_prior(own.draws))[..., None])
    theirs = other.summarise(other.draws[..., :1])
    error = np.hypot(ratio.mcse[0], ratio.log_evidence_error)
    return Difference.between(
        (ratio.mean[0] + theirs.log_evidence, theirs.log_evidence_error), (ratio.log_evidence, error)
    )


def divergences(run: "Run") -> dict[str, Difference]:
    """The joint divergence of the first posterior from each other; none until the run is `comparable`."""
    base, *others = run.chains
    return {name: joint_divergence(run, base, name) for name in others} if comparable(run) else {}


def shift_table(run: "Run", credible: float) -> "pd.DataFrame":
    """`shift` is a mean less the first parametrisation's; `shift_sd` is that over the first's sd."""
    import pandas as pd

    if not 0.0 < credible < 1.0:
        raise InputError(f"credible must be a probability between 0 and 1, not {credible!r}.")
    run = _summarised(run)
    found, (first, base), size = shifts(run), next(iter(run.summaries.items())), len(run.names)
    tables = {}
    for name, summary in run.summaries.items():
        shift = found.get(name) or Difference(*np.full((2, size), 0.0 if name == first else np.nan))
        lower, upper = np.quantile(
            run.chains[name].pooled[:, :size], [0.5 - credible / 2, 0.5 + credible / 2], axis=0
        )
        columns = {
            "mean": summary.mean,
            "mcse": summary.mcse,
            "sd": summary.sd,
            "lower": lower,
            "upper": upper,
        }
        columns |= {"shift": shift.value, "shift_error": shift.error, "shift_sd": shift.value / base.sd}
        tables[name] = pd.DataFrame(
            columns | {"resolved": shift.resolved, "converged": run.converged}, run.names
        )
    return pd.concat(tables, names=["parametrisation", "quantity"])


def evidence_table(run: "Run") -> "pd.DataFrame":
    import pandas as pd

    run = _summarised(run)
    found = {next(iter(run.chains)): Difference(*np.zeros(2)), **divergences(run)}
    rows = {
        name: (
            each.log_evidence,
            each.log_evidence_error,
            *(vars(found[name]).values() if name in found else [np.nan] * 2),
        )
        for name, each in run.summaries.items()
    }
    columns = ["log_evidence", "log_evidence_error", "joint_kl", "joint_kl_error"]
    return (
        pd.DataFrame.from_dict(rows, "index", columns=columns)
        .rename_axis("parametrisation")
        .assign(converged=run.converged)
    )


def _summarised(run: "Run") -> "Run":
    if not (run := run.summarised()).summaries:
        raise InputError(
            "The run is still tempering, so there is nothing to compare. Call completed() first."
        )
    return run
