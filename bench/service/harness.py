"""A site of real Backwind processes, and calls to them. Needs only the standard library."""

import http.client
import json
import math
import os
import signal
import struct
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

sys.path.append(str(Path(__file__).parents[2] / "python" / "tests"))

from local_server import PATIENCE, Server

Json = dict[str, Any]
Body = bytes | Iterator[bytes]


class Reply(NamedTuple):
    status: int
    body: bytes

    def json(self) -> Json:
        document: Json = json.loads(self.body)
        return document


def until(condition: Callable[[], object], what: str) -> float:
    """Wait for a condition, and return how many seconds that took."""
    began = time.monotonic()
    while not condition():
        assert time.monotonic() - began < PATIENCE, f"gave up waiting for {what}"
        time.sleep(0.1)
    return time.monotonic() - began


class Node(Server):
    """One process of the service, with a kept-alive connection for each calling thread."""

    @cached_property
    def local(self) -> threading.local:
        return threading.local()

    def call(self, method: str, path: str, body: Body | None = None, **headers: str) -> Reply:
        # The server closes a connection that has been idle for a minute.
        if time.monotonic() > getattr(self.local, "fresh_until", 0):
            self.local.connection = http.client.HTTPConnection(
                "127.0.0.1", self.port, timeout=PATIENCE
            )
        self.local.fresh_until = time.monotonic() + 30
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        try:
            self.local.connection.request(method, path, body, named)
            answer = self.local.connection.getresponse()
            return Reply(answer.status, answer.read())
        except OSError:
            self.local.connection.close()
            raise

    def submit(self, job: Json, **headers: str) -> Reply:
        return self.call(
            "POST",
            "/v1/inversions",
            json.dumps(job).encode(),
            Content_Type="application/json",
            **headers,
        )

    def upload(self, name: str, content: Body) -> Reply:
        boundary = uuid.uuid4().hex
        disposition = f'form-data; name="file"; filename="{name}"'
        head = f"--{boundary}\r\nContent-Disposition: {disposition}\r\n\r\n".encode()
        tail = f"\r\n--{boundary}--\r\n".encode()
        body = (
            head + content + tail if isinstance(content, bytes) else chain([head], content, [tail])
        )
        return self.call(
            "POST", "/v1/files", body, Content_Type=f"multipart/form-data; boundary={boundary}"
        )

    def status(self, job_id: str, wait: int = 0) -> Json:
        return self.call("GET", f"/v1/inversions/{job_id}", Prefer=f"wait={wait}").json()

    def result(self, job_id: str) -> Json:
        until(lambda: self.status(job_id, wait=30).get("finishedAt"), f"job {job_id}")
        assert self.status(job_id)["status"] == "succeeded", self.status(job_id)
        return self.call("GET", f"/v1/inversions/{job_id}/result").json()

    def solve(self, job: Json) -> Json:
        status = self.submit(job, Prefer="wait=60").json()
        if status["status"] != "succeeded":
            return self.result(status["id"])
        return self.call("GET", status["links"]["result"]).json()


class Site:
    """A node with the embedded database, and any number of workers on that database."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self.folder = folder
        self.data = folder / "data"
        self.stack = stack

    def node(self, *java_options: str, **settings: str) -> Node:
        log = self.folder / f"{uuid.uuid4()}.log"
        own = {"SERVER_PORT": "0", "BACKWIND_DATA_DIR": str(self.data)}
        node = Node(log, own | settings, java_options)
        self.stack.callback(node.stop)
        return node

    def postmaster(self) -> list[str]:
        return (self.data / "postgres/data/postmaster.pid").read_text().splitlines()

    def crash_database(self) -> None:
        """An immediate shutdown, which writes nothing more to the disk."""
        os.kill(int(self.postmaster()[0]), signal.SIGQUIT)

    def worker(self, **settings: str) -> Node:
        """Tuned to start quickly, since these are killed often."""
        return self.node(
            "-XX:+UseSerialGC",
            "-Xmx512m",
            SPRING_DATASOURCE_URL=f"jdbc:postgresql://127.0.0.1:{self.postmaster()[3]}/postgres",
            SPRING_DATASOURCE_USERNAME="postgres",
            SPRING_DATASOURCE_PASSWORD=(self.data / "postgres/password").read_text(),
            BACKWIND_WARM_UP="false",
            **settings,
        )

    def logs(self) -> str:
        return "".join(log.read_text() for log in self.folder.glob("*.log"))


@contextmanager
def site() -> Iterator[Site]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        yield Site(Path(folder), stack)


def exact_job(reading: float, sensitivity: object = ((1,), (1,))) -> Json:
    """Two equal readings with sd 1 and a standard normal prior: the mean is 2/3 of one."""
    return {
        "sensitivity": {"x": sensitivity},
        "observations": {"values": [reading, reading], "sd": 1},
        "priors": {"x": {"distribution": "normal", "mean": 0, "sd": 1}},
    }


def sampled_job(reading: float, target_ess: int = 400) -> Json:
    return exact_job(reading) | {"engine": "mcmc", "sampling": {"seed": 1, "targetEss": target_ess}}


# Takes minutes, and fits the heap of a worker.
ENDLESS_JOB = sampled_job(1, target_ess=50_000) | {
    "sensitivity": {"x": 1},
    "observations": {"values": [2, 4] * 25_000, "sd": 1},
    "modelError": {"sd": 1, "scale": "modelled", "of": ["x"], "power": 1.5},
}


def check_answer(result: Json, reading: float) -> None:
    x = result["variables"]["x"]
    tolerance = 1e-9 if result["engine"] == "analytic" else 5 * x["mcse"][0]
    assert abs(x["mean"][0] - 2 * reading / 3) < tolerance, (reading, x)


def npy(shape: tuple[int, ...], values: bytes | None = None) -> bytes:
    """A float64 .npy file, of ones unless its values are given."""
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}".ljust(117) + "\n"
    body = struct.pack("<d", 1) * math.prod(shape) if values is None else values
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + body


def random_npy(megabytes: int) -> bytes:
    return npy((megabytes * 125, 1000), os.urandom(megabytes * 1_000_000))
