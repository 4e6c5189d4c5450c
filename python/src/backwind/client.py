"""The connection to a server."""

from __future__ import annotations

import os
import uuid
from collections.abc import Hashable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import httpx

from backwind import _uploads
from backwind._documents import Encoder, local_file, merge
from backwind._http import Http
from backwind.ensemble import Ensemble
from backwind.errors import BackwindError
from backwind.estimates import Estimates
from backwind.job import Job, progress_bar
from backwind.result import Result


class Client:
    """A Backwind server, by default the one in BACKWIND_URL with the token in BACKWIND_TOKEN.

    `progress` turns the progress bar on or off; by default it shows in terminals and notebooks.
    `retry_seconds` is how long to keep trying a server that has stopped answering.
    Other options, such as `verify` or `proxy`, go to `httpx.Client`.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        progress: bool | None = None,
        retry_seconds: float = 120,
        **options: Any,
    ) -> None:
        self.url = url or os.environ.get("BACKWIND_URL") or "http://127.0.0.1:8080"
        token = token or os.environ.get("BACKWIND_TOKEN")
        options.setdefault("timeout", httpx.Timeout(600, connect=10))
        client = httpx.Client(base_url=self.url, **options)
        if token:
            client.headers["Authorization"] = f"Bearer {token.strip()}"
        self._http = Http(client, retry_seconds)
        self._progress = progress

    def invert(self, job: Mapping[str, Any] | None = None, /, **fields: Any) -> Result:
        """Runs a job and waits for its result. Ctrl-C cancels it.

        The job is a mapping, keywords (`sensitivity`, `observations`, `priors`, `model_error`,
        `totals` and so on), or a mapping with keywords that replace some of its fields.
        """
        return self.submit(job, **fields).result()

    def submit(self, job: Mapping[str, Any] | None = None, /, **fields: Any) -> Job:
        """Queues a job as `invert` does, without waiting."""
        with _uploads.encoding() as encoder:
            return self._submit(encoder, merge(job, fields))

    def job(self, id: str) -> Job:
        """Finds a job again."""
        return self._handle(self._http.json("GET", f"/v1/inversions/{uuid.UUID(str(id))}"))

    def jobs(self, *, status: str | None = None, name: str | None = None) -> Iterator[Job]:
        """Your jobs, newest first. `name` is any part of a job's name."""
        params = {key: value for key, value in {"status": status, "name": name}.items() if value}
        while True:
            page = self._http.json("GET", "/v1/inversions", params=params)
            yield from map(self._handle, page["items"])
            if not page.get("next"):
                return
            params["cursor"] = page["next"]

    def map(
        self,
        jobs: Mapping[Any, Mapping[str, Any]] | Iterable[Mapping[str, Any]],
        *,
        raise_errors: bool = True,
    ) -> Ensemble:
        """Runs many jobs, which share their files. Ctrl-C cancels them all.

        The members are known by their keys if `jobs` is a mapping, else by their names if those
        differ, else by position. With `raise_errors=False`, members that are refused, fail or do
        not converge are listed in the ensemble's `errors` and the others carry on.
        """
        members = _keyed(jobs)
        handles: dict[Hashable, Job] = {}
        results: dict[Hashable, Result] = {}
        errors: dict[Hashable, BackwindError] = {}

        def record(key: Hashable, error: BackwindError) -> None:
            error.add_note(f"in the ensemble's member {key!r}")
            if raise_errors:
                raise error
            errors[key] = error

        try:
            with _uploads.encoding() as encoder:
                for key, job in members.items():
                    try:
                        handles[key] = self._submit(encoder, job)
                    except BackwindError as error:
                        record(key, error)
            with progress_bar(self._progress, total=len(handles), unit="job") as bar:
                for key, handle in handles.items():
                    try:
                        results[key] = handle.wait(progress=False).result()
                    except BackwindError as error:
                        record(key, error)
                    bar.update()
        except BaseException:
            for handle in reversed(handles.values()):
                handle.abandon()
            raise
        return Ensemble(results, errors)

    def query(
        self, inversions: Mapping[str, Result | Job | str], *, correlation: Any, **query: Any
    ) -> Estimates:
        """`totals` and `quantities` across finished jobs, over names like `jan.UK`.

        `correlation` is that between the jobs' errors.
        """
        ids = {name: job if isinstance(job, str) else job.id for name, job in inversions.items()}
        body = {"inversions": ids, "correlation": correlation, **query}
        return Estimates(_uploads.post_query(self._http, "/v1/queries", body))

    def upload(self, path: str | Path) -> str:
        """The id of this file on the server, for `{"file": id}`. It is sent only if it is new."""
        file = local_file(Path(path))
        return _uploads.stored_id(self._http, file) or _uploads.upload(self._http, file)

    def delete_file(self, id: str) -> None:
        """Removes an uploaded file that no job uses."""
        self._http.request("DELETE", f"/v1/files/{uuid.UUID(id)}")

    def close(self) -> None:
        self._http.client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({self.url!r})"

    def _submit(self, encoder: Encoder, job: Mapping[str, Any]) -> Job:
        return self._handle(_uploads.post_job(self._http, encoder.encode(job), str(uuid.uuid4())))

    def _handle(self, state: dict[str, Any]) -> Job:
        return Job(self._http, state, self._progress)


def _keyed(
    jobs: Mapping[Any, Mapping[str, Any]] | Iterable[Mapping[str, Any]],
) -> dict[Hashable, Mapping[str, Any]]:
    if isinstance(jobs, Mapping):
        return dict(jobs)
    listed = list(jobs)
    named: dict[Hashable, Mapping[str, Any]] = {job["name"]: job for job in listed if "name" in job}
    return named if len(named) == len(listed) else dict(enumerate(listed))
