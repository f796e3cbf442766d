"""Scenes with several patients, deleted nodes, results folders and the worklist."""

import shutil

import numpy as np
import pytest
import slicer
from vtkmodules.vtkCommonTransforms import vtkThinPlateSplineTransform

from Testing.panel.reader import numbers, phantom, results_folder, scan
from UIADetectionLib.files.results import read_case, read_source, read_status, save_as_made, write_failure
from UIADetectionLib.scene import views
from UIADetectionLib.scene.geometry import ras_points, to_lps
from UIADetectionLib.scene.nodes import nodes_of, remove_node
from UIADetectionLib.scene.record import Record
from UIADetectionLib.scene.volumes import add_volume


def shown(reader):
    return {node.GetName() for node in nodes_of(reader.scene, "vtkMRMLSegmentationNode") if node.GetDisplayVisibility()}


def answer_question(reader, button_text):
    """Press a button of the next message box."""

    def press():
        box = reader.desktop.qt.QApplication.activeModalWidget()
        asked.append(box.text)
        next(button for button in box.buttons() if button.text == button_text).click()

    asked = []
    reader.desktop.qt.QTimer.singleShot(0, press)
    return asked


def test_the_nodes_of_a_case_share_one_folder_and_curves_carry_radii(reader):
    reader.load_analysed()
    hierarchy, record = reader.scene.GetSubjectHierarchyNode(), reader.workspace.current.record
    nodes = [
        record.node,
        *(node for role in ("arteries", "findings", "tree", "curve") for node in record.children(role)),
    ]
    (folder,) = {hierarchy.GetItemParent(hierarchy.GetItemByDataNode(node)) for node in nodes}
    assert hierarchy.GetItemName(folder) == "patient 0 aneurysm detection"
    curve, analysis = record.children("curve")[0], reader.case.analysis
    points = to_lps(slicer.util.arrayFromMarkupsControlPoints(curve))
    nearest = np.linalg.norm(points[:, None] - analysis.tree.points, axis=2).argmin(axis=1)
    assert slicer.util.arrayFromMarkupsControlPointData(curve, "Radius") == pytest.approx(analysis.tree.radii[nearest])
    assert analysis.arteries.mask.holds(points).mean() > 0.9


def test_two_patients_keep_their_own_reviews_through_saving_and_importing(reader, tmp_path):
    reader.load_analysed(1)
    reader.desktop.type("a")
    reader.load_analysed(2)
    reader.desktop.type("2")
    reader.drag_slider("v_min", 300)
    assert shown(reader) == {"patient 2 arteries", "patient 2 findings"}
    path = reader.save_scene(tmp_path / "two.mrb")
    reader.scene.Clear()
    reader.load_analysed(3)  # It takes the node ids that the saved scene also uses.
    reader.desktop.type("u")
    reader.open_scene(path, close_first=False)
    assert len(shown(reader)) == 2
    for patient, verdict in ((1, "accepted"), (2, "rejected (loop)"), (3, "uncertain")):
        reader.choose(reader.scene.GetFirstNodeByName(f"patient {patient}"))
        assert reader.case.annotation("A1").verdict_text == verdict
        assert (reader.case.sensitivity == reader.case.analysis.parameters.sensitivity) == (patient != 2)
        assert shown(reader) == {f"patient {patient} arteries", f"patient {patient} findings"}
        assert [node.GetName() for node in views.volumes_in_view(reader.scene)] == [f"patient {patient}"]
        count = len(reader.rows)
        reader.drag_slider("v_min", 0)
        assert len(reader.rows) > count


@pytest.mark.parametrize("module", ["UIADetection", "Volumes"])
def test_findings_never_lie_over_another_scan(reader, module):
    reader.load_analysed()
    reader.desktop.select_module(module)
    other = add_volume(reader.scene, scan(1), "other")
    views.show_volume(reader.scene, other, ("Green",))
    reader.desktop.settle()
    assert not shown(reader)
    reader.desktop.select_module("UIADetection")
    (in_view,) = views.volumes_in_view(reader.scene)
    assert reader.panel.header.patient.text.startswith(in_view.GetName())
    assert bool(shown(reader)) == (in_view is not other)


def test_findings_are_hidden_while_the_volume_is_moved(reader):
    node = reader.load_analysed()
    reader.desktop.type("a")
    transform = reader.scene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    slicer.util.updateTransformMatrixFromArray(transform, np.eye(4) + 5 * np.eye(4, k=3))
    node.SetAndObserveTransformNodeID(transform.GetID())
    reader.desktop.settle()
    assert "has changed since the detection" in reader.status and not shown(reader)
    node.SetAndObserveTransformNodeID(None)
    reader.desktop.settle()
    assert reader.rows[0][4] == "accepted"


def test_a_warped_volume_is_analysed_where_it_is_seen(reader):
    node, parent = reader.load(scan()), reader.scene.AddNewNodeByClass("vtkMRMLTransformNode")
    corners, warp = 200 * np.indices((2, 2, 2)).reshape(3, -1).T - 100.0, vtkThinPlateSplineTransform()
    warp.SetBasisToR()
    warp.SetSourceLandmarks(ras_points(corners + (20, 0, 0)))
    warp.SetTargetLandmarks(ras_points(corners))
    parent.SetAndObserveTransformFromParent(warp)
    node.SetAndObserveTransformNodeID(parent.GetID())
    reader.detect()
    assert reader.workspace.volume_node.GetName() == "scan resampled"
    assert all(reader.id_at(each.centre + (20, 0, 0)) for each in phantom().aneurysms)


def test_deleted_nodes_come_back_and_lose_nothing(reader, tmp_path):
    node = reader.load_analysed()
    reader.desktop.type("a")
    before, record = numbers(reader.case), reader.workspace.current.record
    for role in ("findings", "arteries", "analysis", "tree", "curve"):
        remove_node(record.children(role)[0])
        reader.desktop.type("n")
    assert len(reader.segment("A1")) == len(before["A1"][3])
    remove_node(node)
    assert not reader.case and not shown(reader)
    reader.open_scene(reader.save_scene(tmp_path / "scene.mrb"))
    reader.load(scan(), "loaded again")
    assert numbers(reader.case) == before and len(shown(reader)) == 2
    remove_node(reader.workspace.current.record.node)
    assert "Not analysed" in reader.status


def test_an_outline_edited_without_the_module_is_measured_on_reopening(reader, tmp_path):
    reader.load_analysed()
    outline = reader.segment("A1")
    reader.workspace.current.close()  # Nothing hears of the edit.
    reader.paint("A1", half := outline.subset(np.arange(len(outline)) < len(outline) / 2))
    reader.open_scene(reader.save_scene(tmp_path / "scene.mrb"))
    assert list(reader.case.review.annotations) == ["A1"]
    assert reader.case.finding("A1").outline.volume_mm3 == pytest.approx(half.volume_mm3, rel=0.1)


def test_a_worklist_saves_each_review_and_holds_one_scan_at_a_time(reader, tmp_path):
    first, last = results_folder(tmp_path / "out/a é"), results_folder(tmp_path / "out/c", patient=1)
    write_failure(tmp_path / "out/b", "The scan is empty.")
    cases = reader.panel.scan.cases
    reader.open_results(tmp_path / "out")
    reader.desktop.type("a")
    assert read_case(first).annotation("A1").verdict == "accepted" and cases.currentText == "1/3  a é: in progress"
    reader.desktop.type("a" * len(reader.case.pending))
    reader.sign()
    assert read_status(first) == "signed" and "Dr Test" in (first / "report.html").read_text("utf-8")

    reader.desktop.type("w")
    assert (
        "failed: The scan is empty." in reader.problem and not reader.case and cases.currentText.endswith("b: failed")
    )
    reader.desktop.type("w")
    assert reader.workspace.current.record.folder == last and len(Record.all_in(reader.scene)) == 1
    assert not reader.scene.GetFirstNodeByName("a é") and not reader.panel.scan.next.enabled
    reader.click(reader.panel.scan.previous)
    reader.click(reader.panel.scan.previous)
    assert "Signed off" in reader.status
    reader.desktop.type("u")
    assert "Dr Test" not in (first / "report.html").read_text("utf-8")


def test_detecting_again_brings_the_folder_up_to_date_and_keeps_its_review(reader, tmp_path):
    reader.open_results(folder := results_folder(tmp_path / "case"))
    reader.desktop.type("a")
    reader.panel.advanced.fields["method"].value = "morphometry"
    reader.detect()
    stored = read_case(folder)
    assert stored.analysis.parameters.detection.method == "morphometry" and numbers(stored) == numbers(reader.case)
    assert read_source(folder).path == tmp_path / "case.nrrd"


def test_a_review_that_cannot_be_saved_says_so_and_stays_in_the_scene(reader, tmp_path):
    first, _ = results_folder(tmp_path / "out/a"), results_folder(tmp_path / "out/b", patient=1)
    reader.open_results(tmp_path / "out")
    node = reader.workspace.volume_node
    (first / "review.json").mkdir()
    reader.desktop.type("an")
    assert "could not be saved" in reader.problem
    reader.desktop.type("w")
    reader.choose(node)
    assert reader.rows[0][4] == "accepted"


@pytest.mark.parametrize(("choice", "verdict"), [("Use the scene's", "accepted"), ("Use the folder's", "uncertain")])
def test_the_reader_chooses_between_a_scenes_review_and_its_folders(reader, tmp_path, choice, verdict):
    folder = results_folder(tmp_path / "case")
    reader.open_results(folder)
    reader.desktop.type("a")
    path = reader.save_scene(tmp_path / "scene.mrb")
    save_as_made(folder, elsewhere := read_case(folder))
    elsewhere.judge("A1", "uncertain")
    reader.scene.Clear()
    reader.desktop.settle()
    assert reader.scene.ReadFromMRB(str(path), False)
    asked = answer_question(reader, choice)
    reader.desktop.settle()
    assert "Scene: A1 accepted" in asked[0] and "Folder: A1 uncertain" in asked[0]
    assert reader.case.annotation("A1").verdict == read_case(folder).annotation("A1").verdict == verdict
    assert len(list(folder.glob("review.earlier-*.json"))) == 1


def test_a_scene_needs_no_folder_and_does_not_make_one_again(reader, tmp_path):
    reader.open_results(folder := results_folder(tmp_path / "out/case"))
    path = reader.save_scene(tmp_path / "scene.mrb")
    shutil.rmtree(tmp_path / "out")
    reader.open_scene(path)
    reader.desktop.type("a")
    assert reader.rows[0][4] == "accepted" and not folder.exists()


def test_results_open_on_a_moved_scan_once_it_is_loaded_but_on_no_other(reader, tmp_path):
    folder = results_folder(tmp_path / "case")
    (tmp_path / "case.nrrd").unlink()
    reader.load(scan(1))
    reader.open_results(folder)
    assert "no longer where it was analysed" in reader.problem and not reader.case
    node = reader.load(scan())
    reader.open_results(folder)
    assert reader.case and reader.workspace.volume_node is node
