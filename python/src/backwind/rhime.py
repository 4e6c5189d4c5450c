"""A job from the inputs that RHIME stores in its output file."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Literal

import numpy as np
import xarray as xr

from backwind import distributions as d
from backwind._units import molar_mass_of

_NEEDED = ["Yobs", "Yerror", "Ytime", "xsensitivity", "siteindicator", "sitenames"]
_MAPS = ["fluxapriori", "basisfunctions", "countrydefinition"]


def from_rhime(
    path: str | Path,
    *,
    scale: Literal["modelled", "observed"],
    power: float,
    species: str | None = None,
    molar_mass: float | None = None,
    boundary_units: str | None = None,
) -> dict[str, Any]:
    """The job that a RHIME output file was made from, for `Client.invert`.

    The file does not record the error model. `scale` is "observed" if RHIME ran with
    `pollution_events_from_obs`, else "modelled"; RHIME's default `power` is 1.99.
    Country totals need `molar_mass` (g/mol) or a `species` that implies it.
    `boundary_units`, such as "mol/mol", overrules the label of `bcsensitivity`.
    """
    file = xr.load_dataset(path)
    missing = [name for name in _NEEDED + _MAPS if name not in file.variables]
    if missing:
        raise ValueError(f"{path} is not a RHIME output file: it lacks {', '.join(missing)}")

    sites = file["sitenames"].values.astype(str)
    site_index = file["siteindicator"].values.astype(int)
    sensitivity = {"flux": file["xsensitivity"]}
    priors = {"flux": _prior(file, "Emissions Prior")}
    if "bcsensitivity" in file:
        corrected = {"units": boundary_units} if boundary_units else {}
        sensitivity["boundary"] = file["bcsensitivity"].assign_attrs(corrected)
        priors["boundary"] = _prior(file, "BCs Prior")
    if "Offset Prior" in file.attrs:
        biased = _biased_sites(file, site_index)
        sensitivity["bias"] = xr.DataArray(
            (site_index[:, None] == biased).astype(float),
            dims=["nmeasure", "site"],
            coords={"site": sites[biased]},
        )
        priors["bias"] = _prior(file, "Offset Prior")
    by_site = str(file.attrs.get("Error for each site", True)) != "False"
    priors["sigma"] = _prior(file, "Model error Prior", per=["site"] * by_site + ["period"])

    return {
        "name": Path(path).stem,
        "sensitivity": sensitivity,
        "observations": {
            "values": file["Yobs"],
            "sd": file["Yerror"],
            "site": sites[site_index],
            "time": file["Ytime"].values,
            "groups": {"period": file["sigmafreqindex"].values.astype(int)},
            "units": file["Yobs"].attrs.get("units"),
        },
        "priors": priors,
        "modelError": {
            "sd": "sigma",
            "scale": scale,
            "of": ["flux"],
            "power": power,
            "floor": file.get("min_model_error", 0),
        },
        "grid": _grid(file, sites, species, molar_mass_of(species, molar_mass)),
    }


def _biased_sites(file: xr.Dataset, site_index: Any) -> Any:
    """RHIME may hold the first site's offset at zero, which shows in the offsets it fitted."""
    first_is_fixed = not file["Yoffmean"].values[site_index == 0].any()
    return np.unique(site_index)[int(first_is_fixed) :]


def _grid(file: xr.Dataset, sites: Any, species: str | None, molar_mass: float) -> dict[str, Any]:
    flux, basis, countries = (file[name].squeeze().transpose("lat", "lon") for name in _MAPS)
    places = zip(sites, file["sitelats"].values, file["sitelons"].values, strict=True)
    return {
        "lat": file["lat"].values,
        "lon": file["lon"].values,
        "molarMass": molar_mass,
        "species": species,
        "sites": {site: {"lat": lat, "lon": lon} for site, lat, lon in places},
        "countries": {"mask": countries, "labels": file["countrynames"].values},
        "fields": {
            "flux": {
                "priorFlux": flux,
                "basis": basis,
                "firstIndex": int(basis.min()),
                "start": file.attrs["Start date"],
                "end": file.attrs["End date"],
            }
        },
    }


def _prior(file: xr.Dataset, attribute: str, **shared: Any) -> d.Distribution:
    """Reads `pdf,lognormal,mu,-2.09,sigma,2.04`, whose names and defaults are PyMC's."""
    text = file.attrs.get(attribute, "")
    words = [word.strip() for word in text.split(",")]
    p = dict(zip(words[::2], words[1::2], strict=False))
    family = p.pop("pdf", "").lower()
    p.pop("reparameterise", None)
    v = {key: float(value) for key, value in p.items() if value != "None"}
    mu, sigma = v.get("mu", 0.0), v.get("sigma", 1.0)
    bounds: dict[str, Any] = {
        side: v[side] for side in ("lower", "upper") if np.isfinite(v.get(side, np.inf))
    }
    match family, sorted(v.keys() - {"lower", "upper"}):
        case "normal" | "truncatednormal", [] | ["mu"] | ["sigma"] | ["mu", "sigma"]:
            return d.Normal(mu, sigma, **bounds, **shared)
        case "halfnormal", [] | ["sigma"]:
            return d.Normal(0, sigma, lower=0, **shared)
        case "lognormal", [] | ["mu"] | ["sigma"] | ["mu", "sigma"]:
            return d.LogNormal(log_mean=mu, log_sd=sigma, **shared)
        case "lognormal", ["stdev"] | ["mean", "stdev"]:
            return d.LogNormal(v.get("mean", 1.0), v["stdev"], **shared)
        case "uniform", []:
            return d.Uniform(v.get("lower", 0.0), v.get("upper", 1.0), **shared)
        case "exponential", ["lam"]:
            return d.Exponential(1 / v["lam"], **shared)
        case "gamma", ["alpha", "beta"]:
            return d.Gamma(v["alpha"], v["beta"], **shared)
        case "inversegamma", ["alpha", "beta"]:
            return d.InverseGamma(v["alpha"], v["beta"], **shared)
    raise ValueError(f"the file's attribute {attribute!r} is {text!r}, which is no known prior")
