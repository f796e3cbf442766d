import argparse
import os
import shutil

import numpy as np
import pytest

from Testing.cohort.runs import detect, findings, rows
from Testing.inputs.dicom_series import save_series
from Testing.inputs.scans import artery_with_sac, cut_short, save, save_volume
from UIADetectionLib import pipeline
from UIADetectionLib.cli.main import main
from UIADetectionLib.cli.options import add_parameters, arguments_for, parameters_from
from UIADetectionLib.cohort.job import STAGES
from UIADetectionLib.files import results
from UIADetectionLib.files.review_file import write_review
from UIADetectionLib.parameters import Parameters
from UIADetectionLib.volume import Grid

ARTERY, OTHER_ARTERY = artery_with_sac(), artery_with_sac(3.5)


@pytest.fixture
def scan(tmp_path):
    return save_volume(tmp_path / "in" / "scan.nii", ARTERY)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def analyses(monkeypatch):
    """Grows by one with each analysis in this process."""
    calls, analyse = [], pipeline.analyse
    monkeypatch.setattr(pipeline, "analyse", lambda *arguments: calls.append(1) or analyse(*arguments))
    return calls


def parsed(*arguments):
    parser = argparse.ArgumentParser()
    add_parameters(parser)
    assert "--e-out PERCENT" in parser.format_help()
    return parameters_from(parser.parse_args(arguments))


def test_flags_and_presets():
    assert parsed() == Parameters()
    assert parsed("--preset", "paper", "--e-out", "80") == Parameters.paper().changed(e_out=80)
    assert not parsed("--preset", "early-buds", "--no-flat-v-min").sensitivity.flat_v_min
    for parameters in (Parameters.paper(), Parameters().changed(model="-a b%.onnx", vessel_mask=True, v_min=1 / 3)):
        assert parsed(*arguments_for(parameters)) == parameters


def test_a_value_out_of_range_is_one_sentence(scan, out, capsys):
    assert detect(scan, "-o", out, "--e-out", 100) == 1
    assert "E_out must be from 50 to 99.9" in capsys.readouterr().err


def test_one_case(scan, out, capsys):
    assert detect(scan, "-o", out, "--progress-lines") == 0
    assert {file.name for file in (out / "scan").iterdir()} == {"findings.json", *results.DETECTION_FILES}
    (candidate,) = findings(out / "scan")["candidates"]
    np.testing.assert_allclose(candidate["position_lps_mm"], (19, 4.7, 13), atol=1)
    stages = [line[7:] for line in capsys.readouterr().out.splitlines() if line.startswith("stage: ")]
    assert stages == [stage for stage in STAGES if "network" not in stage]


def test_dicom_says_which_series_and_stores_no_identity(tmp_path, out, capsys):
    mask = type(ARTERY).standard(ARTERY.voxels.astype(np.int16), ARTERY.grid.affine)
    assert detect(save_series(tmp_path / "study" / "series", mask).parent, "-o", out) == 0
    printed = capsys.readouterr().out
    assert "series 3 (MR, 3D TOF, 24 slices)" in printed
    stored = printed.encode() + b"".join(file.read_bytes() for file in (out / "study").iterdir())
    assert b"Doe^Jane" not in stored and b"ID-4711" not in stored


def test_a_failure_replaces_earlier_results_and_keeps_the_review(scan, out, capsys):
    detect(scan, "-o", out)
    (out / "scan" / "review.json").write_text("the reader's work")
    scan.write_bytes(scan.read_bytes()[:-100])
    assert detect(scan, "-o", out) == 1
    record = findings(out / "scan")
    assert (record["status"], record["candidates"]) == ("failed", None)
    assert capsys.readouterr().err == f"uiadetect: scan: {record['error']}\n"
    assert {file.name for file in (out / "scan").iterdir()} == {"findings.json", "review.json"}
    assert (out / "scan" / "review.json").read_text() == "the reader's work"


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [(ZeroDivisionError, 1, "unexpected"), (MemoryError, 1, "memory"), (KeyboardInterrupt, 130, "not finished")],
)
def test_an_unexpected_end_is_a_failure(scan, out, monkeypatch, error, status, words):
    def analyse(*arguments):
        raise error

    detect(scan, "-o", out)
    monkeypatch.setattr(pipeline, "analyse", analyse)
    assert detect(scan, "-o", out, "--redo") == status
    assert findings(out / "scan")["status"] == "failed"
    assert words in findings(out / "scan")["error"]
    assert not (out / "scan" / "report.html").exists()


def test_inputs_without_a_scan_fail_as_cases(tmp_path, out):
    (tmp_path / "nothing").mkdir()
    (tmp_path / "notes.txt").write_text("no scan")
    assert detect(tmp_path / "nothing", tmp_path / "notes.txt", tmp_path / "typo.nii.gz", "-o", out) == 1
    assert [(row["case"], row["status"], row["candidates"]) for row in rows(out / "summary.csv")] == [
        (name, "failed", "") for name in ("notes", "nothing", "typo")
    ]


def test_an_output_that_cannot_be_written(scan, capsys):
    assert detect(scan, "-o", scan) == 1
    assert "output folder cannot be written" in capsys.readouterr().err


@pytest.mark.parametrize("kind", ["noise", "noise as a mask", "filled mask"])
def test_volumes_without_a_vessel_tree_are_refused(tmp_path, out, kind):
    noise = np.random.default_rng(0).normal(100, 20, (80, 128, 128)).astype(np.int16)
    voxels = {"noise": noise, "noise as a mask": noise > 120, "filled mask": np.ones_like(noise)}[kind]
    path = save(tmp_path / "scan.nii", voxels, Grid.aligned(noise.shape, 0.5))
    assert main(["detect", str(path), "-o", str(out), *(["--vessel-mask"] if "mask" in kind else [])]) == 1
    assert "unexpected" not in findings(out / "scan")["error"]


def test_only_what_changed_is_redone(scan, out, analyses, monkeypatch):
    def redone(*flags):
        before = len(analyses)
        assert detect(scan, "-o", out, *flags) == 0
        return len(analyses) > before

    assert redone("--analysis-only")
    assert redone() and not redone()
    assert redone("--e-out", 90) and not redone("--e-out", "90.0")
    assert redone() and redone("--redo")
    (out / "scan" / "segmentation.seg.nrrd").unlink()
    assert redone()
    monkeypatch.setattr("UIADetectionLib.cohort.job.software", lambda: "an update")
    assert redone()
    stat = scan.stat()
    os.utime(save_volume(scan, OTHER_ARTERY), ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert scan.stat().st_size == stat.st_size
    assert redone()


def test_a_changed_data_file_beside_its_header_is_redone(tmp_path, out, analyses):
    for volume in (ARTERY, OTHER_ARTERY):
        detect(save_volume(tmp_path / "scan.mhd", volume), "-o", out, "--analysis-only")
    assert len(analyses) == 2


def test_a_review_is_kept_and_counts_only_for_its_own_scan(scan, out):
    detect(scan, "-o", out)
    case = results.read_case(out / "scan")
    case.judge("A1", "accepted")
    write_review(out / "scan", case.review)
    review = (out / "scan" / "review.json").read_bytes()
    for volume, verdict in ((ARTERY, "accepted"), (OTHER_ARTERY, "unreviewed"), (ARTERY, "accepted")):
        assert detect(save_volume(scan, volume), "-o", out, "--e-out", 95) == 0
        assert (out / "scan" / "review.json").read_bytes() == review
        assert rows(out / "scan" / "findings.csv")[0]["verdict"] == verdict
        assert any("review" in warning for warning in findings(out / "scan")["warnings"]) == (volume is OTHER_ARTERY)


def test_a_namesake_in_a_later_run_gets_its_own_folder(tmp_path, scan, out):
    detect(scan, "-o", out)
    first = findings(out / "scan")
    namesake = save_volume(tmp_path / "elsewhere" / "SCAN.nrrd", OTHER_ARTERY)
    for inputs in ([namesake], [namesake, scan]):
        assert detect(*inputs, "-o", out) == 0
        assert {entry.name for entry in out.iterdir() if entry.is_dir()} == {"scan", "SCAN-2"}
        assert findings(out / "scan") == first


def test_a_moved_input_keeps_its_folder(tmp_path, scan, out):
    detect(scan, "-o", out)
    moved = shutil.move(scan.parent, tmp_path / "moved") / "scan.nii"
    detect(moved, "-o", out)
    assert [entry.name for entry in out.iterdir()] == ["scan"]
    assert results.read_source(out / "scan").path == moved


def test_the_tables_of_a_cohort(tmp_path, scan, out):
    odd = "=1+1 & é 头 #1"
    shutil.copy(scan, scan.with_name(f"{odd}.nii"))
    cut_short(scan.with_name("cut.nii.gz"), ARTERY)
    assert detect(scan.parent, "-o", out) == 1
    summary = {row["case"]: row for row in rows(out / "summary.csv")}
    assert {name: row["candidates"] for name, row in summary.items()} == {f"'{odd}": "1", "cut": "", "scan": "1"}
    assert "cut short" in summary["cut"]["error"]
    assert [(row["case"], row["id"]) for row in rows(out / "candidates.csv")] == [(f"'{odd}", "A1"), ("scan", "A1")]
    index = (out / "index.html").read_text(encoding="utf-8")
    assert "=1+1 &amp; é 头 #1" in index and "%231/report.html" in index and "cut short" in index

    scan.write_bytes(b"")
    assert detect(scan, "-o", out) == 1
    assert [(row["status"], row["run"]) for row in rows(out / "summary.csv")] == [
        ("ok", "earlier"),
        ("failed", "earlier"),
        ("failed", "latest"),
    ]
    assert len(rows(out / "candidates.csv")) == 1
