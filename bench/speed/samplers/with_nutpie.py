"""nutpie on the PyMC model, with its diagonal or its low-rank metric."""

from __future__ import annotations

import time
from contextlib import suppress

import nutpie

from speed.model import Model
from speed.problem import Problem
from speed.samplers.chain import Chain, Request, Sampler
from speed.samplers.with_pymc import build

# nutpie's default for the diagonal metric. The low-rank one defaults to twice as many.
_WARMUP = 400


def prepare(problem: Problem) -> Sampler:
    model = Model(problem)
    start = {name: v.start for name, v in model.variables.items()}
    compiled = nutpie.compile_pymc_model(build(model), backend="numba", initial_points=start)

    def sample(request: Request) -> Chain:
        running = nutpie.sample(
            compiled,
            draws=request.draws,
            tune=_WARMUP,
            chains=1,
            cores=1,
            seed=request.seed,
            low_rank_modified_mass_matrix=request.peer == "nutpie-low-rank",
            blocking=False,
            progress_bar=False,
        )
        began = time.perf_counter()
        # The public wait would add the conversion of the trace to its time.
        with suppress(TimeoutError):
            running._sampler.wait(request.cap)
        seconds = time.perf_counter() - began
        trace = running.wait() if seconds < request.cap else running.abort()
        if "posterior" not in trace or not trace.posterior.sizes.get("draw"):
            return Chain(seconds)
        # It does not time its warm-up, so the time is shared out by gradients.
        tuning, drawing = (
            float(group["n_steps"].sum())
            for group in (trace.warmup_sample_stats, trace.sample_stats)
        )
        warmup = seconds * tuning / (tuning + drawing)
        base = {name: trace.posterior[name].values[0] for name in model.variables}
        divergences = int(trace.sample_stats["diverging"].sum())
        return Chain(warmup, seconds - warmup, model.values(base), divergences)

    return sample
