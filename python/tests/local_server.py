"""Starts the jar on a data directory of its own, for the tests and the benchmark."""

from __future__ import annotations

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx

ROOT = Path(__file__).resolve().parents[2]


class Server(NamedTuple):
    url: str
    pid: int


@contextmanager
def running(**settings: str) -> Iterator[Server]:
    """BACKWIND_JAR names another jar than the one built here, and SERVER_PORT fixes the port."""
    jar = os.environ.get("BACKWIND_JAR", ROOT / "target" / "backwind.jar")
    port = os.environ.get("SERVER_PORT") or _free_port()
    with tempfile.TemporaryDirectory(prefix="backwind-server-") as directory:
        # Started by root, the embedded Postgres runs as another user, who must get through.
        os.chmod(directory, 0o755)
        log = Path(directory, "server.log")
        own = {"SERVER_PORT": port, "BACKWIND_DATA_DIR": f"{directory}/data", **settings}
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("SPRING_DATASOURCE")}
        with log.open("wb") as output:
            process = subprocess.Popen(
                ["java", "-jar", str(jar)], env=inherited | own, stdout=output, stderr=output
            )
        try:
            url = f"http://127.0.0.1:{port}"
            deadline = time.monotonic() + 300
            while not _healthy(url):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"the server did not start:\n{log.read_text()[-4000:]}")
                time.sleep(0.2)
            yield Server(url, process.pid)
        finally:
            process.terminate()
            process.wait()


def _free_port() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


def _healthy(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/actuator/health").is_success
    return False
