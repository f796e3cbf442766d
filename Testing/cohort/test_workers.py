import shutil

from Testing.cohort.runs import (
    detect,
    findings,
    jobs_named,
    rows,
    start_detect,
    thread_limit_job,
    troubled_job,
    wait_until,
)
from Testing.inputs.scans import artery_with_sac, cut_short, save_volume
from UIADetectionLib.cohort import workers
from UIADetectionLib.cohort.job import stored_record

ARTERY = artery_with_sac()


def test_a_crash_costs_only_its_case(tmp_path):
    outcomes = workers.run_in_workers(jobs_named(tmp_path, "a", "crash", "b", "c"), 2, 600, troubled_job)
    assert sorted((each.name, each.ok) for each in outcomes) == [
        ("a", True),
        ("b", True),
        ("c", True),
        ("crash", False),
    ]
    assert "crashed" in findings(tmp_path / "crash")["error"]


def test_a_case_that_hangs_is_stopped(tmp_path):
    (outcome,) = workers.run_in_workers(jobs_named(tmp_path, "hang"), 1, 2, troubled_job)
    assert not outcome.ok
    assert "time limit" in findings(tmp_path / "hang")["error"]


def test_workers_share_the_cores(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "available_threads", lambda: 7)
    outcomes = workers.run_in_workers(jobs_named(tmp_path, "a", "b"), 16, 600, thread_limit_job)
    assert [outcome.record["threads"] for outcome in outcomes] == ["3", "3"]


def test_200_cases_with_bad_files_and_a_kill_half_way(tmp_path):
    cohort, out = tmp_path / "cohort", tmp_path / "out"
    cohort.mkdir()
    good, cut = save_volume(tmp_path / "good.nii.gz", ARTERY), cut_short(tmp_path / "cut.nii.gz", ARTERY)
    names = [f"case{number:03d}" for number in range(200)]
    bad = set(names[3::10]) | set(names[6::25])
    for name in names:
        shutil.copy(cut if name in bad else good, cohort / f"{name}.nii.gz")
    for name in names[6::25]:
        (cohort / f"{name}.nii.gz").write_text("/annex/objects/MD5E-s100--0123.nii.gz")
    arguments = (cohort, "-o", out, "--jobs", 2, "--analysis-only")

    with start_detect(*arguments) as run:
        try:
            wait_until(lambda: run.poll() is not None or (out / names[100]).exists())
        finally:
            run.kill()
    finished = {name: record for name in names if (record := stored_record(out / name)).get("status") == "ok"}
    assert 70 < len(finished) < 150
    interim = rows(out / "summary.csv")
    assert [row["case"] for row in interim] == names
    assert {row["case"] for row in interim if row["status"] == "ok"} <= finished.keys()
    written = {name: (out / name / "findings.json").stat().st_mtime_ns for name in finished}

    assert detect(*arguments) == 1
    summary = rows(out / "summary.csv")
    assert [(row["case"], row["status"]) for row in summary] == [(n, "failed" if n in bad else "ok") for n in names]
    assert all(row["status"] == findings(out / row["case"])["status"] for row in summary)
    assert all(("cut short" in row["error"] or "annex" in row["error"]) == (row["case"] in bad) for row in summary)
    assert [row["case"] for row in rows(out / "candidates.csv")] == [name for name in names if name not in bad]
    assert sorted(entry.name for entry in out.iterdir() if entry.is_dir()) == names
    assert written == {name: (out / name / "findings.json").stat().st_mtime_ns for name in finished}
