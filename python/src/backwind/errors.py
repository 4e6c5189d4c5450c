"""What the client raises."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from backwind.job import Job
    from backwind.result import Result


class Fault(NamedTuple):
    """One thing wrong with a job, and the JSON pointer to where it is."""

    pointer: str | None
    detail: str

    def __str__(self) -> str:
        return f"{self.pointer}: {self.detail}" if self.pointer else self.detail


class BackwindError(Exception):
    """The base of every error that comes from the server, or from failing to reach it."""


class Unreachable(BackwindError):
    """The server did not answer, even after retries."""


class RequestError(BackwindError):
    """The server refused a request. `faults` has everything that it found wrong."""

    def __init__(self, status: int, detail: str, faults: Sequence[Fault] = ()) -> None:
        super().__init__(status, detail, faults)
        self.status = status
        self.detail = detail
        self.faults = list(faults)

    def __str__(self) -> str:
        return f"HTTP {self.status}: " + ("\n  ".join(map(str, self.faults)) or self.detail)


class JobError(BackwindError):
    """A job ended without succeeding."""

    def __init__(self, job: Job, fault: Fault) -> None:
        super().__init__(job, fault)
        self.job = job
        self.fault = fault

    def __str__(self) -> str:
        return f"job {self.job.id} ended as {self.job.status}: {self.fault}"


class JobFailed(JobError):
    """The job has no result."""


class JobCancelled(JobError):
    """The job was stopped."""


class Unconverged(JobError):
    """The sampler's checks failed."""

    @property
    def result(self) -> Result:
        """The draws that failed the checks, for finding out why."""
        return self.job.result(allow_unconverged=True)
