"""Break a running service in one way after another, with its default timings.

usage: python bench/service/faults.py [SCENARIO ...]
scenarios: takeover, busy_takeover, small_heap, full_disk, crash_in_upload, chaos
"""

import collections
import io
import os
import random
import re
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from harness import (
    ENDLESS_JOB,
    Json,
    Node,
    Site,
    check_answer,
    exact_job,
    npy,
    random_npy,
    sampled_job,
    site,
    until,
)


def has_started(api: Node, job_id: str, other_than: str | None = None) -> bool:
    status = api.status(job_id)
    return bool(status["finishedAt"] or status["startedAt"] not in (other_than, None))


def takeover(here: Site) -> str:
    """Kill each worker that takes one job, until the job is given up."""
    api = here.node(BACKWIND_WORKERS="0").ready()
    worker = here.worker().ready()
    job_id = api.submit(ENDLESS_JOB).json()["id"]
    delays = []
    for _ in range(3):
        until(partial(has_started, api, job_id), "the job to run")
        started = api.status(job_id)["startedAt"]
        spare = here.worker().ready()
        worker.kill()
        delays.append(until(partial(has_started, api, job_id, started), "another worker"))
        worker = spare
    status = api.status(job_id)
    assert status["status"] == "failed" and "died 3 times" in status["error"]["detail"], status
    assert max(delays) < 30, delays
    return "seconds from each kill to the retry, then to the failure: " + ", ".join(
        f"{d:.0f}" for d in delays
    )


def busy_takeover(here: Site) -> str:
    """Kill a worker while the only other one is in the middle of a long job."""
    api = here.node("-XX:TieredStopAtLevel=1", BACKWIND_WORKERS="0").ready()
    ids, workers = [], []
    for _ in range(2):
        workers.append(here.worker(BACKWIND_WORKERS="1").ready())
        ids.append(api.submit(ENDLESS_JOB).json()["id"])
        until(partial(has_started, api, ids[-1]), "the job to run")
    started = api.status(ids[0])["startedAt"]
    workers[0].kill()
    delay = until(partial(has_started, api, ids[0], started), "the other worker")
    until(lambda: api.status(ids[1])["status"] == "queued", "the other job to make room")
    assert delay < 30, delay
    return f"{delay:.0f} s from the kill to the retry"


def small_heap(here: Site) -> str:
    """Send more than a heap of 192 MB can hold."""
    node = here.node("-Xmx192m").ready()
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("H.npy", npy((10**6, 10**6), b""))
    huge_job = exact_job(1) | {"sensitivity": {"x": 1}}
    huge_job["priors"]["x"]["size"] = 10**7

    def post(body: bytes) -> int:
        return node.call("POST", "/v1/inversions", body, Content_Type="application/json").status

    assert node.upload("H.npy", random_npy(400)).status == 201
    assert node.upload("H.npz", bomb.getvalue()).status in (413, 422)
    assert node.submit(huge_job).status == 413
    bodies = [
        b"[" + b"{}," * 3_000_000 + b"0]",
        b"[" + b"0.5," * 10_000_000 + b"0]",
        b"[" * 1_000_000,
    ]
    with ThreadPoolExecutor(12) as pool:
        assert set(pool.map(post, bodies * 4)) == {413}
    check_answer(node.solve(exact_job(1)), 1)
    assert "OutOfMemoryError" not in here.logs()
    return "a 400 MB upload is stored; oversized JSON, archives and jobs are refused"


def full_disk(here: Site) -> str:
    """Fill the disk under the database. Mounts a tmpfs, so it needs root on Linux."""
    here.data.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", here.data], check=True)
    here.stack.callback(subprocess.run, ["umount", "--lazy", here.data], check=True)
    # With no reserve, Postgres itself runs out of space.
    node = here.node(BACKWIND_LIMITS_FREE_DISK="0").ready()
    accepted = [node.submit(exact_job(1)).json()["id"]]
    space = os.statvfs(here.data)
    filler = here.data / "filler"
    filler.write_bytes(bytes(space.f_bavail * space.f_frsize - 60_000_000))
    seen: collections.Counter[int] = collections.Counter()
    for megabytes in (40, 25, 10, 10, 10, 10, 3, 3, 3, 3, 1, 1, 1):
        seen[node.upload("H.npy", random_npy(megabytes)).status] += 1
        reply = node.submit(exact_job(1))
        seen[reply.status] += 1
        if reply.status == 202:
            accepted.append(reply.json()["id"])
    assert 507 in seen and set(seen) <= {201, 202, 503, 507}, seen
    filler.unlink()
    recovery = until(lambda: node.upload("H.npy", random_npy(10)).status == 201, "recovery")
    for job_id in accepted:
        check_answer(node.result(job_id), 1)
    return f"answers while full: {dict(seen)}; working again {recovery:.0f} s after space was freed"


def crash_in_upload(here: Site, uploads: int = 10) -> str:
    """Crash the database in a pause of each upload, which goes on once it is back."""
    node = here.node().ready()

    def crash() -> None:
        here.crash_database()
        time.sleep(1)
        with ThreadPoolExecutor(1) as other_caller:
            listing = partial(node.call, "GET", "/v1/files")
            other_caller.submit(until, lambda: listing().status == 200, "the database").result()

    def pieces(content: bytes, pause: float) -> Iterator[bytes]:
        for start in range(0, len(content), 1_000_000):
            yield content[start : start + 1_000_000]
            time.sleep(pause)
            if start == 5_000_000:
                crash()

    seen: collections.Counter[int] = collections.Counter()
    for i in range(uploads):
        content = random_npy(10)
        reply = node.upload("H.npy", pieces(content, pause=0.03 * (1 + i)))
        seen[reply.status] += 1
        if reply.status == 503:
            reply = node.upload("H.npy", content)
        assert reply.status == 201, reply
        assert node.call("GET", f"/v1/files/{reply.json()['id']}/content").body == content
    return f"first answers: {dict(seen)}; every accepted file came back whole"


def chaos(here: Site, jobs: int = 1000) -> str:
    """Mixed jobs on an API node and three workers, with random kills and a database restart."""
    rng = random.Random(1)
    api = here.node("-XX:TieredStopAtLevel=1", BACKWIND_WORKERS="0").ready()
    workers = [worker.ready() for worker in [here.worker() for _ in range(3)]]
    file_id = api.upload("H.npy", npy((2, 1))).json()["id"]

    def make(y: float) -> Json:
        kinds = [
            exact_job(y),
            exact_job(y, {"file": file_id}),
            sampled_job(y),
            sampled_job(y, 20_000),
        ]
        return rng.choices(kinds, weights=[45, 30, 23, 2])[0]

    ids: list[str] = []
    refusals = kills = 0
    for i in range(jobs):
        job = make(1 + i / jobs)
        while (reply := api.submit(job, Idempotency_Key=str(i))).status == 503:
            refusals += 1
            time.sleep(0.2)
        assert reply.status == 202, reply
        ids.append(reply.json()["id"])
        if i == jobs * 3 // 5:
            here.crash_database()
        elif i % 200 == 100:
            victim = rng.randrange(3)
            workers[victim].ready()
            # Give it something to lose.
            for _ in range(3):
                last = api.submit(sampled_job(0, 20_000)).json()["id"]
            until(partial(has_started, api, last), "the workers to be busy")
            workers[victim].kill()
            workers[victim] = here.worker()
            kills += 1
    for i, job_id in enumerate(ids):
        check_answer(api.result(job_id), 1 + i / jobs)
    listed, cursor = [], ""
    while cursor is not None:
        page = api.call("GET", f"/v1/inversions?limit=1000{cursor and '&cursor=' + cursor}").json()
        listed += page["items"]
        cursor = page["next"]
    endings = collections.Counter(re.findall(r"\[job (\S+)\].*Ended as", here.logs()))
    assert len(set(ids)) == jobs and len(listed) == jobs + 3 * kills, len(listed)
    assert max(endings.values()) == 1, endings.most_common(3)
    retried = len(re.findall(r"The worker of job \S+ died", here.logs()))
    faults = f"{kills} kills, {retried} retries, {refusals} answers of 503"
    return f"{jobs} jobs correct and ended once; {faults}"


if __name__ == "__main__":
    scenarios = {
        scenario.__name__: scenario
        for scenario in (takeover, busy_takeover, small_heap, full_disk, crash_in_upload, chaos)
    }
    for name in sys.argv[1:] or scenarios:
        with site() as fresh:
            try:
                print(f"{name}: {scenarios[name](fresh)}", flush=True)
            except (AssertionError, KeyError, OSError):
                print(fresh.logs()[-20_000:], file=sys.stderr)
                raise
