"""Checks the server at BACKWIND_URL against a folder of reference cases, with two seeds.

usage: references.py FOLDER
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SAMPLED = ["real-*", "posteriordb-*", "network-*"]

# The mass of Tacolneston's second mode and its standard error, by thermodynamic integration.
REMOTE_MASS, REMOTE_ERROR = 0.199, 0.004
# In the valley between the two modes.
VALLEY = 100


def read(path: Path) -> Json:
    return json.loads(path.read_text())


def split_tacolneston(cases: dict[str, tuple[Json, Json]]) -> None:
    """Its reference chains never visited a second mode, which docs/benchmarks.md describes.

    The reference's bounds are therefore applied, all and unchanged, to the prior cut off at the
    valley. The job as given must find the other mode's mass, to five standard errors.
    """
    job, reference = cases.pop("real-tacolneston")
    priors = job["priors"] | {"flux": job["priors"]["flux"] | {"upper": VALLEY}}
    cases["real-tacolneston-first-mode"] = job | {"priors": priors}, reference

    variance = REMOTE_MASS * (1 - REMOTE_MASS) / job["sampling"]["targetEss"]
    margin = 5 * math.sqrt(variance + REMOTE_ERROR**2)
    mass = {
        "path": ["quantities", "remote", "mean"],
        "low": [REMOTE_MASS - margin],
        "high": [REMOTE_MASS + margin],
    }
    cases["real-tacolneston-second-mode"] = (
        job | {"quantities": {"remote": f"flux[59] > {VALLEY}"}},
        {"engine": "mcmc", "checks": [mass]},
    )


def check(source: Path, cases: dict[str, tuple[Json, Json]], patterns: list[str]) -> None:
    with tempfile.TemporaryDirectory() as work:
        for name, (job, expected) in cases.items():
            folder = Path(work, name)
            folder.mkdir()
            (folder / "job.json").write_text(json.dumps(job))
            (folder / "expected.json").write_text(json.dumps(expected))
        url = os.environ["BACKWIND_URL"]
        command = [source / "check-cases", "--url", url, "--cases", work, *patterns]
        subprocess.run(command, check=True)


def main() -> None:
    source = Path(sys.argv[1])
    cases = {
        folder.name: (read(folder / "job.json"), read(folder / "expected.json"))
        for folder in (source / "cases").iterdir()
    }
    split_tacolneston(cases)
    check(source, cases, ["*"])
    for job, _ in cases.values():
        job["sampling"] = job.get("sampling", {}) | {"seed": 2}
    check(source, cases, SAMPLED)


if __name__ == "__main__":
    main()
