"""The benchmark's command line."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from fnmatch import fnmatch
from itertools import groupby
from pathlib import Path

from backwind import BackwindError
from local_server import ROOT
from speed import exact, generate, ours, peers, results, service, table
from speed.problem import Problem

_PEERS = ["backwind", *peers.FRAMEWORKS, *exact.SOLVERS]
_ROUTES = ["towers-200x20", "towers-2000x200", "satellite"]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description="See docs/benchmarks.md.")
    own = ", ".join([*generate.MAKERS, "service", "routes"])
    add = parser.add_argument
    add("problems", nargs="*", help=f"names or patterns (default: all): {own}, or jobs in --jobs")
    add("--peers", help=f"comma-separated (default: all): {', '.join(_PEERS)}")
    add("--jobs", type=Path, help="a folder of job folders, each with a job.json")
    add("--data", type=Path, help="where their files are, if not beside each job.json")
    add("--cap", type=float, default=600, help="seconds for each run of a peer (default: 600)")
    add("--seed", type=int, default=1)
    add("--small", action="store_true", help="check the benchmark itself on small problems")
    add("--prepare", action="store_true", help="only make the problems and compile the peers")
    add("--table", action="store_true", help="only print the tables of the saved results")
    add("--docs", action="store_true", help="write the tables into docs/benchmarks.md")
    arguments = parser.parse_args()
    arguments.peers = arguments.peers.split(",") if arguments.peers else _PEERS
    if unknown := set(arguments.peers) - set(_PEERS):
        parser.error(f"no such peer: {', '.join(unknown)}")
    names = [*(generate.SMALL if arguments.small else generate.MAKERS), "service", "routes"]
    if arguments.jobs:
        given = sorted(path.parent.name for path in arguments.jobs.glob("*/job.json"))
        names = given + names * bool(arguments.problems)
    arguments.names = {}
    for pattern in arguments.problems or ["*"]:
        matches = [name for name in names if fnmatch(name, pattern)]
        if not matches:
            parser.error(f"no problem matches {pattern}")
        arguments.names |= dict.fromkeys(matches)
    return arguments


def _problem(name: str, arguments: argparse.Namespace) -> Problem:
    if name in generate.MAKERS | generate.SMALL:
        return generate.problem(name, arguments.seed)
    folder = (arguments.jobs / name).absolute()
    return Problem(folder, (arguments.data or folder).absolute())


def _run_with_backwind(problems: Sequence[Problem], arguments: argparse.Namespace) -> list[str]:
    failures = []
    with ours.started(arguments.seed) as server:
        if "service" in arguments.names:
            figures = service.figures(server, arguments.small)
            results.save("service", "service", "backwind", {"figures": figures})
        for problem in problems:
            try:
                results.save(_section(problem), problem.name, "backwind", server.measure(problem))
            except BackwindError as error:
                failures.append(f"Backwind failed on {problem.name}: {error}")
            # A machine's speed drifts, so the samplers follow at once, while the server idles.
            if not problem.exact:
                failures += _run_peers(problem, arguments)
        if "routes" in arguments.names:
            # The first pass warms the routes up.
            dict(service.routes(server, generate.problem("small-towers", arguments.seed)))
            for name in ["small-towers", "small-sparse"] if arguments.small else _ROUTES:
                timed = dict(service.routes(server, generate.problem(name, arguments.seed)))
                results.save("routes", name, "backwind", {"routes": timed})
    return failures


def _run_peers(problem: Problem, arguments: argparse.Namespace) -> list[str]:
    failures = []
    known = exact.SOLVERS if problem.exact else peers.FRAMEWORKS
    chosen = [peer for peer in known if peer in arguments.peers]
    for framework, group in groupby(chosen, lambda peer: peers.FRAMEWORKS.get(peer, peer)):
        try:
            if arguments.prepare:
                if not problem.exact:
                    list(peers.sample([next(group)], problem, 0.1, arguments.seed, cores=1))
            elif problem.exact:
                run = peers.solve(framework, problem, arguments.cap)
                results.save("exact", problem.name, framework, run)
            else:
                for peer, run in peers.sample(list(group), problem, arguments.cap, arguments.seed):
                    results.save("sampled", problem.name, peer, run)
        except (ChildProcessError, TimeoutError) as error:
            failures.append(f"{framework} on {problem.name}: {error}")
    return failures


def _section(problem: Problem) -> str:
    return "exact" if problem.exact else "sampled"


def main() -> int:
    arguments = _arguments()
    failures = []
    if not arguments.table:
        names = [name for name in arguments.names if name not in ("service", "routes")]
        problems = [_problem(name, arguments) for name in names]
        if "backwind" in arguments.peers and not arguments.prepare:
            failures += _run_with_backwind(problems, arguments)
            # These wait until the server has stopped, since it goes on writing their large files.
            problems = [problem for problem in problems if problem.exact]
        for problem in problems:
            failures += _run_peers(problem, arguments)
        failures += table.disagreements(names)
    if not arguments.prepare:
        print(table.markdown())
    if arguments.docs:
        table.write_into(ROOT / "docs" / "benchmarks.md")
    print(*failures, sep="\n", file=sys.stderr)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
