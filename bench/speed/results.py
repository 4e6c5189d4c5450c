"""Each measurement in a file of its own, so that any one can be taken again alone."""

from __future__ import annotations

import json
import platform
import shlex
import sys
import time
from pathlib import Path
from typing import Any

import psutil

from speed.peers import CORES
from speed.problem import HOME

Run = dict[str, Any]
_FOLDER = HOME / "results"


def save(section: str, problem: str, peer: str, run: Run) -> None:
    path = _FOLDER / section / problem / f"{peer}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    record = run | {"command": _command(), "hardware": _hardware(), "at": time.time()}
    path.write_text(json.dumps(record, default=lambda array: array.tolist()))
    brief = {key: value for key, value in run.items() if key not in ("mean", "sd", "error")}
    print(f"{problem} {peer}: {brief}", flush=True)


def load(section: str) -> dict[str, dict[str, Run]]:
    """By problem, then by peer."""
    found: dict[str, dict[str, Run]] = {}
    for path in sorted((_FOLDER / section).glob("*/*.json")):
        found.setdefault(path.parent.name, {})[path.stem] = json.loads(path.read_text())
    return found


def _command() -> str:
    """With folders by their role, since their paths mean nothing on another machine."""
    words = sys.argv[1:]
    roles = {"--jobs": "JOBS", "--data": "DATA"}
    shown = [roles.get(before, word) for before, word in zip(["", *words], words, strict=False)]
    return shlex.join(["bench/run", *shown])


def _hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    processor = names[0] if names else platform.machine()
    flags = next((line.split() for line in lines if line.startswith("flags")), [])
    processor += " (AVX-512)" if "avx512f" in flags else " (AVX2)" if "avx2" in flags else ""
    memory = psutil.virtual_memory().total / 2**30
    return f"{CORES} cores of {processor}, {memory:.0f} GiB, {platform.system()}"
