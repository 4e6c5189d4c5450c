"""A sensitivity and a grid from footprints and a flux map."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import scipy.sparse
import xarray as xr
from numpy.typing import NDArray

from backwind import _grids, _units

Source: TypeAlias = str | Path | xr.Dataset | xr.DataArray

_FLUX_UNITS = "mol m-2 s-1"
_VALUES_PER_BLOCK = 10_000_000
_HOUR = np.timedelta64(1, "h")


class Transport(NamedTuple):
    """`sensitivity` is the signal of each region's prior flux, and `grid` the job's `grid`."""

    sensitivity: xr.DataArray
    grid: dict[str, Any]


def from_footprints(
    footprints: Source | Mapping[str, Source],
    flux: Source,
    *,
    basis: int | Source | None = None,
    countries: Source | None = None,
    species: str | None = None,
    molar_mass: float | None = None,
    units: str = "ppb",
    variable: str = "flux",
) -> Transport:
    """Multiplies footprints by a flux map, and sums the product over regions.

    `footprints` is one site's, whose rows lie on `time`, or a mapping from site to footprints,
    whose rows lie on `observation` with `site` and `time` as coordinates. The flux is averaged
    onto their grid, and one that changes holds from each of its times to the next.

    `basis` is a map of region numbers, or how many regions to make from the mean signal
    (by default 100, or one for each cell of a smaller grid). `countries` is a map of indices into
    its file's `name`; without it the one total is the whole grid's. `molar_mass` (g/mol) follows
    from `species`, or from the flux file's attribute.
    `variable` names the scale factors in the job.
    """
    by_site = isinstance(footprints, Mapping) and not isinstance(footprints, xr.Dataset)
    sources: Any = footprints if by_site else {"": footprints}
    sites = {site: _footprint(source) for site, source in sources.items()}
    target = next(iter(sites.values()))
    for site, footprint in sites.items():
        same = footprint.shape[1:] == target.shape[1:] and all(
            np.array_equal(share, np.eye(len(share)))
            for share in _grids.overlaps(footprint, target, f"the footprint of {site}")
        )
        if not same:
            raise ValueError(f"the footprints of {site} are on another grid than the first site's")

    flux = _open(flux)
    species = species or flux.attrs.get("species")
    molar_mass = _units.molar_mass_of(species, molar_mass)
    times = np.unique(np.concatenate([each["time"].values for each in sites.values()]))
    start, end = times[0], times[-1] + (np.diff(times).min() if len(times) > 1 else _HOUR)
    starts, maps = _flux_maps(flux, target, molar_mass, start, end)

    def signals() -> Iterator[NDArray[Any]]:
        for footprint in sites.values():
            yield from _signals(footprint, starts, maps, units)

    shape = target.shape[1:]
    if basis is None or isinstance(basis, int | np.integer):
        count = min(100, shape[0] * shape[1]) if basis is None else int(basis)
        strength = sum(np.abs(block).sum(axis=0) for block in signals())
        cells, labels = _grids.regions(np.reshape(strength, shape), count), np.arange(count)
    else:
        cells, labels = _given_basis(basis, target)
    member = scipy.sparse.csr_array((np.ones(cells.size), (np.arange(cells.size), cells.ravel())))
    matrix = np.concatenate([block @ member for block in signals()])

    time = np.concatenate([each["time"].values for each in sites.values()])
    row = "observation" if by_site else "time"
    coords: dict[str, Any] = {"region": labels, "time": (row, time)}
    if by_site:
        coords["site"] = row, np.repeat(list(sites), [len(each) for each in sites.values()])
    seconds = np.diff(np.append(np.maximum(starts, start), end)) / np.timedelta64(1, "s")
    field = {
        "priorFlux": np.average(maps, axis=0, weights=seconds),
        "basis": xr.DataArray(cells, {axis: target[axis].values for axis in ("lat", "lon")}),
    }
    grid = {
        "lat": target["lat"].values,
        "lon": target["lon"].values,
        "molarMass": molar_mass,
        "species": species,
        "countries": _countries(countries, target),
        "fields": {variable: {**field, "start": start, "end": end}},
    }
    return Transport(xr.DataArray(matrix, coords, [row, "region"], attrs={"units": units}), grid)


def _open(source: Source) -> xr.Dataset | xr.DataArray:
    if isinstance(source, xr.Dataset | xr.DataArray):
        return source
    if not isinstance(source, str | Path):
        raise TypeError(
            "a map needs coordinates: pass a file, or an xarray object with lat and lon"
        )
    return xr.open_dataset(source)


def _pick(source: Source, what: str, customary: Sequence[str]) -> xr.DataArray:
    data = _open(source)
    if isinstance(data, xr.DataArray):
        return data
    names = [name for name in customary if name in data] or [
        str(n) for n in data if data[n].ndim > 1
    ]
    if len(names) != 1:
        raise ValueError(f"which variable is {what}? Pass one of {names}, as dataset[name]")
    return data[names[0]]


def _footprint(source: Source) -> xr.DataArray:
    footprint = _grids.standard(_pick(source, "the footprint", ["fp", "srr", "foot"]), "footprints")
    if "time" not in footprint.dims or footprint["time"].dtype.kind != "M":
        raise ValueError("footprints need a time dimension, with a date for each observation")
    return footprint


def _flux_maps(
    source: Source, target: xr.DataArray, molar_mass: float, start: Any, end: Any
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The maps that hold between start and end, on the footprints' grid, and when each begins."""
    flux = _grids.standard(_pick(source, "the flux", ["flux"]), "flux")
    factor = _units.factor("flux", flux.attrs.get("units"), _FLUX_UNITS, molar_mass)
    starts = np.array([start])
    if flux.sizes.get("time", 1) > 1:
        own = flux["time"].values
        # The last map holds for as long as the longest before it.
        if own.dtype.kind != "M" or start < own[0] or end > own[-1] + np.diff(own).max():
            raise ValueError(
                f"flux has maps from {own[0]} to {own[-1]}, but the footprints run from "
                f"{pd.Timestamp(start)} to {pd.Timestamp(end)}. Select one map to use throughout."
            )
        flux = flux[np.searchsorted(own, start, "right") - 1 : np.searchsorted(own, end)]
        starts = flux["time"].values
    shares = _grids.overlaps(flux, target, "flux")
    values = flux.values.reshape(-1, *flux.shape[-2:]).astype(float)
    missing = ~np.isfinite(values)
    if _grids.average(missing, shares).any():
        raise ValueError("flux has missing values under the footprints: fillna(0) if they are zero")
    return starts, factor * _grids.average(np.where(missing, 0, values), shares)


def _signals(
    footprint: xr.DataArray, starts: NDArray[Any], maps: NDArray[Any], units: str
) -> Iterator[NDArray[Any]]:
    """Footprint × flux as time × cell, in blocks, since a year of footprints outgrows memory."""
    factor = _units.factor("the footprint", footprint.attrs.get("units"), "m2 s mol-1")
    factor /= _units.factor("the sensitivity", units, "mol/mol")
    step = max(1, _VALUES_PER_BLOCK // maps[0].size)
    for first in range(0, len(footprint), step):
        block = footprint[first : first + step]
        values, time = block.values, block["time"].values
        broken = ~np.isfinite(values).all(axis=(1, 2))
        if broken.any():
            raise ValueError(
                f"the footprint at {pd.Timestamp(time[broken][0])} has missing values: "
                "drop such times with dropna('time')"
            )
        signal = factor * maps[np.searchsorted(starts, time, "right") - 1] * values
        yield signal.reshape(len(time), -1)


def _given_basis(basis: Any, target: xr.DataArray) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each cell's region counted from 0, and the regions' own numbers."""
    given = _grids.standard(_pick(basis, "the basis", ["basis"]), "basis", other="")
    numbers = _grids.dominant(given.values, _grids.overlaps(given, target, "basis"))
    if not (numbers == np.round(numbers)).all():
        raise ValueError("basis must give every cell under the footprints a whole number")
    labels, cells = np.unique(numbers.astype(int), return_inverse=True)
    return cells.reshape(numbers.shape), labels


def _countries(source: Source | None, target: xr.DataArray) -> dict[str, Any]:
    """Each cell's share in each of the countries that the grid touches."""
    if source is None:
        return {"mask": np.zeros(target.shape[1:], np.int32), "labels": ["domain"]}
    data = _open(source)
    mask = _grids.standard(_pick(data, "the countries", ["country"]), "countries", other="")
    shares = _grids.overlaps(mask, target, "countries")
    lat, lon = (share.any(axis=0) for share in shares)
    values, shares = mask.values[np.ix_(lat, lon)], [shares[0][:, lat], shares[1][:, lon]]
    # A cell that is missing or negative, as the sea often is, lies in no country.
    present = np.unique(values[values >= 0]).astype(int)
    named = isinstance(data, xr.Dataset) and "name" in data
    if not present.size:
        raise ValueError("countries has no country under the footprints")
    if named and mask.max() >= data["name"].size:
        raise ValueError(
            f"countries goes up to {int(mask.max())}, but has {data['name'].size} names: "
            "its numbers must count from 0"
        )
    return {
        "fractions": np.stack([_grids.average(values == k, shares) for k in present]).clip(0, 1),
        "labels": (data["name"].values[present] if named else present).astype(str),
    }
