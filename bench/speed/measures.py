"""What is measured in the same way of Backwind and of the peers."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import psutil


def describe_draws(draws: Any) -> dict[str, Any]:
    """The least bulk or tail ESS of chain × draw × element, and the means with their errors."""
    import arviz

    data = arviz.convert_to_dataset(draws)
    ess = np.minimum(*(arviz.ess(data, method=method)["x"].values for method in ("bulk", "tail")))
    return {
        "ess": float(ess.min()),
        "draws": list(draws.shape[:2]),
        "mean": draws.mean(axis=(0, 1)),
        "error": draws.std(axis=(0, 1)) / np.sqrt(ess),
    }


@contextmanager
def peak_memory(pid: int) -> Iterator[dict[str, float]]:
    """The process's greatest resident memory in GB, less the pages of files that it maps."""
    process, peak, stop = psutil.Process(pid), {"gigabytes": 0.0}, threading.Event()

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            while True:
                memory = process.memory_info()
                own = (memory.rss - getattr(memory, "shared", 0)) / 1e9
                peak["gigabytes"] = max(peak["gigabytes"], own)
                if stop.wait(0.05):
                    return

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        stop.set()
        watcher.join()
