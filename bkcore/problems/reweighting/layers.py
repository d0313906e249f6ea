"""Trans-dimensional chains: the layers of each model, from padded rows or from a profile on a depth grid."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array
from ...errors import InputError
from ...files.samples import Samples
from ...files.samples.names import by_kind, kind_of
from ...files.samples.padding import varying_counts

NUCLEI = ("nuclei", "discretization")  # The depths of Voronoi nuclei, from BayHunter and BayesBay.
_DEPTHS = 8


@dataclass(frozen=True, eq=False)
class Layers:
    """The values that are weighted, of which each counts only where `present`."""

    names: tuple[str, ...]
    values: Array  # (draws, columns)
    present: Array | None = None  # None where every column is a layer of its own
    is_grid: bool = False

    @property
    def counts(self) -> Array | None:
        """The number of layers in each draw; None if it never changes."""
        counts = None if self.present is None else self.present.sum(axis=1)
        return counts if counts is not None and np.ptp(counts) else None


def find_layers(samples: Samples, names: tuple[str, ...]) -> Layers:
    values = samples.columns(names)
    kinds = by_kind(names)
    if (counts := varying_counts(samples.columns(next(iter(kinds.values()))))) is not None:
        if len(kinds) > 1:
            raise InputError("The number of layers varies, so set columns to one quantity, such as vs.")
        present = np.arange(len(names)) < counts[:, None]
        if np.isfinite(values[present]).all():
            return Layers(names, values, present)
    if not np.isfinite(values).all():
        # Among padded columns, the one at fault is that with a cell worse than empty.
        place = np.argmax(np.isinf(values).any(axis=0) * 2 + np.isnan(values).any(axis=0))
        fault = samples.faults.get(names[place], f"{names[place]} is missing from some draws.")
        raise InputError(f"{fault} Fill it in, remove that draw, or pick other columns.")
    if not any(_has_runs(samples.columns(members)) for members in kinds.values() if len(members) > 1):
        return Layers(names, values)
    if len(kinds) > 1:
        raise InputError(
            "The columns are layers on a depth grid, so set columns to one quantity, such as vs."
        )
    present = np.c_[np.ones(len(values), bool), values[:, 1:] != values[:, :-1]]
    return Layers(names, values, present & (np.ptp(values, axis=0) > 0), is_grid=True)


def _has_runs(values: Array) -> bool:
    """Whether neighbouring columns are equal far more often than rounding would make them."""
    some = values[:: len(values) // 2000 + 1]
    steps = np.diff(some[:, np.ptp(some, axis=0) > 0], axis=1)
    sizes = np.abs(steps[steps != 0])
    equal = steps.size - len(sizes)
    if equal > 0.01 * steps.size and (not len(sizes) or equal > 3 * (sizes < 1.5 * sizes.min()).sum()):
        return True
    if steps.shape[1] > 3 and np.mean(np.abs(np.diff(steps, axis=1)) < 1e-3 * np.abs(steps[:, 1:])) > 0.3:
        raise InputError(
            "The columns look like profiles interpolated onto a grid, which would count each parameter's "
            "prior many times. Use the values that the sampler drew."
        )
    return False


def reported(samples: Samples, layers: Layers | None) -> tuple[Samples, tuple[str, ...]]:
    """The quantities that every draw has, and those of them that describe the weighted layers."""
    places = {name: place for place, name in enumerate(samples.names)}
    partial: set[str] = set()  # A third layer is another thing in each model, and some have none.
    for kind, members in by_kind(samples.names).items():
        if varying_counts(samples.values[:, [places[members[0]], places[members[-1]]]]) is not None:
            partial |= set(members if kind in NUCLEI else members[1:])
    added: dict[str, Array] = {}
    if layers is not None and layers.present is not None and not layers.is_grid:
        partial |= set(layers.names[1:])
        mean = np.where(layers.present, layers.values, 0).sum(axis=1) / layers.present.sum(axis=1)
        added = {f"mean {kind_of(layers.names[0])} of the layers": mean} | _profile(samples, layers)
    whole = np.isfinite(samples.values).all(axis=0)
    kept = tuple(name for name, place in places.items() if whole[place] and name not in partial)
    if not (kept or added):
        raise InputError(next(iter(samples.faults.values()), "No column has a value in every draw."))
    described = (*(name for name in layers.names if name not in partial), *added) if layers else ()
    notes = [
        f"{fault} That column is left out."
        for name, fault in samples.faults.items()
        if name in places and name not in partial
    ]
    if layers is not None and (counts := layers.counts) is not None:
        added["layers" if "layers" not in kept else "layers counted"] = counts
    values = np.column_stack([samples.columns(kept), *added.values()]) if added else samples.columns(kept)
    return replace(samples, names=(*kept, *added), values=values, faults={}).noting(*notes), described


def _profile(samples: Samples, layers: Layers) -> dict[str, Array]:
    """The value at a few depths: that of the nearest nucleus."""
    names = next((members for kind, members in by_kind(samples.names).items() if kind in NUCLEI), ())
    if len(names) != len(layers.names):
        return {}
    assert layers.present is not None
    nuclei = np.where(layers.present, samples.columns(names), np.inf)
    if np.isnan(nuclei).any():
        return {}
    top, bottom = np.quantile(nuclei[layers.present], [0.05, 0.95])
    depths = np.linspace(top, bottom, _DEPTHS)
    rows, kind = np.arange(len(nuclei)), kind_of(layers.names[0])
    return {
        f"{kind} at {depth:g}": layers.values[rows, np.abs(nuclei - depth).argmin(axis=1)]
        for depth in (float(f"{depth:.2g}") for depth in depths)
    }
