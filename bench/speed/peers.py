"""Runs the peers, each in processes of its own."""

from __future__ import annotations

import os
import pickle
import select
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np

from speed.measures import describe_draws, peak_memory
from speed.problem import HOME, Problem, Unsupported
from speed.samplers.chain import Request

FRAMEWORKS = {
    "numpyro": "numpyro",
    "nutpie": "nutpie",
    "nutpie-low-rank": "nutpie",
    "pymc": "pymc",
    "cmdstan": "cmdstan",
    "openghg-inversions": "rhime",
}
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_COMPILE_SECONDS = 1800
_FEW = 400
_LEAST_DRAWS = 50
# One run's least ESS is a noisy figure, as Backwind's is, so short runs are repeated too.
_SHORT_SECONDS = 5
_SEEDS_IF_SHORT = 11


class Worker:
    def __init__(self, framework: str, problem: Problem, core: int | None = None) -> None:
        python = HOME / "rhime/bin/python" if framework == "rhime" else sys.executable
        names = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"]
        settings = {} if core is None else dict.fromkeys(names, "1")
        settings["PYTENSOR_FLAGS"] = f"base_compiledir={HOME}/compiled/{framework == 'rhime':d}"
        with (HOME / "peers.log").open("ab") as log:
            self.process = subprocess.Popen(
                [python, "-m", "speed.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | settings,
                start_new_session=True,
            )
        self.send((framework, problem, core))

    def send(self, value: Any) -> None:
        assert self.process.stdin
        pickle.dump(value, self.process.stdin)
        self.process.stdin.flush()

    def receive(self, timeout: float) -> Any:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], timeout)[0]:
            raise TimeoutError(f"no answer in {timeout:.0f} s")
        try:
            reply = pickle.load(self.process.stdout)
        except EOFError:
            raise ChildProcessError(f"it failed: see {HOME / 'peers.log'}") from None
        if isinstance(reply, Unsupported):
            raise reply
        return reply

    def __enter__(self) -> Worker:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def solve(peer: str, problem: Problem, cap: float) -> dict[str, Any]:
    with Worker(peer, problem) as worker, peak_memory(worker.process.pid) as peak:
        try:
            return dict(worker.receive(cap)) | peak
        except Unsupported as error:
            return {"unsupported": str(error)}
        except TimeoutError:
            return {"capped": cap}


def sample(
    peers: Sequence[str], problem: Problem, cap: float, seed: int, cores: int = CORES
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Runs peers of one framework, which compiles once, with a chain on each core."""
    with ExitStack() as stack:
        framework = FRAMEWORKS[peers[0]]
        workers = [stack.enter_context(Worker(framework, problem, core)) for core in range(cores)]
        try:
            for worker in workers:
                worker.receive(_COMPILE_SECONDS)
        except Unsupported as error:
            yield from ((peer, {"unsupported": str(error)}) for peer in peers)
            return
        for peer in peers:
            draws = max(2000 // CORES, 250)
            run = _run(workers, peer, draws, seed, cap)
            # A short run understates the least ESS, so it is repeated at length if the cap allows.
            while run.get("ess", _FEW) < _FEW and "capped" not in run:
                room = 0.9 * (cap - run["warmupSeconds"]) / run["samplingSeconds"]
                if (times := min(1000 / run["ess"], room, 20)) < 2:
                    break
                draws = int(draws * times)
                run = _run(workers, peer, draws, seed, cap)
            if "capped" not in run and seconds(run) < _SHORT_SECONDS:
                seeds = range(seed + 1, seed + _SEEDS_IF_SHORT)
                runs = [run, *(_run(workers, peer, draws, other, cap) for other in seeds)]
                runs.sort(key=lambda each: each.get("ess", 0) / seconds(each))
                run = runs[len(runs) // 2]
            yield peer, run


def seconds(run: dict[str, Any]) -> float:
    """The time of a sampler's run, as it was measured."""
    return float(run["warmupSeconds"] + run.get("samplingSeconds", 0))


def _run(workers: list[Worker], peer: str, draws: int, seed: int, cap: float) -> dict[str, Any]:
    for k, worker in enumerate(workers):
        worker.send(Request(peer, draws, 1000 * seed + k, cap))
    chains = [worker.receive(cap + _COMPILE_SECONDS) for worker in workers]
    # Means over the chains, as if no core ever waited for another.
    warmup = float(np.mean([chain.warmup_seconds for chain in chains]))
    lengths = [0 if chain.values is None else len(chain.values) for chain in chains]
    run: dict[str, Any] = {"warmupSeconds": warmup}
    if min(lengths) < 0.98 * draws:
        run["capped"] = cap
    if min(lengths) >= _LEAST_DRAWS:
        # Draws beyond the shortest chain's are dropped, and so is their time.
        each = [chain.sampling_seconds / len(chain.values) for chain in chains]
        run["samplingSeconds"] = float(np.mean(each)) * min(lengths)
        run["divergences"] = sum(chain.divergences for chain in chains)
        run |= describe_draws(np.stack([chain.values[: min(lengths)] for chain in chains]))
    return run
