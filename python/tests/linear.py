"""A small Gaussian problem whose posterior is known in closed form."""

from typing import Any

import numpy as np
from numpy.testing import assert_allclose

import backwind


def endless(name: str) -> dict[str, Any]:
    """Takes billions of powers, which is minutes on any machine, and little memory."""
    return {
        "name": name,
        "sensitivity": {"flux": 1},
        "observations": {"values": [2, 4] * 25_000, "sd": 1},
        "priors": {"flux": backwind.LogNormal(mean=1, sd=1).document()},
        "modelError": {"sd": 1, "scale": "modelled", "of": ["flux"], "power": 1.5},
        "sampling": {"seed": 1, "targetEss": 50_000},
    }


class Linear:
    def __init__(self, seed: int | None = 0, rows: int = 30, columns: int = 4) -> None:
        rng = np.random.default_rng(seed)
        self.h = rng.uniform(size=(rows, columns)) * (rng.uniform(size=(rows, columns)) < 0.7)
        self.y = self.h @ rng.normal(1, 0.5, columns) + rng.normal(0, 0.3, rows)

    def job(self, h: Any = None, y: Any = None, **observations: Any) -> dict[str, Any]:
        return {
            "sensitivity": {"flux": self.h if h is None else h},
            "observations": {"values": self.y if y is None else y, "sd": 0.3, **observations},
            "priors": {"flux": backwind.Normal(1, 0.5)},
        }

    def posterior(self, rows: Any = slice(None), sd: float = 0.5) -> tuple[Any, Any]:
        h, y = self.h[rows], self.y[rows]
        covariance = np.linalg.inv(h.T @ h / 0.3**2 + np.eye(h.shape[1]) / sd**2)
        return covariance @ (h.T @ y / 0.3**2 + 1 / sd**2), covariance

    def check(self, result: backwind.Result, rows: Any = slice(None)) -> None:
        mean, covariance = self.posterior(rows)
        assert_allclose(result["flux"].mean, mean, rtol=1e-9)
        assert_allclose(result["flux"].sd, np.sqrt(np.diag(covariance)), rtol=1e-9)

    def never_converging(self) -> dict[str, Any]:
        """A random walk whose steps are far too short."""
        sampling = {"method": "metropolis", "stepSize": 1e-9, "maxSeconds": 1}
        return self.job() | {"engine": "mcmc", "sampling": sampling}
