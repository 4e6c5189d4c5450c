"""Writes the arrays of NumPy, xarray, pandas and SciPy in the formats that the server reads.

The same array always gives the same bytes, which is how the server recognises it.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
import xarray as xr
from numpy.typing import NDArray


def is_array(value: Any) -> bool:
    return hasattr(value, "__array__") or scipy.sparse.issparse(value)


def is_plain_scalar(array: Any) -> bool:
    """Whether it is a single value without units, which can stand in the JSON."""
    return np.ndim(array) == 0 and _units(array) is None


def write(array: Any, stem: Path) -> Path:
    """Saves it as netCDF if it has labels or units, else in NumPy's formats."""
    if scipy.sparse.issparse(array):
        path = stem.with_suffix(".npz")
        scipy.sparse.save_npz(path, scipy.sparse.csr_array(array), compressed=False)
    elif isinstance(array, xr.DataArray | pd.Series | pd.DataFrame) or _units(array):
        path = stem.with_suffix(".nc")
        _labelled(array).to_netcdf(path, engine="netcdf4")
    else:
        path = stem.with_suffix(".npy")
        # The server reads by rows.
        np.save(path, np.ascontiguousarray(_values(array)), allow_pickle=False)
    return path


def _units(array: Any) -> str | None:
    quantity = array.data if isinstance(array, xr.DataArray) else array
    if hasattr(type(quantity), "magnitude"):
        return format(quantity.units, "~C").replace("**", "^") or None
    units = getattr(array, "attrs", {}).get("units")
    return None if units is None else str(units)


def _labelled(array: Any) -> xr.Dataset:
    """A new dataset, so that no packing or fill value of the array's source file applies."""
    units = _units(array)
    indexes: dict[str, Any]
    labels = {}
    if isinstance(array, xr.DataArray):
        indexes = {str(dim): array.indexes.get(dim) for dim in array.dims}
        values = array.data
        # Such as the site and time of each observation, which the server pairs rows by.
        labels = {
            str(name): (each.dims, _values(each.values))
            for name, each in array.coords.items()
            if each.ndim == 1 and each.dims[0] not in array.indexes and each.dtype.kind in "MOSTU"
        }
    elif isinstance(array, pd.Series | pd.DataFrame):
        names = [str(axis.name or ("index", "columns")[k]) for k, axis in enumerate(array.axes)]
        if len(set(names)) < len(names):
            names[1] += "_2"
        indexes = dict(zip(names, array.axes, strict=True))
        values = array
    else:
        indexes = {f"dim_{k}": None for k in range(np.ndim(array))}
        values = array
    values = _values(values.magnitude if hasattr(type(values), "magnitude") else values)
    attrs = {"units": units} if units and values.dtype.kind in "fiu" else {}
    coordinates = {dim: _values(index) for dim, index in indexes.items() if index is not None}
    return xr.Dataset({"_values": (list(indexes), values, attrs)}, coordinates | labels)


def _values(array: Any) -> NDArray[Any]:
    """Numbers with NaN for what is missing, booleans, UTC times or strings."""
    if isinstance(array, pd.MultiIndex):
        levels = [_values(array.get_level_values(k)) for k in range(array.nlevels)]
        return np.array(["/".join(map(str, key)) for key in zip(*levels, strict=True)])
    if isinstance(array, np.ma.MaskedArray) and array.dtype.kind in "fiu":
        array = np.where(array.mask, np.nan, array.data)
    values = np.asarray(array)
    if values.dtype.kind in "ST":
        return np.array(values.tolist(), dtype=str)
    if values.dtype.kind != "O":
        return values
    flat = values.ravel()
    kind = pd.api.types.infer_dtype(flat)
    if kind in ("datetime", "datetime64", "date"):
        converted = pd.to_datetime(flat, utc=True).tz_localize(None).to_numpy()
    elif kind in ("floating", "integer", "mixed-integer-float", "decimal", "empty"):
        converted = np.where(pd.isna(flat), np.nan, flat).astype(float)
    elif pd.isna(flat).any():
        raise ValueError(f"a label is missing at position {pd.isna(flat).argmax()}")
    else:
        converted = flat.astype(bool if kind == "boolean" else str)
    return np.asarray(converted).reshape(values.shape)
