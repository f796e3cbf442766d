import json
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest

from Testing.review.cases import (
    AWKWARD,
    LOOSE,
    MCA,
    TISSUE,
    at,
    ids,
    phantom,
    real_analysis,
    scripted_analysis,
    scripted_case,
    signed,
)
from UIADetectionLib.errors import InputError
from UIADetectionLib.files import atomic, results
from UIADetectionLib.files.analysis_file import analysis_from_bytes, analysis_to_bytes
from UIADetectionLib.files.findings_file import finding_json, read_findings
from UIADetectionLib.files.results import (
    Source,
    read_case,
    read_source,
    read_status,
    save_as_made,
    write_failure,
    write_results,
)
from UIADetectionLib.files.review_file import read_review, review_from_text, review_to_text, write_review
from UIADetectionLib.review.case import Case


@pytest.fixture
def folder(tmp_path):
    write_results(tmp_path / "case", phantom().volume, real_analysis(), {"read": 0.1}, extra={"input": "signature"})
    return tmp_path / "case"


def opened(folder):
    case = read_case(folder)
    save_as_made(folder, case)
    return case


def with_settings(analysis, **values):
    return replace(analysis, parameters=analysis.parameters.changed(**values))


def test_findings_json_keeps_the_contract(folder):
    content = json.loads((folder / "findings.json").read_text(encoding="utf-8"))
    assert (content["format_version"], content["status"], content["error"]) == (1, "ok", None)
    assert content["input"] == "signature" and content["timings_s"].keys() == {"read", "write"}
    (sac,) = (each for each in content["candidates"] if np.linalg.norm(each["position_lps_mm"] - MCA) < 1)
    assert sac.keys() >= {"id", "score", "site", "volume_mm3", "max_diameter_mm", "neck_max_mm", "neck_mean_mm"}
    chord = np.linalg.norm(np.subtract(*sac["end_points_lps_mm"]["max_diameter_mm"]))
    assert chord == pytest.approx(sac["max_diameter_mm"], abs=0.01) and chord == pytest.approx(7, abs=1)
    assert {path.name for path in folder.iterdir()} == {"findings.json", *results.DETECTION_FILES}
    assert [finding_json(each) for each in read_case(folder).findings] == content["candidates"]


def test_a_failure_leaves_no_stale_results_and_no_empty_list(folder):
    signed(opened(folder))
    (folder / ".0123abcd.analysis.npz").touch()
    write_failure(folder, "The file is cut short.")
    assert {path.name for path in folder.iterdir()} == {"findings.json", "review.json"}
    assert read_findings(folder)["candidates"] is None and read_status(folder) == "failed"
    with pytest.raises(InputError, match="cut short"):
        read_case(folder)


def test_a_run_that_stops_while_writing_reads_as_failed(folder, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(results, "write_report", full_disk)
    with pytest.raises(OSError, match="space"):
        write_results(folder, phantom().volume, real_analysis(), {})
    assert read_findings(folder)["status"] == "failed"


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    atomic.write_text(tmp_path / "a.txt", "old")
    with pytest.raises(KeyboardInterrupt), atomic.replacing(tmp_path / "a.txt") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_stored_analysis_answers_the_sliders_alike():
    analysis = real_analysis()
    stored = analysis_from_bytes(analysis_to_bytes(analysis))
    before, after = ([finding_json(each) for each in one.candidates(LOOSE)] for one in (analysis, stored))
    assert before and before == after
    assert (stored.parameters, stored.warnings) == (analysis.parameters, analysis.warnings)


@pytest.mark.parametrize(
    ("description", "complaint"),
    [
        ({"format_version": 99}, "newer"),
        ({"format_version": 1, "analysis": {"class": "Path", "fields": {}}}, "damaged"),
        ({"format_version": 1, "analysis": {"class": "Sensitivity", "fields": {}}}, "damaged"),
        ({"format_version": 1, "analysis": {"array": "pickled"}}, "damaged"),
    ],
)
def test_an_analysis_file_yields_nothing_but_an_analysis(description, complaint):
    content = BytesIO()
    np.savez(content, description=np.frombuffer(json.dumps(description).encode(), np.uint8), pickled=np.array([{}]))
    with pytest.raises(InputError, match=complaint):
        analysis_from_bytes(content.getvalue())


@pytest.mark.parametrize("name", ["analysis.npz", "findings.json", "review.json"])
@pytest.mark.parametrize("share", [0, 0.5, 0.98])
def test_a_file_cut_short_is_refused_by_name(folder, name, share):
    signed(opened(folder))
    content = (folder / name).read_bytes()
    (folder / name).write_bytes(content[: int(len(content) * share)])
    with pytest.raises(InputError, match=f"{name} is damaged"):
        read_case(folder)


def test_a_whole_review_survives_as_text():
    case = scripted_case()
    neck = case.finding("A1").sac.neck
    case.set_neck("A1", neck.centre + neck.normal, neck.normal)
    case.set_calliper("A1", "height_mm", [MCA, MCA + 2])
    case.set_note("A1", AWKWARD)
    case.set_outline("A2", case.finding("A2").marked)
    case.answer("A1", "irregular", True)
    case.answer("A1", "age", 44)
    case.judge(case.add(TISSUE).id, "treated", "clip")
    case.tune(LOOSE)
    text = review_to_text(signed(case).review)

    again = Case(scripted_analysis(), review_from_text(text))
    assert review_to_text(again.review) == text
    assert (again.sensitivity, again.sign_off, again.answers("A1")) == (LOOSE, case.sign_off, case.answers("A1"))
    assert [finding_json(each) for each in again.findings] == [finding_json(each) for each in case.findings]
    assert np.array_equal(again.finding("A1").outline.points, case.finding("A1").outline.points)
    assert again.annotation("A1").note == AWKWARD
    with pytest.raises(InputError, match="damaged"):
        review_from_text(text.replace('"rejected"', '"perhaps"'))
    with pytest.raises(InputError, match="newer"):
        review_from_text(text.replace('"format_version": 1', '"format_version": 2'))


def test_read_status_follows_the_review(folder):
    case = opened(folder)
    assert read_status(folder) == "unread"
    case.judge("A1", "accepted")
    assert read_status(folder) == "in progress"
    signed(case)
    assert read_status(folder) == "signed"


def test_detecting_again_keeps_the_review_and_its_ids_but_not_a_sign_off_that_missed_something(tmp_path):
    volume, blind = phantom().volume, replace(real_analysis(), residuals=None)
    assert not write_results(tmp_path, volume, blind, {})["candidates"]
    case = opened(tmp_path)
    case.add(TISSUE)
    case.add(TISSUE + 9)
    added = case.add(MCA)
    review = review_to_text(signed(case).review).encode()

    content = write_results(tmp_path, volume, with_settings(real_analysis(), v_min=3, e_out=90), {})
    assert (tmp_path / "review.json").read_bytes() == review
    assert [each["id"] for each in content["candidates"] if np.linalg.norm(each["position_lps_mm"] - MCA) < 1] == ["A3"]
    assert at(read_case(tmp_path).judged("accepted"), MCA).id == added.id == "A3"
    assert {each["id"] for each in content["candidates"]} <= set(ids(read_case(tmp_path)))
    assert read_status(tmp_path) == "in progress" and "not judged" in content["warnings"][-1]


def test_another_scans_review_is_neither_applied_nor_lost(folder):
    foreign = replace(signed(scripted_case()).review, fingerprint="another scan")
    write_review(folder, foreign)
    content = write_results(folder, phantom().volume, real_analysis(), {})
    assert "not applied" in content["warnings"][-1] and read_status(folder) == "unread"
    assert "rejected" not in (folder / "findings.csv").read_text(encoding="utf-8")
    case = opened(folder)
    assert not case.review.annotations
    case.judge("A1", "accepted")
    (kept,) = folder.glob("review.earlier-*.json")
    assert review_from_text(kept.read_bytes()).fingerprint == "another scan"
    assert read_review(folder).annotations["A1"].verdict == "accepted"


@pytest.mark.parametrize("moved", ["study", "study/out"])
def test_the_scan_is_found_after_the_results_move_with_it_or_alone(tmp_path, moved):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/scan.nii").touch()
    write_failure(tmp_path / "study/out/case", "No.", source=Source(tmp_path / "study/scan.nii", "4"))
    (tmp_path / moved).rename(tmp_path / "elsewhere")
    (findings,), (scan,) = tmp_path.rglob("findings.json"), tmp_path.rglob("scan.nii")
    assert read_source(findings.parent) == Source(scan.resolve(), "4")
    scan.unlink()
    assert read_source(findings.parent) is None
