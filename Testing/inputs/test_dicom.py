import shutil

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom.uid import ImplicitVRLittleEndian, JPEG2000Lossless, JPEGLSLossless, RLELossless

from Testing.inputs.dicom_series import enhanced, save_series, save_slices, slices_of
from Testing.inputs.scans import assert_same, restacked, textured
from UIADetectionLib.errors import InputError
from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.volume import Grid

VOLUME, OTHER = textured(), textured(seed=1)


@pytest.fixture
def slices():
    return slices_of(VOLUME.voxels, VOLUME.grid)


def refusal(path, series=None):
    with pytest.raises(InputError) as caught:
        read_scan(path, series)
    assert "Doe" not in str(caught.value) and "4711" not in str(caught.value)
    return str(caught.value)


def test_a_nested_folder_in_any_script_with_clutter(tmp_path):
    folder = save_series(tmp_path / "Müller 动脉瘤" / "DICOM" / "0001", VOLUME, SpacingBetweenSlices=16)
    (folder / "README.txt").write_text("Burned by the hospital")
    shutil.copy(folder / "IM0003", folder / "IM0003 copy")
    scan = read_scan(tmp_path)
    assert_same(scan.volume, VOLUME)
    assert (scan.volume.modality, scan.volume.warnings, scan.series) == ("mra", (), "3 (MR, 3D TOF, 12 slices)")
    assert (scan.identity.patient_id, scan.identity.date) == ("ID-4711", "20200102")
    assert "Doe" not in repr(scan.identity)
    assert [pydicom.dcmread(file).InstanceNumber for file in scan.dicom_files] == list(range(1, 13))


@pytest.mark.parametrize(("order", "flips"), [((1, 0, 2), (0, 1, 0)), ((2, 0, 1), (1, 1, 0)), ((0, 1, 2), (1, 0, 0))])
def test_coronal_sagittal_and_reversed_stacks(tmp_path, order, flips):
    assert_same(read_scan(save_slices(tmp_path, slices_of(*restacked(VOLUME, order, flips)))).volume, VOLUME)


@pytest.mark.parametrize("syntax", [RLELossless, JPEGLSLossless])
def test_compressed_slices(tmp_path, slices, syntax):
    for dataset in slices:
        dataset.compress(syntax)
    assert_same(read_scan(save_slices(tmp_path, slices)).volume, VOLUME)


@pytest.mark.parametrize(("compressor", "syntax"), [("JPEG", "1.2.840.10008.1.2.4.70"), ("JPEG2000", JPEG2000Lossless)])
def test_jpeg_slices_are_rescaled_once(tmp_path, slices, compressor, syntax):
    for dataset in slices:
        stored = sitk.GetImageFromArray(dataset.pixel_array - 500)
        sitk.WriteImage(stored, tmp_path / "one.dcm", useCompression=True, compressor=compressor)
        packed = pydicom.dcmread(tmp_path / "one.dcm")
        assert packed.file_meta.TransferSyntaxUID == syntax
        dataset["PixelData"], dataset.file_meta.TransferSyntaxUID = packed["PixelData"], syntax
        dataset.RescaleSlope, dataset.RescaleIntercept = 1, 500
    assert_same(read_scan(save_slices(tmp_path / "é 头", slices)).volume, VOLUME)


def test_jpeg_multi_frame(tmp_path):
    dataset = enhanced(VOLUME)
    stored = sitk.GetImageFromArray(dataset.pixel_array.astype(np.uint16))
    sitk.WriteImage(stored, tmp_path / "packed.dcm", useCompression=True, compressor="JPEG")
    packed = pydicom.dcmread(tmp_path / "packed.dcm")
    dataset["PixelData"], dataset.file_meta.TransferSyntaxUID = packed["PixelData"], packed.file_meta.TransferSyntaxUID
    dataset.save_as(tmp_path / "scan.dcm", enforce_file_format=True)
    assert_same(read_scan(tmp_path / "scan.dcm").volume, VOLUME)


def test_inverted_grey_values_are_turned_back(tmp_path, slices):
    for dataset in slices:
        dataset.set_pixel_data(999 - dataset.pixel_array, "MONOCHROME1", 16)
    np.testing.assert_array_equal(
        read_scan(save_slices(tmp_path, slices)).volume.voxels, VOLUME.voxels - VOLUME.voxels.min()
    )


def test_files_without_a_preamble(tmp_path, slices):
    for number, dataset in enumerate(slices):
        del dataset.file_meta
        dataset.save_as(tmp_path / str(number), implicit_vr=True, little_endian=True)
    assert ImplicitVRLittleEndian.encode() not in (tmp_path / "0").read_bytes()
    assert_same(read_scan(tmp_path).volume, VOLUME)


@pytest.mark.parametrize("tags", [{"ImageType": ["DERIVED", "PRIMARY", "PROJECTION IMAGE"]}, {"SliceThickness": 80}])
def test_an_overview_inside_the_series_is_dropped(tmp_path, slices, tags):
    overview = slices_of(OTHER.voxels, VOLUME.grid, SeriesInstanceUID=slices[0].SeriesInstanceUID, **tags)[4]
    assert_same(read_scan(save_slices(tmp_path, [overview, *slices])).volume, VOLUME)


def test_the_angiogram_is_found_in_a_study(tmp_path):
    save_series(tmp_path / "1", OTHER, SeriesNumber=1, ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])
    save_series(tmp_path / "2", OTHER, SeriesNumber=2, SeriesDescription="t1_mprage_sag")
    save_series(tmp_path / "3", VOLUME, SeriesDescription="TOF_3D_multi-slab")
    save_series(tmp_path / "4", OTHER, SeriesNumber=4, ImageType=["DERIVED", "PRIMARY", "MIP_TRA"])
    save_series(tmp_path / "5", OTHER, SeriesNumber=5, SeriesDescription="2D TOF MRV")
    save_series(tmp_path / "6", OTHER, SeriesNumber=6, ImageType=["DERIVED", "SECONDARY", "MPR"])
    assert_same(read_scan(tmp_path).volume, VOLUME)
    assert_same(read_scan(tmp_path, series=2).volume, OTHER)


def test_several_angiograms_are_listed_and_one_can_be_named(tmp_path):
    save_series(tmp_path, VOLUME)
    save_series(tmp_path, OTHER, SeriesNumber=7, SeriesDescription="TOF repeat", SeriesInstanceUID="1.2.7")
    assert all(part in refusal(tmp_path) for part in ("--series", "3 (MR, 3D TOF, 12 slices)", "7 (MR, TOF repeat"))
    assert_same(read_scan(tmp_path, "3").volume, VOLUME)
    assert_same(read_scan(tmp_path, "1.2.7").volume, OTHER)
    assert "no 3D series 9" in refusal(tmp_path, "9")


def test_two_echoes_in_one_series_are_two_choices(tmp_path):
    save_series(tmp_path, VOLUME, SeriesInstanceUID="1.2.7", EchoNumbers=1)
    save_series(tmp_path, OTHER, SeriesInstanceUID="1.2.7", EchoNumbers=2)
    assert "3.2 (MR" in refusal(tmp_path)
    assert_same(read_scan(tmp_path, "3.2").volume, OTHER)


def test_two_patients_in_one_folder_are_refused(tmp_path):
    save_series(tmp_path, VOLUME)
    save_series(tmp_path, OTHER, PatientID="another", SeriesNumber=2, SeriesDescription="T1")
    assert "mixes patients" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        ({"SeriesDescription": "Ax T2 FLAIR"}, "another kind of MR"),
        ({"SeriesDescription": "", "ScanningSequence": ["GR", "IR"]}, "another kind of MR"),
        ({"SeriesDescription": "Head w/o contrast", "Modality": "CT"}, "without contrast"),
        ({"Modality": "PT"}, "not MR, CT"),
        ({"ImageType": ["DERIVED", "SECONDARY", "MIP"]}, "all projections"),
    ],
)
def test_what_is_clearly_no_angiogram_is_refused(tmp_path, tags, cause):
    assert cause in refusal(save_series(tmp_path, VOLUME, **tags))


@pytest.mark.parametrize("removed", [[5], [4, 5, 6], [1, 3, 8]])
def test_missing_slices_are_refused(tmp_path, slices, removed):
    kept = [dataset for k, dataset in enumerate(slices) if k not in removed]
    assert f"Slices are missing (about {len(removed)})" in refusal(save_slices(tmp_path, kept))


def test_a_broken_angiogram_is_not_replaced_by_another_series(tmp_path, slices):
    save_series(tmp_path, OTHER, SeriesNumber=2, SeriesDescription="")
    assert "missing" in refusal(save_slices(tmp_path, slices[:5] + slices[6:]))


def test_a_change_of_slice_distance_is_refused(tmp_path, slices):
    for k, dataset in enumerate(slices):
        dataset.ImagePositionPatient = VOLUME.grid.to_lps((max(k, 1.4 * k - 2), 0, 0)).round(4).tolist()
    assert "unevenly spaced" in refusal(save_slices(tmp_path, slices))


@pytest.mark.parametrize(
    ("tag", "cause"),
    [("PixelSpacing", "no voxel spacing"), ("ImagePositionPatient", "positions"), ("ImageOrientationPatient", "left")],
)
def test_absent_geometry_is_refused(tmp_path, slices, tag, cause):
    for dataset in slices:
        del dataset[tag]
    assert cause in refusal(save_slices(tmp_path, slices))


def test_one_slice_is_2d(tmp_path):
    assert "2D" in refusal(save_series(tmp_path, VOLUME) / "IM0001")


def test_a_ct_whose_exposure_changes_stays_whole(tmp_path):
    slices = slices_of(VOLUME.voxels, VOLUME.grid, Modality="CT", SeriesDescription="CTA", RescaleIntercept=-1024)
    for k, dataset in enumerate(slices):
        dataset.Exposure, dataset.AcquisitionNumber = 100 + k // 4, k // 4
    volume = read_scan(save_slices(tmp_path, slices)).volume
    assert (volume.modality, volume.voxels.dtype) == ("cta", np.int16)
    np.testing.assert_array_equal(volume.voxels, VOLUME.voxels - 1024)


def test_a_ball_scanned_with_gantry_tilt_stays_a_ball_in_its_place(tmp_path):
    tilt, centre = np.radians(20), np.array([14.0, 11.0, 21.0])
    affine = Grid.aligned((1, 1, 1), 0.5).affine
    affine[:3, 1] = 0.5 * np.array([0, np.cos(tilt), np.sin(tilt)])
    grid = Grid((60, 48, 48), affine)
    distance = np.linalg.norm(grid.to_lps(np.moveaxis(np.indices(grid.shape), 0, -1)) - centre, axis=-1)
    ball = (1000 * np.clip(6.5 - distance, 0, 1)).astype(np.int16)
    volume = read_scan(save_slices(tmp_path, slices_of(ball, grid))).volume
    directions = volume.grid.affine[:3, :3] / volume.grid.spacing
    np.testing.assert_allclose(directions.T @ directions, np.eye(3), atol=1e-6)
    points = volume.grid.to_lps(np.argwhere(volume.voxels > 500))
    np.testing.assert_allclose(points.mean(axis=0), centre, atol=0.05)
    np.testing.assert_allclose(np.sqrt(5 * np.linalg.eigvalsh(np.cov(points.T))), 6, atol=0.1)
    assert "tilted by 20.0 degrees" in volume.warnings[0]


def test_enhanced_multi_frame(tmp_path):
    enhanced(VOLUME).save_as(tmp_path / "MF1", enforce_file_format=True)
    for path in (tmp_path, tmp_path / "MF1"):
        assert_same(read_scan(path).volume, VOLUME)
    assert read_scan(tmp_path).dicom_files == (tmp_path / "MF1",)


@pytest.mark.parametrize(
    ("group", "cause"),
    [("PixelMeasuresSequence", "no voxel spacing"), ("PlaneOrientationSequence", "left"), (None, "positions")],
)
def test_enhanced_multi_frame_without_geometry_is_refused(tmp_path, group, cause):
    dataset = enhanced(VOLUME)
    if group:
        del dataset.SharedFunctionalGroupsSequence[0][group]
    else:
        del dataset.PerFrameFunctionalGroupsSequence[3].PlanePositionSequence
    dataset.save_as(tmp_path / "scan.dcm", enforce_file_format=True)
    assert cause in refusal(tmp_path / "scan.dcm")


def test_too_large_a_series_is_refused_from_its_headers(tmp_path, slices):
    for dataset in slices:
        dataset.Rows = dataset.Columns = 20000
    assert "too large" in refusal(save_slices(tmp_path, slices))


def test_the_real_ge_study(data, tmp_path):
    scan = read_scan(data / "scans" / "ge-tof-dicom")
    assert scan.volume.grid.shape == (144, 128, 128)
    np.testing.assert_allclose(scan.volume.grid.spacing, (0.7, 1.4064, 1.4064), atol=1e-4)
    np.testing.assert_array_equal(scan.volume.voxels, sitk.GetArrayFromImage(sitk.ReadImage(list(scan.dicom_files))))
    for file in (data / "scans" / "ge-tof-dicom").iterdir():
        shutil.copyfile(file, tmp_path / file.name)
    (tmp_path / scan.dicom_files[65].name).write_bytes(scan.dicom_files[65].read_bytes()[:-2000])
    assert "cut short" in refusal(tmp_path)
    for file in scan.dicom_files[60:70]:
        (tmp_path / file.name).unlink()
    assert "Slices are missing (about 10)" in refusal(tmp_path)
