"""From Detect to the exports, through the real panel, child process and MRML."""

import csv

import numpy as np
import pytest

from Testing.panel.reader import ON_AN_ARTERY, numbers, phantom, scan
from UIADetectionLib.files.results import read_case

NOTE = '=1+1 <b>größer</b>; 動脈瘤 "as before"'


def test_a_whole_review_survives_saving_and_reaches_the_exports(reader, tmp_path, leftovers):
    panel = reader.panel
    reader.load(scan())
    assert "Not analysed" in reader.status
    reader.detect()
    assert not leftovers()
    mca, carotid, _ = (reader.id_at(each.centre) for each in phantom().aneurysms)
    assert "to review" in reader.status and not panel.signing.sign.enabled

    reader.pick(mca)
    reader.write_note(NOTE)
    computed = reader.case.finding(mca).sac.measurements
    reader.move_neck(1.5)
    assert reader.case.finding(mca).sac.measurements["height_mm"] == pytest.approx(computed["height_mm"] - 1.5, abs=0.3)
    assert len(reader.segment(mca)) == len(reader.case.finding(mca).outline)
    reader.desktop.type("a")
    assert reader.display.selected_id != mca
    reader.pick(carotid)
    reader.desktop.type("1")

    reader.drag_slider("v_min", 400, 450, 500)
    assert {mca, carotid} <= {row[0] for row in reader.rows} and reader.case.sensitivity.v_min == 200
    reader.add_missed(ON_AN_ARTERY)
    added = reader.display.selected
    assert added.detectors == ("reader",) and np.linalg.norm(added.position - ON_AN_ARTERY) < 5
    for finding in reader.case.pending:
        reader.pick(finding.id)
        reader.desktop.type("u")
    reader.sign()
    before, sensitivity = numbers(reader.case), reader.case.sensitivity
    assert before[mca][:2] == ("accepted", NOTE) and before[carotid][0] == "rejected (infundibulum)"

    reader.open_scene(reader.save_scene(tmp_path / "scène.mrb"))
    assert numbers(reader.case) == before and reader.case.sensitivity == sensitivity
    assert "Signed off by Dr Test" in reader.status
    assert np.array_equal(reader.segment(mca).flat, reader.case.finding(mca).outline.flat)

    exporting = reader.unfold(panel.exporting)
    assert not exporting.dicom.enabled and "needs a scan that was read from DICOM" in exporting.kept.text
    for button, name in ((exporting.report, "r.html"), (exporting.table, "t.csv"), (exporting.labels, "set")):
        reader.answer_dialog(tmp_path / name)
        reader.click(button)
    reader.answer_dialog(tmp_path / "results")
    reader.click(exporting.folder)
    assert not reader.problem
    assert "Dr Test" in (tmp_path / "r.html").read_text("utf-8") and reader.desktop.opened_urls == [
        str(tmp_path / "r.html")
    ]
    table = {row["id"]: row for row in csv.DictReader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines())}
    assert float(table[mca]["height_mm"]) == pytest.approx(before[mca][4]["height_mm"], abs=0.01)
    assert len(list((tmp_path / "set/labels").iterdir())) == 1
    (folder,) = (tmp_path / "results").iterdir()
    assert numbers(read_case(folder)) == before

    reader.drag_slider("e_out", 300, 50)
    reader.drag_slider("v_min", 250)
    assert reader.case.sensitivity.e_out < 60 and not reader.case.sign_off
    assert {id: numbers(reader.case)[id] for id in before} == before
    assert read_case(folder).sensitivity == reader.case.sensitivity


def test_the_self_test_passes_on_the_sample_data(desktop):
    desktop.open_module()
    assert desktop.sample_data["UIAPhantom"].load().GetName() == "UIAPhantom"
    test = desktop.script.UIADetectionTest()
    test.setUp()
    test.test_phantom()


def test_a_case_changed_in_the_console_shows_in_the_panel(reader):
    node = reader.load_analysed()
    case = reader.desktop.script.UIADetectionLogic().case(node)
    case.judge("A2", "treated", "coil")
    added = case.add(ON_AN_ARTERY)
    assert {row[0]: row[4] for row in reader.rows}["A2"] == "treated (coil)"
    assert len(reader.segment(added.id))
