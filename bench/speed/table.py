"""The saved results as Markdown."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from speed import peers, results
from speed.exact import SOLVERS
from speed.peers import FRAMEWORKS
from speed.results import Run

_BEGIN, _END = "<!-- bench/run writes from here -->", "<!-- to here -->"
_MOST_ERRORS = 5
_EXACT_TOLERANCE = 1e-5
# Below this, an ESS is too rough to scale from.
_LEAST_ESS = 100
_LIBRARIES = ["numpyro", "jax", "nutpie", "pymc", "scipy", "numpy", "fips", "arviz"]


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    top = [f"### {title}", "", f"| {' | '.join(header)} |", "|" + "---|" * len(header)]
    return [*top, *lines, ""] if lines else []


def _label(name: str, ours: Run) -> list[str]:
    return [f"`{name}`", "{:,} × {:,}".format(*ours["size"])]


def seconds_to(run: Run, ess: float) -> tuple[float, bool]:
    """The time that a peer needs for this ESS, and whether that is only a lower bound."""
    if run.get("ess", 0) < _LEAST_ESS:
        return peers.seconds(run), True
    return run["warmupSeconds"] + run["samplingSeconds"] * ess / run["ess"], False


def disagreement(ours: Run, run: Run) -> float | None:
    """The worst difference as a share of what is allowed; None if the run has no usable answer."""
    if "mean" not in run or run.get("ess", _LEAST_ESS) < _LEAST_ESS:
        return None
    difference = np.abs(np.subtract(run["mean"], ours["mean"]))
    if "error" in run:
        return float(np.max(difference / np.hypot(run["error"], ours["error"]))) / _MOST_ERRORS
    difference = np.maximum(difference, np.abs(np.subtract(run["sd"], ours["sd"])))
    return float(np.max(difference / run["sd"])) / _EXACT_TOLERANCE


def _agreement(ours: Run, runs: dict[str, Run]) -> str:
    found = {peer: disagreement(ours, run) for peer, run in runs.items()}
    compared = {peer: share for peer, share in found.items() if share is not None}
    differing = [peer for peer, share in compared.items() if not share <= 1]
    return f"**not {', '.join(differing)}**" if differing else "yes" if compared else "unchecked"


def _sampled() -> list[str]:
    summary, details = [], []
    for name, runs in results.load("sampled").items():
        if not (ours := runs.pop("backwind", None)):
            continue
        ess, seconds = ours["ess"], ours["seconds"]
        runs = {peer: runs[peer] for peer in FRAMEWORKS if "warmupSeconds" in runs.get(peer, {})}
        needed = {peer: seconds_to(run, ess) for peer, run in runs.items()}
        cells = dict.fromkeys(FRAMEWORKS, "–")
        for peer, (time, bound) in needed.items():
            run = runs[peer]
            cells[peer] = "< " * bound + _number(ess / time) + " †" * ("capped" in run)
            spent = peers.seconds(run)
            reached = [run.get("samplingSeconds", 0), run.get("ess", 0), run.get("ess", 0) / spent]
            numbers = map(_number, [run["warmupSeconds"], *reached, run.get("divergences", 0)])
            details.append([f"`{name}`", peer + " †" * ("capped" in run), *numbers])
        fastest, bound = min(needed.values(), default=(0.0, False))
        ratio = "> " * bound + f"**{_number(fastest / seconds)}×**" if needed else "–"
        own = [_number(seconds) + " (unconverged)" * bool(ours["unconverged"])]
        own += [_number(ours["firstSeconds"]), _number(ess), f"**{_number(ess / seconds)}**"]
        summary.append([*_label(name, ours), *own, *cells.values(), ratio, _agreement(ours, runs)])
    header = ["Problem", "Rows × unknowns", "Backwind's seconds", "Its first run"]
    header += ["Its ESS", "Its ESS/s", *FRAMEWORKS, "Over the fastest", "Answers agree"]
    columns = ["Problem", "Peer", "Warm-up, s", "Sampling, s", "ESS", "ESS/s", "Divergences"]
    return _table("Sampling: least ESS per second", header, summary) + _table(
        "The peers' runs as measured, before scaling", columns, details
    )


def _exact_cell(run: Run) -> str:
    if "seconds" not in run:
        return f"> {run['capped']:g} †" if "capped" in run else "too large" if run else "–"
    notes = {"secondsWithoutSds": "without marginal sds", "secondsFromPost": "from the POST"}
    note = "".join(f"; {_number(run[key])} s {text}" for key, text in notes.items() if key in run)
    return f"{_number(run['seconds'])} s, {run['gigabytes']:.1f} GB{note}"


def _speed_up(ours: Run, peer: Run) -> str:
    notes = {"seconds": "", "secondsWithoutSds": " without marginal sds"}
    shared = [key for key in notes if key in ours and key in peer]
    return "; ".join(f"**{_number(peer[k] / ours[k])}×**{notes[k]}" for k in shared) or "–"


def _exact() -> list[str]:
    rows = []
    for name, runs in results.load("exact").items():
        if ours := runs.pop("backwind", None):
            ratio = _speed_up(ours, runs.get("scipy", {}))
            cells = [_exact_cell(run) for run in (ours, *(runs.get(peer, {}) for peer in SOLVERS))]
            rows.append([*_label(name, ours), *cells, ratio, _agreement(ours, runs)])
    header = ["Problem", "Rows × unknowns", "Backwind", *SOLVERS, "Over scipy", "Answers agree"]
    return _table("Exact solves: time and peak memory", header, rows)


def _service() -> list[str]:
    figures = results.load("service").get("service", {}).get("backwind", {}).get("figures", {})
    routes = {name: runs["backwind"]["routes"] for name, runs in results.load("routes").items()}

    def cell(value: Any) -> str:
        return value if isinstance(value, str) else _number(1000 * value)

    names = next(iter(routes.values()), {})
    rows = [
        [f"`{name}`", *(cell(each.get(name, "–")) for each in routes.values())] for name in names
    ]
    header = ["Route; … is `/v1/inversions/{id}`", *(f"`{name}`" for name in routes)]
    return _table("The service", ["Figure", "Measured"], figures.items()) + _table(
        "Other routes: milliseconds for a job's first call", header, rows
    )


def _provenance() -> list[str]:
    runs = [
        run
        for section in ("sampled", "exact", "service", "routes")
        for by_peer in results.load(section).values()
        for run in by_peer.values()
    ]
    hardware = "; ".join(sorted({run["hardware"] for run in runs}))
    commands = dict.fromkeys(run["command"] for run in sorted(runs, key=lambda run: run["at"]))
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return [f"Measured on {hardware}, with {libraries}, by:", "", "```", *commands, "```", ""]


def markdown() -> str:
    return "\n".join(_sampled() + _exact() + _service() + _provenance())


def write_into(page: Path) -> None:
    before, _, rest = page.read_text().partition(_BEGIN)
    page.write_text(f"{before}{_BEGIN}\n\n{markdown()}\n{_END}{rest.partition(_END)[2]}")


def disagreements(problems: Iterable[str]) -> list[str]:
    saved = results.load("sampled") | results.load("exact")
    return [
        f"{peer} and Backwind differ on {name}, by {share:.2g} times what is allowed"
        for name in problems
        if "backwind" in saved.get(name, {})
        for peer, run in saved[name].items()
        if (share := disagreement(saved[name]["backwind"], run)) is not None and not share <= 1
    ]
