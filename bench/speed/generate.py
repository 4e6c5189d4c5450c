"""The benchmark's own problems, each made from a seed and kept as a job folder."""

from __future__ import annotations

import json
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from numpy.random import Generator
from scipy.signal import lfilter

from speed.problem import HOME, Problem

START = np.datetime64("2020-01-01T00:00:00")
HOUR = np.timedelta64(1, "h")
Job = dict[str, Any]


def _saver(folder: Path) -> Callable[[str, Any], dict[str, str]]:
    def save(name: str, array: Any) -> dict[str, str]:
        if scipy.sparse.issparse(array):
            scipy.sparse.save_npz(folder / f"{name}.npz", array, compressed=False)
            return {"file": f"{name}.npz"}
        np.save(folder / f"{name}.npy", array)
        return {"file": f"{name}.npy"}

    return save


def _plumes(rng: Generator, places: Any, towers: Any, direction: Any) -> Any:
    """The sensitivity of each row to each place upwind of its tower, on a unit square."""
    offset = (places[None, :] - towers[:, None]).astype(np.complex64)
    distance = np.abs(offset) + 0.03
    angle = np.angle(offset * np.exp(-1j * direction[:, None]).astype(np.complex64))
    width = rng.uniform(0.3, 0.7, (len(towers), 1)).astype(np.float32)
    mixing = rng.lognormal(0, 0.5, (len(towers), 1)).astype(np.float32)
    plume = mixing * np.exp(-0.5 * (angle / width) ** 2 - distance) / distance
    return np.where(plume > 0.01, plume, np.float32(0))


def _places(rng: Generator, count: int) -> Any:
    return rng.uniform(size=count) + 1j * rng.uniform(size=count)


def _hierarchical(_: Any) -> Job:
    return {
        "flux": {"distribution": "lognormal", "logMean": 0, "logSd": "spread"},
        "spread": {"distribution": "uniform", "lower": 0.1, "upper": 2},
    }


def _pooled(_: Any) -> Job:
    return {
        "flux": {"distribution": "lognormal", "logMean": "level", "logSd": "spread"},
        "level": {"distribution": "normal", "mean": 0, "sd": 1},
        "spread": {"distribution": "normal", "mean": 0, "sd": 1, "lower": 0},
    }


def _correlated(places: Any) -> Job:
    where = {"lat": list(50 + 10 * places.real), "lon": list(15 * places.imag)}
    correlation = [{"kernel": "exponential", "length": 100, **where}]
    return {"flux": {"distribution": "lognormal", "mean": 1, "sd": 1, "correlation": correlation}}


def _correlated_pooled(places: Any) -> Job:
    priors = _pooled(places)
    priors["flux"]["correlation"] = _correlated(places)["flux"]["correlation"]
    return priors


def _smooth(priors: Job) -> Job:
    priors["flux"]["correlation"][0].update(kernel="gaussian", length=150)
    return priors


def _smooth_pooled(places: Any) -> Job:
    return _smooth(_correlated_pooled(places))


def _smooth_wide(places: Any) -> Job:
    priors = _smooth(_correlated(places))
    priors["flux"]["sd"] = 4
    return priors


def network(
    rng: Generator,
    folder: Path,
    rows: int,
    regions: int,
    prior_sd: float = 1,
    other_priors: Callable[[Any], Job] = lambda _: {},
) -> Job:
    """Towers under a wandering wind, with lognormal fluxes and a model error for each site."""
    save = _saver(folder)
    sites = max(2, round(rows**0.5 / 7))
    site, step = np.arange(rows) % sites, np.arange(rows) // sites
    wind = lfilter([0.5], [1, -0.97], rng.normal(size=step[-1] + 1))
    direction = wind[step] + rng.normal(0, 0.3, rows)
    emission = rng.lognormal(0, 1, regions)
    towers = (0.2 + 0.2j + 0.6 * _places(rng, sites))[site]
    places = _places(rng, regions)
    flux = _plumes(rng, places, towers, direction) * emission.astype(np.float32)
    flux *= 40 / flux.sum(axis=1).mean()
    edges = np.maximum(np.cos(direction[:, None] - np.arange(4) * np.pi / 2), 0) ** 2
    log_variance = np.log1p(prior_sd**2)
    signal = flux @ rng.lognormal(-log_variance / 2, log_variance**0.5, regions)
    error = np.hypot(2, rng.uniform(0.15, 0.4, sites)[site] * signal)
    values = signal + 1900 * edges @ rng.normal(1, 0.02, 4) + rng.normal(0, error)
    return {
        "sensitivity": {"flux": save("flux", flux), "boundary": save("boundary", 1900 * edges)},
        "observations": {
            "values": save("values", values),
            "sd": 2,
            "site": save("site", np.char.add("S", site.astype(str))),
            "time": save("time", (START + 4 * HOUR * step).astype(str)),
            "units": "ppb",
        },
        "priors": {
            "flux": {"distribution": "lognormal", "mean": 1, "sd": prior_sd},
            "boundary": {"distribution": "normal", "mean": 1, "sd": 0.02},
            "sigma": {"distribution": "uniform", "lower": 0.05, "upper": 1, "per": ["site"]},
            **other_priors(places),
        },
        "modelError": {"sd": "sigma", "scale": "modelled", "of": ["flux"]},
        "totals": {"all": {"weights": {"flux": save("emission", emission)}}},
    }


def sharp(rng: Generator, folder: Path, rows: int, regions: int) -> Job:
    """Rows so unlike one another that the fluxes can fit them all, whatever the model error."""
    save = _saver(folder)
    flux = rng.exponential(size=(rows, regions)) * (rng.random((rows, regions)) < 0.4)
    values = rng.normal(flux @ rng.lognormal(-0.1, 0.45, regions), 2.5)
    return {
        "sensitivity": {"flux": save("flux", flux)},
        "observations": {
            "values": save("values", values),
            "sd": 1.5,
            "site": save("site", np.char.add("S", (np.arange(rows) % 6).astype(str))),
        },
        "priors": {
            "flux": {"distribution": "lognormal", "mean": 1, "sd": 0.5},
            "sigma": {"distribution": "uniform", "lower": 0.1, "upper": 9, "per": ["site"]},
        },
        "modelError": {"sd": "sigma"},
        "totals": {"all": {"weights": {"flux": save("emission", np.ones(regions))}}},
    }


def _gaussian(rng: Generator, folder: Path, sensitivity: Any, signal: Any, columns: int) -> Job:
    save = _saver(folder)
    sd = rng.uniform(0.5, 1.5, len(signal)) * signal.std()
    countries = np.arange(columns) * 10 // columns == np.arange(10)[:, None]
    return {
        "sensitivity": {"flux": sensitivity},
        "observations": {"values": save("values", rng.normal(signal, sd)), "sd": save("sd", sd)},
        "priors": {"flux": {"distribution": "normal", "mean": 1, "sd": 0.5}},
        "totals": {"countries": {"weights": {"flux": save("countries", countries.astype(float))}}},
    }


def satellite(rng: Generator, folder: Path, rows: int, columns: int, files: int = 1) -> Job:
    """A dense Jacobian: float64 in one file, or float32 in several."""
    truth = rng.normal(1, 0.5, columns)
    names, signals = [], []
    for k in range(files):
        block = rng.standard_exponential(
            (rows // files, columns), np.float64 if files == 1 else np.float32
        )
        block *= block
        names.append(_saver(folder)(f"jacobian-{k}", block)["file"])
        signals.append(block @ truth.astype(block.dtype))
    sensitivity = {"file": names[0]} if files == 1 else {"files": names}
    return _gaussian(rng, folder, sensitivity, np.concatenate(signals).astype(float), columns)


def again(rng: Generator, folder: Path) -> Job:
    """The files of the problem that it is named after, with another prior and weight."""
    text = (folder.with_name(folder.name.removesuffix(AGAIN)) / "job.json").read_text()
    job: Job = json.loads(text)
    job["priors"]["flux"]["sd"] = rng.uniform(0.2, 0.4)
    job["observations"]["weight"] = 0.25
    return job


def sparse(rng: Generator, folder: Path, rows: int, columns: int) -> Job:
    """Each row sees 100 neighbouring columns at most."""
    width = min(100, columns // 4)
    first = np.sort(rng.integers(0, columns - width + 1, rows))
    matrix = _banded(rng.exponential(size=(rows, width)), first, columns)
    signal = matrix @ rng.normal(1, 0.5, columns)
    return _gaussian(rng, folder, _saver(folder)("jacobian", matrix), signal, columns)


def grid_scale(rng: Generator, folder: Path, rows: int, cells: int, steps: int) -> Job:
    """A flux for each cell and step with a Kronecker prior. A row sees the five steps before it."""
    save = _saver(folder)
    places, towers = _places(rng, cells), _places(rng, 20)[np.arange(rows) % 20]
    direction = rng.uniform(0, 2 * np.pi, rows)
    seen = [0.01 + _plumes(rng, places, towers, direction + 0.2 * k) / (5 - k) for k in range(5)]
    matrix = _banded(np.hstack(seen), np.arange(rows) * (steps - 4) // rows * cells, cells * steps)
    signal = matrix @ rng.normal(1, 0.5, cells * steps).astype(np.float32)
    job = _gaussian(rng, folder, save("jacobian", matrix), signal.astype(float), cells * steps)
    times = (START + 24 * HOUR * np.arange(steps)).astype(str)
    lat, lon = save("lat", 40 + 20 * places.imag), save("lon", 30 * places.real)
    job["priors"]["flux"]["correlation"] = [
        {"kernel": "exponential", "length": "P5D", "time": save("steps", times)},
        {"kernel": "exponential", "length": 200, "lat": lat, "lon": lon},
    ]
    return job


def _banded(values: Any, first: Any, columns: int) -> Any:
    rows, width = values.shape
    indices = first.astype(np.int32)[:, None] + np.arange(width, dtype=np.int32)
    starts = np.arange(rows + 1, dtype=np.int32) * width
    return scipy.sparse.csr_array((values.ravel(), indices.ravel(), starts), (rows, columns))


AGAIN = "-again"
MAKERS: dict[str, Callable[[Generator, Path], Job]] = {
    "towers-200x20": partial(network, rows=200, regions=20),
    "towers-1500x150-wide-prior": partial(network, rows=1500, regions=150, prior_sd=4),
    "towers-1500x600-hierarchical": partial(
        network, rows=1500, regions=600, other_priors=_hierarchical
    ),
    "towers-600x150-pooled": partial(network, rows=600, regions=150, other_priors=_pooled),
    "towers-200x400-pooled": partial(network, rows=200, regions=400, other_priors=_pooled),
    "towers-600x1500-correlated": partial(
        network, rows=600, regions=1500, other_priors=_correlated
    ),
    "towers-400x250-correlated-pooled": partial(
        network, rows=400, regions=250, other_priors=_correlated_pooled
    ),
    "towers-600x1500-correlated-pooled": partial(
        network, rows=600, regions=1500, other_priors=_correlated_pooled
    ),
    "towers-400x250-smooth-pooled": partial(
        network, rows=400, regions=250, other_priors=_smooth_pooled
    ),
    "towers-300x150-smooth-wide": partial(
        network, rows=300, regions=150, other_priors=_smooth_wide
    ),
    "towers-2000x200": partial(network, rows=2000, regions=200),
    "towers-1000x2000": partial(network, rows=1000, regions=2000),
    "towers-20000x2000": partial(network, rows=20_000, regions=2000),
    "sharp-120x1100": partial(sharp, rows=120, regions=1100),
    "satellite": partial(satellite, rows=100_000, columns=1600),
    "satellite" + AGAIN: again,
    "satellite-10k": partial(satellite, rows=10_000, columns=1600),
    "satellite-500k": partial(satellite, rows=500_000, columns=1600, files=5),
    "sparse": partial(sparse, rows=20_000, columns=4000),
    "grid-scale": partial(grid_scale, rows=5000, cells=3000, steps=60),
}
# These warm the server up, and check the benchmark itself in seconds.
SMALL: dict[str, Callable[[Generator, Path], Job]] = {
    "small-towers": partial(network, rows=120, regions=10),
    "small-satellite": partial(satellite, rows=2000, columns=300, files=2),
    "small-satellite" + AGAIN: again,
    "small-sparse": partial(sparse, rows=2000, columns=800),
    "small-grid": partial(grid_scale, rows=300, cells=200, steps=12),
}


def problem(name: str, seed: int) -> Problem:
    folder = HOME / "problems" / str(seed) / name
    data = problem(name.removesuffix(AGAIN), seed).folder if name.endswith(AGAIN) else folder
    if not (folder / "job.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
        (folder / "job.json").write_text(json.dumps((MAKERS | SMALL)[name](rng, folder), indent=1))
    return Problem(folder, data)
