"""Matplotlib figures of a result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure

from backwind.estimates import Estimate

if TYPE_CHECKING:
    from backwind.result import Result

# From Okabe and Ito's palette for colour-blind readers.
_PRIOR, _POSTERIOR = "#E69F00", "#0072B2"
_MOST_LABELS = 40


def plot(result: Result, kind: str, names: Sequence[str]) -> Figure:
    if kind == "estimates":
        return _estimates([result[name] for name in names or result.headline()])
    if kind == "fit":
        return _fit(result, names)
    if kind == "maps":
        return _maps(result)
    raise ValueError(f"kind is 'estimates', 'fit' or 'maps', not {kind!r}")


def _panels(heights: Sequence[float]) -> tuple[Figure, Any]:
    figure = plt.figure(figsize=(9, sum(heights) + 0.4), layout="constrained")
    return figure, figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]


def _estimates(estimates: Sequence[Estimate]) -> Figure:
    figure, panels = _panels([1 + 0.25 * min(len(e.labels), _MOST_LABELS) for e in estimates])
    for axes, estimate in zip(panels, estimates, strict=True):
        table = estimate.table()
        y = np.arange(len(table))
        if "prior_sd" in table:
            mean, sd = table["prior_mean"], table["prior_sd"]
            axes.errorbar(mean, y - 0.17, xerr=sd, fmt="s", ms=4, c=_PRIOR, label="prior ± sd")
        if "2.5%" in table:
            axes.hlines(y + 0.17, table["2.5%"], table["97.5%"], _POSTERIOR, lw=1)
            axes.hlines(y + 0.17, table["16%"], table["84%"], _POSTERIOR, lw=3)
        axes.plot(table["mean"], y + 0.17, "o", ms=5, c=_POSTERIOR, label="posterior, 68% and 95%")
        step = -(-len(y) // _MOST_LABELS)
        axes.set_yticks(y[::step], estimate.labels[::step], parse_math=False)
        axes.set_ylim(len(y) - 0.4, -0.6)
        axes.set_xlabel(_titled(estimate.name, estimate.units), parse_math=False)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


def _fit(result: Result, sites: Sequence[str]) -> Figure:
    fit = result.fit()
    if fit.empty:
        raise ValueError("this job has no observations")
    groups = dict(list(fit.groupby("site"))) if "site" in fit else {"observations": fit}
    units = result.job.document()["observations"].get("units")
    figure, panels = _panels([2.4] * len(sites or groups))
    for axes, site in zip(panels, sites or groups, strict=True):
        rows = groups[site].sort_values("time") if "time" in fit else groups[site]
        x = rows["time"] if "time" in fit else rows.index
        band = rows["lower95"], rows["upper95"]
        axes.fill_between(x, *band, color=_POSTERIOR, alpha=0.2, lw=0, label="95% predictive")
        axes.plot(x, rows["prior"], c=_PRIOR, lw=1, label="prior")
        axes.plot(x, rows["posterior"], c=_POSTERIOR, lw=1, label="posterior")
        if "observed" in rows:
            axes.plot(x, rows["observed"], "k.", ms=2, label="observed")
        if "time" in fit:
            axes.xaxis.set_major_formatter(ConciseDateFormatter(axes.xaxis.get_major_locator()))
        axes.set_ylabel(_titled(site, units), parse_math=False)
    panels[-1].set_xlabel("time (UTC)" if "time" in fit else "row")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=4)
    return figure


def _maps(result: Result) -> Figure:
    maps = result.maps()
    periods = maps.sizes["period"]
    figure = plt.figure(figsize=(14, 3.8 * periods), layout="constrained")
    for period, panels in enumerate(figure.subplots(periods, 3, squeeze=False)):
        one = maps.isel(period=period)
        change = (one["posterior"] - one["prior"]).assign_attrs(one["posterior"].attrs)
        fields: dict[str, tuple[Any, dict[str, Any]]] = {
            "posterior flux": (one["posterior"], {"robust": True}),
            "change from the prior": (change, {"robust": True, "center": 0, "cmap": "RdBu_r"}),
            "uncertainty reduction": (one["uncertainty_reduction"], {"vmin": 0, "vmax": 1}),
        }
        for axes, (title, (field, style)) in zip(panels, fields.items(), strict=True):
            field.plot.pcolormesh(ax=axes, cbar_kwargs={"label": field.attrs.get("units")}, **style)
            axes.set_title(title if periods == 1 else f"{title}, period {period}")
    return figure


def _titled(name: str, units: str | None) -> str:
    return f"{name} ({units})" if units else name
