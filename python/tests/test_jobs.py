"""A job's life: uploads, retries, progress, interrupts, errors and ensembles."""

import uuid
from collections.abc import Callable
from typing import Any

import httpx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import backwind as bw
from linear import Linear, endless

P = Linear()
Hook = Callable[[httpx.Request, Callable[[], httpx.Response]], httpx.Response]


def through(url: str, hook: Hook, **options: Any) -> bw.Client:
    """A client whose requests pass a hook, which forwards them to the server or does not."""
    real = httpx.HTTPTransport()

    def handle(request: httpx.Request) -> httpx.Response:
        return hook(request, lambda: real.handle_request(request))

    return bw.Client(url, transport=httpx.MockTransport(handle), **options)


def is_submission(request: httpx.Request) -> bool:
    return (request.method, request.url.path) == ("POST", "/v1/inversions")


@pytest.mark.parametrize("convert", [np.array, pd.DataFrame])
def test_files_that_the_server_has_are_skipped(url: str, convert: Callable[..., Any]) -> None:
    problem, sizes = Linear(None, rows=2000), []

    def hook(request: httpx.Request, forward: Callable[[], httpx.Response]) -> httpx.Response:
        if request.method == "POST":
            sizes.append(len(request.content))
        return forward()

    client = through(url, hook)
    first = client.invert(problem.job(convert(problem.h)))
    second = client.invert(problem.job(convert(problem.h)))
    assert sizes[0] > problem.h.nbytes and sizes[1] < 1000
    first.job.delete()
    problem.check(client.invert(second.job.document()))


def test_a_lost_answer_makes_one_job(url: str) -> None:
    problem, name, attempts = Linear(None), str(uuid.uuid4()), []

    def hook(request: httpx.Request, forward: Callable[[], httpx.Response]) -> httpx.Response:
        if is_submission(request):
            attempts.append(request)
            if len(attempts) <= 2:
                return httpx.Response([429, 503][len(attempts) - 1], headers={"Retry-After": "0"})
            if len(attempts) == 3:
                forward().read()
                raise httpx.ReadError("the connection broke")
        return forward()

    client = through(url, hook)
    problem.check(client.invert(problem.job(), name=name))
    assert len(attempts) == 4
    assert len(list(client.jobs(name=name))) == 1


@pytest.mark.parametrize("moment", ["submitting", "waiting"])
@pytest.mark.parametrize("count", [1, 2])
def test_ctrl_c_cancels(url: str, moment: str, count: int) -> None:
    name = str(uuid.uuid4())
    interrupted: list[httpx.Request] = []

    def hook(request: httpx.Request, forward: Callable[[], httpx.Response]) -> httpx.Response:
        due = is_submission(request) if moment == "submitting" else "Prefer" in request.headers
        if due and not interrupted:
            interrupted.append(request)
            if moment == "submitting":
                forward().read()
            raise KeyboardInterrupt
        return forward()

    client = through(url, hook)
    job = endless(name)
    with pytest.raises(KeyboardInterrupt):
        _ = client.invert(job) if count == 1 else client.map([job] * count)
    statuses = [each.wait(60).status for each in client.jobs(name=name)]
    assert statuses == ["cancelled"] * (count if moment == "waiting" else 1)


def test_a_handle_is_found_again_and_shows_progress(
    url: str, capsys: pytest.CaptureFixture[str]
) -> None:
    client = bw.Client(url, progress=True)
    job = client.job(client.submit(endless("endless")).id)
    with pytest.raises(TimeoutError):
        job.result(timeout=1)
    assert "endless:" in capsys.readouterr().err
    assert not job.done
    job.cancel()
    with pytest.raises(bw.JobCancelled):
        job.result()
    job.delete()
    with pytest.raises(bw.RequestError) as caught:
        client.job(job.id)
    assert caught.value.status == 404


def test_a_refusal_lists_every_fault(client: bw.Client) -> None:
    with pytest.raises(bw.RequestError, match="29") as caught:
        client.invert(P.job(y=P.y[1:], sd=-1))
    assert {f.pointer for f in caught.value.faults} == {"/sensitivity/flux", "/observations/sd"}


def test_a_failed_job_raises_with_the_reason(client: bw.Client) -> None:
    with pytest.raises(bw.JobFailed) as caught:
        client.invert(P.job(P.h[:, [0, 0]]), priors={"flux": bw.Flat()})
    assert caught.value.job.state["error"]["detail"] in str(caught.value)


def test_an_unconverged_job_raises_and_keeps_its_draws(client: bw.Client) -> None:
    with pytest.raises(bw.Unconverged, match=r"ESS|effective") as caught:
        client.invert(P.never_converging())
    assert caught.value.result.statistics["failures"]


def test_an_absent_server_and_the_token(monkeypatch: pytest.MonkeyPatch) -> None:
    def refuse(request: httpx.Request) -> httpx.Response:
        assert request.headers["Authorization"] == "Bearer secret"
        raise httpx.ConnectError("refused")

    monkeypatch.setenv("BACKWIND_TOKEN", "secret")
    client = bw.Client(transport=httpx.MockTransport(refuse), retry_seconds=0.3)
    with pytest.raises(bw.Unreachable, match="BACKWIND_URL"):
        client.invert(P.job())


def test_an_ensemble_is_tabulated(client: bw.Client) -> None:
    jobs = {sd: P.job() | {"priors": {"flux": bw.Normal(1, sd)}} for sd in (0.1, 2.0, -1.0)}
    with pytest.raises(bw.RequestError):
        client.map(jobs)
    ensemble = client.map(jobs, raise_errors=False)
    assert list(ensemble.errors) == [-1.0]
    for sd in (0.1, 2.0):
        assert_allclose(ensemble.summary().xs(sd, level="member")["mean"], P.posterior(sd=sd)[0])
