"""Starts the jar, for the tests and the benchmarks. Needs only the standard library."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 300


class Server:
    """BACKWIND_JAR names another jar than the one built here, and SERVER_PORT fixes the port."""

    def __init__(
        self, log: Path, settings: Mapping[str, str], java_options: Sequence[str] = ()
    ) -> None:
        jar = os.environ.get("BACKWIND_JAR", ROOT / "target" / "backwind.jar")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("SPRING_DATASOURCE")}
        self.log = log
        self.port = 0
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                ["java", *java_options, "-jar", str(jar)],
                env={"SERVER_PORT": "0", **inherited, **settings},
                stdout=output,
                stderr=output,
            )

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def pid(self) -> int:
        return self.process.pid

    def ready(self) -> Self:
        """Waits until it serves."""
        deadline = time.monotonic() + PATIENCE
        started = re.compile(r"Tomcat started on port (\d+).*Started Backwind", re.DOTALL)
        while not (found := started.search(log := self.log.read_text(errors="replace"))):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"the server did not start:\n{log[-4000:]}")
            time.sleep(0.1)
        self.port = int(found[1])
        return self

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait(PATIENCE)


@contextmanager
def running(**settings: str) -> Iterator[Server]:
    """A server on a data directory of its own."""
    with tempfile.TemporaryDirectory(prefix="backwind-server-") as directory:
        # Started by root, the embedded Postgres runs as another user, who must get through.
        os.chmod(directory, 0o755)
        own = {"BACKWIND_DATA_DIR": f"{directory}/data", **settings}
        server = Server(Path(directory, "server.log"), own)
        try:
            yield server.ready()
        finally:
            server.stop()
