"""A sampled job in the non-centred form that every peer takes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from speed.problem import Problem, Unsupported, only

_PERIODS = {"year": "%Y", "month": "%Y-%m", "day": "%Y-%m-%d"}
_FIELDS = {
    "normal": ("mean", "sd", "lower", "correlation"),
    "lognormal": ("mean", "sd", "logMean", "logSd", "correlation"),
    "uniform": ("lower", "upper"),
    "gamma": ("shape", "rate"),
}


@dataclass
class Variable:
    """shift + scale · base, exponentiated for a lognormal.

    The base is a standard normal (above `lower`, if any), uniform on (0, 1), or a gamma of rate 1.
    """

    name: str
    family: str
    shift: Any
    scale: Any
    lower: Any = None
    shape: Any = None
    #: The variable that multiplies `scale`.
    spread: str | None = None
    #: The variable that is added to a lognormal's `shift`.
    level: str | None = None
    #: The Cholesky factor of the correlation.
    root: Any = None
    #: The same for a lognormal, which cannot be multiplied into the sensitivity.
    log_root: Any = None
    #: For a variable with `per`, each row's element.
    index: Any = None

    @property
    def size(self) -> int:
        return len(self.shift)

    @property
    def start(self) -> Any:
        """A base near the middle of the prior."""
        if self.lower is not None:
            return np.maximum(self.lower + 0.5, 0)
        return np.broadcast_to(
            {"uniform": 0.3, "gamma": self.shape}.get(self.family, 0.0), self.size
        )

    @property
    def centre(self) -> Any:
        return np.exp(self.shift) if self.family == "lognormal" else self.shift


class Model:
    """The signal of a variable is `background` + `matrix` · (value − centre), which suits float32.

    A correlated normal's factor is multiplied into the matrix beforehand.
    """

    def __init__(self, problem: Problem) -> None:
        problem.check_fields()
        self._problem = problem
        job, rows = problem.job, problem.job["observations"]
        error = job.get("modelError", {})
        only(rows, "values", "sd", "site", "time", "units", "offset", "degreesOfFreedom")
        only(error, "sd", "scale", "of", "floor", "timescale")
        self.y = problem.array(rows["values"]).astype(float)
        m = len(self.y)
        self._site = problem.array(rows["site"]) if "site" in rows else np.zeros(m)
        self._time = problem.times(rows["time"]) if "time" in rows else None
        self.sd = problem.vector(rows.get("sd", 0), m)
        self.sigma, self.timescale = error.get("sd"), error.get("timescale")
        self.offset, self.freedom = rows.get("offset"), rows.get("degreesOfFreedom")
        self.scale, self.of = error.get("scale", "constant"), error.get("of", [])
        self.floor = float(error.get("floor", 0))
        for name in (self.sigma, self.timescale, self.offset, self.freedom):
            if name is not None and not (isinstance(name, str) and name in job["priors"]):
                raise Unsupported(f"{name!r} where the peers take a variable")
        if self.timescale and (self.floor or self.freedom):
            raise Unsupported("a timescale with a floor or Student t errors")

        blocks = {name: problem.array(h).astype(float) for name, h in job["sensitivity"].items()}
        self.variables = {
            name: self._variable(name, prior, blocks.get(name))
            for name, prior in job["priors"].items()
        }
        #: The background of the variables in `of`, which scales the error.
        self.background = np.zeros(m)
        self.matrices = {}
        for name, h in blocks.items():
            variable = self.variables[name]
            if name in self.of:
                self.background += h @ variable.centre
            else:
                self.y -= h @ variable.centre
            self.matrices[name] = h if variable.root is None else h @ variable.root
        if self.timescale:
            self.order = np.lexsort([self._time, self._site])
            hours = np.asarray((self._time - self._time[0]) / pd.Timedelta(hours=1))[self.order]
            site = self._site[self.order]
            #: Hours since the site's previous row; so long for its first that nothing carries over.
            self.gap = np.where(np.r_[False, site[1:] == site[:-1]], np.diff(hours, prepend=0), 1e9)

    def _variable(self, name: str, prior: dict[str, Any], block: Any) -> Variable:
        family = prior["distribution"]
        if family not in _FIELDS:
            raise Unsupported(f"a {family} prior")
        only(prior, "distribution", "per", "labels", "units", *_FIELDS[family])
        index = self._elements(prior["per"]) if "per" in prior else np.zeros(len(self.y), int)
        size = index.max() + 1 if block is None else block.shape[1]
        width = "logSd" if "logSd" in prior else "sd"
        inferred = isinstance(prior.get(width), str) and (family == "normal" or width == "logSd")
        spread = prior[width] if inferred else None
        level = prior["logMean"] if isinstance(prior.get("logMean"), str) else None
        given = prior | ({width: 1} if spread else {}) | ({"logMean": 0} if level else {})
        p = {
            key: self._problem.vector(given[key], size)
            for key in _FIELDS[family]
            if key in given and key != "correlation"
        }
        factors = [self._problem.correlation(f) for f in prior.get("correlation", [])]
        # A smooth kernel is singular to rounding error.
        roots = [np.linalg.cholesky(k + 1e-9 * np.eye(len(k))) for k in factors]
        root = reduce(np.kron, roots) if roots else None
        if family == "lognormal":
            if width == "sd":
                variance = np.log1p((p["sd"] / p["mean"]) ** 2)
                p = {"logMean": np.log(p["mean"]) - variance / 2, "logSd": variance**0.5}
            return Variable(
                name,
                family,
                p["logMean"],
                p["logSd"],
                spread=spread,
                level=level,
                log_root=root,
                index=index,
            )
        if family == "uniform":
            return Variable(name, family, p["lower"], p["upper"] - p["lower"], index=index)
        if family == "gamma":
            return Variable(
                name, family, np.zeros(size), 1 / p["rate"], shape=p["shape"], index=index
            )
        variable = Variable(name, family, p["mean"], p["sd"], spread=spread, index=index)
        if "lower" in p:
            if spread or "correlation" in prior:
                raise Unsupported("a bound on a hierarchical or correlated prior")
            variable.lower = (p["lower"] - p["mean"]) / p["sd"]
        if root is not None:
            variable.root, variable.scale = p["sd"][:, None] * root, np.ones(size)
        return variable

    def _elements(self, per: list[str]) -> Any:
        if unknown := set(per) - {"site", *_PERIODS}:
            raise Unsupported(f"per {unknown}")
        keys = [self._site if key == "site" else self._time.strftime(_PERIODS[key]) for key in per]
        return pd.MultiIndex.from_arrays(keys).factorize(sort=True)[0]

    def check_plain_lognormals(self) -> None:
        """For a peer whose model is not built from this one."""
        for v in self.variables.values():
            if v.family == "lognormal" and (v.spread or v.level or v.log_root is not None):
                raise Unsupported("a hierarchical or correlated lognormal")

    def departures(
        self, xp: Any, base: Mapping[str, Any], dot: Callable[[Any, Any], Any]
    ) -> dict[str, Any]:
        """Each variable less its centre, before any `root`. `xp` is NumPy or its like."""
        found = {}
        for name, v in sorted(
            self.variables.items(), key=lambda item: bool(item[1].spread or item[1].level)
        ):
            noise = base[name] if v.log_root is None else dot(v.log_root, base[name])
            found[name] = v.scale * noise
            if v.spread:
                found[name] = found[name] * (self.variables[v.spread].centre + found[v.spread])
            if v.level:
                found[name] = found[name] + self.variables[v.level].centre + found[v.level]
            if v.family == "lognormal":
                found[name] = v.centre * (xp.exp(found[name]) - 1)
        return found

    def values(self, base: Mapping[str, Any]) -> Any:
        """Draws of the bases as draws of the job's variables, side by side."""
        found = self.departures(np, base, lambda matrix, draws: draws @ matrix.T)
        return np.hstack(
            [
                v.centre + (found[name] if v.root is None else found[name] @ v.root.T)
                for name, v in self.variables.items()
            ]
        )

    def log_likelihood(
        self,
        xp: Any,
        base: Mapping[str, Any],
        dot: Callable[[Any, Any], Any],
        gammaln: Callable[[Any], Any],
        scan: Callable[..., Any],
    ) -> Any:
        """Up to a constant. `scan(step, sequences)` gives the sequences of `kalman_step`."""
        found = self.departures(xp, base, dot)

        def value(name: str) -> Any:
            return self.variables[name].centre + found[name]

        def by_row(name: str) -> Any:
            variable = self.variables[name]
            return value(name)[variable.index if variable.size > 1 else 0]

        signals = {name: dot(matrix, found[name]) for name, matrix in self.matrices.items()}
        signal = sum(signals[name] for name in self.of) + self.background
        excess = self.y - sum(s for name, s in signals.items() if name not in self.of)
        if self.offset:
            excess = excess - by_row(self.offset)
        residual = excess - signal
        variance = self.sd**2
        if self.sigma:
            size = {"modelled": signal, "observed": excess}.get(self.scale)
            error = by_row(self.sigma) * (np.ones(len(self.y)) if size is None else xp.abs(size))
            if self.timescale:
                decay = xp.exp(-self.gap / value(self.timescale)[0])
                ordered = [each[self.order] for each in (residual, error, variance)]
                residual, variance = scan(kalman_step, [decay, *ordered])
            else:
                variance = variance + error**2
        if self.floor:
            variance = xp.maximum(variance, self.floor**2)
        squares = residual**2 / variance
        if not self.freedom:
            return -0.5 * xp.sum(squares + xp.log(variance))
        nu = value(self.freedom)[0]
        constant = gammaln((nu + 1) / 2) - gammaln(nu / 2) - 0.5 * xp.log(nu)
        return xp.sum(constant - 0.5 * ((nu + 1) * xp.log1p(squares / nu) + xp.log(variance)))


def kalman_step(decay: Any, residual: Any, error: Any, noise: Any, mean: Any, p: Any) -> Any:
    """Filters a unit Ornstein-Uhlenbeck process that is seen as error · state + noise.

    Gives its next mean and variance, then the innovation and its variance.
    """
    mean, p = decay * mean, 1 + decay**2 * (p - 1)
    innovation, variance = residual - error * mean, error**2 * p + noise
    return mean + p * error * innovation / variance, p * noise / variance, innovation, variance
