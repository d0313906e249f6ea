"""Arrays of draws from .npy, .npz and ArviZ NetCDF files, sized up before anything is unpacked."""

import math
import zipfile
from typing import IO, Any, BinaryIO

import numpy as np
from numpy.lib import format as npy

from ..arrays import Array
from ..errors import InputError
from .dialect import shown
from .limits import Limits

RAGGED = (
    "Trans-dimensional chains have no fixed columns to weight: a model with more layers needs more factors, "
    "and the constant in each then changes the odds on the number of layers. Run again with the other prior."
)
_MOST_LINKS = 5_000
_BUILT_IN_FILTERS = {1, 2, 3, 4, 32000}  # gzip, shuffle, Fletcher, szip, LZF: any other loads a plug-in.


def read_npy(file: IO[bytes], limits: Limits) -> Array:
    limits.check_unpacked(_npy_size(file))
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def read_npz(file: BinaryIO, limits: Limits) -> dict[str, Array]:
    with zipfile.ZipFile(file) as archive:
        members = [name for name in archive.namelist() if name.endswith(".npy")]
        if not members:
            raise InputError("This archive holds no NumPy arrays. If it is a spreadsheet, save it as CSV.")
        if len(members) > limits.columns:
            raise InputError(f"The archive holds more than {limits.columns:,} arrays. {RAGGED}")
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
            "Save a plain numeric array. NumPy also pickles rows of different lengths. " + RAGGED
        )
    return math.prod(shape) * max(dtype.itemsize, 8 * len(dtype.names or "1"))


def read_netcdf(file: BinaryIO, limits: Limits) -> dict[str, Array]:
    """The posterior group's variables, each as (chains, draws, ...)."""
    import h5netcdf
    import h5py

    with h5py.File(file, "r") as root:
        _check_links(root)
        _check_storage(root.get("posterior", root), limits)
    with h5netcdf.File(file, "r", phony_dims="sort") as root:
        group = root.groups.get("posterior", root)
        variables = {
            name: _chains_first(variable)
            for name, variable in group.variables.items()
            if {"chain", "draw"} <= set(variable.dimensions) and np.dtype(variable.dtype).kind in "fiub"
        }
    if not variables:
        raise InputError("The file has no posterior group with dimensions chain and draw, as ArviZ writes.")
    return variables


def _chains_first(variable: Any) -> Array:
    values = variable[...].astype(float)
    values[values == variable.attrs.get("_FillValue", math.nan)] = math.nan
    values = values * variable.attrs.get("scale_factor", 1) + variable.attrs.get("add_offset", 0)
    return np.moveaxis(values, [variable.dimensions.index(name) for name in ("chain", "draw")], [0, 1])


def _check_links(root: Any) -> None:
    """HDF5 can point into other files on this machine, and in circles. Only a plain tree is read."""
    import h5py

    pending, count = [root], 0
    while pending:
        group = pending.pop()
        count += len(group)
        if count > _MOST_LINKS:
            raise InputError(f"The file has more than {_MOST_LINKS:,} variables and groups.")
        for name in group:
            if not isinstance(group.get(name, getlink=True), h5py.HardLink):
                raise InputError(
                    f"{shown(name)} is a link, and links are never followed. Save the data itself."
                )
            item = group[name]
            if isinstance(item, h5py.Group):
                pending.append(item)
            elif isinstance(item, h5py.Dataset) and (item.external or item.is_virtual):
                raise InputError(f"{shown(name)} is stored in another file. Save the data itself.")


def _check_storage(group: Any, limits: Limits) -> None:
    import h5py

    datasets = [item for item in group.values() if isinstance(item, h5py.Dataset)]
    for dataset in datasets:
        settings = dataset.id.get_create_plist()
        if {settings.get_filter(index)[0] for index in range(settings.get_nfilters())} - _BUILT_IN_FILTERS:
            raise InputError(f"{shown(dataset.name)} needs a compression plug-in. Save it with zlib.")
        # A chunk is unpacked whole, and may be larger than its variable.
        limits.check_unpacked(math.prod(dataset.chunks or (0,)) * dataset.dtype.itemsize)
        if dataset.chunks and dataset.size > limits.rows * math.prod(dataset.chunks):
            raise InputError(f"{shown(dataset.name)} is stored in more than {limits.rows:,} pieces.")
    sizes = [dataset.size * max(dataset.dtype.itemsize, 8) for dataset in datasets if dataset.ndim > 1]
    limits.check_unpacked(sum(sizes))
