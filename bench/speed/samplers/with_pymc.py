"""The model in PyMC, and PyMC's own NUTS on it, compiled by Numba."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt

from speed.model import Model, Variable
from speed.problem import Problem
from speed.samplers.chain import WARMUP, Chain, Request, Sampler, clocked

# A smaller matrix stays in the cache, where float32 gains less than the casts cost.
_LEAST_FOR_FLOAT32 = 20_000


def _base(v: Variable) -> Any:
    if v.family == "uniform":
        return pm.Uniform(v.name, 0, 1, shape=v.size)
    if v.family == "gamma":
        return pm.Gamma(v.name, v.shape, 1)
    if v.lower is not None:
        return pm.TruncatedNormal(v.name, 0, 1, lower=v.lower)
    return pm.Normal(v.name, shape=v.size)


def _dot(matrix: Any, vector: Any) -> Any:
    if matrix.size < _LEAST_FOR_FLOAT32:
        return pt.dot(matrix, vector)
    return pt.dot(matrix.astype("float32"), vector.astype("float32")).astype("float64")


def _scan(step: Any, sequences: list[Any]) -> Any:
    start = [pt.constant(value, dtype="float64") for value in (0, 1)]
    tensors = [pt.as_tensor(each) for each in sequences]
    return pytensor.scan(step, tensors, [*start, None, None], return_updates=False)[2:]


def build(model: Model) -> pm.Model:
    with pm.Model() as built:
        base = {name: _base(v) for name, v in model.variables.items()}
        pm.Potential("likelihood", model.log_likelihood(pt, base, _dot, pt.gammaln, _scan))
    return built


def stepping(
    built: pm.Model, steps: Callable[[Request], Any], values: Callable[[Any], Any]
) -> Sampler:
    """Drives PyMC's step methods without `pm.sample`'s bookkeeping, so that a cap can stop them.

    `steps` gives a start and a method; `values` turns the model's draws into the job's.
    """
    outputs = built.unobserved_value_vars
    constrain = built.compile_fn(outputs, inputs=built.value_vars, on_unused_input="ignore")

    def sample(request: Request) -> Chain:
        start, step = steps(request)
        step.step(start)  # Numba compiles on the first call.

        def iterations() -> Iterator[Any]:
            point = start
            for count in range(WARMUP + request.draws):
                if count == WARMUP:
                    step.stop_tuning()
                point, statistics = step.step(point)
                yield point, statistics[0]["diverging"]

        chain, kept = clocked(iterations(), WARMUP, request.draws, request.cap)
        if kept:
            drawn = zip(*(constrain(point) for point, _ in kept), strict=True)
            chain.values = values(
                {v.name: np.array(d) for v, d in zip(outputs, drawn, strict=True)}
            )
            chain.divergences = sum(bool(diverging) for _, diverging in kept)
        return chain

    return sample


def prepare(problem: Problem) -> Sampler:
    model = Model(problem)
    built = build(model)

    def steps(request: Request) -> Any:
        points, step = pm.init_nuts(
            init="jitter+adapt_diag",
            model=built,
            random_seed=request.seed,
            initvals={name: v.start for name, v in model.variables.items()},
            compile_kwargs={"mode": "NUMBA"},
        )
        return points[0], step

    return stepping(built, steps, model.values)
