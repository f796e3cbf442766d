import gzip
import shutil
import struct
import subprocess
import sys
import tracemalloc
from itertools import permutations

import numpy as np
import pytest
import SimpleITK as sitk

from Testing.inputs.scans import (
    FORMATS,
    assert_same,
    cut_short,
    nifti_field,
    patch_nifti,
    patch_text,
    restacked,
    save,
    save_volume,
    textured,
)
from UIADetectionLib.errors import InputError
from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.files.reading.limits import checked_shape

VOLUME = textured()


@pytest.fixture
def nifti(tmp_path):
    return save_volume(tmp_path / "scan.nii", VOLUME)


def refusal(path):
    with pytest.raises(InputError) as caught:
        read_scan(path)
    return str(caught.value)


@pytest.mark.parametrize(("extension", "compressed"), FORMATS)
def test_every_axis_order_flip_and_type_gives_one_volume(tmp_path, extension, compressed):
    random = np.random.default_rng(5)
    for order, dtype in zip(permutations(range(3)), ("i2", "u2", "i4", "u4", "f4", "f8"), strict=True):
        voxels, grid = restacked(VOLUME, order, random.random(3) < 0.5)
        volume = read_scan(save(tmp_path / f"scan{extension}", voxels.astype(dtype), grid, compressed)).volume
        assert_same(volume, VOLUME)
        assert volume.source_grid.same_as(grid)
        assert volume.warnings == ()


@pytest.mark.parametrize("codes", [(1, 0), (0, 2)])
def test_either_nifti_form_is_enough(tmp_path, codes):
    for order in permutations(range(3)):
        for flips in np.ndindex(2, 2, 2):
            path = patch_nifti(save(tmp_path / "scan.nii", *restacked(VOLUME, order, flips)), codes=codes)
            assert_same(read_scan(path).volume, VOLUME)


def test_nifti_without_orientation_is_refused(nifti):
    assert "neither a qform nor an sform" in refusal(patch_nifti(nifti, codes=(0, 0)))
    assert "Analyze" in refusal(patch_nifti(nifti, codes=(1, 1), magic=b"    "))


def test_forms_that_disagree(nifti):
    sform = nifti_field(nifti, "srow").reshape(3, 4)
    assert "left and right" in refusal(patch_nifti(nifti, srow=sform * [[-1], [1], [1]]))
    assert "left and right" in refusal(patch_nifti(nifti, srow=sform * [[-1], [-1], [1]]))
    assert "different voxel spacings" in refusal(patch_nifti(nifti, srow=sform * 1.1, codes=(0, 2)))
    assert "different voxel spacings" in refusal(patch_nifti(nifti, srow=sform * 2, codes=(1, 1)))
    # An sform that leads to a template scales the head, so the scanner's qform has the true millimetres.
    assert_same(read_scan(patch_nifti(nifti, srow=sform * 1.1, codes=(1, 4))).volume, VOLUME)


def test_absent_spacing_is_refused(tmp_path, nifti):
    assert "no voxel spacing" in refusal(patch_nifti(nifti, pixdim=[1, 0.4, 0.5, 0, 0, 0, 0, 0], codes=(1, 0)))
    assert "no voxel spacing" in refusal(patch_nifti(nifti, srow=np.zeros(12), codes=(0, 1)))
    for name, field in (("scan.mha", "ElementSpacing"), ("scan.nrrd", "space directions")):
        assert "no voxel spacing" in refusal(patch_text(save_volume(tmp_path / name, VOLUME), field, "#"))


def test_absent_orientation_is_refused(tmp_path):
    assert "left and right" in refusal(patch_text(save_volume(tmp_path / "a.mha", VOLUME), "TransformMatrix", "Note"))
    nrrd = save_volume(tmp_path / "a.nrrd", VOLUME)
    assert "left and right" in refusal(patch_text(nrrd, "left-posterior-superior", "3D-right-handed"))


def test_a_converters_default_geometry_is_warned_of(tmp_path):
    sitk.WriteImage(sitk.GetImageFromArray(VOLUME.voxels), tmp_path / "scan.nii.gz")
    assert "exactly 1 mm" in read_scan(tmp_path / "scan.nii.gz").volume.warnings[0]


def test_lengths_in_metres(tmp_path, nifti):
    in_metres = {
        "srow": nifti_field(nifti, "srow") / 1000,
        "pixdim": nifti_field(nifti, "pixdim") / 1000,
        "codes": (0, 1),
    }
    assert_same(read_scan(patch_nifti(nifti, units=1, **in_metres)).volume, VOLUME)
    assert "may be in metres" in refusal(patch_nifti(nifti, units=2))
    assert "which no angiogram has" in refusal(patch_nifti(save_volume(nifti, VOLUME), units=1))
    nrrd = patch_text(save_volume(tmp_path / "a.nrrd", VOLUME), "kinds:", 'space units: "cm" "cm" "cm"\nkinds:')
    np.testing.assert_allclose(read_scan(nrrd).volume.grid.spacing, VOLUME.grid.spacing * 10)


def test_nrrd_in_ras_has_the_same_sides_as_in_simpleitk(tmp_path):
    path = patch_text(save_volume(tmp_path / "a.nrrd", VOLUME), "left-posterior-superior", "right-anterior-superior")
    sitk.WriteImage(sitk.ReadImage(path), tmp_path / "lps.mha")
    assert_same(read_scan(path).volume, read_scan(tmp_path / "lps.mha").volume)


def test_nrrd_carries_the_panels_modality(tmp_path):
    path = patch_text(save_volume(tmp_path / "a.nrrd", VOLUME), "kinds:", "UIADetection.modality:=cta\nkinds:")
    assert read_scan(path).volume.modality == "cta"


def test_axes_not_quite_orthonormal_keep_their_voxels(nifti):
    sform = nifti_field(nifti, "srow") + np.eye(1, 12, 2)[0] * 2e-3
    volume = read_scan(patch_nifti(nifti, srow=sform)).volume
    directions = volume.grid.affine[:3, :3] / volume.grid.spacing
    np.testing.assert_allclose(directions.T @ directions, np.eye(3), atol=1e-9)
    np.testing.assert_allclose(volume.grid.affine, VOLUME.grid.affine, atol=0.02)
    np.testing.assert_array_equal(volume.voxels, VOLUME.voxels)


def test_further_axes(tmp_path, nifti):
    assert_same(read_scan(patch_nifti(nifti, dim=[4, 16, 14, 12, 1, 1, 1, 1])).volume, VOLUME)
    for extension in (".nii.gz", ".nrrd", ".mha"):
        image, path = sitk.ReadImage(save_volume(nifti, VOLUME)), tmp_path / f"other{extension}"
        sitk.WriteImage(sitk.JoinSeries([image]), path)
        assert_same(read_scan(path).volume, VOLUME)
        for cause, other in {
            "several volumes": sitk.JoinSeries([image, image]),
            "channels": sitk.Compose([image] * 3),
            "2D (16 x 14)": image[:, :, 0],
            "2D (16 x 14 x 1)": image[:, :, :1],
            "empty": image * 0,
        }.items():
            sitk.WriteImage(other, path)
            assert cause in refusal(path)


def test_nifti_scaling_is_applied(nifti):
    np.testing.assert_allclose(read_scan(patch_nifti(nifti, scaling=(0.5, -3))).volume.voxels, VOLUME.voxels / 2 - 3)
    np.testing.assert_array_equal(read_scan(patch_nifti(nifti, scaling=(1, -1024))).volume.voxels, VOLUME.voxels - 1024)
    assert_same(read_scan(patch_nifti(nifti, scaling=(np.nan, np.nan))).volume, VOLUME)


def test_big_endian_nifti_2(tmp_path, nifti):
    header = bytearray(544)
    struct.pack_into(">i8shh8q", header, 0, 540, b"n+2\0\r\n\x1a\n", 4, 16, *nifti_field(nifti, "dim"))
    struct.pack_into(">8dq", header, 104, *nifti_field(nifti, "pixdim"), 544)
    struct.pack_into(">2i6d12d", header, 344, 0, 1, *[0] * 6, *nifti_field(nifti, "srow"))
    (tmp_path / "two.nii").write_bytes(header + VOLUME.voxels.astype(">i2").tobytes())
    assert_same(read_scan(tmp_path / "two.nii").volume, VOLUME)


def test_gzip_goes_by_content_and_may_have_several_members(tmp_path, nifti):
    content, path = nifti.read_bytes(), tmp_path / "other.nii.gz"
    for packed in (content, gzip.compress(content[:999]) + gzip.compress(content[999:]) + gzip.compress(b"")):
        path.write_bytes(packed)
        assert_same(read_scan(path).volume, VOLUME)


def test_cut_nifti_is_refused_by_name(tmp_path):
    assert "cut short" in refusal(cut_short(tmp_path / "scan.nii.gz", VOLUME))


def test_a_header_that_understates_its_data_is_refused(nifti):
    assert "more data than its header" in refusal(patch_nifti(nifti, datatype=2))


@pytest.mark.parametrize("extension", [".nii.gz", ".nrrd", ".mha"])
def test_paths_in_any_script(tmp_path, extension):
    folder = tmp_path / "Müller é 动脉瘤"
    folder.mkdir()
    path = shutil.move(save_volume(tmp_path / f"scan{extension}", VOLUME), folder / f"頭 {extension.upper()}")
    assert_same(read_scan(path).volume, VOLUME)


def test_stand_ins_are_named(tmp_path):
    path = tmp_path / "scan.nii.gz"
    assert "no such file" in refusal(path)
    for cause, content in {
        "empty": "",
        "git-annex": "/annex/objects/MD5E-s100--0123.nii.gz\n",
        "git-annex stub": "../../../.git/annex/objects/Xk/2f/MD5E-s100--0123.nii.gz",
        "Git LFS": "version https://git-lfs.github.com/spec/v1\n",
        "not of the format": "<html>Sign in to download</html>",
    }.items():
        path.write_text(content)
        assert cause in refusal(path)
    path.unlink()
    path.symlink_to("../.git/annex/objects/Xk/2f/MD5E-s100--0123.nii.gz")
    assert "git-annex" in refusal(path)
    save_volume(tmp_path / "a.mhd", VOLUME).with_suffix(".raw").unlink()
    assert "data file" in refusal(tmp_path / "a.mhd")


def test_too_large_a_scan_is_refused_before_allocating(tmp_path, nifti):
    assert checked_shape([1024, 1024, 600]) == (600, 1024, 1024)
    paths = [patch_nifti(nifti, dim=[3, 1024, 1024, 1025, 1, 1, 1, 1])]
    paths += [
        patch_text(save_volume(tmp_path / name, VOLUME), "16 14 12", "9000 9000 9000") for name in ("a.nrrd", "a.mha")
    ]
    tracemalloc.start()
    try:
        assert all("too large" in refusal(path) for path in paths)
        assert tracemalloc.get_traced_memory()[1] < 1e7
    finally:
        tracemalloc.stop()


def test_pydicom_is_imported_only_for_dicom(nifti):
    script = "import sys, UIADetectionLib.files.reading as r; r.read_scan(sys.argv[1]); print('pydicom' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script, nifti], text=True).strip() == "False"
