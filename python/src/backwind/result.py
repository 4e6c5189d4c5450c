"""A finished job's posterior."""

from __future__ import annotations

import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from backwind import _sequential, _uploads
from backwind._http import Http, prefer_wait
from backwind.diagnostics import Diagnostics
from backwind.distributions import LogNormal, Normal
from backwind.estimates import Estimates

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from backwind.job import Job

_FIT = ["site", "time", "observed", "used", "prior", "posterior", "residual"]
_BANDS = ["lower95", "lower68", "upper68", "upper95"]


class Result(Estimates):
    """The summary is held here; draws, maps and files are fetched when asked for."""

    def __init__(self, http: Http, job: Job, raw: dict[str, Any]) -> None:
        super().__init__(raw)
        self.job = job
        self.id = job.id
        self.engine: str = raw["engine"]
        self.provenance: dict[str, Any] = raw["provenance"]
        #: Figures for the whole job, such as `minEss`, `dofs` and `reducedChiSquare`.
        self.statistics: dict[str, Any] = raw["diagnostics"]
        self._http = http
        self._path = f"/v1/inversions/{job.id}"

    def diagnostics(self, *, refit: bool = False) -> Diagnostics:
        """Checks for each total and site. `refit` samples again where reweighting is unreliable."""
        return Diagnostics(self._get("diagnostics", refit=refit).json())

    def query(self, **query: Any) -> Estimates:
        """New `totals` and `quantities` from the stored posterior, with `data` and `intervene`."""
        return Estimates(_uploads.post_query(self._http, f"{self._path}/queries", query))

    def arrays(self) -> dict[str, tuple[int, ...]]:
        """The shape of each array that `array` can fetch."""
        return {each["name"]: tuple(each["shape"]) for each in self._get("arrays").json()}

    def array(self, name: str) -> NDArray[Any]:
        """One array, such as `covariance`, `averagingKernel`, `draws.flux` or `fit.residual`."""
        content = self._get(f"arrays/{quote(name, safe='')}", format="npy").content
        return np.asarray(np.load(io.BytesIO(content)))

    def covariance(self, name: str) -> pd.DataFrame:
        """The posterior covariance of a variable, total or quantity, with its labels."""
        labels = self[name].labels
        return pd.DataFrame(self.array(f"covariance.{name}"), index=labels, columns=labels)

    def fit(self) -> pd.DataFrame:
        """A row for each observation: observed, modelled, and the predictive intervals."""
        known = self.arrays()
        table = pd.DataFrame(
            {key: self.array(f"fit.{key}") for key in _FIT + _BANDS if f"fit.{key}" in known}
        )
        if "time" in table:
            table["time"] = pd.to_datetime(table["time"], utc=True, format="ISO8601")
        return table.astype({"used": bool}) if "used" in table else table

    def maps(self) -> xr.Dataset:
        """For a job with a `grid`: prior and posterior flux, their sds, and the reduction."""
        dataset = self.to_xarray()
        names = [str(name) for name in dataset if str(name).startswith(("map_", "sector_map_"))]
        if not names:
            raise ValueError("this job has no grid, so it has no maps")
        return dataset[names].rename({name: name.replace("map_", "") for name in names})

    def as_prior(self, name: str, *, inflate: float = 1.0) -> Normal | LogNormal:
        """This variable's posterior as the next period's prior, correlations included.

        It is lognormal if the variable cannot be negative, else normal. `inflate` multiplies each
        sd and keeps each mean.
        """
        return _sequential.as_prior(self, name, inflate)

    def to_xarray(self) -> xr.Dataset:
        """Every statistic, the fit and the maps, with labels and units."""
        with self._netcdf() as path:
            return xr.load_dataset(path, engine="netcdf4")

    def to_arviz(self) -> Any:
        """The draws by chain, as ArviZ's own type. Needs the `plot` extra."""
        import arviz

        with self._netcdf() as path:
            data = arviz.from_netcdf(path)
            for group in data.values():
                group.load().close()
            return data

    def plot(self, kind: str = "estimates", *names: str) -> Figure:
        """`estimates` (these names, or the totals), `fit` or `maps`. Needs the `plot` extra."""
        from backwind import _plots

        return _plots.plot(self, kind, names)

    def to_netcdf(self, path: str | Path) -> Path:
        """Saves everything, the resolved job included."""
        return self._http.download(f"{self._path}/result.nc", path)

    def to_csv(self, path: str | Path) -> Path:
        """Saves the summary for a spreadsheet."""
        return self._http.download(f"{self._path}/result.csv", path)

    def to_paris(
        self, flux: str | Path, concentration: str | Path, *, averaging: str | None = None
    ) -> tuple[Path, Path]:
        """Saves the two PARIS files. `averaging` is each observation's duration, such as PT4H."""
        params = {"averaging": averaging} if averaging else {}
        return (
            self._http.download(f"{self._path}/paris/flux.nc", flux),
            self._http.download(f"{self._path}/paris/concentration.nc", concentration, **params),
        )

    def _get(self, route: str, **params: Any) -> Any:
        path = f"{self._path}/{route}"
        return self._http.request("GET", path, params=params, headers=prefer_wait(30))

    @contextmanager
    def _netcdf(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="backwind-", ignore_cleanup_errors=True) as folder:
            yield self.to_netcdf(Path(folder, "result.nc"))
