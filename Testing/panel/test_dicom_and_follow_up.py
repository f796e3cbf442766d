import numpy as np
import pydicom
import pytest
import slicer

from Testing.inputs.dicom_series import save_series
from Testing.panel.reader import analysis_of, phantom, scan
from UIADetectionLib.files.reading import Identity, read_scan
from UIADetectionLib.files.results import Source, write_results
from UIADetectionLib.scene.geometry import to_lps
from UIADetectionLib.scene.identity import set_identity
from UIADetectionLib.scene.volumes import add_volume
from UIADetectionLib.volume import Volume


@pytest.fixture(scope="module")
def series(tmp_path_factory):
    return save_series(tmp_path_factory.mktemp("série"), scan(), FrameOfReferenceUID="1.2.3.5")


def export_dicom(reader, folder):
    exporting = reader.unfold(reader.panel.exporting)
    assert "has none" in exporting.kept.text
    reader.desktop.type("a")
    reader.answer_dialog(folder)
    reader.click(exporting.dicom)


def test_a_dicom_case_names_its_patient_in_the_panel_and_only_on_request_in_the_report(reader, series, tmp_path):
    volume = read_scan(series).volume
    write_results(tmp_path / "case", volume, analysis_of(volume), {}, source=Source(series), analysis_only=True)
    reader.open_results(tmp_path / "case")
    assert reader.panel.header.patient.text == "Doe Jane · ID-4711 · 3D TOF · 2020-01-02"
    export_dicom(reader, tmp_path / "pacs")
    assert pydicom.dcmread(tmp_path / "pacs/case/aneurysms.seg.dcm").PatientID == "ID-4711"
    for named in (False, True):
        reader.panel.exporting.with_patient.checked = named
        reader.answer_dialog(tmp_path / "report.html")
        reader.click(reader.panel.exporting.report)
        assert ("ID-4711" in (tmp_path / "report.html").read_text("utf-8")) == named


@pytest.mark.parametrize("shift_mm", [0, 3])
def test_a_series_from_slicers_database_is_exported_unless_it_was_moved(reader, series, tmp_path, shift_mm):
    node = add_volume(reader.scene, Volume.standard(scan().voxels.astype(np.int32), scan().grid.affine), "3: 3D TOF")
    reader.desktop.dicom_files = {f"1.2.{row}": str(file) for row, file in enumerate(series.iterdir())}
    node.SetAttribute("DICOM.instanceUIDs", " ".join(reader.desktop.dicom_files))
    node.SetOrigin(np.add(node.GetOrigin(), shift_mm))
    reader.workspace.cases.attach(node, analysis_of(reader.workspace.cases.volumes.of(node)))
    reader.choose(node)
    export_dicom(reader, tmp_path / "pacs")
    assert ("differs from its DICOM series" in reader.problem) == bool(shift_mm)
    assert len(list(tmp_path.glob("pacs/3_3D_TOF-*/*.dcm"))) == (0 if shift_mm else 2)


def test_an_earlier_scan_is_aligned_and_shown_side_by_side(reader, leftovers):
    turn = np.radians(8)
    moved = np.array(
        [[np.cos(turn), -np.sin(turn), 0, 6], [np.sin(turn), np.cos(turn), 0, -9], [0, 0, 1, 4], [0, 0, 0, 1]]
    )
    earlier = add_volume(reader.scene, Volume.standard(scan().voxels, moved @ scan().grid.affine), "last year")
    reader.load_analysed()
    growth = reader.unfold(reader.panel.growth)
    growth.earlier.setCurrentNode(earlier)
    reader.click(growth.compare)
    reader.finish_run()
    assert not reader.problem and not leftovers() and growth.pairs.count >= len(phantom().aneurysms)
    growth.pairs.currentRow = 1
    assert "stable" in growth.pairs.item(1).text() and reader.display.selected is reader.case.findings[1]
    view = reader.scene.GetSingletonNode("UIAEarlier", "vtkMRMLSliceNode")
    centre = to_lps(slicer.util.arrayFromVTKMatrix(view.GetSliceToRAS())[:3, 3])
    assert centre == pytest.approx((moved @ [*reader.display.selected.position, 1])[:3], abs=0.5)
    reader.move_neck(1)
    assert "compare again" in growth.warnings.text
    reader.scene.RemoveNode(earlier)
    reader.desktop.settle()
    assert not growth.pairs.visible and not growth.side_by_side.checked


def test_another_patients_scan_is_not_compared(reader):
    earlier = add_volume(reader.scene, scan(1), "earlier")
    set_identity(earlier, Identity("1"), "mra")
    set_identity(reader.load_analysed(), Identity("2"), "mra")
    growth = reader.unfold(reader.panel.growth)
    growth.earlier.setCurrentNode(earlier)
    reader.click(growth.compare)
    assert "different patients" in reader.problem and not reader.workspace.run
