"""The command line, the walk-through and a generated client, as their users run them."""

import importlib
import json
import os
import signal
import subprocess
import sys
import uuid
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose

import backwind as bw
from backwind.cli import main
from linear import Linear, endless
from local_server import ROOT

P = Linear()
Capture = pytest.CaptureFixture[str]


def write_job(folder: Path, **fields: Any) -> Path:
    (folder / "data").mkdir()
    np.save(folder / "data/h.npy", P.h)
    job = P.job({"file": "data/h.npy"}, P.y.tolist()) | {
        "priors": {"flux": bw.Normal(1, 0.5).document()},
        "totals": {"all": {"weights": {"flux": 1}, "units": "Tg/yr"}},
    }
    (folder / "job.json").write_text(json.dumps(job | fields), encoding="utf-8-sig")
    return folder / "job.json"


def test_run_a_job_and_then_its_bundle(client: bw.Client, tmp_path: Path, capsys: Capture) -> None:
    assert main(["run", str(write_job(tmp_path)), "-o", str(tmp_path / "result.nc")]) == 0
    printed, total = capsys.readouterr(), P.posterior()[0].sum()
    assert f"{total:.6g}" in printed.out and "Tg/yr" in printed.out
    assert_allclose(xr.load_dataset(tmp_path / "result.nc")["all_mean"], total)

    bundle = client.job(printed.err.split()[1]).save_bundle(tmp_path / "bundle.zip")
    assert main(["run", str(bundle), "--json"]) == 0
    assert_allclose(json.loads(capsys.readouterr().out)["totals"]["all"]["mean"], total)


@pytest.mark.usefixtures("client")
def test_mistakes_get_a_message(tmp_path: Path, capsys: Capture) -> None:
    job = write_job(tmp_path, engine="fast")
    assert main(["run", str(job)]) == 1
    assert "/engine" in capsys.readouterr().err

    outside = json.dumps({"sensitivity": {"flux": {"file": str(tmp_path / "data/h.npy")}}})
    with zipfile.ZipFile(tmp_path / "bundle.zip", "w") as bundle:
        bundle.writestr("job.json", outside)
    assert main(["run", str(tmp_path / "bundle.zip")]) == 1
    assert "not in the bundle" in capsys.readouterr().err

    (tmp_path / "data/h.npy").unlink()
    assert main(["run", str(job)]) == 1
    assert "data/h.npy" in capsys.readouterr().err


def test_an_interrupt_cancels_the_commands_job(client: bw.Client, tmp_path: Path) -> None:
    name = str(uuid.uuid4())
    job = write_job(tmp_path, **endless(name))
    with subprocess.Popen(
        [sys.executable, "-m", "backwind", "run", job],
        stderr=subprocess.PIPE,
        # A test run in the background would otherwise hand down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stderr and process.stderr.readline().startswith(b"job ")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert next(client.jobs(name=name)).wait(60).status == "cancelled"


@pytest.mark.usefixtures("client")
def test_the_walkthrough_finds_the_truth(tmp_path: Path) -> None:
    subprocess.run([sys.executable, ROOT / "examples/python/walkthrough.py", tmp_path], check=True)
    result = xr.load_dataset(tmp_path / "result.nc")
    west, east = result["countries_mean"].sel(countries_label=["West", "East"]).values
    # The inventory gives the two countries almost the same total.
    assert_allclose(west / east, 1.4 / 0.8, rtol=0.15)
    assert all((tmp_path / f"{kind}.png").stat().st_size > 10_000 for kind in ("fit", "maps"))


def test_a_generated_client_runs_a_job(url: str, tmp_path: Path, monkeypatch: Any) -> None:
    tools = Path(sys.executable).parent
    source, target = ROOT / "openapi/openapi.json", tmp_path / "generated"
    command = ["generate", "--meta=none", f"--path={source}", f"--output-path={target}"]
    path = {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run([tools / "openapi-python-client", *command], env=os.environ | path, check=True)
    monkeypatch.syspath_prepend(tmp_path)

    def operation(name: str) -> Any:
        tag = next(target.glob(f"api/*/{name}.py")).parent.name
        return importlib.import_module(f"generated.api.{tag}.{name}").sync

    client = importlib.import_module("generated").Client(url)
    document = P.job(P.h.tolist(), P.y.tolist()) | {
        "priors": {"flux": bw.Normal(1, 0.5).document()}
    }
    job = importlib.import_module("generated.models").Job.from_dict(document)
    status = operation("submit_inversion")(client=client, body=job, prefer="wait=60")
    assert status.status == "succeeded"
    result = operation("get_result")(status.id, client=client)
    assert_allclose(result.variables["flux"].mean, P.posterior()[0])
