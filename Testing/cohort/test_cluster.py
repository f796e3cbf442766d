"""A real Dask scheduler on the loopback interface, with two worker processes."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from Testing.cohort.runs import detect, findings, jobs_named, rows, troubled_job, wait_until
from UIADetectionLib.cohort.cluster import run_on_cluster

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def address():
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 1}),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
        ) as cluster,
    ):
        yield cluster.scheduler_address


def test_the_command_on_a_cluster(tmp_path, address):
    jobs_named(tmp_path / "in", "a", "b", "c")[1].path.write_text("no scan")
    assert detect(tmp_path / "in", "-o", tmp_path / "out", "--scheduler", address) == 1
    summary = rows(tmp_path / "out" / "summary.csv")
    assert [(row["status"], row["candidates"]) for row in summary] == [("ok", "1"), ("failed", ""), ("ok", "1")]


def test_a_killed_workers_case_goes_to_another_and_a_crashing_case_fails_alone(tmp_path, address):
    jobs, marker = jobs_named(tmp_path, "victim", "a", "b", "c", "d"), tmp_path / "victim" / "pid"
    with ThreadPoolExecutor(1) as background:
        running = background.submit(list, run_on_cluster(jobs, address, troubled_job))
        wait_until(lambda: running.done() or (marker.exists() and marker.read_text()))
        os.kill(int(marker.read_text()), getattr(signal, "SIGKILL", signal.SIGTERM))
        outcomes = running.result()
    assert sorted(outcome.name for outcome in outcomes if outcome.ok) == ["a", "b", "c", "d", "victim"]
    assert findings(tmp_path / "victim")["status"] == "ok"

    outcomes = run_on_cluster(jobs_named(tmp_path, "crash", "e"), address, troubled_job)
    assert {outcome.name: outcome.ok for outcome in outcomes} == {"crash": False, "e": True}
    assert "crashed" in findings(tmp_path / "crash")["error"]
