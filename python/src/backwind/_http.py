"""Requests with retries, and the server's problems as exceptions."""

from __future__ import annotations

import random
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import httpx

from backwind.errors import Fault, RequestError, Unreachable

_TRANSIENT = {502, 503, 504}
_FIRST_CONTACT_SECONDS = 2.0


class Http:
    """Every request here is safe to repeat: the one that creates a job has an Idempotency-Key."""

    def __init__(self, client: httpx.Client, retry_seconds: float) -> None:
        self.client = client
        self._retry_seconds = retry_seconds
        self._answered = False

    def json(self, method: str, path: str, **options: Any) -> Any:
        return self.request(method, path, **options).json()

    def request(
        self, method: str, path: str, *, into: Path | None = None, **options: Any
    ) -> httpx.Response:
        """Asks until the server answers, waiting out a full queue and a costly array.

        `into` takes the body in place of memory.
        """
        failing_since: float | None = None
        for pause in _pauses():
            error: Exception
            try:
                response = self._send(method, path, into, options)
            except httpx.UnsupportedProtocol as cause:
                raise Unreachable(f"{self.client.base_url} is not an http(s) URL") from cause
            except httpx.TransportError as cause:
                error = Unreachable(
                    f"no answer from {self.client.base_url} ({cause or type(cause).__name__}). "
                    "Start the server, or set BACKWIND_URL to its address."
                )
            else:
                self._answered = True
                asked = response.headers.get("Retry-After", "")
                pause = max(pause, float(asked)) if asked.isdigit() else pause
                if response.status_code == 429 or (method, response.status_code) == ("GET", 202):
                    failing_since = None
                    time.sleep(pause)
                    continue
                if response.is_success:
                    return response
                error = _problem(response)
                if response.status_code not in _TRANSIENT:
                    raise error
            failing_since = failing_since or time.monotonic()
            # A server that has never answered is more likely absent than restarting.
            patience = self._retry_seconds if self._answered else _FIRST_CONTACT_SECONDS
            if time.monotonic() - failing_since + pause > min(patience, self._retry_seconds):
                raise error
            time.sleep(pause)
        raise AssertionError("the pauses never end")

    def download(self, path: str, target: str | Path, **params: Any) -> Path:
        """Saves an answer. An interrupted download leaves the target as it was."""
        target = Path(target)
        partial = target.with_name(target.name + ".partial")
        try:
            self.request("GET", path, into=partial, params=params, headers=prefer_wait(30))
            return partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def _send(
        self, method: str, path: str, into: Path | None, options: dict[str, Any]
    ) -> httpx.Response:
        request = self.client.build_request(method, path, **options)
        with closing(self.client.send(request, stream=True)) as response:
            if into is None or response.status_code != 200:
                response.read()
            else:
                with into.open("wb") as stream:
                    stream.writelines(response.iter_bytes())
        return response


def prefer_wait(seconds: int) -> dict[str, str]:
    return {"Prefer": f"wait={seconds}"}


def _pauses() -> Iterator[float]:
    """Exponential backoff, jittered so that clients do not return all at once."""
    pause = 0.1
    while True:
        yield pause * random.uniform(0.5, 1)
        pause = min(2 * pause, 5)


def _problem(response: httpx.Response) -> RequestError:
    status = response.status_code
    if "json" not in response.headers.get("Content-Type", ""):
        return RequestError(status, f"{response.reason_phrase} from {response.url}")
    problem = response.json()
    faults = [Fault(fault.get("pointer"), fault["detail"]) for fault in problem.get("errors") or []]
    return RequestError(status, problem.get("detail") or response.reason_phrase, faults)
