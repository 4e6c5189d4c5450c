import os
from collections.abc import Iterator

import matplotlib
import pytest

import backwind
import local_server

matplotlib.use("Agg")


@pytest.fixture(scope="session")
def url() -> Iterator[str]:
    if given := os.environ.get("BACKWIND_TEST_URL"):
        yield given
    else:
        with local_server.running(BACKWIND_WARM_UP="false") as server:
            yield server.url


@pytest.fixture
def client(url: str, monkeypatch: pytest.MonkeyPatch) -> Iterator[backwind.Client]:
    monkeypatch.setenv("BACKWIND_URL", url)
    with backwind.Client() as connected:
        yield connected
