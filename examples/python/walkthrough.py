"""From footprints and a flux map to country totals, maps and PARIS files, on simulated data.

    pip install "./python[plot]"
    python examples/python/walkthrough.py [output folder]

It needs a running server, at BACKWIND_URL or on local port 8080.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import backwind

out = Path(sys.argv[1] if len(sys.argv) > 1 else "walkthrough-output")
out.mkdir(parents=True, exist_ok=True)
rng = np.random.default_rng(1)

# 1. Make up what would come from an inventory, a transport model and two towers.
#    In truth the west emits 40% more than the inventory says, and the east 20% less.
lat = xr.DataArray(np.arange(48.25, 56, 0.5), dims="lat").pipe(lambda a: a.assign_coords(lat=a))
lon = xr.DataArray(np.arange(0.25, 12, 0.5), dims="lon").pipe(lambda a: a.assign_coords(lon=a))
cities = sum(np.exp(-((lat - y) ** 2) - (lon - x) ** 2 / 2) for y, x in [(51, 3), (53, 9)])
inventory = (4e-9 + 3e-8 * cities).assign_attrs(units="mol m-2 s-1", species="ch4")
country = xr.broadcast(lat, lon >= 6)[1].astype(int)
countries = xr.Dataset({"country": country, "name": ("ncountries", ["West", "East"])})
true_flux = inventory * xr.where(country, 0.8, 1.4)
towers = {"AAA": (52.0, 4.0), "BBB": (52.0, 8.0)}


def footprint(tower: str, month: str) -> xr.DataArray:
    """A plume upwind of the tower, every four hours."""
    time = pd.date_range(month, periods=168, freq="4h")
    wind = xr.DataArray(rng.uniform(0, 2 * np.pi, len(time)), {"time": time})
    offset = 0.6 * (lon - towers[tower][1]) + 1j * (lat - towers[tower][0])
    angle = xr.apply_ufunc(np.angle, offset * np.exp(-1j * wind))
    plume = 0.15 * np.exp(-2 * angle**2) / (0.3 + abs(offset))
    return plume.assign_attrs(units="(mol/mol)/(mol/m2/s)")


def measure(footprints: dict[str, xr.DataArray]) -> pd.DataFrame:
    signals = {site: (fp * true_flux).sum(["lat", "lon"]) for site, fp in footprints.items()}
    ppb = 1e9 * pd.concat(
        {site: each.to_series() for site, each in signals.items()}, names=["site"]
    )
    return (1950 + ppb + rng.normal(0, 3, len(ppb))).rename("ch4").reset_index()


# 2. Turn the footprints into a sensitivity over regions, and describe the job.
def job_for(month: str, basis: int | xr.DataArray) -> dict:
    footprints = {tower: footprint(tower, month) for tower in towers}
    table = measure(footprints)
    sensitivity, grid = backwind.from_footprints(
        footprints, inventory, basis=basis, countries=countries
    )
    return {
        "name": f"Walk-through, {month}",
        "sensitivity": {"flux": sensitivity},
        "observations": {
            "values": table["ch4"],
            "sd": 1.0,
            "site": table["site"],
            "time": table["time"],
            "offset": "background",
            "units": "ppb",
        },
        "priors": {
            "flux": backwind.LogNormal(mean=1, sd=0.5),
            "background": backwind.Normal(mean=1945, sd=10, units="ppb"),
            "sigma": backwind.Uniform(lower=0.1, upper=20, per="site"),
        },
        "model_error": {"sd": "sigma"},
        "grid": grid,
        "sampling": {"seed": 1},
    }


# 3. Solve it, and see how far the answer can be trusted.
client = backwind.Client()
job = job_for("2024-01", basis=24)
january = client.invert(job)
print(january, january.diagnostics(), sep="\n\n")

# 4. Ask the stored posterior a new question.
print(january.query(quantities={"westIsLarger": "countries['West'] > countries['East']"}))

# 5. See what the prior's width does to the totals. The members share the uploaded files.
ensemble = client.map(
    {
        sd: job | {"priors": job["priors"] | {"flux": backwind.LogNormal(1, sd)}}
        for sd in (0.25, 0.4)
    }
)
print(ensemble.summary("countries")[["mean", "sd"]])

# 6. Carry January's posterior into February, on the same regions.
job = job_for("2024-02", basis=job["grid"]["fields"]["flux"]["basis"])
job["priors"]["flux"] = january.as_prior("flux", inflate=1.2)
february = client.invert(job)
print(february)

# 7. Save the figures and files.
for kind in ("estimates", "fit", "maps"):
    february.plot(kind).savefig(out / f"{kind}.png")
february.to_netcdf(out / "result.nc")
february.to_paris(out / "flux.nc", out / "concentration.nc", averaging="PT4H")
february.job.save_bundle(out / "bundle.zip")
