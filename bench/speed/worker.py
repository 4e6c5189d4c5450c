"""A peer's process. It answers each pickled request on its input with a pickled reply."""

from __future__ import annotations

import importlib
import os
import pickle
import sys
from typing import Any

from speed import exact
from speed.problem import Unsupported


def main() -> None:
    # Whatever the libraries print goes to the log, and not among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def reply(value: Any) -> None:
        pickle.dump(value, replies)
        replies.flush()

    framework, problem, core = pickle.load(sys.stdin.buffer)
    try:
        if framework in exact.SOLVERS:
            reply(exact.timed(framework, problem))
            return
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, {sorted(os.sched_getaffinity(0))[core]})
        sampler = importlib.import_module(f"speed.samplers.with_{framework}").prepare(problem)
    except Unsupported as error:
        reply(error)
        return
    reply("compiled")
    while True:
        reply(sampler(pickle.load(sys.stdin.buffer)))


if __name__ == "__main__":
    main()
