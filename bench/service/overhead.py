"""Time the service around the engines: small jobs, uploads, the queue and the first job.

usage: python bench/service/overhead.py
"""

import random
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from harness import ENDLESS_JOB, Json, exact_job, random_npy, site


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def usual_job(rows: int = 1000, unknowns: int = 100, target_ess: int = 1000) -> Json:
    rng = random.Random(1)
    sensitivity = [[round(rng.random() ** 8, 4) for _ in range(unknowns)] for _ in range(rows)]
    return {
        "sensitivity": {"flux": sensitivity},
        "observations": {"values": [sum(row) + rng.gauss(0, 1) for row in sensitivity], "sd": 0.1},
        "priors": {
            "flux": {"distribution": "lognormal", "mean": 1, "sd": 0.5},
            "sigma": {"distribution": "uniform", "lower": 0.1, "upper": 10},
        },
        "modelError": {"sd": "sigma"},
        "sampling": {"seed": 1, "targetEss": target_ess},
    }


def main() -> None:
    with site() as here, ThreadPoolExecutor(8) as pool:
        node = here.node().ready()
        usual, small = partial(node.solve, usual_job()), partial(node.solve, exact_job(1))
        first, *later = (seconds(usual) for _ in range(6))
        print(f"first sampled job: {first:.2f} s; median of the next five: {statistics.median(later):.2f} s")

        def many(count: int) -> None:
            list(pool.map(lambda _: small(), range(count)))

        many(2000)
        print(f"small jobs from 8 callers: {2000 / seconds(partial(many, 2000)):.0f} a second")
        times = sorted(1000 * seconds(small) for _ in range(200))
        print(f"small job, POST to result: median {times[100]:.1f} ms, 95th percentile {times[190]:.1f} ms")

        rates = [500 / seconds(partial(node.upload, "H.npy", random_npy(500))) for _ in range(3)]
        print("uploads of 500 MB, in MB/s:", ", ".join(f"{rate:.0f}" for rate in rates))

        longer = partial(node.solve, usual_job(target_ess=20_000))
        longer()
        in_turn = seconds(longer) + seconds(longer)
        together = seconds(lambda: list(pool.map(lambda _: longer(), range(2))))
        print(f"two sampled jobs: {in_turn:.2f} s in turn, {together:.2f} s together")

        for _ in range(4):
            node.submit(ENDLESS_JOB)
        time.sleep(1)
        behind = statistics.median(1000 * seconds(small) for _ in range(50))
        print(f"small job behind four endless ones: median {behind:.1f} ms")


if __name__ == "__main__":
    main()
