"""A job on the server."""

from __future__ import annotations

import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from backwind._http import Http, prefer_wait
from backwind.errors import BackwindError, Fault, JobCancelled, JobFailed, Unconverged
from backwind.result import Result

_ERRORS = {"failed": JobFailed, "cancelled": JobCancelled, "unconverged": Unconverged}


def progress_bar(show: bool | None, **options: Any) -> Any:
    from tqdm.auto import tqdm

    if show is None:
        show = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return tqdm(disable=not show, leave=False, **options)


class Job:
    """A handle on a job. `state` is the server's last word on it, which `refresh` renews."""

    def __init__(self, http: Http, state: dict[str, Any], progress: bool | None) -> None:
        self.id: str = state["id"]
        self.state = state
        self._http = http
        self._progress = progress
        self._path = f"/v1/inversions/{self.id}"

    @property
    def name(self) -> str | None:
        return self.state.get("name")

    @property
    def status(self) -> str:
        """`queued`, `running`, `succeeded`, `unconverged`, `failed` or `cancelled`, as of now."""
        return str((self if self._ended else self.refresh()).state["status"])

    @property
    def done(self) -> bool:
        return (self if self._ended else self.refresh())._ended

    def refresh(self) -> Self:
        self.state = self._http.json("GET", self._path)
        return self

    def wait(
        self,
        timeout: float | None = None,
        *,
        progress: bool | None = None,
        cancel_on_interrupt: bool = True,
    ) -> Self:
        """Waits for the job to end, in whatever way. A `TimeoutError` leaves it running."""
        start = time.monotonic()
        try:
            with progress_bar(
                self._progress if progress is None else progress,
                total=1.0,
                desc=self.name or "inversion",
                bar_format="{l_bar}{bar}| {elapsed}{postfix}",
            ) as bar:
                while not self._ended:
                    self._show(bar)
                    if timeout is not None and time.monotonic() - start >= timeout:
                        raise TimeoutError(f"job {self.id} is still {self.state['status']}")
                    hold = 20 if bar.disable and timeout is None else 1
                    self.state = self._http.json("GET", self._path, headers=prefer_wait(hold))
        except KeyboardInterrupt:
            if cancel_on_interrupt:
                self.abandon()
            raise
        return self

    def result(self, timeout: float | None = None, *, allow_unconverged: bool = False) -> Result:
        """Waits for the result. Raises `JobFailed`, `JobCancelled` or `Unconverged`."""
        status = self.wait(timeout).status
        if status in _ERRORS and not (allow_unconverged and status == "unconverged"):
            error = self.state.get("error") or {}
            fault = Fault(error.get("pointer"), error.get("detail") or "it was stopped")
            raise _ERRORS[status](self, fault)
        return Result(self._http, self, self._http.json("GET", f"{self._path}/result"))

    def cancel(self) -> None:
        """Stops it. A job that has ended stays as it is."""
        self.state = self._http.json("POST", f"{self._path}/cancel")

    def abandon(self) -> None:
        """Cancels it on the way out of an error, which a second error must not hide."""
        if not self._ended:
            with suppress(BackwindError):
                self.cancel()

    def delete(self) -> None:
        """Removes it from the server, with its results and the files that came with it."""
        self._http.request("DELETE", self._path)

    def document(self) -> dict[str, Any]:
        """The job with every default filled in and files as ids, ready to submit again."""
        return dict(self._http.json("GET", f"{self._path}/job"))

    def save_bundle(self, path: str | Path) -> Path:
        """Saves a zip of the job and its files, which `backwind run` reruns on any server."""
        return self._http.download(f"{self._path}/bundle", path)

    def __repr__(self) -> str:
        return f"Job(id={self.id!r}, name={self.name!r}, status={self.state['status']!r})"

    @property
    def _ended(self) -> bool:
        return self.state["status"] not in ("queued", "running")

    def _show(self, bar: Any) -> None:
        progress = self.state.get("progress") or {}
        ess = f", ESS {progress['ess']:.0f}" if progress.get("ess") else ""
        bar.n = min(progress.get("fraction") or 0.0, 1.0)
        bar.set_postfix_str((progress.get("phase") or self.state["status"]) + ess)
