"""Refusals where the samples themselves contradict what the user said of them."""

import re
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError
from ...files.samples import Samples
from ...files.samples.names import by_kind
from .layers import Layers
from .question import Question

if TYPE_CHECKING:
    from .priors import Priors

_FASTEST = 50  # km/s. Velocities above this are in m/s.


def check_names(layers: Layers, priors: "Priors") -> None:
    """Refuse to take columns for velocities when their names say otherwise."""
    if priors.relation.free != ("vs",):
        return
    for kind, (name, *_) in by_kind(layers.names).items():
        if re.fullmatch(r"(log|ln)(v[sp]?|vel.*|slow.*)?", kind):
            raise InputError(f"{name} seems to hold logarithms. Take their exponentials first.")
        if "slow" in kind and not priors.is_slowness:
            raise Question(
                f"{name} seems to hold slowness. If so, set sampled to slowness; if not, rename it.",
                "sampled",
                {"slowness": "It holds slowness"},
            )


def check_relation(samples: Samples, layers: Layers, priors: "Priors") -> None:
    """Refuse a relation that the file itself contradicts, where that would change the weight."""
    relation, kinds = priors.relation, by_kind(layers.names)
    used = (priors.own.variables | priors.other.variables) & set(relation.tied)
    if len(relation.free) > 1 or not used:
        return
    (free,) = relation.free
    strangers = [kind for kind in kinds if kind != free and kind in ("vp", "vs", "rho", *relation.tied)]
    if strangers and (len(kinds) > 1 or priors.exponent is None or "vp" not in kinds):
        raise InputError(
            f"The relation gives everything from {free}, but the chosen columns hold {strangers[0]}. "
            f"Set columns to those of {free}, or write the relation in terms of {strangers[0]}."
        )
    rows = slice(None, None, len(layers.values) // 500 + 1)
    held = np.isfinite(layers.values[rows]) if layers.present is None else layers.present[rows]
    values = priors.free(layers.values[rows][held])
    tied = dict(zip(relation.variables, relation.at(values[:, None])[0].T, strict=True))
    if priors.exponent is None and free == "vs" and "vp" in tied and np.median(values) > _FASTEST:
        ratio = tied["vp"] / values
        if not (1.2 < np.median(ratio) < 50 and not 1e-9 < np.ptp(ratio) < 2e-3):
            raise InputError("The samples seem to be in m/s, and the relation in km/s. Put both in one unit.")
    for name, members in by_kind(samples.names).items():
        if (
            name in used
            and name not in kinds
            and len(members) == len(layers.names)
            and not priors.is_slowness
        ):
            ratio = samples.columns(members)[rows][held] / tied[name]  # Other units change no weight.
            if np.std(ratio) > 0.003 * abs(np.mean(ratio)):
                raise InputError(
                    f"The file's {name} does not follow the relation {priors.text}. Set relation to the one "
                    "that your inversion used."
                )
