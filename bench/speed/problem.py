"""A job on disk, as Backwind and the peers both read it."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

HOME = Path(os.environ.get("BENCH_HOME", ".")).absolute()
EARTH_RADIUS_KM = 6371


class Unsupported(Exception):
    """A peer cannot take this problem."""


@dataclass(frozen=True)
class Problem:
    """`folder` has job.json. Its files are there or in `data`."""

    folder: Path
    data: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def job(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / "job.json").read_text()))

    @property
    def exact(self) -> bool:
        """Whether the posterior is Gaussian, among the jobs that the peers can read."""
        priors = self.job["priors"].values()
        return "modelError" not in self.job and all(
            prior["distribution"] == "normal" and not {"lower", "upper"} & prior.keys()
            for prior in priors
        )

    def path(self, name: str) -> Path:
        return self.folder / name if (self.folder / name).exists() else self.data / name

    def parts(self, array: Any) -> list[Any]:
        """An array's row blocks, one for each of its files."""
        if not isinstance(array, dict):
            return [np.asarray(array)]
        only(array, "file", "files", "variable")
        paths = [self.path(name) for name in array.get("files") or [array["file"]]]
        return [_load(path, array.get("variable")) for path in paths]

    def array(self, array: Any) -> NDArray[Any]:
        parts = [p.toarray() if scipy.sparse.issparse(p) else p for p in self.parts(array)]
        return np.concatenate(parts) if len(parts) > 1 else parts[0]

    def vector(self, array: Any, size: int) -> NDArray[np.float64]:
        if isinstance(array, str):
            raise Unsupported(f"the expression {array!r}")
        return np.broadcast_to(self.array(array), size).astype(float)

    def times(self, array: Any) -> pd.DatetimeIndex:
        return pd.to_datetime(self.array(array), utc=True, format="ISO8601")

    def correlation(self, factor: dict[str, Any]) -> NDArray[np.float64]:
        power = {"exponential": 1, "gaussian": 2}.get(factor.get("kernel", ""))
        if power is None:
            raise Unsupported("a correlation that is neither exponential nor Gaussian")
        if "time" in factor:
            times = self.times(factor["time"])
            points = np.asarray((times - times[0]) / pd.Timedelta(factor["length"]))[:, None]
        else:
            lat, lon = (np.radians(self.array(factor[axis])) for axis in ("lat", "lon"))
            unit = np.c_[np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]
            points = unit * EARTH_RADIUS_KM / factor["length"]
        return np.asarray(np.exp(-(cdist(points, points) ** power) / power))

    def check_fields(self) -> None:
        """A peer that ignored part of a job would be solving another problem."""
        only(
            self.job,
            "name",
            "sensitivity",
            "observations",
            "priors",
            "modelError",
            "totals",
            "sampling",
        )
        if not {"sensitivity", "observations"} <= self.job.keys():
            raise Unsupported("a job without observations")


def only(section: dict[str, Any], *known: str) -> None:
    if unknown := section.keys() - set(known):
        raise Unsupported(f"the field {', '.join(sorted(unknown))}")


def _load(path: Path, variable: str | None) -> Any:
    if path.suffix == ".npy":
        return np.load(path, mmap_mode="r")
    if path.suffix != ".npz":
        raise Unsupported(f"a {path.suffix} file")
    return np.load(path)[variable] if variable else scipy.sparse.load_npz(path)
