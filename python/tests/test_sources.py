"""Jobs from footprints and from RHIME's output."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose

import backwind as bw

RNG = np.random.default_rng(0)
LAT, LON = 50.25 + 0.5 * np.arange(6), -1.75 + 0.5 * np.arange(8)
TIMES = pd.date_range("2020-01-30", periods=20, freq="6h")
FOOTPRINT = xr.DataArray(
    RNG.exponential(size=(6, 8, 20)),
    {"lat": LAT, "lon": LON, "time": TIMES},
    attrs={"units": "(mol/mol)/(mol/m2/s)"},
)
FLUX = xr.DataArray(
    RNG.exponential(1e-9, (6, 8)),
    {"lat": LAT, "lon": LON},
    attrs={"units": "mol/m2/s", "species": "ch4"},
)
SIGNAL = 1e9 * (FOOTPRINT * FLUX).sum(["lat", "lon"])
BAND = np.sin(np.radians(LAT + 0.25)) - np.sin(np.radians(LAT - 0.25))
KG_PER_YEAR = FLUX.values * (6371e3**2 * np.radians(0.5) * BAND)[:, None] * 365 * 86400 * 16.043e-3
EAST = FLUX.copy(data=np.broadcast_to(LON > 0, (6, 8)).astype(int)).drop_attrs(deep=False)


def relabelled(array: xr.DataArray, factor: float, units: str) -> xr.DataArray:
    return array.copy(data=array.values * factor).assign_attrs(units=units)


@pytest.mark.parametrize(
    ("footprint", "flux"),
    [
        (FOOTPRINT, FLUX[::-1].T.rename(lat="latitude", lon="longitude")),
        (FOOTPRINT, FLUX.assign_coords(lon=LON + 360 + 3e-5)),
        (FOOTPRINT, FLUX.reindex(lat=np.r_[LAT[0] - 0.5, LAT]).expand_dims(time=TIMES[-1:])),
        (FOOTPRINT, FLUX.reindex(lon=-1.875 + 0.25 * np.arange(16), method="nearest")),
        (FOOTPRINT, relabelled(FLUX, 16.043e-3, "kg m-2 s-1")),
        (FOOTPRINT, relabelled(FLUX, 16.043 * 365 * 86400, "t/km2/yr")),
        (relabelled(FOOTPRINT, 1, "ppm / (umol m-2 s-1)"), FLUX),
        (relabelled(FOOTPRINT, 1, "m2 s mol-1"), relabelled(FLUX, 1e9, "1e-9 mol m^-2 s^-1")),
    ],
)
def test_grids_and_units_are_aligned(footprint: xr.DataArray, flux: xr.DataArray) -> None:
    sensitivity, grid = bw.from_footprints(footprint, flux, basis=7)
    assert sensitivity.shape == (20, 7)
    assert_allclose(sensitivity.sum("region"), SIGNAL, rtol=1e-9)
    assert_allclose(grid["fields"]["flux"]["priorFlux"], FLUX, rtol=1e-9)


@pytest.mark.parametrize("lon", [LON % 360, (LON + 360) % 360 - 180])
def test_a_grid_may_cross_the_seam_of_its_longitudes(client: bw.Client, lon: Any) -> None:
    flux = FLUX.assign_coords(lon=lon % 360)
    sensitivity, grid = bw.from_footprints(FOOTPRINT.assign_coords(lon=lon), flux, basis=7)
    assert_allclose(sensitivity.sum("region"), SIGNAL, rtol=1e-9)
    result = client.invert(
        sensitivity={"flux": sensitivity},
        observations={"sd": 1},
        priors={"flux": bw.Normal(1, 1)},
        grid=grid,
    )
    assert_allclose(result.summary("countries")["prior_mean"], KG_PER_YEAR.sum())


@pytest.mark.parametrize("form", ["table", "coordinates", "index"])
def test_a_networks_rows_pair_by_site_and_time(client: bw.Client, form: str) -> None:
    other = relabelled(FOOTPRINT[::-1], 3, FOOTPRINT.units).assign_coords(lat=LAT)
    h, _ = bw.from_footprints({"A": FOOTPRINT, "B": other}, FLUX, basis=1)
    y = (2 * h.sum("region")).sortby("time")
    table = y.to_dataframe("y").reset_index(drop=True)
    observations: dict[str, Any] = {
        "table": {"values": table["y"], "site": table["site"], "time": table["time"]},
        "coordinates": {"values": y},
        "index": {"values": table.set_index(["time", "site"])["y"]},
    }[form]
    result = client.invert(
        sensitivity={"flux": h}, observations=observations | {"sd": 1}, priors={"flux": bw.Flat()}
    )
    assert_allclose(result["flux"].mean, 2)


def test_the_sea_is_no_country() -> None:
    countries = xr.Dataset({"country": EAST - 1, "name": ("index", ["East", "Elsewhere"])})
    found = bw.from_footprints(FOOTPRINT, FLUX, countries=countries).grid["countries"]
    assert list(found["labels"]) == ["East"]
    assert_allclose(found["fractions"], [EAST])
    with pytest.raises(ValueError, match="count from 0"):
        bw.from_footprints(FOOTPRINT, FLUX, countries=countries.assign(country=EAST + 1))


def test_regions_are_finest_where_the_signal_is() -> None:
    flux = FLUX.copy(data=np.where(np.arange(48).reshape(6, 8) == 19, 1e-6, 1e-9))
    basis = bw.from_footprints(FOOTPRINT, flux, basis=8).grid["fields"]["flux"]["basis"].values
    assert (basis == basis[2, 3]).sum() == 1


def test_a_flux_that_changes() -> None:
    months = pd.Index(pd.to_datetime(["2020-01-01", "2020-02-01"]), name="time")
    flux = xr.concat([FLUX, relabelled(FLUX, 2, "mol/m2/s")], months)
    sensitivity, grid = bw.from_footprints(FOOTPRINT, flux)
    assert_allclose(sensitivity.sum("region"), SIGNAL * TIMES.month.values)
    assert_allclose(grid["fields"]["flux"]["priorFlux"], FLUX * (2 + 3 * 2) / 5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"flux": FLUX[:4]}, "covers lat"),
        ({"flux": relabelled(FLUX, 1, "kg/yr")}, "does not convert"),
        ({"flux": FLUX.where(FLUX > 1e-10)}, "missing values"),
        ({"footprints": FOOTPRINT.drop_attrs()}, "no units"),
        ({"footprints": {"A": FOOTPRINT, "B": FOOTPRINT[1:]}}, "another grid"),
        ({"basis": 49}, "48 cells"),
    ],
)
def test_doubtful_inputs_are_refused(change: dict[str, Any], message: str) -> None:
    arguments: dict[str, Any] = {"footprints": FOOTPRINT, "flux": FLUX, **change}
    with pytest.raises(ValueError, match=message):
        bw.from_footprints(**arguments)


@pytest.mark.parametrize("several", [False, True])
def test_footprints_to_country_totals(client: bw.Client, several: bool) -> None:
    countries = xr.Dataset({"country": EAST + 1, "name": ("n", ["OCEAN", "West", "East"])})
    footprints = {"A": FOOTPRINT[..., :12], "B": FOOTPRINT[..., 8:]} if several else FOOTPRINT
    h, grid = bw.from_footprints(footprints, FLUX, basis=EAST + 1, countries=countries)
    result = client.invert(
        sensitivity={"flux": h},
        observations={"values": h.values @ [2, 0.5], "sd": 1e-6, "time": h["time"]},
        priors={"flux": bw.Normal(1, 1)},
        grid=grid,
    )
    assert result["countries"].labels == ["West", "East"]
    expected = [2 * KG_PER_YEAR[:, :4].sum(), 0.5 * KG_PER_YEAR[:, 4:].sum()]
    assert_allclose(result["countries"].mean, expected, rtol=1e-6)
    assert_allclose(result.maps()["posterior"][0], FLUX * xr.where(EAST, 0.5, 2), rtol=1e-5)


def rhime_file(path: Path) -> Path:
    """RHIME's layout, with a boundary sensitivity that is in mol/mol but labelled as ppb."""
    h = bw.from_footprints(FOOTPRINT, FLUX, basis=EAST).sensitivity.values
    ppb = {"units": "1e-09 mol/mol"}
    values = h @ [1.3, 0.8] + 1900 + 5 * (np.arange(20) % 2) + RNG.normal(0, 1, 20)
    xr.Dataset(
        {
            "Yobs": ("nmeasure", values, ppb),
            "Yerror": ("nmeasure", np.ones(20), ppb),
            "min_model_error": ("nmeasure", np.full(20, 1.5), ppb),
            "Yoffmean": ("nmeasure", np.arange(20) % 2),
            "Ytime": ("nmeasure", TIMES),
            "xsensitivity": (("nmeasure", "nparam"), h, ppb),
            "bcsensitivity": (("nmeasure", "nBC"), np.full((20, 1), 1900e-9), ppb),
            "siteindicator": ("nmeasure", np.arange(20.0) % 2),
            "sigmafreqindex": ("nmeasure", np.arange(20) // 10),
            "sitenames": ("nsite", ["MHD", "TAC"]),
            "sitelats": ("nsite", [51.0, 52.0]),
            "sitelons": ("nsite", [-1.0, 1.0]),
            "fluxapriori": FLUX,
            "basisfunctions": EAST + 1.0,
            "countrydefinition": EAST,
        },
        {"countrynames": ["IRL", "GBR"]},
        {
            "Start date": "2020-01-30",
            "End date": "2020-02-04",
            "Emissions Prior": "pdf,lognormal,mu,-0.125,sigma,0.5",
            "BCs Prior": "pdf,truncatednormal,mu,1.0,sigma,0.01,lower,0.0",
            "Model error Prior": "pdf,uniform,lower,0.01,upper,0.1",
            "Offset Prior": "pdf,normal,mu,0,sigma,10",
        },
    ).to_netcdf(path)
    return path


def test_rhime_to_paris_files_that_fluxie_reads(client: bw.Client, tmp_path: Path) -> None:
    from fluxie.io import read_model_output

    path = rhime_file(tmp_path / "rhime.nc")
    settings: dict[str, Any] = {"scale": "modelled", "power": 1.99, "species": "CH4"}
    with pytest.raises(bw.RequestError, match="boundary"):
        client.invert(bw.from_rhime(path, **settings))
    job = bw.from_rhime(path, **settings, boundary_units="mol/mol")
    result = client.invert(job, sampling={"seed": 1})
    prior = [KG_PER_YEAR[:, :4].sum(), KG_PER_YEAR[:, 4:].sum()]
    assert_allclose(result.summary("countries")["prior_mean"], prior, rtol=1e-6)
    assert (abs(result["flux"].mean - [1.3, 0.8]) < 4 * result["flux"].sd).all()
    assert (result["bias"].labels, len(result["sigma"].labels)) == (["TAC"], 4)

    folder = tmp_path / "Backwind" / "ch4"
    folder.mkdir(parents=True)
    stem = "Backwind_NAME_EUROPE_ch4_monthly"
    result.to_paris(folder / f"{stem}.nc", folder / f"{stem}_concentrations.nc")
    flux, concentration = (
        read_model_output(tmp_path, kind, "ch4", ["Backwind_NAME_EUROPE"], period="monthly")[
            "Backwind_NAME_EUROPE"
        ]
        for kind in ("flux", "concentration")
    )
    totals = flux["flux_total_posterior_country"].sel(country=["IRL", "GBR"])[0]
    assert_allclose(totals, result["countries"].mean, rtol=1e-6)
    observed = np.sort(concentration["mf_observed"].values)
    assert_allclose(observed, 1e-9 * np.sort(job["observations"]["values"]), rtol=1e-6)
