import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

from Testing.sacs.scenes import Scene, X, Z, dome, nothing, tube, union
from UIADetectionLib.cli.main import main
from UIADetectionLib.errors import InputError
from UIADetectionLib.files.reading import Identity
from UIADetectionLib.files.results import read_case
from UIADetectionLib.files.review_file import write_review
from UIADetectionLib.findings import Finding
from UIADetectionLib.follow_up import Visit, compare
from UIADetectionLib.follow_up.comparison_file import comparison_json, read_comparison
from UIADetectionLib.follow_up.registration import moved
from UIADetectionLib.follow_up.visit import check_headers
from UIADetectionLib.itk_images import to_image
from UIADetectionLib.sacs.isolation import isolate_sac
from UIADetectionLib.vessels.arteries import Arteries
from UIADetectionLib.volume import Grid, Volume
from UIADetectionLib.voxel_set import VoxelSet

MOVE = np.eye(4)
MOVE[:3, :3], MOVE[:3, 3] = Rotation.from_rotvec([18, -7, 9], degrees=True).as_matrix(), (40, -110, 25)


def centre_of(diameter):
    return (1.6 + 0.3 * diameter) * Z


@cache
def visit(diameter, later=False, patient=0, marked=True, thicker=0.0):
    """A trunk with winding branches, and a sac unless its diameter is 0. A later one is moved and sampled anew."""
    random = np.random.default_rng(patient)
    vessels = [tube([-99 * X, 99 * X], 1.6)]
    for along in (-17, -10, 10, 17):
        vessels.append(tube(np.cumsum([along * X, *random.normal([0, 0, -3], [3, 8, 5], (4, 3))], axis=0), 1.0))
    artery, sac = union(*vessels), dome(centre_of(diameter), diameter / 2) if diameter else nothing
    scene = Scene(lambda points: artery(points) - thicker, lambda points: sac(points) - thicker, 0 * Z, 24)
    arteries = scene.voxelised(0.6, (0.1, 0.2, -0.1) if later else (0, 0, 0), graded=True)
    matrix = MOVE if later else np.eye(4)
    grid = Grid(arteries.grid.shape, matrix @ arteries.grid.affine)
    arteries = Arteries(VoxelSet(grid, arteries.band.flat), arteries.fill)
    if not diameter or not marked:
        return Visit(arteries, (), "mra")
    found = isolate_sac(arteries, moved(centre_of(diameter), matrix))
    return Visit(arteries, (Finding("A1", found.voxels, 1.0, "candidate", ("reader",), sac=found),), "mra")


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [(5, 5, "stable"), (5, 6, "grown"), (7, 5, "smaller"), (0, 4, "new"), (4, 0, "not seen")],
)
def test_verdicts(before, after, verdict):
    comparison = compare(visit(before), visit(after, later=True))
    (pair,) = comparison.pairs
    assert pair.verdict == verdict
    if before and after:
        assert pair.growth_mm == pytest.approx(after - before, abs=0.3)
    corners = 20 * np.eye(3)
    assert moved(corners, comparison.registration.matrix) == pytest.approx(moved(corners, MOVE), abs=0.3)
    assert json.loads(json.dumps(comparison_json(comparison), allow_nan=False))["pairs"][0]["verdict"] == verdict


def test_an_unmarked_bud_is_measured_in_the_earlier_scan():
    (pair,) = comparison_json(compare(visit(2.6, marked=False), visit(6, later=True)))["pairs"]
    assert (pair["verdict"], pair["earlier"]["id"], pair["later"]["id"]) == ("grown", None, "A1")
    assert pair["earlier"]["max_diameter_mm"] == pytest.approx(2.6, abs=0.3)
    assert pair["volume_within_error"] is False


def test_a_sac_that_one_detection_missed_is_neither_new_nor_gone():
    assert compare(visit(5, marked=False), visit(5, later=True)).pairs[0].verdict == "stable"
    assert compare(visit(5), visit(5, later=True, marked=False)).pairs[0].verdict == "stable"


def test_a_threshold_that_widens_every_vessel_is_not_growth():
    (pair,) = compare(visit(5), visit(5, later=True, thicker=0.35)).pairs
    assert pair.later.sac.measurements["max_diameter_mm"] > 5.6
    assert pair.verdict == "stable"


def test_a_sac_beyond_the_earlier_slab_is_not_called_new():
    mask = visit(5).arteries.mask
    top = int(mask.grid.to_index(3 * Z)[0])
    slab = VoxelSet.from_dense(mask.dense()[:top], Grid((top, *mask.grid.shape[1:]), mask.grid.affine))
    (pair,) = compare(Visit(Arteries.from_mask(slab), (), "mra"), visit(5, later=True)).pairs
    assert (pair.verdict, pair.growth_mm) == ("not covered", None)


def test_blank_padding_is_not_coverage():
    grid = visit(5).arteries.grid
    blood = visit(5).arteries.mask.dense()
    voxels = np.random.default_rng(0).integers(200, 260, grid.shape) + 800 * blood
    voxels[int(grid.to_index(3 * Z)[0]) :] = 0
    arteries = Arteries.from_mask(VoxelSet.from_dense(voxels > 600, grid))
    earlier = Visit(arteries, (), "mra", volume=Volume.standard(voxels, grid.affine))
    assert compare(earlier, visit(5, later=True)).pairs[0].verdict == "not covered"


def test_another_tree_is_refused():
    with pytest.raises(InputError, match="could not be aligned"):
        compare(visit(5), visit(5, later=True, patient=1))


def test_another_modality_is_warned_of():
    warnings = compare(visit(5), replace(visit(5, later=True), modality="cta")).warnings
    assert any("MRA and the later CTA" in each for each in warnings)


@pytest.mark.parametrize(
    ("later", "message"),
    [
        (Identity("P8", "Doe^Jo", "20240101"), "different patients"),
        (Identity(None, "Roe^Jo", "20240101"), "different patients"),
        (Identity("P7", "Doe^Jo", "20190101"), "other way round"),
    ],
)
def test_headers_that_disagree_are_refused_without_naming_anyone(later, message):
    with pytest.raises(InputError, match=message) as refusal:
        compare(replace(visit(5), identity=Identity("P7", "Doe^Jo", "20200101")), replace(visit(5), identity=later))
    assert not any(word in str(refusal.value) for word in ("P7", "Doe", "2020"))


def test_headers_that_agree_or_are_silent():
    assert check_headers(Identity("P7", "Doe^Jo", "20200101"), Identity("p7 ", "DOE^JO^ANN^^", "20210101")) == ()
    assert len(check_headers(Identity(), Identity("P7", "Doe^Jo", "20210101"))) == 2


def saved(path, visit):
    sitk.WriteImage(to_image(visit.arteries.mask.dense(), visit.arteries.grid), path)
    return str(path)


def test_the_command_on_scans_and_on_a_reviewed_case(tmp_path, capsys):
    earlier, later = saved(tmp_path / "a.nrrd", visit(5)), saved(tmp_path / "b.nrrd", visit(7, later=True))
    output, flags = tmp_path / "growth.json", ["--vessel-mask", "--method", "morphometry"]
    assert main(["compare", earlier, later, "-o", str(output), *flags]) == 0
    assert ": grown (+" in capsys.readouterr().out
    result = read_comparison(output)
    assert np.array(result["earlier_to_later_lps"]) == pytest.approx(MOVE, abs=0.3)

    assert main(["detect", earlier, later, "-o", str(tmp_path / "out"), *flags]) == 0
    folders = [tmp_path / "out" / name for name in "ab"]
    for folder in folders:
        case = read_case(folder)
        for finding in case.findings:
            case.judge(finding.id, "rejected", "other")
        write_review(folder, case.review)
    assert main(["compare", *map(str, folders), "-o", str(output)]) == 0
    assert read_comparison(output)["pairs"] == []

    assert main(["compare", earlier, earlier, "-o", str(output), *flags]) == 1
    with pytest.raises(InputError, match="very same scan"):
        read_comparison(output)
