"""What a finished inversion would have given under another prior, with no new forward runs.

Multiplying the prior by x^N in each chosen column multiplies the posterior by the same factor,
so draw i gets the weight w_i ∝ Π_j x_ij^N. The largest weights are Pareto-smoothed
(Vehtari, Simpson, Gelman, Yao & Gabry, 2024), which also says when they cannot be trusted.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from arviz_stats.base import array_stats
from markupsafe import Markup

from ..arrays import Array
from ..errors import InputError
from ..files.dialect import shown
from ..files.samples import Samples, as_samples
from ..files.selection import pick_columns

LEAST_ESS = 100
MOST_RHAT = 1.05
_BATCHES = 40  # For Monte Carlo errors, which are then good to about 11 %.
_LARGEST = 1e100  # Squares of larger values overflow.


class Moments(NamedTuple):
    mean: Array
    sd: Array


class Weights(NamedTuple):
    values: Array  # They sum to one.
    ess: float  # Effective draws, allowing for both the weights and the chains' autocorrelation.
    pareto_k: float | None  # None where the largest weights are equal, which leaves no tail to fit.
    doubt: str  # Why they cannot be trusted and what to run instead; empty if they can.


class Probabilities(NamedTuple):
    """The chance of a claim at each exponent: NaN where the weights cannot be trusted."""

    exponents: Array
    probability: Array
    mcse: Array


class Reweighting:
    """A set of draws and the columns whose prior is to change."""

    def __init__(self, samples: Samples, columns: str | Sequence[str | int] | None = None) -> None:
        self.chosen = pick_columns(samples.names, columns)
        for name in self.chosen:
            if name in samples.faults:
                raise InputError(
                    f"{samples.faults[name]} Fill it in, remove that draw, or pick other columns."
                )
        usable = [index for index, name in enumerate(samples.names) if name not in samples.faults]
        self.names = tuple(samples.names[index] for index in usable)
        self.values = samples.values[:, usable] if samples.faults else samples.values
        if max(self.values.max(), -self.values.min()) > _LARGEST:
            raise InputError(f"The draws hold values beyond {_LARGEST:g}, which look like fill values.")
        self.left_out = [f"{fault} That column is left out." for fault in samples.faults.values()]
        self.notes = (*samples.notes, *self.left_out)
        self.log_product = _log_product(samples, self.chosen)
        self.efficiency, self.rhat = _mixing(self.log_product, samples.chains)

    @cached_property
    def before(self) -> Moments:
        return self.moments(np.full(len(self.values), 1 / len(self.values)))

    def column(self, name: str) -> Array:
        return self.values[:, self.names.index(name)]

    def weights(self, exponent: float) -> Weights:
        if not abs(exponent) <= 1000:
            raise InputError(f"The exponent must lie between -1000 and 1000, not {exponent:g}.")
        log_weights, pareto_k = _smooth(exponent * self.log_product, self.efficiency)
        values = np.exp(log_weights - log_weights.max())
        values /= values.sum()
        ess = self.efficiency / float(values @ values)
        return Weights(values, ess, pareto_k, self._doubt(exponent, ess, pareto_k))

    def moments(self, weights: Array) -> Moments:
        origin = self.values[0]  # Keeps a constant column's spread at exactly zero.
        mean = origin + sum(part @ (block - origin) for part, block in self._batches(weights))
        variance = sum(part @ (block - mean) ** 2 for part, block in self._batches(weights))
        return Moments(mean, np.sqrt(variance))

    def shift_error(self, weights: Array, mean: Array) -> Array:
        """The Monte Carlo error of (mean after − mean before). Both use the same draws, so much cancels."""
        count = len(weights)
        return _batch_error(
            [
                part @ (block - mean) - (block - self.before.mean).sum(axis=0) / count
                for part, block in self._batches(weights)
            ]
        )

    def probabilities(self, name: str, value: float, exponents: Sequence[float] | Array) -> Probabilities:
        """P(the parameter exceeds the value) at each exponent."""
        exceeds = self.column(name) > value
        results = np.full((2, len(exponents)), math.nan)
        for index, weights in enumerate(map(self.weights, exponents)):
            if not weights.doubt:
                chance = min(float(weights.values @ exceeds), 1.0)
                terms = np.array_split(weights.values * (exceeds - chance), _BATCHES)
                results[:, index] = chance, _batch_error([part.sum() for part in terms])
        return Probabilities(np.asarray(exponents, float), *results)

    def _batches(self, weights: Array) -> list[tuple[Array, Array]]:
        return list(
            zip(np.array_split(weights, _BATCHES), np.array_split(self.values, _BATCHES), strict=True)
        )

    def _doubt(self, exponent: float, ess: float, pareto_k: float | None) -> str:
        count = len(self.values)
        most_k = min(0.7, 1 - 1 / math.log10(count))
        rerun = (
            f"Run the inversion again with {exponent:g} × ln(x) added to the log prior for each chosen x, "
            "or weight fewer columns."
        )
        if self.rhat > MOST_RHAT:
            return f"The chains have not converged (R-hat {self.rhat:.2f}). Run them longer."
        if count * self.efficiency < LEAST_ESS:
            return f"The chains are worth {count * self.efficiency:.0f} independent draws. Run them longer."
        if pareto_k is not None and pareto_k > most_k:
            return (
                f"A few draws carry most of the weight (Pareto k is {pareto_k:.2f}, above {most_k:.2f}): "
                f"the other posterior lies where these chains seldom went. {rerun}"
            )
        if ess < LEAST_ESS:
            return f"The weighted draws are worth only {ess:.0f} independent ones, under {LEAST_ESS}. {rerun}"
        return ""


@dataclass(frozen=True, eq=False)
class Check:
    """Before and after, for every parameter. Where the weights are not reliable, nothing shifted is given."""

    source: Reweighting
    exponent: float
    weights: Weights
    after: Moments | None = None
    shift: Array | None = None  # Of each mean, in standard deviations of the posterior before.
    shift_mcse: Array | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return self.source.names

    @property
    def before(self) -> Moments:
        return self.source.before

    @property
    def reliable(self) -> bool:
        return not self.weights.doubt

    @property
    def reason(self) -> str:
        return self.weights.doubt

    @property
    def ess(self) -> float:
        return self.weights.ess

    @property
    def pareto_k(self) -> float | None:
        return self.weights.pareto_k

    def probability(self, name: str, value: float, exponents: Sequence[float] | None = None) -> Probabilities:
        """P(the parameter exceeds the value): before and after, or at the given exponents."""
        if name not in self.names:
            raise InputError(f"There is no parameter named {shown(name)}.")
        return self.source.probabilities(
            name, value, (0.0, self.exponent) if exponents is None else exponents
        )

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Headings, and a row of text for each parameter."""
        headings = ["parameter", "weighted", "mean before", "sd before"]
        columns = [self.names, ["yes" if name in self.source.chosen else "no" for name in self.names]]
        columns += [[f"{value:.5g}" for value in values] for values in self.before]
        if self.after is not None and self.shift is not None and self.shift_mcse is not None:
            headings += ["mean after", "sd after", "shift (sd)"]
            columns += [[f"{value:.5g}" for value in values] for values in self.after]
            columns.append([f"{a:+.3f} ± {b:.3f}" for a, b in zip(self.shift, self.shift_mcse, strict=True)])
        return headings, [list(row) for row in zip(*columns, strict=True)]

    def _repr_html_(self) -> Markup:
        """For notebooks."""
        headings, rows = self.table()
        caption = self.reason or f"Exponent {self.exponent:g}; {self.ess:,.0f} effective draws"
        body = Markup("</td></tr><tr><td>").join(Markup("</td><td>").join(row) for row in (headings, *rows))
        return Markup("<table><caption>{}</caption><tr><td>{}</td></tr></table>").format(caption, body)


def check(
    samples: Any,
    exponent: float,
    columns: str | Sequence[str | int] | None = None,
    *,
    names: Sequence[str] | None = None,
) -> Check:
    """Multiply the prior by each chosen column to the power ``exponent``, and reweight the draws.

    ``samples`` is a path, an array (draws, parameters) or (chains, draws, parameters) with optional
    ``names``, or named arrays such as a DataFrame. ``columns`` defaults to every parameter.
    """
    return reweight(Reweighting(as_samples(samples, names), columns), exponent)


def reweight(source: Reweighting, exponent: float) -> Check:
    weights = source.weights(exponent)
    if weights.doubt:
        return Check(source, exponent, weights)
    after = source.moments(weights.values)
    scale = np.where(source.before.sd > 0, source.before.sd, 1.0)
    error = source.shift_error(weights.values, after.mean)
    return Check(source, exponent, weights, after, (after.mean - source.before.mean) / scale, error / scale)


def _log_product(samples: Samples, chosen: tuple[str, ...]) -> Array:
    """Σ ln x over the chosen columns, for each draw."""
    mask = np.isin(samples.names, chosen)
    sums = []
    for rows in np.array_split(np.arange(len(samples.values)), _BATCHES):
        block = samples.values[rows[0] : rows[-1] + 1, mask]
        if (block <= 0).any():
            row, column = np.argwhere(block <= 0)[0]
            raise InputError(
                f"{samples.place(rows[row])}, column {shown(samples.names[np.flatnonzero(mask)[column]])}: "
                f"{block[row, column]:g} is not positive, and a power needs positive values. "
                "Pick only columns such as velocities, not logarithms, perturbations or zero padding."
            )
        sums.append(np.log(block).sum(axis=1))
    return np.concatenate(sums)


def _mixing(series: Array, chains: int) -> tuple[float, float]:
    """Effective draws for each draw (at most 1), and R-hat, of the quantity that sets the weights."""
    if np.ptp(series) == 0:
        raise InputError("The chosen columns never change, so no prior can reweight them.")
    by_chain = series.reshape(chains if len(series) >= 8 * chains else 1, -1)
    efficiency = min(float(array_stats.ess(by_chain, method="mean")) / len(series), 1.0)
    halves = by_chain[:, : by_chain.shape[1] // 2 * 2].reshape(2 * len(by_chain), -1)
    with np.errstate(divide="ignore"):  # Chains that never move give infinity.
        return efficiency, float(array_stats.rhat(halves, method="identity"))


def _smooth(log_weights: Array, efficiency: float) -> tuple[Array, float | None]:
    try:
        with np.errstate(all="ignore"):
            # psislw is written for leave-one-out, and negates what it is given.
            smoothed, pareto_k = array_stats.psislw(-log_weights, r_eff=efficiency)
    except ValueError:  # The largest weights are all equal.
        return log_weights, None
    return (smoothed, float(pareto_k)) if np.isfinite(pareto_k) else (log_weights, None)


def _batch_error(sums: list[Any]) -> Array:
    """The standard error of a total, from its sums over stretches of chain that are nearly independent."""
    return np.sqrt(len(sums)) * np.std(sums, axis=0, ddof=1)
