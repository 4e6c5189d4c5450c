"""The statistics of variables, totals and quantities."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from backwind._text import as_text
from backwind.diagnostics import Finding

_KINDS = {"variables": "variable", "totals": "total", "quantities": "quantity"}
_OPTIONAL = {
    "mode": "mode",
    "priorMean": "prior_mean",
    "priorSd": "prior_sd",
    "uncertaintyReduction": "uncertainty_reduction",
    "priorSensitivity": "prior_sensitivity",
    "ess": "ess",
    "rhat": "rhat",
    "mcse": "mcse",
    "truth": "truth",
}


@dataclass(frozen=True, repr=False)
class Estimate:
    """One variable, total or quantity. A statistic that does not exist is NaN."""

    name: str
    kind: str
    raw: Mapping[str, Any]

    @property
    def labels(self) -> list[str]:
        return list(self.raw["labels"])

    @property
    def units(self) -> str | None:
        return self.raw.get("units")

    @property
    def mean(self) -> NDArray[np.float64]:
        return self._numbers(self.raw["mean"])

    @property
    def sd(self) -> NDArray[np.float64]:
        return self._numbers(self.raw["sd"])

    def table(self) -> pd.DataFrame:
        """Every statistic that exists, with a row for each label."""
        quantiles = self.raw.get("quantiles") or {}
        columns = {"mean": self.mean, "sd": self.sd}
        columns |= {f"{100 * float(p):g}%": self._numbers(q) for p, q in quantiles.items()}
        optional = {column: self._numbers(self.raw.get(key)) for key, column in _OPTIONAL.items()}
        columns |= {name: values for name, values in optional.items() if not np.isnan(values).all()}
        return pd.DataFrame(columns, index=pd.Index(self.labels, name="label"))

    def __repr__(self) -> str:
        return f"{self.name}{f' ({self.units})' if self.units else ''}\n{as_text(self.table())}"

    def _numbers(self, values: Any) -> NDArray[np.float64]:
        return np.array(values, dtype=float) if values else np.full(len(self.raw["labels"]), np.nan)


class Estimates:
    """A result or the answer to a query: `estimates["UK"]` is one `Estimate`, `raw` the JSON."""

    def __init__(self, raw: dict[str, Any]) -> None:
        self.raw = raw
        self._estimates = {
            name: Estimate(name, kind, statistics)
            for section, kind in _KINDS.items()
            for name, statistics in (raw.get(section) or {}).items()
        }

    @property
    def findings(self) -> list[Finding]:
        """What to know before trusting the numbers."""
        return [Finding.of(finding) for finding in self.raw.get("findings") or []]

    def __getitem__(self, name: str) -> Estimate:
        if name not in self._estimates:
            raise KeyError(f"there is no {name!r}, only {', '.join(self._estimates)}")
        return self._estimates[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._estimates)

    def summary(self, *names: str) -> pd.DataFrame:
        """A row for each element of these names, or of all, indexed by name and label."""
        chosen = [self[name] for name in names or self]
        table = pd.concat({each.name: each.table() for each in chosen}, names=["name"])
        sizes = [len(each.labels) for each in chosen]
        table["units"] = np.repeat(np.array([each.units for each in chosen], dtype=object), sizes)
        table["kind"] = np.repeat([each.kind for each in chosen], sizes)
        return table

    def headline(self) -> list[str]:
        """The names of the totals and quantities, or of the variables if there are none."""
        return [name for name in self if self[name].kind != "variable"] or list(self)

    def brief(self) -> pd.DataFrame:
        """The headline's prior and posterior, narrow enough to print."""
        table = self.summary(*self.headline()).fillna({"units": ""})
        wanted = ["prior_mean", "prior_sd", "mean", "sd", "2.5%", "97.5%", "units"]
        return table[[column for column in wanted if column in table]]

    def __repr__(self) -> str:
        return "\n".join([as_text(self.brief()), *map(str, self.findings)])
