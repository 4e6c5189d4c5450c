"""The results of many jobs, side by side."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping

import pandas as pd

from backwind._text import as_text
from backwind.errors import BackwindError
from backwind.result import Result


class Ensemble(Mapping[Hashable, Result]):
    """Each member's result by its key. `errors` has the members that have none."""

    def __init__(
        self, results: Mapping[Hashable, Result], errors: Mapping[Hashable, BackwindError]
    ) -> None:
        self._results = results
        self.errors = errors

    def summary(self, *names: str) -> pd.DataFrame:
        """These names, or the totals and quantities, indexed by member, name and label."""
        return self._stack(lambda result: result.summary(*(names or result.headline())))

    def _stack(self, tabulate: Callable[[Result], pd.DataFrame]) -> pd.DataFrame:
        tables = {key: tabulate(result) for key, result in self.items()}
        if not tables:
            return pd.DataFrame()
        table = pd.concat(tables)
        # Keys that are tuples, such as (month, prior), take a level for each part.
        return table.rename_axis(["member", *table.index.names[1:]])

    def __getitem__(self, key: Hashable) -> Result:
        return self._results[key]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __repr__(self) -> str:
        failures = [f"{key}: {error}" for key, error in self.errors.items()]
        return "\n".join([as_text(self._stack(Result.brief)), *failures])
