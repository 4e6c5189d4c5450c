"""The service around the solvers: latency, rate, uploads, fairness, and every other route."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from backwind import RequestError
from linear import endless
from speed import generate
from speed.measures import peak_memory
from speed.ours import Backwind
from speed.problem import Problem

_SMALL = {
    "sensitivity": {"temperature": [[2.0], [2.5]]},
    "observations": {"values": [41, 49], "sd": [1, 2]},
    "priors": {"temperature": {"distribution": "normal", "mean": 20, "sd": 2}},
}
_SMALL_SAMPLED = _SMALL | {"engine": "mcmc"}
_WAIT = {"Prefer": "wait=60"}
_CLIENTS = 8


def _timed(action: Callable[[], Any]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _small_job(http: httpx.Client, job: dict[str, Any] = _SMALL) -> None:
    """From the POST to the result in hand."""
    status = http.post("/v1/inversions", json=job, headers=_WAIT).raise_for_status().json()
    http.get(f"/v1/inversions/{status['id']}/result").raise_for_status()


def _rate(url: str, seconds: float) -> float:
    def count(http: httpx.Client) -> int:
        done = 0
        with http:
            while time.perf_counter() < start + seconds:
                _small_job(http)
                done += 1
        return done

    clients = [httpx.Client(base_url=url, timeout=120) for _ in range(_CLIENTS)]
    start = time.perf_counter()
    with ThreadPoolExecutor(_CLIENTS) as pool:
        return sum(pool.map(count, clients)) / (time.perf_counter() - start)


def _upload_speed(http: httpx.Client, megabytes: int) -> float:
    with tempfile.TemporaryFile() as file:
        np.save(file, np.random.default_rng().random((megabytes * 125, 1000)))
        file.seek(0)
        files = {"file": ("jacobian.npy", file)}
        return megabytes / _timed(lambda: http.post("/v1/files", files=files).raise_for_status())


def figures(ours: Backwind, quick: bool) -> dict[str, str]:
    """Needs a server that has run nothing yet."""
    url, found = ours.server.url, {}
    with httpx.Client(base_url=url, timeout=600) as http, peak_memory(ours.server.pid) as peak:

        def latencies(count: int, job: dict[str, Any] = _SMALL) -> Any:
            return 1000 * np.array([_timed(partial(_small_job, http, job)) for _ in range(count)])

        first = latencies(1)[0]
        towers = generate.problem("small-towers" if quick else "towers-2000x200", ours.seed)
        job = ours.job(towers)
        sampled = [_timed(partial(ours.solve, job)) for _ in range(3)]
        _rate(url, 1 if quick else 8)
        median, slow = np.percentile(latencies(20 if quick else 200), [50, 95])
        found["Small job, POST to result: median, 95th percentile"] = f"{median:.1f}, {slow:.1f} ms"
        rate = _rate(url, 1 if quick else 10)
        found[f"Small jobs sustained, from {_CLIENTS} clients"] = f"{rate:.0f} a second"
        found["First small job after start-up"] = f"{first:.0f} ms"
        found[f"First `{towers.name}` after start-up, and the third"] = (
            f"{sampled[0]:.2f}, {sampled[2]:.2f} s"
        )
        megabytes = 10 if quick else 500
        found[f"Upload of {megabytes} MB"] = f"{_upload_speed(http, megabytes):.0f} MB/s"

        latencies(10, _SMALL_SAMPLED)
        for count in (1, 4, 20):
            long = [ours.client.submit(endless("Long")) for _ in range(count)]
            while long[0].status == "queued":
                time.sleep(0.05)
            short = [np.median(latencies(10, small)) for small in (_SMALL, _SMALL_SAMPLED)]
            if any(each.status not in ("queued", "running") for each in long):
                raise RuntimeError("a long job ended before the small ones had passed it")
            found[f"Small job behind {count} long: median, exact and sampled"] = (
                f"{short[0]:.0f}, {short[1]:.0f} ms"
            )
            for each in reversed(long):
                each.cancel()
                each.wait()

        pair = [ours.job(towers, seed=seed, targetEss=1000 if quick else 4000) for seed in (1, 2)]
        in_turn = _timed(lambda: [ours.solve(each) for each in pair])
        together = _timed(lambda: [job.wait() for job in [ours.client.submit(j) for j in pair]])
        found["Two jobs at once, and in turn"] = f"{together:.2f}, {in_turn:.2f} s"
    found["Peak memory during all of these"] = f"{peak['gigabytes']:.2f} GB"
    return found


def _with_grid(ours: Backwind, problem: Problem) -> dict[str, Any]:
    """A map of 300 × 400 cells and 20 countries, as large as a European domain's."""
    job = ours.job(problem)
    regions = problem.parts(problem.job["sensitivity"]["flux"])[0].shape[1]
    cell = np.arange(120_000).reshape(300, 400)
    field = {"priorFlux": np.full(cell.shape, 1e-9), "basis": cell * regions // cell.size}
    job["grid"] = {
        "lat": np.linspace(20, 70, 300),
        "lon": np.linspace(-40, 40, 400),
        "molarMass": 16.04,
        "countries": {"mask": cell % 400 // 20, "labels": [f"C{k:02}" for k in range(20)]},
        "fields": {"flux": field | {"start": "2020-01-01", "end": "2021-01-01"}},
    }
    job.pop("totals")
    return job


def routes(ours: Backwind, problem: Problem) -> Iterator[tuple[str, float | str]]:
    """Each route's time on its first call for a job, which includes any queued work."""
    job, client = _with_grid(ours, problem), ours.client
    handles = []
    yield "POST /v1/inversions", _timed(lambda: handles.append(client.submit(job)))
    handle = handles[0].wait()
    result = handle.result(allow_unconverged=True)
    path = f"/v1/inversions/{handle.id}"
    reads = ["", "/job", "/bundle", "/result", "/result.csv", "/result.nc", "/maps"]
    reads += ["/paris/flux.nc", "/paris/concentration.nc", "/diagnostics", "/arrays"]
    arrays = ["covariance", "averagingKernel", "draws.flux", "fit.posterior", "fit.upper95"]
    reads += [f"/arrays/{name}?format=npy" for name in arrays] + ["/arrays/fit.residual"]
    with tempfile.TemporaryDirectory() as scratch:

        def get(route: str) -> Callable[[], Any]:
            # Each has its own file: the time to overwrite a large one would count for the next.
            into = Path(tempfile.mkdtemp(dir=scratch), "body")
            return partial(client._http.request, "GET", route, into=into, headers=_WAIT)

        actions = {f"GET …{route}": get(path + route) for route in reads} | {
            "GET /v1/inversions": get("/v1/inversions"),
            "GET /v1/files": get("/v1/files"),
            "POST …/queries": partial(result.query, quantities={"ratio": "flux[0] / flux[1]"}),
            "POST /v1/queries": partial(
                client.query, {"a": result}, correlation=0, quantities={"sum": "sum(a.countries)"}
            ),
            "DELETE …": handle.delete,
        }
        for name, action in actions.items():
            try:
                yield name, _timed(action)
            except RequestError as error:
                print(f"{name}: {error}")
                yield name, f"HTTP {error.status}"
