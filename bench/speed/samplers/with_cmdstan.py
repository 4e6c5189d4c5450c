"""CmdStan's NUTS, compiled once for this processor and without range checks."""

from __future__ import annotations

import fcntl
import hashlib
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from speed.model import Model, Variable
from speed.problem import HOME, Problem, Unsupported
from speed.samplers.chain import WARMUP, Chain, Request, Sampler, clocked

_KINDS = ["logs", "normals", "truncateds", "uniforms", "gammas"]
_SAMPLER_COLUMNS = 7
_DIVERGENT = 5


def _kind(v: Variable) -> str:
    normal = "normals" if v.lower is None else "truncateds"
    return {"lognormal": "logs", "uniform": "uniforms", "gamma": "gammas"}.get(v.family, normal)


def executable() -> Path:
    prefix = (HOME / "cmdstan").resolve()
    if not prefix.exists():
        raise Unsupported("a machine without micromamba, which installs CmdStan")
    source = Path(__file__).with_name("inversion.stan").read_bytes()
    program = prefix / f"inversion_{hashlib.sha256(source).hexdigest()[:12]}"
    with (prefix / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            program.with_suffix(".stan").write_bytes(source)
            flags = ["STAN_NO_RANGE_CHECKS=true", "STANCFLAGS=--O1", "CXXFLAGS_OPTIM=-march=native"]
            make = ["make", "-C", f"{prefix}/bin/cmdstan", *flags, str(program)]
            subprocess.run(["micromamba", "run", "-p", str(prefix), *make], check=True)
    return program


def _data(model: Model, variables: list[Variable], at: dict[str, Any]) -> dict[str, Any]:
    def joined(parts: Any) -> Any:
        return [number for part in parts for number in np.ravel(part).tolist()]

    def by_row(name: str | None) -> Any:
        return at[name][model.variables[name].index] if name else []

    spread = [v for v in variables if v.spread]
    data = {kind: sum(v.size for v in variables if _kind(v) == kind) for kind in _KINDS} | {
        "m": len(model.y),
        "centre": joined(v.centre for v in variables),
        "scale": joined(v.scale for v in variables),
        "least": joined(v.lower for v in variables if v.lower is not None),
        "shape": joined(v.shape for v in variables if v.shape is not None),
        "spreads": sum(v.size for v in spread),
        "spread_of": joined(at[v.name] for v in spread),
        "spread_by": joined(np.broadcast_to(at[str(v.spread)], v.size) for v in spread),
        "y": model.y,
        "background": model.background,
        "noise": model.sd**2,
        "has_sigma": int(bool(model.sigma)),
        "has_offset": int(bool(model.offset)),
        "sigma_at": by_row(model.sigma),
        "offset_at": by_row(model.offset),
        "freedom": at[model.freedom][0] if model.freedom else 0,
        "timescale": at[model.timescale][0] if model.timescale else 0,
        "scaled_by": ["constant", "modelled", "observed"].index(model.scale),
        "least_sd": model.floor,
        "order": model.order + 1 if model.timescale else [],
        "gap": model.gap if model.timescale else [],
    }
    others = [name for name in model.matrices if name not in model.of]
    for count, prefix, names in (("scaling", "scaling", model.of), ("others", "other", others)):
        data[f"{prefix}_columns"] = joined(at[name] for name in names)
        data[f"{prefix}_matrix"] = np.hstack([model.matrices[n] for n in names]) if names else []
        data[count] = len(data[f"{prefix}_columns"])
    return data


def prepare(problem: Problem) -> Sampler:
    model, program = Model(problem), executable()
    model.check_plain_lognormals()
    variables = sorted(model.variables.values(), key=lambda v: _KINDS.index(_kind(v)))
    ends = np.cumsum([v.size for v in variables])
    at = {v.name: np.arange(end - v.size, end) + 1 for v, end in zip(variables, ends, strict=True)}
    scratch = tempfile.TemporaryDirectory()
    data = json.dumps(_data(model, variables, at), default=lambda array: array.tolist())
    Path(scratch.name, "data.json").write_text(data)

    def sample(request: Request) -> Chain:
        command = (
            f"sample num_warmup={WARMUP} num_samples={request.draws} data file=data.json init=0.5 "
            f"random seed={request.seed} output file=draws.csv refresh=1 sig_figs=9"
        )
        with subprocess.Popen(
            [program, *command.split()], cwd=scratch.name, stdout=subprocess.PIPE, text=True
        ) as process:
            # Each line announces an iteration, so the next one marks its end.
            lines = (line for line in process.stdout or [] if line.startswith("Iteration"))
            next(lines)
            chain, kept = clocked(lines, WARMUP, request.draws - 1, request.cap)
            process.terminate()
        if len(kept) > 2:
            text = Path(scratch.name, "draws.csv").read_text().splitlines()
            rows = [line for line in text if not line.startswith("#")][1:-1][: len(kept)]
            table = np.loadtxt(rows, delimiter=",", ndmin=2)
            chain.values = model.values(
                {k: table[:, _SAMPLER_COLUMNS - 1 + i] for k, i in at.items()}
            )
            chain.divergences = int(table[:, _DIVERGENT].sum())
        return chain

    return sample
