"""Simulate the methane example: three towers, a month of weather, and a known true flux.

Run it with NumPy installed to write job.json, observations.csv and sensitivity.csv again.
"""

import json
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

HERE = Path(__file__).parent
RNG = np.random.default_rng(2024)
LAT = 50.25 + 0.5 * np.arange(8)
LON = 0.375 + 0.75 * np.arange(12)
TOWERS = {"West": (51.4, 1.9), "Centre": (52.7, 4.4), "East": (51.6, 7.1)}
TIMES = np.datetime64("2024-01-01T00:00") + np.timedelta64(6, "h") * np.arange(124)
MOLAR_MASS = 16.04
BACKGROUND_PPB = 1960.0
AIR_MOL_PER_M3 = 41.0

lat, lon = np.meshgrid(LAT, LON, indexing="ij")
area = (6.371e6**2 * np.radians(0.5) * np.radians(0.75)) * np.cos(np.radians(lat))
basis = (np.arange(8) // 2)[:, None] * 6 + np.arange(12) // 2
country = (lon > 4.5).astype(int)


def bump(at_lat: float, at_lon: float, width: float) -> Array:
    return np.exp(-((lat - at_lat) ** 2 + (0.62 * (lon - at_lon)) ** 2) / (2 * width**2))


def footprint(tower: tuple[float, float], bearing: float, speed: float, depth: float) -> Array:
    """Ppb at the tower for 1 mol/m2/s in each cell: a plume that fills the boundary layer."""
    north = (lat - tower[0]) * 111e3
    east = (lon - tower[1]) * 111e3 * np.cos(np.radians(tower[0]))
    upwind = north * np.cos(bearing) + east * np.sin(bearing)
    across = east * np.cos(bearing) - north * np.sin(bearing)
    spread = 25e3 + 0.25 * np.abs(upwind)
    shape = np.exp(-0.5 * (across / spread) ** 2) / (np.sqrt(2 * np.pi) * spread)
    reaches = 1 / (1 + np.exp(-upwind / 15e3))
    return 1e9 * area * shape * reaches / (speed * depth * AIR_MOL_PER_M3)


def wander(sd: float) -> Array:
    """Weather that changes over about a day."""
    smooth = np.convolve(RNG.normal(size=TIMES.size + 3), np.ones(4) / 2, mode="valid")
    return sd * smooth


prior_flux = np.round(6 + 30 * bump(51.7, 2.4, 0.5) + 22 * bump(52.4, 6.4, 0.6)) * 1e-9
# The inventory is too high in the west and too low in the east.
truth = np.tile([0.8, 0.7, 0.85, 1.2, 1.5, 1.25], 4) * RNG.lognormal(0, 0.12, 24)

bearings, speeds, depths = 4.2 + wander(1.6), 6 * np.exp(wander(0.3)), 600 * np.exp(wander(0.3))
sensitivity = np.array(
    [
        np.bincount(basis.ravel(), (footprint(tower, *weather) * prior_flux).ravel())
        for tower in TOWERS.values()
        for weather in zip(bearings, speeds, depths, strict=True)
    ]
).round(3)
sites = np.repeat(list(TOWERS), TIMES.size)
model_error = np.repeat([3.0, 2.0, 4.0], TIMES.size)
values = BACKGROUND_PPB + sensitivity @ truth + RNG.normal(0, np.hypot(1, model_error))

gg_per_year = prior_flux * area * MOLAR_MASS * 365 * 86400 / 1e9
weights = np.array([np.bincount(basis.ravel(), (gg_per_year * (country == c)).ravel()) for c in (0, 1)])


def column(name: str) -> dict[str, str]:
    return {"file": "observations.csv", "variable": name}


job = {
    "name": "Methane from three towers, January 2024 (simulated)",
    "sensitivity": {"flux": {"file": "sensitivity.csv"}},
    "observations": {
        "values": column("ch4"),
        "sd": 1,
        "offset": "background",
        "site": column("site"),
        "time": column("time"),
        "units": "ppb",
    },
    "priors": {
        "flux": {"distribution": "lognormal", "mean": 1, "sd": 0.5},
        "background": {"distribution": "normal", "mean": 1955, "sd": 10, "units": "ppb"},
        "sigma": {"distribution": "uniform", "lower": 0.1, "upper": 20, "per": ["site"], "units": "ppb"},
    },
    "modelError": {"sd": "sigma"},
    "totals": {
        name: {"weights": {"flux": row.round(2).tolist()}, "units": "Gg/yr"}
        for name, row in zip(("west", "east"), weights, strict=True)
    },
    "grid": {
        "lat": LAT.tolist(),
        "lon": LON.tolist(),
        "molarMass": MOLAR_MASS,
        "countries": {"mask": country.tolist(), "labels": ["West", "East"]},
        "fields": {"flux": {"priorFlux": prior_flux.round(12).tolist(), "basis": basis.tolist()}},
    },
    "sampling": {"seed": 1},
}

# One line for each innermost list or object.
text = re.sub(r"[\[{][^\[\]{}]*[\]}]", lambda m: json.dumps(json.loads(m[0])), json.dumps(job, indent=2))
(HERE / "job.json").write_text(text + "\n")
np.savetxt(HERE / "sensitivity.csv", sensitivity, fmt="%g", delimiter=",")
rows = (f"{s},{t}Z,{v:.1f}\n" for s, t, v in zip(sites, np.tile(TIMES, 3), values, strict=True))
(HERE / "observations.csv").write_text("site,time,ch4\n" + "".join(rows))
print("west and east, Gg/yr: prior", weights.sum(axis=1).round(), "true", (weights @ truth).round())
