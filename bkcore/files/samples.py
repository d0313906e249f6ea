"""A user's posterior samples, from delimited text, .npy, .npz or ArviZ NetCDF."""

import io
import math
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .binary import RAGGED, read_netcdf, read_npy, read_npz
from .dialect import shown
from .limits import LOCAL, UPLOAD, Limits, open_file
from .table import RaggedRows, Table, read_table

FEWEST_DRAWS = 100

_CHAIN = re.compile(r"\.?(chain|walker)(_?id)?", re.IGNORECASE)
_STARTS_AS_NUMBER = re.compile(r"[-+]?[.,]?\d(?!\d{3}-\d\d-)")  # But not as a date.
# What samplers write beside the parameters.
_BOOKKEEPING = re.compile(
    r"\.?(draw|iter(ation)?|step|sample|index|id|row|unnamed: \d+|.*__|lp|weights?|misfit"
    r"|l(og|n)[ _]?(l|p|like(lihood)?|prior|post(erior)?|prob(ability)?))",
    re.IGNORECASE,
)
# What NumPy, zipfile and HDF5 raise on a file that is cut short or corrupt.
_DAMAGED = (ValueError, TypeError, KeyError, EOFError, OSError, RuntimeError, OverflowError, SyntaxError)
_DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error, TokenError)


@dataclass(frozen=True, eq=False)
class Samples:
    """Draws in rows, chain after chain, with one column for each parameter."""

    names: tuple[str, ...]
    values: Array  # (draws, parameters)
    chains: int = 1  # Of equal length.
    notes: tuple[str, ...] = ()  # How the file was read, as plain sentences.
    faults: Mapping[str, str] = field(default_factory=dict)  # Why a column cannot be used.
    lines: Array | None = None  # Each draw's line, in a text file.

    def place(self, row: int) -> str:
        return f"Draw {row + 1}" if self.lines is None else f"Line {self.lines[row]}"


def read_samples(path: str | PathLike[str], limits: Limits = LOCAL) -> Samples:
    """Read posterior samples. The file's first bytes give its format, whatever its name."""
    with open_file(path, limits) as file:
        return _read(file, limits)


def parse_samples(data: bytes, limits: Limits = UPLOAD) -> Samples:
    """As `read_samples`, for an upload."""
    limits.check_bytes(len(data))
    return _read(io.BytesIO(data), limits)


def as_samples(source: Any, names: Sequence[str] | None = None) -> Samples:
    """Samples from a path, an array (draws, parameters) or (chains, draws, parameters), or named arrays."""
    if isinstance(source, Samples):
        return source
    if isinstance(source, str | PathLike):
        return read_samples(source)
    try:
        if hasattr(source, "keys"):
            return _from_arrays({str(name): np.asarray(source[name]) for name in source}, LOCAL)
        return _from_array(np.asarray(source), LOCAL, names)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"The rows differ in length. {RAGGED}") from error


def _read(file: BinaryIO, limits: Limits) -> Samples:
    start = file.read(8)
    file.seek(0)
    if start.startswith(b"\x80"):
        raise InputError("This is a pickle, which is never loaded because it can run code. Save .npy or CSV.")
    if start.startswith((b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x1f\x8b")):
        raise InputError("gzip and classic NetCDF are not read. Use CSV, .npy, .npz or ArviZ's NetCDF-4.")
    try:
        if start.startswith(b"\x93NUMPY"):
            return _from_array(read_npy(file, limits), limits)
        if start.startswith(b"PK\x03\x04"):
            return _from_arrays(read_npz(file, limits), limits)
        if start.startswith(b"\x89HDF"):
            return _from_chains(read_netcdf(file, limits), limits, [])
    except InputError:
        raise
    except (*_DAMAGED, *_DAMAGED_ARCHIVE) as error:
        raise InputError("The file is damaged or cut short. Save it again.") from error
    try:
        return _from_table(read_table(file, limits))
    except RaggedRows as error:
        raise InputError(f"{error} The rows are ragged. {RAGGED}") from error


def _from_table(table: Table) -> Samples:
    count, width = table.values.shape
    headings = table.names or ("",) * width
    names = _distinct([name or f"x{index + 1}" for index, name in enumerate(headings)])
    chain = next((index for index, name in enumerate(headings) if _CHAIN.fullmatch(name)), None)
    # pandas and R write their row numbers first, under no name.
    is_counter = not headings[0] and width > 1 and (np.diff(table.values[:, 0]) == 1).all()
    left_out = [
        index
        for index, name in enumerate(headings)
        if index == chain
        or _is_label(table, index)
        or _BOOKKEEPING.fullmatch(name)
        or (index == 0 and is_counter)
    ]
    kept = [index for index in range(width) if index not in left_out]
    notes = [] if table.names else [f"The file has no header, so its columns are x1 to x{width}."]
    if left_out:
        notes.append(f"Not parameters, so left out: {', '.join(names[index] for index in left_out)}.")
    _refuse_weights({name: table.values[:, index] for index, name in enumerate(headings)})
    order, chains = np.arange(count), 1
    if chain is not None:
        order, chains = _by_chain(table.words[chain] if chain in table.words else table.column(chain))
    faults = {names[index]: fault for index, fault in table.faults.items() if index in kept}
    values = table.values if chain is None and not left_out else table.values[np.ix_(order, kept)]
    return _samples([names[index] for index in kept], values, chains, notes, faults, table.lines[order])


def _is_label(table: Table, index: int) -> bool:
    """A column of words. One of numbers that cannot be read, such as "2.5 km", is a fault instead."""
    words = table.words.get(index)
    return words is not None and not any(_STARTS_AS_NUMBER.match(word) for word in words[:1000])


def _by_chain(labels: Array) -> tuple[Array, int]:
    """The order that puts each chain's rows together. Chains of unequal length count as one."""
    _, codes, lengths = np.unique(labels, return_inverse=True, return_counts=True)
    return np.argsort(codes, kind="stable"), len(lengths) if np.ptp(lengths) == 0 else 1


def _refuse_weights(columns: Mapping[str, Array]) -> None:
    for name, values in columns.items():
        if name.lower() in ("weight", "weights") and np.ptp(values) > 0:
            raise InputError(
                f"The draws already carry weights ({shown(name)}). Resample them to equal weights."
            )


def _from_array(array: Array, limits: Limits, names: Sequence[str] | None = None) -> Samples:
    if array.dtype.names:
        return _from_arrays({name: array[name] for name in array.dtype.names}, limits)
    if array.dtype.kind not in "fiub" or not 1 <= array.ndim <= 3:
        raise InputError(
            "The array must hold real numbers, as (draws, parameters) or (chains, draws, parameters)."
        )
    array = _with_chain_axis(array if array.ndim > 1 else array[:, None], has_chains=array.ndim == 3)
    chains, draws, width = array.shape
    limits.check_shape(chains * draws, width)
    names = [f"x{index + 1}" for index in range(width)] if names is None else [str(name) for name in names]
    if len(names) != width:
        raise InputError(f"There are {len(names)} names for {width} parameters.")
    return _samples(_distinct(names), array.reshape(chains * draws, width), chains, [], {})


def _from_arrays(arrays: Mapping[str, Array], limits: Limits) -> Samples:
    """Named arrays of draws. Those of another length, such as the depths, are left out."""
    numeric = {name: array for name, array in arrays.items() if array.dtype.kind in "fiub" and array.ndim}
    if not numeric:
        raise InputError("The file holds no arrays of numbers.")
    _refuse_weights(numeric)
    largest = max(numeric.values(), key=np.size)
    # Too few rows to be draws, or a third axis: then one of the first two axes counts the chains.
    has_chains = largest.ndim > 2 or (largest.ndim == 2 and len(numeric) > 1 and len(largest) < FEWEST_DRAWS)
    lead = largest.shape[: 1 + has_chains]
    kept = {
        name: _with_chain_axis(array, has_chains)
        for name, array in numeric.items()
        if array.shape[: len(lead)] == lead and not (_BOOKKEEPING.fullmatch(name) or _CHAIN.fullmatch(name))
    }
    if not kept:  # The draws themselves go by a name such as "chain".
        return _from_array(largest, limits)
    others = [name for name in arrays if name not in kept]
    notes = [f"Not draws of a parameter, so left out: {', '.join(others)}."] if others else []
    return _from_chains(kept, limits, notes)


def _with_chain_axis(array: Array, has_chains: bool) -> Array:
    """emcee saves (draws, chains, ...) and ArviZ (chains, draws, ...): the longer axis is the draws."""
    if not has_chains:
        return array[None]
    return array.swapaxes(0, 1) if array.shape[0] > array.shape[1] else array


def _from_chains(variables: Mapping[str, Array], limits: Limits, notes: list[str]) -> Samples:
    """Flatten variables of shape (chains, draws, ...) into columns such as vs[0], vs[1]."""
    chains, draws = next(iter(variables.values())).shape[:2]
    widths = [math.prod(array.shape[2:]) for array in variables.values()]
    limits.check_shape(chains * draws, sum(widths))
    names = [
        name + "".join(f"[{position}]" for position in index)
        for name, array in variables.items()
        for index in np.ndindex(array.shape[2:])
    ]
    columns = [
        array.reshape(chains * draws, width) for array, width in zip(variables.values(), widths, strict=True)
    ]
    return _samples(_distinct(names), np.hstack(columns), chains, notes, {})


def _distinct(names: list[str]) -> list[str]:
    counts = Counter(names)
    return [
        name[:80] if counts[name] == 1 else f"{name[:80]} ({index + 1})" for index, name in enumerate(names)
    ]


def _samples(
    names: list[str],
    values: Array,
    chains: int,
    notes: list[str],
    faults: dict[str, str],
    lines: Array | None = None,
) -> Samples:
    if not names:
        raise InputError("The file has no columns of parameters.")
    if len(values) < FEWEST_DRAWS:
        raise InputError(
            next(iter(faults.values()), "")
            or f"There are {len(values)} draws of {len(names)} parameters, and at least {FEWEST_DRAWS} "
            "draws are needed. Each row must be a draw and each column a parameter."
        )
    values = values.astype(float, copy=False)
    bad = ~np.isfinite(values)
    for index in np.flatnonzero(bad.any(axis=0)):
        row = bad[:, index].argmax()
        fault = "missing" if np.isnan(values[row, index]) else "infinite"
        faults.setdefault(
            names[index], f"Draw {row + 1}, column {shown(names[index])}: the value is {fault}."
        )
    if _is_padded(bad):
        raise InputError(
            f"{next(iter(faults.values()))} The draws are ragged: their last columns are empty. {RAGGED}"
        )
    return Samples(tuple(names), values, chains, tuple(notes), faults, lines)


def _is_padded(bad: Array) -> bool:
    """Whether many draws stop short, at different columns, as when models of any size share one table."""
    gaps = bad[bad.any(axis=1)]
    return len(gaps) > len(bad) / 20 and bool(gaps[:, -1].all()) and np.ptp(gaps.sum(axis=1)) > 0
