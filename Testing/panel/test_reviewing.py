import time

import numpy as np
import pytest
import slicer

from Testing.panel.reader import ON_AN_ARTERY, numbers, phantom
from UIADetectionLib import measured_marks
from UIADetectionLib.parameters import SENSITIVITY_PRESETS
from UIADetectionLib.scene.geometry import to_lps


@pytest.fixture(autouse=True)
def node(reader):
    return reader.load_analysed()


def slice_axes(reader, name):
    """Right, up, out of the screen and the centre, in LPS."""
    matrix = reader.scene.GetSingletonNode(name, "vtkMRMLSliceNode").GetSliceToRAS()
    return to_lps(slicer.util.arrayFromVTKMatrix(matrix)[:3].T)


def test_stepping_centres_the_views_and_lays_the_slab_along_the_sac(reader):
    reader.desktop.type("nnp")
    finding = reader.case.findings[1]
    assert reader.display.selected is finding and reader.panel.candidates.table.currentRow() == 1
    for name in ("Red", "Green", "Yellow", "UIASlab"):
        assert slice_axes(reader, name)[3] == pytest.approx(finding.position, abs=0.31)
    camera = slicer.vtkMRMLViewLogic.GetCameraNode(reader.scene, "1").GetCamera()
    assert to_lps(camera.GetFocalPoint()) == pytest.approx(finding.position)

    _, up, normal, _ = slice_axes(reader, "UIASlab")
    assert up @ finding.sac.neck.normal > 0.9
    reader.panel.viewing.spin.value = 90
    _, spun_up, spun_normal, _ = slice_axes(reader, "UIASlab")
    assert spun_up == pytest.approx(up) and spun_normal @ normal == pytest.approx(0, abs=1e-6)


def test_the_slab_is_as_thick_as_the_sac_also_after_a_resize(reader):
    view = reader.desktop.views["UIASlab"]
    for width in (500, 418):
        view.resize(width, 428)
        node, reslice = view.logic.GetSliceNode(), view.logic.GetBackgroundLayer().GetReslice()
        thickness = reslice.GetSlabNumberOfSlices() * reslice.GetSlabSliceSpacingFraction() * node.GetFieldOfView()[2]
        assert thickness == pytest.approx(node.GetSlabReconstructionThickness(), abs=0.5)
        assert 7 < thickness < 11


def test_the_views_draw_the_sac_and_one_key_hides_the_overlays(reader):
    def yellow(view):
        red, green, blue = np.asarray(reader.desktop.views[view].picture(), int).T
        return ((red > 150) & (green > 120) & (blue < 60)).sum()

    assert all(yellow(view) > 30 for view in ("Red", "UIASlab", "1"))
    reader.desktop.type("o")
    assert not any(yellow(view) for view in ("Red", "UIASlab", "1"))


def test_the_mip_has_the_patients_left_on_the_right_and_no_scalp(reader):
    reader.desktop.type("o")
    picture = np.asarray(reader.desktop.views["UIAMip"].picture().convert("L"))
    camera = slicer.vtkMRMLViewLogic.GetCameraNode(reader.scene, "UIAMip").GetCamera()
    scale = len(picture) / 2 / camera.GetParallelScale()
    # Just under the middle of the left MCA's sac, where the other side has no artery.
    x, _, z = (phantom().aneurysms[0].centre + [0, 0, -2.5] - to_lps(camera.GetFocalPoint())) * scale
    row, middle = round(len(picture) / 2 - z), picture.shape[1] / 2
    assert picture[row, round(middle + x)] > 120 > picture[row, round(middle - x)]
    assert np.median(picture) < 20


def test_verdict_keys_advance_and_undo_goes_back(reader):
    reader.desktop.type("a37")
    assert [row[4] for row in reader.rows[:3]] == ["accepted", "rejected (vein)", "treated (clip)"]
    reader.desktop.type("zz")
    assert [row[4] for row in reader.rows[:3]] == ["accepted", "unreviewed", "unreviewed"]
    assert reader.display.selected_id == reader.rows[1][0]


def test_keys_typed_into_a_note_are_text_and_the_note_stays_with_its_finding(reader):
    first = reader.display.selected_id
    reader.panel.judging.note.setFocus()
    reader.desktop.type("a1n")
    reader.click(reader.panel.candidates.next)
    assert (reader.case.annotation(first).note, reader.case.annotation(first).verdict) == ("a1n", None)
    assert reader.panel.judging.note.text == "" and list(reader.case.review.annotations) == [first]


def test_keys_do_nothing_in_other_modules(reader):
    reader.desktop.select_module("Volumes")
    reader.desktop.type("a")
    assert not reader.case.review.annotations


def test_segments_and_table_follow_a_slider_while_it_is_dragged(reader):
    segmentation = reader.workspace.current.findings_node.GetSegmentation()
    before = numbers(reader.case)
    untouched = segmentation.GetSegment("A1").GetRepresentation("Binary labelmap").GetMTime()
    reader.drag_slider("v_min", 200, 0, release=False)
    assert "low confidence" in [row[4] for row in reader.rows] and reader.rows[-1][2] == "–"
    assert len(reader.rows) > len(before) and set(segmentation.GetSegmentIDs()) == {row[0] for row in reader.rows}
    assert segmentation.GetSegment("A1").GetRepresentation("Binary labelmap").GetMTime() == untouched
    reader.click(reader.panel.tuning.reset)
    assert numbers(reader.case) == before and set(segmentation.GetSegmentIDs()) == set(before)


def test_new_findings_are_measured_after_the_release_without_holding_up_the_panel(reader, monkeypatch):
    def slowly(finding, arteries):
        time.sleep(0.15)
        return isolated(finding, arteries)

    isolated = measured_marks._isolated
    monkeypatch.setattr(measured_marks, "_isolated", slowly)
    reader.panel.tuning.main.sliders["v_min"].value = 0
    assert "Measuring" in reader.status and reader.workspace.current.record.read_review().sensitivity.v_min == 0.1
    reader.finish_measuring()
    assert "to review" in reader.status and reader.case.finding(reader.id_at(ON_AN_ARTERY)).sac
    assert len(reader.workspace.current.record.read_analysis().measured.sacs) >= len(reader.rows)


def test_a_preset_moves_the_sliders(reader):
    position = reader.panel.tuning.main.sliders["v_min"].value
    reader.click(reader.panel.tuning.presets["screening"])
    assert reader.case.sensitivity == SENSITIVITY_PRESETS["screening"]
    assert reader.panel.tuning.main.sliders["v_min"].value < position


def test_an_empty_list_does_not_read_as_a_normal_scan(reader):
    reader.load_analysed(1, residuals=None)
    reader.drag_slider("v_min", 500)
    assert not reader.rows and "does not rule out" in reader.status
    reader.desktop.type("an")
    assert not reader.case.review.annotations


def test_dragging_a_calliper_overrides_the_length_until_reset(reader):
    finding = reader.display.selected
    ends, height = finding.sac.end_points["height_mm"], finding.sac.measurements["height_mm"]
    top = max(ends, key=lambda end: end @ finding.sac.neck.normal)
    reader.drag("UIASlab", top)
    assert not reader.case.review.annotations
    reader.drag("UIASlab", top, top + finding.sac.neck.normal, top + 2 * finding.sac.neck.normal)
    assert reader.display.selected.sac.measurements["height_mm"] == pytest.approx(height + 2, abs=0.4)
    assert "(yours)" in reader.panel.judging.sizes.text
    reader.click(reader.unfold(reader.panel.measuring).reset)
    assert reader.display.selected.sac.measurements["height_mm"] == height


def test_a_click_on_the_neck_plane_changes_nothing(reader):
    reader.click(reader.unfold(reader.panel.measuring).neck)
    assert reader.scene.GetFirstNodeByName("Neck plane").GetIsPlaneValid()
    reader.drag("UIASlab", reader.display.selected.sac.neck.centre)
    assert not reader.case.review.annotations


def test_numbers_follow_segment_editor_and_undo_restores_the_segment(reader, node):
    finding = reader.display.selected
    reader.click(reader.unfold(reader.panel.measuring).outline)
    editor = reader.scene.GetFirstNodeByClass("vtkMRMLSegmentEditorNode")
    assert (editor.GetSelectedSegmentID(), editor.GetSourceVolumeNode()) == (finding.id, node)
    outline = reader.segment(finding.id)
    reader.paint(finding.id, outline.subset(outline.points[:, 2] < finding.position[2]))
    volume = reader.display.selected.sac.measurements["volume_mm3"]
    assert volume == pytest.approx(finding.sac.measurements["volume_mm3"] / 2, rel=0.25)
    reader.desktop.select_module("UIADetection")
    reader.desktop.type("z")
    assert np.array_equal(reader.segment(finding.id).flat, outline.flat)


def test_an_erased_outline_is_refused_and_comes_back(reader):
    id = reader.display.selected_id
    outline = reader.segment(id)
    reader.paint(id, outline.subset(np.zeros(len(outline), bool)))
    assert "reject the finding instead" in reader.problem and len(reader.segment(id)) == len(outline)


def test_a_miss_can_be_cancelled_added_and_deleted(reader):
    count = len(reader.rows)
    reader.desktop.type("mm")
    reader.drag("Red", reader.display.selected.position + [10, 0, 0])
    assert len(reader.rows) == count
    reader.add_missed(ON_AN_ARTERY + [0, 12, 0])
    assert len(reader.rows) == count + 1 and not reader.panel.candidates.add.checked
    reader.click(reader.unfold(reader.panel.measuring).remove)
    assert len(reader.rows) == count and not reader.scene.GetFirstNodeByName("Missed aneurysm")


def test_a_corrected_site_reaches_the_sentence(reader):
    (action,) = (each for each in reader.panel.judging.site.menu().actions() if each.text == "right PCom")
    action.trigger()
    reader.desktop.type("c")
    assert "of the right PCom" in reader.desktop.qt.QApplication.clipboard().text()


def test_risk_scores_wait_for_every_answer(reader):
    reader.pick(reader.id_at(phantom().aneurysms[0].centre))
    risk = reader.unfold(reader.panel.risk)
    reader.click(risk.site)
    risk.age.value = 72
    for key, answer in (("population", "Japan"), ("hypertension", "yes")):
        risk.choices[key].currentText = answer
    assert "PHASES withheld" in risk.scores.text
    risk.choices["earlier_haemorrhage"].currentText = "no"
    size_points = 3 * (round(reader.display.selected.sac.measurements["max_diameter_mm"], 1) >= 7)
    assert f"PHASES {3 + 1 + 1 + 2 + size_points}:" in risk.scores.text and "ELAPSS withheld" in risk.scores.text


def test_diagnostics_plot_the_threshold_and_colour_the_sac_as_departing(reader):
    reader.click(reader.unfold(reader.panel.diagnostics).plots)
    chart = reader.scene.GetSingletonNode("UIAHistogram", "vtkMRMLPlotViewNode").GetPlotChartNode()
    line = chart.GetNthPlotSeriesNode(chart.GetNumberOfPlotSeriesNodes() - 1).GetTableNode()
    assert slicer.util.arrayFromTableColumn(line, "x") == pytest.approx(reader.case.analysis.histogram.threshold)
    model = reader.scene.GetFirstNodeByName("Departure (SD)")
    departure = slicer.util.arrayFromModelPointData(model, "Departure (SD)")
    on_sac = np.linalg.norm(to_lps(slicer.util.arrayFromModelPoints(model)) - phantom().aneurysms[0].centre, axis=1) < 4
    assert np.median(departure[on_sac]) > np.quantile(departure, 0.9)
    reader.click(reader.panel.diagnostics.plots)
    assert not model.GetDisplayVisibility()
