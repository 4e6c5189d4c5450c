"""openghg-inversions' own model and step methods: NUTS for the scalings, slices for sigma."""

from __future__ import annotations

from typing import Any

import numpy as np
import xarray as xr

# It sets PyTensor's precision, so it must come before PyMC.
from openghg_inversions.hbmcmc.inversion_pymc import build_inferpymc_model, pm

from speed.model import Model
from speed.problem import Problem, Unsupported
from speed.samplers.chain import Request, Sampler
from speed.samplers.with_pymc import stepping


def prepare(problem: Problem) -> Sampler:
    model, job = Model(problem), problem.job
    model.check_plain_lognormals()
    families = {name: v.family for name, v in model.variables.items() if v.lower is None}
    usual = {"flux": "lognormal", "boundary": "normal", "sigma": "uniform"}
    if families != usual or model.of != ["flux"] or job["priors"]["sigma"]["per"][0] != "site":
        raise Unsupported("a model other than RHIME's usual one")
    flux, boundary, sigma = model.variables.values()
    rows = job["observations"]
    site = np.unique(problem.array(rows["site"]), return_inverse=True)[1]
    periods = sigma.size // (site.max() + 1)
    vectors = {
        "mf": problem.array(rows["values"]),
        "mf_error": model.sd,
        "min_error": np.full(len(site), model.floor),
        "site_indicator": site,
        "sigma_freq_index": sigma.index % periods,
    }
    inputs = xr.Dataset(
        {name: ("nmeasure", values) for name, values in vectors.items()}
        | {
            "H": (("region", "nmeasure"), model.matrices["flux"].T),
            "H_bc": (("bc_region", "nmeasure"), model.matrices["boundary"].T),
        },
        {"nmeasure": np.arange(len(site)), "bc_region": np.arange(boundary.size)},
    )
    built = build_inferpymc_model(
        inputs,
        xprior={
            "pdf": "lognormal",
            "mu": flux.shift.item(0),
            "sigma": flux.scale.item(0),
            "reparameterise": True,
        },
        bcprior={"pdf": "normal", "mu": boundary.shift.item(0), "sigma": boundary.scale.item(0)},
        sigprior={
            "pdf": "uniform",
            "lower": sigma.shift.item(0),
            "upper": sigma.shift.item(0) + sigma.scale.item(0),
        },
        pollution_events_from_obs=model.scale == "observed",
        power=2.0,
    )

    def steps(request: Request) -> Any:
        latent = [variable for variable in built.free_RVs if variable.name != "sigma"]
        with built:
            methods = [
                pm.NUTS(latent, rng=request.seed),
                pm.Slice([built["sigma"]], rng=request.seed),
            ]
        return built.initial_point(request.seed), pm.CompoundStep(methods)

    def values(drawn: Any) -> Any:
        return np.hstack(
            [drawn[name].reshape(len(drawn[name]), -1) for name in ("x", "bc", "sigma")]
        )

    return stepping(built, steps, values)
