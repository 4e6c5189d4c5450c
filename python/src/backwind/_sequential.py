"""One period's posterior as the next one's prior."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from backwind.distributions import LogNormal, Normal

if TYPE_CHECKING:
    from backwind.result import Result

_POSITIVE = {"lognormal", "exponential", "gamma", "inverseGamma", "beta"}


def as_prior(result: Result, name: str, inflate: float) -> Normal | LogNormal:
    if not 0 < inflate < np.inf:
        raise ValueError(f"inflate multiplies the sd, so it must be above 0, not {inflate}")
    estimate = result[name]
    prior = result.job.document()["priors"].get(name)
    if prior is None or prior["distribution"] == "categorical":
        raise ValueError(f"{name!r} is not a continuous variable, so it cannot become a prior")

    # Labels let the server pair the elements with the next sensitivity's columns. Those of `per`
    # name this period's months or days, which the next period does not have.
    positional = estimate.labels == [str(k) for k in range(len(estimate.labels))]
    labels = None if positional or "per" in prior else estimate.labels

    def labelled(values: NDArray[Any]) -> Any:
        if labels is None:
            return values
        return (
            pd.Series(values, labels) if values.ndim == 1 else pd.DataFrame(values, labels, labels)
        )

    shared = {
        "per": prior.get("per"),
        "units": estimate.units,
        "lower": _bound(prior, "lower"),
        "upper": _bound(prior, "upper"),
    }
    if prior["distribution"] == "beta" and shared["upper"] is None:
        shared["upper"] = 1
    lower = shared["lower"]
    never_negative = isinstance(lower, int | float | list) and np.min(lower) >= 0
    if prior["distribution"] not in _POSITIVE and not never_negative:
        covariance = inflate**2 * result.array(f"covariance.{name}")
        return Normal(labelled(estimate.mean), covariance=labelled(covariance), **shared)

    if never_negative and np.max(lower) == 0:
        shared["lower"] = None
    return LogNormal(
        mean=labelled(estimate.mean),
        sd=labelled(inflate * estimate.sd),
        correlation=[{"matrix": labelled(_log_correlation(result, name))}],
        **shared,
    )


def _log_correlation(result: Result, name: str) -> NDArray[Any]:
    """An element that is fixed, perhaps at zero, correlates with no other."""
    free = result[name].sd > 0
    if free.all():
        return result.array(f"logCorrelation.{name}")
    correlation = np.eye(len(free))
    logs = np.log(result.array(f"draws.{name}").reshape(-1, len(free))[:, free])
    correlation[np.ix_(free, free)] = np.corrcoef(logs, rowvar=False)
    return correlation


def _bound(prior: Mapping[str, Any], side: str) -> Any:
    """A bound that is an expression belongs to the old job's variables, and is left behind."""
    bound = prior.get(side)
    return None if isinstance(bound, str) else bound
