"""The `backwind` command."""

from __future__ import annotations

import argparse
import json
import re
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from backwind._documents import map_files
from backwind._text import as_text
from backwind.client import Client
from backwind.errors import BackwindError
from backwind.job import Job


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        with Client(arguments.url) as client:
            arguments.action(client, arguments)
    except (BackwindError, OSError, ValueError, zipfile.BadZipFile) as error:
        print(f"backwind: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("backwind: interrupted", file=sys.stderr)
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="backwind",
        description="Runs inversions on a Backwind server. A token goes in BACKWIND_TOKEN.",
    )
    commands = parser.add_subparsers(required=True, metavar="command")

    def command(name: str, action: Any, help: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=help, description=help)
        added.add_argument("--url", help="the server (default: BACKWIND_URL, else local port 8080)")
        added.set_defaults(action=action)
        return added

    run = command("run", _run, "upload a job and its files, wait, and print the totals")
    run.add_argument("job", type=Path, help="a job.json, its folder, or a bundle")
    run.add_argument(
        "--data",
        type=Path,
        action="append",
        default=[],
        metavar="FOLDER",
        help="where to look for files that are not beside the job",
    )
    run.add_argument("--no-wait", action="store_true", help="print the job's id and leave")
    result = command("result", _result, "wait for a job and print its totals")
    result.add_argument("id")
    for each in (run, result):
        each.add_argument("-o", "--output", type=Path, help="save the result here as netCDF")
        each.add_argument("--json", action="store_true", help="print the whole result as JSON")
    command("list", _list, "list your jobs, newest first")
    command("cancel", _cancel, "stop a job").add_argument("id")
    return parser


def _run(client: Client, arguments: argparse.Namespace) -> None:
    path: Path = arguments.job
    with tempfile.TemporaryDirectory(prefix="backwind-") as scratch:
        bundled = path.suffix.lower() == ".zip" or zipfile.is_zipfile(path)
        if bundled:
            with zipfile.ZipFile(path) as bundle:
                if "job.json" not in bundle.namelist():
                    raise ValueError(f"{path} is not a bundle: it has no job.json")
                bundle.extractall(scratch)
            path = Path(scratch)
        path = path / "job.json" if path.is_dir() else path
        job = client.submit(_read(path, [path.parent, *arguments.data], confined=bundled))
    if arguments.no_wait:
        print(job.id)
        return
    try:
        print(f"job {job.id}", file=sys.stderr)
        _report(job, arguments)
    except KeyboardInterrupt:
        job.abandon()
        raise


def _read(path: Path, folders: Sequence[Path], *, confined: bool) -> dict[str, Any]:
    """The job with its files as paths. A bundle may be a stranger's, and names only its own."""
    try:
        job = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except ValueError as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(job, dict):
        raise ValueError(f"{path} must hold a JSON object")

    def locate(name: Any) -> Any:
        if not isinstance(name, str) or _is_id(name):
            return name
        for folder in folders:
            found = (folder / name).absolute()
            if found.is_file() and (
                not confined or found.resolve().is_relative_to(folder.resolve())
            ):
                return found
        where = "the bundle" if confined else " or ".join(str(f.absolute()) for f in folders)
        raise FileNotFoundError(f"the job names {name!r}, which is not in {where}; see --data")

    return dict(map_files(job, locate))


def _is_id(name: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", name) is not None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    repeated = [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]
    if repeated:
        raise ValueError(f"the key {repeated[0]!r} occurs twice in one object")
    return dict(pairs)


def _result(client: Client, arguments: argparse.Namespace) -> None:
    _report(client.job(arguments.id).wait(cancel_on_interrupt=False), arguments)


def _report(job: Job, arguments: argparse.Namespace) -> None:
    result = job.result()
    if arguments.json:
        print(json.dumps(result.raw, indent=2))
    else:
        print(as_text(result.brief(), most_rows=None))
        for finding in result.findings:
            print(f"\n{finding}")
    if arguments.output:
        result.to_netcdf(arguments.output)


def _list(client: Client, _: argparse.Namespace) -> None:
    for job in client.jobs():
        print(f"{job.id}  {job.state['status']:11}  {job.state['createdAt']}  {job.name or ''}")


def _cancel(client: Client, arguments: argparse.Namespace) -> None:
    job = client.job(arguments.id)
    job.cancel()
    print(job.status)
