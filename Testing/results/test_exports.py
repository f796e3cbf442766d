import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import highdicom as hd
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

from Testing.results.scans import PATIENT_ID, PATIENT_NAME, part, reviewed, sagittal_volume, write_series
from Testing.review.cases import AWKWARD, BASILAR, ICA, MCA, phantom, scripted_case, signed
from UIADetectionLib.cli.main import main
from UIADetectionLib.errors import InputError
from UIADetectionLib.evaluation.truth import read_truth
from UIADetectionLib.files.dicom_export.writing import export_dicom
from UIADetectionLib.files.labels import export_labels
from UIADetectionLib.files.reading import Scan, read_scan
from UIADetectionLib.files.results import read_case, save_as_made
from UIADetectionLib.itk_images import grid_of
from UIADetectionLib.parameters import Parameters
from UIADetectionLib.pipeline import analyse
from UIADetectionLib.review.case import Case
from UIADetectionLib.training.preparation import labelled_scans
from UIADetectionLib.volume import Grid

AXIAL = Grid.aligned((1, 1, 1), 1)


def run(*arguments):
    return main([str(argument) for argument in arguments])


def tool(name, *arguments):
    if not (path := shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent)):
        pytest.skip(f"{name} is not installed")
    done = subprocess.run([path, *arguments], capture_output=True, text=True, errors="replace")
    return done.stdout + done.stderr


def segment_points(path):
    """By the standard's own formula, from each frame's header."""
    seg, points = pydicom.dcmread(path), []
    shared = seg.SharedFunctionalGroupsSequence[0]
    along, down = np.reshape(shared.PlaneOrientationSequence[0].ImageOrientationPatient, (2, 3))
    steps = np.array([down, along]) * np.reshape(shared.PixelMeasuresSequence[0].PixelSpacing, (2, 1))
    for frame, group in zip(seg.pixel_array, seg.PerFrameFunctionalGroupsSequence, strict=True):
        points.append(np.argwhere(frame) @ steps + group.PlanePositionSequence[0].ImagePositionPatient)
    return np.vstack(points)


def tilted():
    voxels, grid = part(AXIAL)
    affine = grid.affine.copy()
    affine[1, 0] = 0.1
    affine[1, 3] -= 0.1 * grid.to_index(MCA)[0]
    return voxels, Grid(grid.shape, affine)


@pytest.mark.parametrize(
    ("stored", "multi_frame"), [(part, False), (lambda: [part(AXIAL)[0][::-1], _downwards()], True), (tilted, False)]
)
def test_the_segmentation_lies_on_the_accepted_outline(tmp_path, stored, multi_frame):
    write_series(tmp_path / "scan", *stored(), multi_frame)
    scan = read_scan(tmp_path / "scan", mask=True)
    case, finding = reviewed(scan.volume)
    seg, _ = export_dicom(tmp_path, case, scan)
    points = segment_points(seg)
    assert len(points) == len(finding.outline) and finding.outline.holds(points).all()
    assert np.allclose(points.mean(axis=0), MCA, atol=0.6)
    source = pydicom.dcmread(scan.dicom_files[0])
    assert pydicom.dcmread(seg).ReferencedSeriesSequence[0].SeriesInstanceUID == source.SeriesInstanceUID


def _downwards():
    grid = part(AXIAL)[1]
    affine = grid.affine.copy()
    affine[:3, 3], affine[:3, 0] = grid.to_lps((grid.shape[0] - 1, 0, 0)), -affine[:3, 0]
    return Grid(grid.shape, affine)


def test_dicom_holds_accepted_findings_only_with_text_in_any_script(tmp_path):
    write_series(tmp_path / "scan", *part(AXIAL))
    scan = read_scan(tmp_path / "scan", mask=True)
    case, finding = reviewed(scan.volume)
    case.judge(case.add(BASILAR).id, "uncertain")
    case.set_note(finding.id, AWKWARD)
    case.set_calliper(finding.id, "max_diameter_mm", [(0, 0, 0), (0, 3, 4)])
    assert pydicom.dcmread(export_dicom(tmp_path, case, scan)[1]).CompletionFlag == "PARTIAL"

    seg_path, report_path = export_dicom(tmp_path, signed(case, "王\\芳=" + "长" * 40), scan)
    seg, report = hd.seg.segread(seg_path), hd.sr.srread(report_path)
    for dataset in (seg, report):
        assert (dataset.PatientName, dataset.StudyDescription) == (PATIENT_NAME, "Schädel")
    assert [segment.SegmentLabel for segment in seg.SegmentSequence] == [f"{finding.id} left MCA"]
    (group,) = report.content.get_volumetric_roi_measurement_groups()
    assert group.tracking_uid == seg.SegmentSequence[0].TrackingUID
    assert group.finding_sites[0].laterality.meaning == "Left"
    values = {each.name.meaning: each.value for each in group.get_measurements()}
    assert (values["Maximum diameter"], values["Volume"]) == (5, finding.sac.measurements["volume_mm3"])
    texts = [str(item.value) for item in report.iterall() if item.keyword in ("TextValue", "PersonName")]
    assert AWKWARD.replace("\n", "\r\n") in texts and any(text.startswith("王 芳 长") for text in texts)
    assert report.CompletionFlag == "COMPLETE"


def test_dicom_export_says_why_it_is_unavailable(tmp_path):
    case = scripted_case()
    with pytest.raises(InputError, match="read from DICOM"):
        export_dicom(tmp_path, case, Scan(phantom().volume))
    with pytest.raises(InputError, match="has none"):
        export_dicom(tmp_path, case, Scan(phantom().volume, dicom_files=(tmp_path,)))
    write_series(tmp_path / "scan", *part(), drop=["FrameOfReferenceUID"])
    scan = read_scan(tmp_path / "scan", mask=True)
    case.judge("A1", "accepted")
    with pytest.raises(InputError, match="not the one"):
        export_dicom(tmp_path, case, scan)
    with pytest.raises(InputError, match="no FrameOfReferenceUID"):
        export_dicom(tmp_path, reviewed(scan.volume)[0], scan)
    assert not list(tmp_path.glob("*.dcm"))


@pytest.fixture(scope="module")
def real_export(data, tmp_path_factory):
    """The GE series has no aneurysm, so a piece of artery is outlined as one."""
    scan = read_scan(data / "scans/ge-tof-dicom")
    case = Case(analyse(scan.volume, Parameters().changed(method="morphometry")))
    tree, mask = case.analysis.tree, case.analysis.arteries.mask
    point = tree.points[tree.radii.argmax()]
    id = case.add(point).id
    case.set_outline(id, mask.subset(np.linalg.norm(mask.points - point, axis=1) < 4))
    case.set_site(id, "right supraclinoid ICA")
    case.set_note(id, AWKWARD)
    return case.finding(id), *export_dicom(tmp_path_factory.mktemp("ge"), signed(case), scan)


def test_dicom3tools_finds_no_error_in_a_real_export(real_export):
    for path, kind in zip(real_export[1:], ("Segmentation", "EnhancedSR"), strict=True):
        said = tool("dciodvfy", path)
        assert kind in said and "Error" not in said


def test_dcmqi_reads_a_real_export_back_with_its_geometry(real_export, tmp_path):
    finding, seg, report = real_export
    tool("segimage2itkimage", "--inputDICOM", seg, "--outputDirectory", tmp_path)
    image = sitk.ReadImage(tmp_path / "1.nrrd")
    points = grid_of(image).to_lps(np.argwhere(sitk.GetArrayFromImage(image)))
    assert np.allclose(points, finding.outline.points, atol=0.01)
    tool("tid1500reader", "--inputDICOM", report, "--outputMetadata", tmp_path / "report.json")
    (group,) = json.loads((tmp_path / "report.json").read_bytes())["Measurements"]
    values = {item["quantity"]["CodeMeaning"]: float(item["value"]) for item in group["measurementItems"]}
    assert values["Volume"] == finding.sac.measurements["volume_mm3"] and group["Laterality"]["CodeMeaning"] == "Right"


def test_labels_are_what_evaluate_and_train_read(tmp_path):
    volume = sagittal_volume()
    case, finding = reviewed(volume)
    with pytest.raises(InputError, match="signed"):
        export_labels(tmp_path, "sub-7_ses-1", case, volume)
    case.judge(case.add(ICA).id, "uncertain")
    export_labels(tmp_path, "sub-7_ses-1", signed(case), volume)
    export_labels(tmp_path, "=normal", signed(scripted_case()), phantom().volume)
    export_labels(tmp_path, "sub-7_ses-1", case, volume)

    truth = read_truth(tmp_path).cases
    assert truth.keys() == {"sub-7_ses-1", "_=normal"} and not truth["_=normal"].lesions
    assert [scan.name for scan in labelled_scans(tmp_path, is_mask=False)] == ["_=normal"]  # The other is uncertain.
    (lesion,), (ignored,) = truth["sub-7_ses-1"].lesions, truth["sub-7_ses-1"].ignored
    assert np.allclose([lesion.voxels.centre, ignored.centre], [MCA, ICA], atol=1)
    assert lesion.radius_mm == pytest.approx(3.5, abs=0.8) and truth["sub-7_ses-1"].patient == "sub-7"
    assert read_scan(tmp_path / "images/sub-7_ses-1.nii.gz", mask=True).volume.fingerprint == volume.fingerprint
    with pytest.raises(InputError, match="another scan"):
        export_labels(tmp_path, "SUB-7_ses-1", signed(scripted_case()), phantom().volume)


def test_exporting_again_keeps_what_the_user_added_to_the_table(tmp_path):
    case = signed(reviewed(sagittal_volume())[0])
    export_labels(tmp_path, "one", case, sagittal_volume())
    head, row = (tmp_path / "lesions.csv").read_text().replace("one,one,", "one,P9,").splitlines()
    (tmp_path / "lesions.csv").write_text(f"{head},scanner\n{row},GE\n")
    export_labels(tmp_path, "one", case, sagittal_volume())
    with (tmp_path / "lesions.csv").open() as file:
        assert [(row["patient"], row["scanner"]) for row in csv.DictReader(file)] == [("P9", "GE")]


def test_from_detection_to_every_export_on_the_command_line(tmp_path, capsys):
    write_series(tmp_path / "scan", *part(AXIAL))
    out, folder = tmp_path / "out", tmp_path / "out/scan"
    assert run("detect", tmp_path / "scan", "-o", out, "--vessel-mask", "--method", "morphometry") == 0
    assert run("export", "labels", out, "-o", tmp_path / "set") == 1 and "not signed" in capsys.readouterr().out
    case = read_case(folder)
    save_as_made(folder, case)
    case.add(MCA)
    signed(case)

    assert run("report", out) == run("export", "labels", out, "-o", tmp_path / "set") == 0
    assert "Signed off" in (folder / "report.html").read_text(encoding="utf-8")
    for path in (*folder.iterdir(), tmp_path / "set/lesions.csv"):
        assert PATIENT_ID.encode() not in path.read_bytes() and b"ller^Zo" not in path.read_bytes()
    assert run("evaluate", out, "--truth", tmp_path / "set") == 0

    (tmp_path / "scan").rename(tmp_path / "moved")
    assert run("report", out) == 0 and "only the artery mask" in capsys.readouterr().out
    assert run("export", "dicom", out, "-o", tmp_path / "pacs") == 1 and "--scan" in capsys.readouterr().err
    assert run("export", "dicom", out, "-o", tmp_path / "pacs", "--scan", tmp_path / "moved") == 0
    assert pydicom.dcmread(tmp_path / "pacs/scan/aneurysms.seg.dcm").PatientID == PATIENT_ID
    assert run("report", folder, "--identify", "--scan", tmp_path / "moved") == 0
    assert f"Müller Zoë · {PATIENT_ID} · 2024-02-29" in (folder / "report.html").read_text(encoding="utf-8")
    assert run("report", tmp_path / "set") == 1 and "results of uiadetect detect" in capsys.readouterr().err
