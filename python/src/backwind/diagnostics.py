"""How far an answer can be trusted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from backwind._text import as_text


@dataclass(frozen=True)
class Finding:
    """Something to know before trusting the numbers, with its evidence and a remedy."""

    kind: str
    subjects: list[str]
    message: str
    evidence: Mapping[str, Any]
    remedy: str

    @classmethod
    def of(cls, raw: Mapping[str, Any]) -> Finding:
        return cls(raw["kind"], raw["subjects"], raw["message"], raw["evidence"], raw["remedy"])

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}"


@dataclass(frozen=True, repr=False)
class Diagnostics:
    """The diagnostics as tables. `raw` has the server's JSON."""

    raw: Mapping[str, Any]

    @property
    def totals(self) -> pd.DataFrame:
        """How much the data narrowed each total, and how far it follows its prior mean."""
        columns = ["mean", "sd", "uncertaintyReduction", "priorSensitivity"]
        tables = {name: _table(total, total, columns) for name, total in self._totals.items()}
        return _stack(tables, ["name"])

    @property
    def sites(self) -> pd.DataFrame:
        """Each site's bias, RMSE and correlation before and after, and its residuals' checks."""
        sites = self.raw.get("sites") or {}
        table = pd.json_normalize(list(sites.values()), sep="_")
        return table.set_axis(pd.Index(list(sites), name="site"))

    @property
    def without_site(self) -> pd.DataFrame:
        """What each total would be without each site. Its `method` may say `unreliable`."""
        return self._by_site("withoutSite")

    @property
    def with_site(self) -> pd.DataFrame:
        """What each total would be with each site whose rows are not used: a candidate."""
        return self._by_site("withSite")

    @property
    def leave_one_out(self) -> Mapping[str, Any] | None:
        """The predictive score of the fitted rows. Of two jobs, the higher `logScore` is better."""
        return self.raw.get("leaveOneOut")

    @property
    def held_out(self) -> Mapping[str, Any] | None:
        """The scores of the rows that have a value but are not used."""
        return self.raw.get("heldOut")

    def __repr__(self) -> str:
        parts = [self.totals, self.sites, self.without_site, self.with_site]
        shown = [as_text(table) for table in parts if not table.empty]
        return "\n\n".join([*shown, f"leave one out: {self.leave_one_out}"])

    @property
    def _totals(self) -> Mapping[str, Any]:
        return self.raw.get("totals") or {}

    def _by_site(self, key: str) -> pd.DataFrame:
        tables = {
            (name, site): _table(total, changed, ["mean", "sd", "method", "paretoK"])
            for name, total in self._totals.items()
            for site, changed in (total.get(key) or {}).items()
        }
        return _stack(tables, ["name", "site"])


def _table(total: Mapping[str, Any], source: Mapping[str, Any], keys: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(
        {key: source.get(key) for key in keys}, index=pd.Index(total["labels"], name="label")
    )
    table = table.astype({key: float for key in keys if key != "method"})
    return table.rename(columns=lambda key: "".join(_snake(c) for c in key))


def _snake(letter: str) -> str:
    return f"_{letter.lower()}" if letter.isupper() else letter


def _stack(tables: Mapping[Any, pd.DataFrame], names: list[str]) -> pd.DataFrame:
    return pd.concat(tables, names=names) if tables else pd.DataFrame()
