"""Seeded properties of the whole detection: one anatomy gives one list, however it is stored."""

from itertools import permutations

import numpy as np
import pytest

from Testing.inputs.dicom_series import save_slices, slices_of
from Testing.inputs.scans import FORMATS, restacked, save
from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.pipeline import analyse
from UIADetectionLib.sacs.isolation import isolate_sac
from UIADetectionLib.simulation.phantom import head_phantom
from UIADetectionLib.volume import Grid, Volume


def candidates(volume):
    return [finding for finding in analyse(volume).candidates() if finding.tier == "candidate"]


@pytest.fixture(scope="module")
def head():
    return head_phantom(spacing=0.6).volume


@pytest.fixture(scope="module")
def expected(head):
    found = candidates(head)
    assert found
    return found


def assert_same_candidates(path, expected):
    found = candidates(read_scan(path).volume)
    assert len(found) == len(expected)
    for before in expected:
        after = min(found, key=lambda finding: np.linalg.norm(finding.position - before.position))
        assert np.linalg.norm(after.position - before.position) < 0.5
        assert after.site == before.site
        diameters = [each.sac.measurements["max_diameter_mm"] if each.sac else 0 for each in (after, before)]
        assert diameters[0] == pytest.approx(diameters[1], rel=0.05)


@pytest.mark.parametrize(
    ("seed", "dtype", "scale"),
    [(0, "f4", 1e-3), (1, "f8", 1e4), (2, "u2", 50), (3, "i4", 1000), (4, "u1", 0.25), (5, "f4", 1e-9)],
)
def test_axis_order_flips_format_type_and_scale(tmp_path, head, expected, seed, dtype, scale):
    random = np.random.default_rng(seed)
    voxels, grid = restacked(head, list(permutations(range(3)))[seed], random.random(3) < 0.5)
    extension, compressed = FORMATS[random.integers(len(FORMATS))]
    scaled = (voxels * float(scale) + (0.5 if dtype == "u1" else 0)).astype(dtype)
    assert_same_candidates(save(tmp_path / f"scan{extension}", scaled, grid, compressed), expected)


def test_dicom(tmp_path, head, expected):
    assert_same_candidates(save_slices(tmp_path, slices_of(*restacked(head, (1, 0, 2), (1, 1, 0)))), expected)


@pytest.mark.parametrize("fault", ["hot voxel", "hot voxel in an artery", "NaNs"])
def test_stray_voxels(tmp_path, head, expected, fault):
    voxels, random = head.voxels.astype(np.float32), np.random.default_rng(6)
    if fault == "NaNs":
        voxels[random.random(voxels.shape) < 1e-3] = np.nan
    else:
        voxels.flat[voxels.argmax() if "artery" in fault else random.integers(voxels.size)] = 1e7
    assert_same_candidates(save(tmp_path / "scan.nrrd", voxels, head.grid), expected)


def save_padded(path, volume, padding):
    widths = np.array([(3, 8), (11, 6), (7, 20)])
    affine = volume.grid.affine.copy()
    affine[:3, 3] = volume.grid.to_lps(-widths[:, 0])
    voxels = np.pad(volume.voxels.astype(np.float32), widths, constant_values=padding)
    return save(path, voxels, Grid(voxels.shape, affine))


@pytest.mark.parametrize("padding", [0, -2000, 32767, np.nan])
def test_padding(tmp_path, head, expected, padding):
    assert_same_candidates(save_padded(tmp_path / "scan.mha", head, padding), expected)


def test_padding_does_not_hide_that_the_scan_cuts_a_sac(tmp_path, head, expected):
    sac = max(expected, key=lambda finding: finding.sac.measurements["max_diameter_mm"]).sac
    cut = Volume.standard(head.voxels[: round(head.grid.to_index(sac.centre)[0]) + 3], head.grid.affine)
    arteries = analyse(read_scan(save_padded(tmp_path / "scan.mha", cut, 0)).volume).arteries
    assert isolate_sac(arteries, sac.centre).measurements["at_scan_edge"]
    assert not sac.measurements["at_scan_edge"]


@pytest.mark.parametrize("name", ["tof-circle.mha", "cta-circle.mha", "dsa-carotid-aneurysm.nrrd"])
def test_padding_around_real_scans(tmp_path, data, name):
    volume = read_scan(data / "scans" / name).volume
    assert_same_candidates(save_padded(tmp_path / "scan.mha", volume, -3024), candidates(volume))
