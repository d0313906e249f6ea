"""The weights that draws already carry: multiplicities, importance weights, or those of nested sampling."""

import re
from dataclasses import replace

import numpy as np
from scipy.special import logsumexp

from ...arrays import Array
from ...errors import InputError
from ...files.dialect import shown
from ...files.samples import Samples
from ...files.samples.names import (
    LAYER_COUNT,
    LIKELIHOOD,
    LOG_WEIGHT,
    is_anonymous,
    is_weight,
    listed,
)
from ...files.samples.padding import layer_counts
from .question import Question

_MAY_BE_WEIGHTS = re.compile(
    r".*weight.*|w|iw|(n_?)?(counts?|repeats?|reps?|stays?|visits?)|freq(uency)?|prob(ability)?|importance",
    re.I,
)


def own_weights(samples: Samples, stated: str, chosen: tuple[str, ...]) -> tuple[str, Array | None]:
    """The column of weights and its values, or ("", None). `chosen` are known to be parameters.

    `stated` is a column's name, ``exp(name)`` for one of logarithms, "none", or empty.
    """
    if stated.lower() == "none":
        return "", None
    if stated:
        logarithms = re.fullmatch(r"exp\((.*)\)", stated)
        name = _find(samples, logarithms[1] if logarithms else stated)
        return name, _weights(samples, name, bool(logarithms or LOG_WEIGHT.fullmatch(name)))
    named = {
        name: _weights(samples, name, bool(LOG_WEIGHT.fullmatch(name)))
        for name in samples.extras
        if is_weight(name)
    }
    if not named:
        _ask_if_likely(samples, chosen)
        return "", None
    name, weights = next(iter(named.items()))
    if not all(np.allclose(other, weights, rtol=1e-3, atol=1e-6) for other in named.values()):
        raise Question(
            f"Which of {listed(list(named))} holds the draws' weights? Set weights to its name.",
            "weights",
            {name: name for name in named},
        )
    return name, weights


def with_weights(samples: Samples, name: str, weights: Array) -> Samples:
    """The samples with these weights as their extra of that name, and without the draws that have none."""
    kept = tuple(each for each in samples.names if each != name)
    if not kept:
        raise InputError(f"The file holds nothing but the weights, {shown(name)}.")
    samples = replace(samples, names=kept, values=samples.columns(kept), extras={name: weights})
    samples = samples.noting(f"The draws' own weights are those in column {name}.")
    if weights.all():
        return samples
    index = np.arange(len(weights)) if samples.index is None else samples.index  # It keeps walkers apart.
    return replace(samples, index=index).take(weights > 0)


def _find(samples: Samples, wanted: str) -> str:
    names = [*samples.names, *samples.extras]
    for name in (wanted, f"x{wanted}", *(name for name in names if name.lower() == wanted.lower())):
        if name in names:
            return name
    raise InputError(f"There is no column {shown(wanted)} of weights. The columns are {listed(names, 12)}.")


def _weights(samples: Samples, name: str, is_log: bool) -> Array:
    """Scaled so that the largest is 1."""
    values = samples.column(name)
    bad = np.isnan(values) | (values == np.inf) | (not is_log) & (values < 0)
    if bad.any():
        value = values[bad.argmax()]
        advice = f" If these are logarithms, set weights to exp({name})." if value < 0 else ""
        raise InputError(
            f"{samples.place(int(bad.argmax()))}, column {shown(name)}: "
            f"{'the weight is missing' if np.isnan(value) else f'{value:g} cannot be a weight'}.{advice}"
        )
    with np.errstate(invalid="ignore"):
        weights = np.exp(values - values.max()) if is_log else values / values.max()
    if (weights > 0).sum() < 10:
        raise InputError(f"Nearly every weight in {shown(name)} is zero.")
    return weights


def _ask_if_likely(samples: Samples, chosen: tuple[str, ...]) -> None:
    for name, values in samples.extras.items():
        rises = 1 * (values[1:] > values[:-1]) - (values[1:] < values[:-1])
        if LIKELIHOOD.fullmatch(name) and rises.any() and abs(rises.sum()) > 0.8 * len(rises):
            raise Question(
                f"The rows are sorted by {name}, like the raw points of nested sampling, but have no "
                "weights. Add a column of weights, or set weights to none if the draws count equally.",
                "weights",
                {"none": "They count equally"},
            )
    if len(samples.names) < 2:
        return
    ends = {samples.names[0], samples.names[-1]} - set(chosen)
    counts = layer_counts(samples.values)  # Zeros that pad several columns are not weights.
    padding = None if counts is None or np.ptp(counts) < 2 else counts.min()
    for place, name in enumerate(samples.names[:padding]):
        values = samples.values[:, place]
        if name in samples.faults or LAYER_COUNT.fullmatch(name):
            continue
        sign = _sign_of_weights(name, np.ascontiguousarray(values))
        # Unnormalised weights have no sure mark. They are first or last, and more skewed than the rest.
        if not sign and name in ends and is_anonymous(name) and _is_skewed(values):
            sign = "" if all(map(_is_skewed, samples.values.T)) else "it is positive and very uneven"
        if sign:
            answer = name if values.min() >= 0 else f"exp({name})"
            raise Question(
                f"Does column {name} hold the draws' weights? It may, since {sign}. If so, set weights to "
                f"{answer}; if it is a parameter, set weights to none.",
                "weights",
                {answer: "It holds the weights", "none": "It is a parameter"},
            )


def _sign_of_weights(name: str, values: Array) -> str:
    """Why a column may be weights, or nothing."""
    low, high = values.min(), values.max()
    if low == high:
        return ""
    if low < 0:
        is_normalised = high == 0 or (high < 0 and abs(logsumexp(values)) < 1e-3)
        is_likely = is_normalised or "weight" in name.lower() or (name == "x1" and high < 0)
        return "it looks like their logarithms" if is_likely else ""
    if _MAY_BE_WEIGHTS.fullmatch(name):
        return "its name says so"
    is_small = low <= 1 or (low < 50 and is_anonymous(name))
    if is_small and (values == values.round()).all():  # A named column of 0 and 1 is a flag.
        return "it holds small whole numbers, like multiplicities" if high > 1 or is_anonymous(name) else ""
    if abs(values.sum() - 1) < 2e-3:
        return "it sums to one"
    if values.std() > 0.3 * values.mean() and (high == 1 or abs(values.mean() - 1) < 1e-6):
        return "it is scaled to one"
    if is_anonymous(name) and np.quantile(values[:: len(values) // 1000 + 1], 0.25) < 1e-4 * high:
        return "it spans many orders of magnitude"
    return ""


def _is_skewed(values: Array) -> bool:
    mean, sd = values.mean(), values.std()
    return bool(values.min() >= 0 and sd > 0.4 * mean and np.mean((values - mean) ** 3) > 0.5 * sd**3)
