"""Simulate the methane example: six towers, a month of weather, and a known true flux.

The borders are real. The towers, the weather and all emissions are made up.
Run it with NumPy installed to write job.json and the CSV files again.
"""

import json
import re
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

HERE = Path(__file__).parent
BORDERS = HERE / "../../src/main/resources/static/borders/countries-50m.json"
RNG = np.random.default_rng(2024)
LAT = 47.125 + 0.25 * np.arange(33)
LON = 2.2 + 0.4 * np.arange(56)
TIMES = np.datetime64("2024-01-01T00:00") + np.timedelta64(6, "h") * np.arange(124)
# How far the truth is from the prior in each country.
COUNTRIES = {
    "Netherlands": 1.35,
    "Belgium": 1.1,
    "Luxembourg": 1.0,
    "Germany": 0.8,
    "Czechia": 1.0,
    "Poland": 1.3,
}
# Latitude, longitude, and the sd in ppb of what the transport model misses.
TOWERS = {
    "Dune": (52.3, 5.9, 5.0),
    "Ridge": (50.2, 7.6, 3.0),
    "Heath": (52.9, 11.3, 3.0),
    "Forest": (49.2, 13.4, 2.0),
    "Plain": (52.4, 18.2, 3.0),
    "Foothill": (50.3, 21.0, 5.0),
}
# Latitude, longitude, width in degrees, and peak in nmol/m2/s.
SOURCES = [
    (51.7, 5.4, 0.45, 30),
    (50.9, 3.8, 0.35, 18),
    (52.7, 8.0, 0.6, 20),
    (51.3, 7.0, 0.3, 20),
    (48.3, 11.6, 0.7, 13),
    (51.4, 12.8, 0.5, 8),
    (50.1, 14.6, 0.4, 9),
    (50.1, 18.8, 0.35, 34),
    (52.3, 17.2, 0.6, 9),
    (52.7, 21.8, 0.7, 11),
]
MOLAR_MASS = 16.04
BACKGROUND_PPB = 1985.0
AIR_MOL_PER_M3 = 41.0

lat, lon = np.meshgrid(LAT, LON, indexing="ij")
area = (6.371e6**2 * np.radians(0.25) * np.radians(0.4)) * np.cos(np.radians(lat))


def cells_of_countries() -> dict[str, NDArray[np.bool_]]:
    """A cell is in a country if a ray west of its centre crosses an odd number of its borders."""
    world = json.loads(BORDERS.read_text())
    scale, shift = world["transform"]["scale"], world["transform"]["translate"]
    cells = {}
    for shape in world["objects"]["countries"]["geometries"]:
        crossings = np.zeros(lat.shape, int)
        for index in map(int, re.findall(r"-?\d+", str(shape["arcs"]))):
            arc = np.cumsum(world["arcs"][max(index, ~index)], axis=0) * scale + shift
            for (x0, y0), (x1, y1) in pairwise(arc):
                if (
                    y0 != y1
                    and max(y0, y1) > LAT[0]
                    and min(y0, y1) <= LAT[-1]
                    and abs(x1 - x0) < 180
                ):
                    crossings += ((y0 > lat) != (y1 > lat)) & (
                        x0 + (lat - y0) * (x1 - x0) / (y1 - y0) < lon
                    )
        cells[shape["properties"]["name"]] = crossings % 2 == 1
    # Russia's border is cut at 180 degrees, where the ray would miscount.
    cells["Russia"] = (lat > 54.3) & (lon > 19.9) & (lon < 22.8)
    return cells


def footprint(
    tower: tuple[float, float, float], bearing: float, speed: float, depth: float
) -> Array:
    """Ppb at the tower for 1 mol/m2/s in each cell: a plume that fills the boundary layer."""
    north = (lat - tower[0]) * 111e3
    east = (lon - tower[1]) * 111e3 * np.cos(np.radians(tower[0]))
    upwind = north * np.cos(bearing) + east * np.sin(bearing)
    across = east * np.cos(bearing) - north * np.sin(bearing)
    spread = 25e3 + 0.25 * np.abs(upwind)
    shape = np.exp(-0.5 * (across / spread) ** 2) / (np.sqrt(2 * np.pi) * spread)
    reaches = np.exp(-np.abs(upwind) / 500e3) / (1 + np.exp(-upwind / 15e3))
    return np.asarray(1e9 * area * shape * reaches / (speed * depth * AIR_MOL_PER_M3))


def wander(sd: float) -> Array:
    """Weather that changes over about two days."""
    window = np.hanning(12)
    return np.asarray(
        sd * np.convolve(RNG.normal(size=TIMES.size + 11), window, "valid") / np.linalg.norm(window)
    )


cells = cells_of_countries()
land = np.any(list(cells.values()), axis=0)
country = np.select([cells[name] for name in COUNTRIES], range(len(COUNTRIES)), -1)
peaks = sum(
    peak * np.exp(-((lat - y) ** 2 + (0.62 * (lon - x)) ** 2) / (2 * width**2))
    for y, x, width, peak in SOURCES
)
prior_flux = 1e-9 * (land * (4 + peaks) * RNG.lognormal(0, 0.15, lat.shape)).round(1)

# Regions are blocks of cells, cut at the borders, and larger outside the six countries.
side = np.where(country < 0, 11, 6)
rows, columns = np.indices(lat.shape)
keys = np.stack([country, rows // side, columns // side], axis=-1).reshape(-1, 3)
regions, basis = np.unique(keys, axis=0, return_inverse=True)
basis = basis.reshape(lat.shape)
truth = np.array([*COUNTRIES.values(), 1.0])[regions[:, 0]] * RNG.lognormal(0, 0.15, len(regions))

bearings, speeds, depths = 4.4 + wander(1.5), 5 * np.exp(wander(0.3)), 550 * np.exp(wander(0.3))
sensitivity = np.array(
    [
        np.bincount(basis.ravel(), (footprint(tower, *weather) * prior_flux).ravel())
        for tower in TOWERS.values()
        for weather in zip(bearings, speeds, depths, strict=True)
    ]
).round(2)
sites = np.repeat(list(TOWERS), TIMES.size)
model_error = np.repeat([tower[2] for tower in TOWERS.values()], TIMES.size)
values = BACKGROUND_PPB + sensitivity @ truth + RNG.normal(0, np.hypot(1, model_error))


def column(name: str) -> dict[str, str]:
    return {"file": "observations.csv", "variable": name}


job = {
    "name": "Methane from six towers, January 2024 (simulated)",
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
        "flux": {"distribution": "lognormal", "mean": 1, "sd": 0.5, "units": "× prior"},
        "background": {"distribution": "normal", "mean": 1980, "sd": 10, "units": "ppb"},
        "sigma": {
            "distribution": "uniform",
            "lower": 0.1,
            "upper": 20,
            "per": ["site"],
            "units": "ppb",
        },
    },
    "modelError": {"sd": "sigma"},
    "grid": {
        "lat": LAT.tolist(),
        "lon": LON.round(1).tolist(),
        "molarMass": MOLAR_MASS,
        "species": "ch4",
        "sites": {name: {"lat": y, "lon": x} for name, (y, x, _) in TOWERS.items()},
        "countries": {"mask": {"file": "countries.csv"}, "labels": list(COUNTRIES)},
        "fields": {
            "flux": {
                "priorFlux": {"file": "prior-flux.csv"},
                "basis": {"file": "basis.csv"},
                "start": "2024-01-01",
                "end": "2024-02-01",
            }
        },
    },
    "sampling": {"seed": 1},
}

# One line for each innermost list or object.
text = json.dumps(job, indent=2)
text = re.sub(
    r"[\[{][^\[\]{}]*[\]}]", lambda m: json.dumps(json.loads(m[0]), ensure_ascii=False), text
)
(HERE / "job.json").write_text(text + "\n", encoding="utf-8")
matrices = {
    "sensitivity": sensitivity,
    "prior-flux": prior_flux,
    "basis": basis,
    "countries": country,
}
for name, matrix in matrices.items():
    np.savetxt(HERE / f"{name}.csv", matrix, fmt="%g", delimiter=",")
lines = (
    f"{s},{t}Z,{v:.1f}\n"
    for s, t, v in zip(sites, np.tile(TIMES, len(TOWERS)), values, strict=True)
)
(HERE / "observations.csv").write_text("site,time,ch4\n" + "".join(lines))

gg_per_year = prior_flux * area * MOLAR_MASS * 365 * 86400 / 1e9
for index, name in enumerate(COUNTRIES):
    prior, true = (
        round((scale * gg_per_year)[country == index].sum()) for scale in (1, truth[basis])
    )
    print(f"{name}: prior {prior} Gg/yr, true {true} Gg/yr")
