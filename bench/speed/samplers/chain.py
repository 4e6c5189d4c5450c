"""What a peer's chain is asked for, and what it gives."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

# Half of what NumPyro, PyMC and Stan default to, which favours them at an ESS of 1,000.
WARMUP = 500


@dataclass(frozen=True)
class Request:
    peer: str
    draws: int
    seed: int
    cap: float


@dataclass
class Chain:
    """`values` is draw × element, and None if the cap came during the warm-up."""

    warmup_seconds: float
    sampling_seconds: float = 0.0
    values: Any = None
    divergences: int = 0


Sampler = Callable[[Request], Chain]


def clocked(
    iterations: Iterator[Any], warmup: int, draws: int, cap: float
) -> tuple[Chain, list[Any]]:
    """Runs a sampler's iterations until there are enough or the time is up, and keeps the draws."""
    start = time.perf_counter()
    chain, kept = Chain(0.0), []
    for count, iteration in enumerate(iterations, 1):
        elapsed = time.perf_counter() - start
        if count <= warmup:
            chain.warmup_seconds = elapsed
        else:
            chain.sampling_seconds = elapsed - chain.warmup_seconds
            kept.append(iteration)
        if count == warmup + draws or elapsed > cap:
            break
    return chain, kept
