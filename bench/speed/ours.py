"""Runs a problem on Backwind, with default settings."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np

import backwind
from backwind._documents import map_files
from local_server import Server, running
from speed import generate
from speed.measures import describe_draws, peak_memory
from speed.problem import Problem

_WARM_SECONDS = 30
_COMPILING_SECONDS = 6
_LONG_SECONDS = 20
_SEEDS = 5
# Five short runs span a second, and one burst of a neighbour's load would decide their median.
_SHORT_SECONDS = 0.5
_SEEDS_IF_SHORT = 51


class Backwind:
    def __init__(self, server: Server, seed: int) -> None:
        self.server, self.seed = server, seed
        self.client = backwind.Client(server.url, progress=False)
        self._solved: set[str] = set()

    def job(self, problem: Problem, **sampling: Any) -> dict[str, Any]:
        """The job with its files uploaded, and none of its own settings for the sampler."""
        ids: dict[str, str] = {}

        def upload(name: str) -> str:
            if name not in ids:
                ids[name] = self.client.upload(problem.path(name))
            return ids[name]

        return dict(map_files(problem.job, upload)) | {"sampling": {"seed": self.seed, **sampling}}

    def _warm_up(self, seconds: float) -> None:
        """Lets the JVM compile both engines, on other problems than those measured."""
        start = time.perf_counter()
        jobs = [
            self.job(generate.problem(name, seed))
            for name in generate.SMALL
            for seed in (1001, 1002)
        ]
        for seed in count():
            for job in jobs:
                self.solve(job | {"sampling": {"seed": seed}})
            if time.perf_counter() - start > seconds:
                return

    def solve(self, job: dict[str, Any]) -> backwind.Result:
        return self.client.submit(job).result(allow_unconverged=True)

    def _compiled_runs(self, job: dict[str, Any], start: float) -> list[backwind.Result]:
        """As for the peers, compiling is left out: the JVM does it during the first runs."""
        seeds = ({"sampling": {"seed": seed}} for seed in count(self.seed + 1))
        timed = [next(seeds) for _ in range(_SEEDS)]
        while time.perf_counter() - start < _COMPILING_SECONDS:
            self.solve(job | next(seeds))
        results = [self.solve(job | seed) for seed in timed]
        if min(map(_seconds, results)) < _SHORT_SECONDS:
            results += [self.solve(job | next(seeds)) for _ in range(_SEEDS_IF_SHORT - _SEEDS)]
        return results

    def measure(self, problem: Problem) -> dict[str, Any]:
        if not self._solved:
            self._warm_up(0 if problem.name in generate.SMALL else _WARM_SECONDS)
        first = problem.name.removesuffix(generate.AGAIN)
        if first != problem.name and first not in self._solved:
            self.solve(self.job(generate.problem(first, self.seed)))
        self._solved.add(problem.name)
        job = self.job(problem)
        with peak_memory(self.server.pid) as peak:
            start = time.perf_counter()
            first_run = self.client.submit(job).wait()
            from_post = time.perf_counter() - start
        results = [first_run.result(allow_unconverged=True)]
        first_seconds = _seconds(results[0])
        # An exact job is not repeated, since the server would answer from what it kept.
        if not problem.exact and first_seconds < _LONG_SECONDS:
            results = self._compiled_runs(job, start)
        result = results[0] if problem.exact else sorted(results, key=_rate)[len(results) // 2]
        run: dict[str, Any] = {"seconds": _seconds(result), **peak}
        run["size"] = result.statistics["observationsUsed"], len(result.summary(*job["priors"]))
        if problem.exact:
            table = result.summary(*job["priors"], *job.get("totals", {}))
            run["secondsFromPost"] = from_post
            # Nothing is kept between jobs with fewer rows than unknowns, so this solves afresh.
            if any(len(prior.get("correlation", [])) > 1 for prior in job["priors"].values()):
                run["secondsWithoutSds"] = _seconds(self.solve(job | {"marginalSds": False}))
            return run | {"mean": table["mean"].to_numpy(), "sd": table["sd"].to_numpy()}
        draws = np.concatenate([result.array(f"draws.{name}") for name in job["priors"]], axis=2)
        run["unconverged"] = sum(each.job.status == "unconverged" for each in results)
        run["firstSeconds"] = first_seconds
        run["allSeconds"] = [_seconds(each) for each in results]
        return run | describe_draws(draws) | {"divergences": result.statistics["divergences"]}


def _seconds(result: backwind.Result) -> float:
    return float(result.provenance["solveSeconds"])


def _rate(result: backwind.Result) -> float:
    """A job whose conditions fix every variable has no ESS."""
    return float(result.statistics["minEss"] or 0) / _seconds(result)


@contextmanager
def started(seed: int) -> Iterator[Backwind]:
    with running() as server:
        yield Backwind(server, seed)
