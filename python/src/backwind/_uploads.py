"""Sends jobs and queries with those of their files that the server lacks."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from backwind._documents import Encoder, LocalFile, map_files
from backwind._http import Http
from backwind.errors import BackwindError


@contextmanager
def encoding() -> Iterator[Encoder]:
    with tempfile.TemporaryDirectory(prefix="backwind-") as directory:
        yield Encoder(Path(directory))


def stored_id(http: Http, file: LocalFile) -> str | None:
    items = http.json("GET", "/v1/files", params={"sha256": file.sha256, "limit": 1})["items"]
    return str(items[0]["id"]) if items else None


def upload(http: Http, file: LocalFile) -> str:
    with file.path.open("rb") as stream:
        return str(http.json("POST", "/v1/files", files={"file": (file.name, stream)})["id"])


def post_job(http: Http, document: dict[str, Any], key: str) -> dict[str, Any]:
    """New files go in the job's own request, so that they are removed when the job is."""
    names: dict[str, str] = {}
    parts: dict[str, Path] = {}

    def name(file: str | LocalFile) -> str:
        if isinstance(file, str):
            return file
        if file.sha256 not in names:
            known = stored_id(http, file)
            part = f"{file.sha256[:12]}-{file.name}" if file.name in parts else file.name
            names[file.sha256] = known or part
            if not known:
                parts[part] = file.path
        return names[file.sha256]

    job = map_files(document, name)
    with ExitStack() as stack:
        body: dict[str, Any] = {"json": job}
        if parts:
            files = [("file", (n, stack.enter_context(p.open("rb")))) for n, p in parts.items()]
            body = {"files": [("job", ("job.json", json.dumps(job), "application/json")), *files]}

        def post() -> dict[str, Any]:
            headers = {"Idempotency-Key": key}
            return dict(http.json("POST", "/v1/inversions", headers=headers, **body))

        try:
            return post()
        except KeyboardInterrupt:
            # Once the body has gone the job may exist, and only its key can find it.
            if not parts or not files[-1][1][1].read(1):
                with suppress(BackwindError):
                    http.request("POST", f"/v1/inversions/{post()['id']}/cancel")
            raise


def post_query(http: Http, path: str, query: Mapping[str, Any]) -> dict[str, Any]:
    """A query is JSON alone, so its new files are uploaded first and removed afterwards."""
    with encoding() as encoder, ExitStack() as stack:

        def file_id(file: str | LocalFile) -> str:
            known = file if isinstance(file, str) else stored_id(http, file)
            if known is None and isinstance(file, LocalFile):
                known = upload(http, file)
                stack.callback(_remove, http, known)
            return str(known)

        return dict(http.json("POST", path, json=map_files(encoder.encode(query), file_id)))


def _remove(http: Http, file_id: str) -> None:
    # A job may have taken the file up meanwhile, and then it stays.
    with suppress(BackwindError):
        http.request("DELETE", f"/v1/files/{file_id}")
