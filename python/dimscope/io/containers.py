"""Files that hold several named arrays: NPZ, HDF5, MATLAB and safetensors."""

from __future__ import annotations

import zipfile
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from dimscope.arrays import Matrix, require_memory
from dimscope.columns import Array, listing
from dimscope.errors import InputError
from dimscope.io.binary import npy_header, select
from dimscope.io.source import ReadOptions, Source, optional_library

Shape = tuple[int, ...]


def read_npz(source: Source, options: ReadOptions) -> Matrix:
    with zipfile.ZipFile(source.path) as archive:
        headers = {}
        for member in archive.infolist():
            if member.filename.endswith(".npy"):
                with archive.open(member) as stream:
                    headers[member.filename.removesuffix(".npy")] = npy_header(stream, member.file_size)
        if source.name is None and {"format", "shape", "data"} <= set(headers):
            return select(optional_library("scipy.sparse", "scipy").load_npz(source.path), options.selection)

        def load(name: str) -> Array:
            require_memory(*headers[name], f"array {name!r}")
            with archive.open(f"{name}.npy") as stream:
                return np.lib.format.read_array(stream, allow_pickle=False)

        shapes = {name: shape for name, (shape, dtype) in headers.items() if not dtype.hasobject}
        if source.name in headers.keys() - shapes.keys() or (headers and not shapes):
            raise InputError("it holds pickled objects, which are never loaded; save an array of numbers")
        return _pick(shapes, load, source.name, options)


def hdf5_datasets(file: Any) -> dict[str, Any]:
    names: list[str] = []
    file.visit(names.append)
    return {name: file[name] for name in names if hasattr(file[name], "shape")}


def read_hdf5(source: Source, options: ReadOptions, *, column_major: bool = False) -> Matrix:
    h5py = optional_library("h5py", "h5py")
    with h5py.File(source.path, "r") as file:
        datasets = hdf5_datasets(file)

        def load(name: str) -> Array:
            dataset = datasets[name]
            require_memory(dataset.shape, dataset.dtype, f"array {name!r}")
            array = np.asarray((dataset.asstr() if h5py.check_string_dtype(dataset.dtype) else dataset)[()])
            return array.T if column_major else array

        shapes = {name: (d.shape or ())[:: -1 if column_major else 1] for name, d in datasets.items()}
        return _pick(shapes, load, source.name and source.name.lstrip("/"), options)


def read_matlab(source: Source, options: ReadOptions) -> Matrix:
    matlab = optional_library("scipy.io.matlab", "scipy")
    path = str(source.path)
    if matlab.matfile_version(path)[0] == 2:  # Version 7.3 is HDF5.
        return read_hdf5(source, options, column_major=True)
    found = matlab.whosmat(path)
    shapes = {name: shape for name, shape, kind in found if kind not in ("struct", "cell", "object")}

    def load(name: str) -> Any:
        require_memory(shapes[name], np.dtype(np.uint8), f"array {name!r}, at one byte a value,")
        return matlab.loadmat(path, variable_names=[name])[name]

    return _pick(shapes, load, source.name, options)


def read_safetensors(source: Source, options: ReadOptions) -> Matrix:
    safetensors = optional_library("safetensors", "safetensors")
    with safetensors.safe_open(source.path, "numpy") as file:
        shapes = {name: tuple(file.get_slice(name).get_shape()) for name in file.keys()}  # noqa: SIM118

        def load(name: str) -> Any:
            kind = file.get_slice(name).get_dtype()
            if kind.startswith(("F4", "F6", "F8")):
                raise InputError(f"array {name!r} is of type {kind}; save it with 16 or more bits a value")
            if kind != "BF16":
                return file.get_tensor(name)
            # NumPy has no bfloat16, which is the upper half of a float32.
            raw = dict(safetensors.deserialize(source.path.read_bytes()))[name]["data"]
            return (np.frombuffer(raw, "<u2").astype(np.uint32) << 16).view(np.float32).reshape(shapes[name])

        return _pick(shapes, load, source.name, options)


def _pick(
    shapes: Mapping[str, Shape], load: Callable[[str], Any], name: str | None, options: ReadOptions
) -> Matrix:
    """Load the named array, or the obvious one. Vectors beside it with a value per row are carried along."""
    name, vectors = chosen_array(shapes, name)
    beside = {other: np.ravel(load(other)) for other in vectors}
    return select(
        load(name), options.selection, {k: v for k, v in beside.items() if v.shape == shapes[name][:1]}
    )


def chosen_array(shapes: Mapping[str, Shape], name: str | None) -> tuple[str, list[str]]:
    """The named array or the obvious one, and the vectors beside it that have a value per row."""
    if name is None:
        tables = [name for name, shape in shapes.items() if len(shape) == 2 and min(shape) > 1]
        candidates = ["X"] if "X" in shapes else tables or list(shapes)
        if len(candidates) != 1:
            raise InputError(f"choose an array with FILE:NAME; it holds {listing(candidates, 20) or 'none'}")
        name = candidates[0]
    if name not in shapes:
        raise InputError(f"there is no array {name!r}; it holds {listing(shapes, 20)}")
    rows = shapes[name][:1]
    vectors = [other for other, shape in shapes.items() if shape in (rows, (*rows, 1), (1, *rows))]
    return name, [other for other in vectors if other != name]
