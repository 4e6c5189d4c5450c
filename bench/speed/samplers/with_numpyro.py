"""NumPyro's NUTS in float32."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax.scipy.special import gammaln
from numpyro.infer import NUTS, init_to_value

from speed.model import Model, Variable
from speed.problem import Problem
from speed.samplers.chain import WARMUP, Chain, Request, Sampler, clocked

# Iterations between two looks at the clock.
_BLOCK = 10


def _base(v: Variable) -> Any:
    if v.family == "uniform":
        return dist.Uniform(jnp.zeros(v.size), 1)
    if v.family == "gamma":
        return dist.Gamma(jnp.asarray(v.shape))
    if v.lower is not None:
        return dist.TruncatedNormal(low=jnp.asarray(v.lower))
    return dist.Normal(jnp.zeros(v.size))


def _scan(step: Any, sequences: list[Any]) -> Any:
    def body(state: Any, row: Any) -> Any:
        outputs = step(*row, *state)
        return outputs[:2], outputs[2:]

    return jax.lax.scan(body, (0.0, 1.0), [jnp.asarray(each) for each in sequences])[1]


def prepare(problem: Problem) -> Sampler:
    model = Model(problem)

    def dot(matrix: Any, vector: Any) -> Any:
        return jnp.asarray(matrix, jnp.float32) @ vector

    def density() -> None:
        base = {name: numpyro.sample(name, _base(v)) for name, v in model.variables.items()}
        numpyro.factor("likelihood", model.log_likelihood(jnp, base, dot, gammaln, _scan))

    start = {name: jnp.asarray(v.start, jnp.float32) for name, v in model.variables.items()}
    kernel = NUTS(density, init_strategy=init_to_value(values=start))
    initial = kernel.init(jax.random.PRNGKey(0), WARMUP, model_args=(), model_kwargs={})
    constrain = jax.vmap(kernel.postprocess_fn((), {}))

    def iteration(state: Any, _: None) -> Any:
        state = kernel.sample(state, (), {})
        return state, (state.z, state.diverging)

    block = jax.jit(lambda state: jax.lax.scan(iteration, state, length=_BLOCK))
    # Twice, since the first call's state has weaker types than the rest, and compiles apart.
    jax.block_until_ready(block(block(initial)[0]))

    def sample(request: Request) -> Chain:
        def blocks() -> Iterator[Any]:
            state = initial._replace(rng_key=jax.random.PRNGKey(request.seed))
            while True:
                state, drawn = block(state)
                yield jax.block_until_ready(drawn)

        chain, kept = clocked(blocks(), WARMUP // _BLOCK, request.draws // _BLOCK, request.cap)
        if kept:
            z, diverging = jax.tree.map(lambda *parts: np.concatenate(parts), *kept)
            chain.values = model.values({k: np.asarray(v, float) for k, v in constrain(z).items()})
            chain.divergences = int(diverging.sum())
        return chain

    return sample
