"""MATLAB files up to version 7, turned into .npz by SciPy in a process of its own.

A damaged file can crash SciPy's reader, and a small one can unpack to any size.
"""

import io
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .limits import MEGABYTE, Limits


def as_npz(data: bytes, limits: Limits) -> io.BytesIO:
    """The numeric variables, the fields of structures, and cell arrays of vectors padded with NaN."""
    done = subprocess.run(
        [sys.executable, "-m", __name__, str(8 * limits.values)],
        input=data,
        capture_output=True,
        cwd=Path(__file__).parents[2],
    )
    if done.returncode:
        raise InputError(
            f"This MATLAB file is damaged, or unpacks to more than {8 * limits.values / MEGABYTE:,g} MB."
        )
    if not done.stdout:
        raise InputError("This MATLAB file holds no arrays of numbers. Save a table with writetable, as CSV.")
    return io.BytesIO(done.stdout)


def _arrays(variables: Mapping[str, Any]) -> Iterator[tuple[str, Array]]:
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _arrays(value)
        elif isinstance(value, np.ndarray) and value.dtype.kind in "fiub":
            yield name, value
        elif isinstance(value, np.ndarray) and value.dtype == object and value.ndim == 1:
            with suppress(ValueError, TypeError):  # Cells of anything but vectors are not draws.
                rows = [np.array(row, float, ndmin=1) for row in value]
                padded = np.full((len(rows), max(map(len, rows))), np.nan)
                for place, row in zip(padded, rows, strict=True):
                    place[: len(row)] = row
                yield name, padded


def _convert(most_bytes: int) -> None:
    import psutil
    from scipy.io import loadmat

    if sys.platform == "linux":
        most = psutil.Process().memory_info().vms + 4 * most_bytes + 100 * MEGABYTE
        psutil.Process().rlimit(psutil.RLIMIT_AS, (most, most))
    variables = loadmat(io.BytesIO(sys.stdin.buffer.read()), simplify_cells=True)
    arrays: dict[str, Any] = {name: array for name, array in _arrays(variables) if not name.startswith("__")}
    if arrays:
        np.savez(packed := io.BytesIO(), **arrays)
        sys.stdout.buffer.write(packed.getbuffer())


if __name__ == "__main__":
    _convert(int(sys.argv[1]))
