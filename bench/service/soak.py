"""Run many jobs through one process, and watch its heap and native memory. Linux only.

usage: python bench/service/soak.py [JOBS]
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Node, check_answer, exact_job, npy, sampled_job, site

HEAP_MB = 256
ROUNDS = 10


def run(node: Node, i: int) -> None:
    """Most jobs are exact; some are sampled, bring a new file, or are asked for an array."""
    reading = 1 + i % 100 / 100
    job = sampled_job(reading) if i % 20 == 0 else exact_job(reading)
    if i % 10 == 1:
        job = exact_job(reading, {"file": node.upload(f"H{i}.npy", npy((2, 1))).json()["id"]})
    job_id = node.submit(job, Prefer="wait=60").json()["id"]
    check_answer(node.result(job_id), reading)
    if i % 10 < 2:
        assert node.call("GET", f"/v1/inversions/{job_id}/arrays/covariance").status == 200


def measure(pid: int) -> tuple[float, float, int]:
    """Live heap and resident memory outside the heap, in MB, and open files."""
    histogram = subprocess.run(
        ["jcmd", str(pid), "GC.class_histogram"], capture_output=True, text=True, check=True
    )
    resident = re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
    return (
        int(histogram.stdout.split()[-1]) / 2**20,
        int(resident) / 1024 - HEAP_MB,
        len(os.listdir(f"/proc/{pid}/fd")),
    )


def main(jobs: int) -> None:
    with site() as here, ThreadPoolExecutor(4) as pool:
        # A heap that is resident from the start, so that any growth is outside it.
        node = here.node(f"-Xms{HEAP_MB}m", f"-Xmx{HEAP_MB}m", "-XX:+AlwaysPreTouch").ready()
        print(" jobs  live heap MB  outside the heap MB  open files")
        step = jobs // ROUNDS
        for done in range(step, jobs + 1, step):
            list(pool.map(lambda i: run(node, i), range(done - step, done)))
            print(
                "{:5}  {:12.1f}  {:19.0f}  {:10}".format(done, *measure(node.process.pid)),
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
