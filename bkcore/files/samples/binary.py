"""Arrays from .npy and .npz files, sized up before anything is unpacked."""

import math
import zipfile
from typing import IO, BinaryIO

from numpy.lib import format as npy

from ...arrays import Array
from ...errors import InputError
from ..limits import Limits
from .names import listed


def read_npy(file: IO[bytes], limits: Limits) -> Array:
    limits.check_unpacked(_npy_size(file))
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def read_npz(file: BinaryIO, limits: Limits) -> dict[str, Array]:
    with zipfile.ZipFile(file) as archive:
        members = [name for name in archive.namelist() if name.endswith(".npy")]
        if not members:
            raise InputError(
                "This is a spreadsheet or another Office file. Save the draws as CSV."
                if {"[Content_Types].xml", "content.xml"} & set(archive.namelist())
                else f"This is a zip archive of {listed(archive.namelist(), 4)}, not of NumPy arrays."
            )
        if len(members) > limits.columns:
            raise InputError(
                f"The archive holds more than {limits.columns:,} arrays. Save one for each quantity."
            )
        limits.check_unpacked(sum(archive.getinfo(name).file_size for name in members) - 256 * len(members))
        limits.check_unpacked(sum(_npy_size(archive.open(name)) for name in members))
        return {name.removesuffix(".npy"): read_npy(archive.open(name), limits) for name in members}


def _npy_size(file: IO[bytes]) -> int:
    """The bytes that an array will take as float64, from its header alone."""
    version = npy.read_magic(file)
    shape, _, dtype = (npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0)(file)
    if dtype.hasobject:
        raise InputError(
            "The file holds pickled Python objects, which are never loaded because they can run code. "
            "Save plain arrays of numbers. NumPy pickles models of different lengths: pad those with NaN, "
            "save them as JSON, or pass the lists to bkcore.check."
        )
    return math.prod(shape) * max(dtype.itemsize, 8 * len(dtype.names or "1"))
