"""Moves maps between latitude-longitude grids, and divides a grid into regions."""

from __future__ import annotations

import heapq
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

_NAMES = {"latitude": "lat", "longitude": "lon", "lat": "lat", "lon": "lon", "time": "time"}
# Overlaps below this share of a cell come from coordinates rounded to float32 or three decimals.
_ROUNDING = 0.005


def standard(array: xr.DataArray, name: str, *, other: str = "time") -> xr.DataArray:
    """The array on ([other,] lat, lon), with both coordinates rising."""
    array = array.rename(
        {d: _NAMES[str(d).lower()] for d in array.dims if str(d).lower() in _NAMES}
    )
    for axis in ("lat", "lon"):
        if axis not in array.indexes or array.sizes[axis] < 2:
            raise ValueError(f"{name} needs a {axis} coordinate of two cells or more: {array.dims}")
    extra = [dim for dim in array.dims if dim not in (other, "lat", "lon")]
    if any(array.sizes[dim] > 1 for dim in extra):
        raise ValueError(f"{name} has the dimensions {extra} too: select or sum along them")
    array = array.squeeze(extra, drop=True).transpose(..., "lat", "lon")
    array = array.assign_coords(lon=_unbroken(array["lon"].values))
    unsorted = [dim for dim, index in array.indexes.items() if not index.is_monotonic_increasing]
    return array.sortby([dim for dim in unsorted if dim in _NAMES]) if unsorted else array


def _unbroken(lon: NDArray[Any]) -> NDArray[Any]:
    """Longitudes that do not jump where a regional grid crosses the date line, or Greenwich."""
    rising = np.sort(lon)
    gaps = np.diff(rising)
    widest = int(gaps.argmax())
    if gaps[widest] <= 2 * max(360 - (rising[-1] - rising[0]), np.median(gaps)):
        return lon
    if rising[0] < 0:
        return np.where(lon <= rising[widest], lon + 360, lon)
    return np.where(lon > rising[widest], lon - 360, lon)


def overlaps(source: xr.DataArray, target: xr.DataArray, name: str) -> list[NDArray[Any]]:
    """For lat and for lon, the share of each target cell's area in each source cell."""
    shares = []
    for axis in ("lat", "lon"):
        old, new = _edges(source[axis].values), _edges(target[axis].values)
        if axis == "lat":
            old, new = (np.sin(np.radians(np.clip(edges, -90, 90))) for edges in (old, new))
        share = sum(
            np.clip(
                np.minimum(new[1:, None], old[1:] + turn)
                - np.maximum(new[:-1, None], old[:-1] + turn),
                0,
                None,
            )
            for turn in ((-360, 0, 360) if axis == "lon" else (0,))
        )
        share = np.where(share < _ROUNDING * np.minimum.outer(np.diff(new), np.diff(old)), 0, share)
        covered = share.sum(axis=1)
        if (covered < (1 - 4 * _ROUNDING) * np.diff(new)).any():
            spans = [f"{a[axis].values[0]:g} to {a[axis].values[-1]:g}" for a in (source, target)]
            raise ValueError(f"{name} covers {axis} {spans[0]}, but the footprints {spans[1]}")
        shares.append(share / covered[:, None])
    return shares


def average(values: NDArray[Any], shares: list[NDArray[Any]]) -> NDArray[Any]:
    """The mean by area over each target cell, which conserves a flux's total."""
    lat, lon = shares
    return np.asarray(lat @ values @ lon.T)


def dominant(values: NDArray[Any], shares: list[NDArray[Any]]) -> NDArray[Any]:
    """The value in the source cell that overlaps each target cell most."""
    lat, lon = (share.argmax(axis=1) for share in shares)
    return np.asarray(values[np.ix_(lat, lon)])


def _edges(centres: NDArray[Any]) -> NDArray[Any]:
    c = centres.astype(float)
    return np.concatenate(
        [[1.5 * c[0] - 0.5 * c[1]], (c[1:] + c[:-1]) / 2, [1.5 * c[-1] - 0.5 * c[-2]]]
    )


def regions(signal: NDArray[Any], count: int) -> NDArray[np.int32]:
    """Rectangles of like signal: the strongest is halved, across its longer side, until enough."""
    if not 1 <= count <= signal.size:
        raise ValueError(f"basis asks for {count} regions, and the grid has {signal.size} cells")

    def entry(top: int, bottom: int, left: int, right: int) -> tuple[Any, ...]:
        block = signal[top:bottom, left:right]
        return block.size == 1, -block.sum(), -block.size, (top, bottom, left, right)

    heap = [entry(0, signal.shape[0], 0, signal.shape[1])]
    while len(heap) < count:
        top, bottom, left, right = heapq.heappop(heap)[-1]
        tall = bottom - top >= right - left
        profile = signal[top:bottom, left:right].sum(axis=int(tall)).cumsum()
        cut = 1 + int(np.abs(profile[:-1] - profile[-1] / 2).argmin())
        if tall:
            halves = (top, top + cut, left, right), (top + cut, bottom, left, right)
        else:
            halves = (top, bottom, left, left + cut), (top, bottom, left + cut, right)
        for half in halves:
            heapq.heappush(heap, entry(*half))
    basis = np.empty(signal.shape, np.int32)
    for index, (top, bottom, left, right) in enumerate(sorted(each[-1] for each in heap)):
        basis[top:bottom, left:right] = index
    return basis
