from dataclasses import replace

import numpy as np
import pytest

from Testing.sacs.scenes import X, Y, Z, bifurcation, dome, nothing, sidewall, sidewall_lengths, spindle, tube, union
from Testing.validation.sac_cases import labelled_sacs
from UIADetectionLib.errors import InputError
from UIADetectionLib.findings import NeckPlane
from UIADetectionLib.sacs.definitions import MEASUREMENTS, ratios
from UIADetectionLib.sacs.isolation import isolate_sac
from UIADetectionLib.vessels.arteries import Arteries
from UIADetectionLib.vessels.segment import supplied_arteries
from UIADetectionLib.volume import Grid, Volume
from UIADetectionLib.voxel_set import VoxelSet

OBLIQUE = (0.4, -0.7, 0.3)
BALL = (3, 1.8, 3.8)
SCENE = sidewall(*BALL)


@pytest.fixture(scope="module")
def arteries():
    return SCENE.voxelised(0.4, OBLIQUE)


@pytest.fixture(scope="module")
def sac(arteries):
    return isolate_sac(arteries, SCENE.centre)


def diameter(sac):
    return sac.measurements["max_diameter_mm"]


@pytest.mark.parametrize(
    ("ball", "spacing"),
    [((1.1, 1.5, 2), 0.3), ((2.5, 1.5, 3), 0.5), ((4, 2, 5), 0.8), ((4, 2, 5), (0.8, 0.4, 0.4)), ((15, 2.2, 16), 0.8)],
)
def test_every_length_of_a_ball_is_within_half_a_voxel(ball, spacing):
    scene = sidewall(*ball)
    sac = isolate_sac(scene.voxelised(spacing, OBLIQUE, graded=True), scene.centre)
    assert sac.shape == "saccular"
    assert sac.neck.normal @ Z > 0.99
    for key, size in sidewall_lengths(*ball).items():
        assert sac.measurements[key] == pytest.approx(size, abs=np.max(spacing) / 2), key


def test_volume_voxels_and_centre_are_those_of_the_ball_outside_the_artery(arteries, sac):
    points = arteries.mask.points
    truth = arteries.mask.subset(SCENE.artery(points.T) > 0)
    assert sac.measurements["volume_mm3"] == pytest.approx(truth.volume_mm3, rel=0.05)
    assert 2 * np.isin(sac.voxels.flat, truth.flat).sum() / (len(truth) + len(sac.voxels)) > 0.96
    assert np.linalg.norm(sac.centre - truth.centre) < 0.2


def test_every_item_is_measured_and_every_length_has_its_end_points(sac):
    assert list(sac.measurements) == list(MEASUREMENTS)
    assert None not in sac.measurements.values()
    assert sac.end_points.keys() == {key for key, item in MEASUREMENTS.items() if item.unit == "mm"}
    for key, (start, end) in sac.end_points.items():
        assert np.linalg.norm(end - start) == pytest.approx(sac.measurements[key], abs=1e-3)
    assert sac.measurements["undulation"] < 0.05
    assert sac.measurements["at_scan_edge"] is False


def test_ratios_follow_their_definitions():
    lengths = {"height_mm": 6, "neck_mean_mm": 3, "neck_max_mm": 3.5, "width_mm": 7, "dome_distance_mm": 6.5}
    assert ratios(lengths) == {"aspect_ratio": 2, "dome_to_neck": 2, "wide_neck": False}
    assert ratios(lengths | {"parent_diameter_mm": 2})["size_ratio"] == 3.25
    assert ratios(lengths | {"width_mm": 6.9})["wide_neck"]
    assert ratios(lengths | {"neck_max_mm": 4, "width_mm": 12})["wide_neck"]


def test_extents_follow_the_patient_and_not_the_array():
    scene = replace(sidewall(2.5, 1.5, 3), sac=dome(3 * Z, 2.5, Y, 1.6))
    sizes = isolate_sac(scene.voxelised(0.4, OBLIQUE, graded=True), scene.centre).measurements
    assert (sizes["extent_ap_mm"], sizes["extent_tr_mm"]) == pytest.approx((8, 5), abs=0.25)


@pytest.mark.parametrize("offset", [2.7 * Z, 2.6 * X, -1.5 * Z, 3.8 * Y])
def test_the_size_does_not_depend_on_where_the_click_is(arteries, sac, offset):
    other = isolate_sac(arteries, SCENE.centre + offset)
    for key in ("max_diameter_mm", "neck_max_mm", "height_mm"):
        assert other.measurements[key] == pytest.approx(sac.measurements[key], abs=0.1)


@pytest.mark.parametrize("beyond", [2.2, 5.5, 6.3])
def test_a_mark_on_the_far_part_of_the_dome_gives_the_whole_sac(arteries, sac, beyond):
    marked = arteries.mask.subset(arteries.mask.points @ Z > beyond)
    assert diameter(isolate_sac(arteries, marked.centre, marked=marked)) == pytest.approx(diameter(sac), abs=0.05)


def test_axis_order_changes_nothing(arteries):
    voxels, affine = arteries.mask.dense().view(np.uint8), arteries.grid.affine
    swapped = affine[:, [2, 0, 1, 3]]
    swapped[:, 3] += swapped[:, 0] * (voxels.shape[2] - 1)
    swapped[:, 0] *= -1
    volumes = Volume.standard(voxels, affine), Volume.standard(voxels.transpose(2, 0, 1)[::-1], swapped)
    first, second = (isolate_sac(supplied_arteries(volume), SCENE.centre).measurements for volume in volumes)
    assert first == pytest.approx(second, abs=2e-3)


def test_a_bifurcation_sac_leaves_out_the_branches():
    scene = bifurcation(3.5, 1.4, 4)
    sac = isolate_sac(scene.voxelised(0.5, OBLIQUE, graded=True), scene.centre)
    assert (sac.shape, diameter(sac)) == ("saccular", pytest.approx(7, abs=0.25))
    assert sac.voxels.points[:, 2].min() > 0


def test_a_vessel_that_touches_the_dome_is_left_out():
    scene = replace(SCENE, artery=union(SCENE.artery, tube([7.4 * Z - 99 * Y, 7.4 * Z + 99 * Y], 1.0)))
    sac = isolate_sac(scene.voxelised(0.4, OBLIQUE), scene.centre)
    assert (sac.shape, diameter(sac)) == ("saccular", pytest.approx(6, abs=0.4))
    assert sac.neck.normal @ Z > 0.95


def test_a_flow_void_is_part_of_the_sac():
    scene = sidewall(6, 2, 7)
    mask = scene.voxelised(0.5).mask
    hollow = mask.subset(np.linalg.norm(mask.points - scene.centre, axis=1) > 4)
    solid, shell = (isolate_sac(Arteries.from_mask(each), scene.centre) for each in (mask, hollow))
    assert shell.measurements["volume_mm3"] == pytest.approx(solid.measurements["volume_mm3"], rel=0.02)


@pytest.mark.parametrize(("radius", "elongation"), [(2.6, 2.0), (4.0, 1.5)])
def test_a_fusiform_dilatation_gets_no_neck(radius, elongation):
    sac = isolate_sac(spindle(radius, 1.5, elongation).voxelised(0.5, OBLIQUE), 0.8 * radius * Z)
    assert (sac.shape, sac.neck) == ("fusiform", None)
    assert sac.measurements["width_mm"] == pytest.approx(2 * radius, abs=0.25)
    assert {sac.measurements[key] for key in ("neck_max_mm", "neck_mean_mm", "aspect_ratio", "wide_neck")} == {None}


@pytest.mark.parametrize(
    ("point", "message"),
    [(0 * Z, "No sac"), (7 * Z, "no artery within"), (90 * Z, "outside the scan"), (np.nan * Z, "outside the scan")],
)
def test_a_point_with_no_sac_is_refused(point, message):
    with pytest.raises(InputError, match=message):
        isolate_sac(replace(SCENE, sac=nothing).voxelised(0.5, OBLIQUE), point)


def test_a_click_on_the_artery_does_not_wander_to_a_sac_nearby(arteries):
    with pytest.raises(InputError, match="No sac"):
        isolate_sac(arteries, 5 * X)


def test_a_sac_at_the_edge_of_the_scan_is_measured_as_far_as_it_is_seen():
    mask = SCENE.voxelised(0.4).mask
    top = int(mask.grid.to_index(5.5 * Z)[0])
    cut = VoxelSet.from_dense(mask.dense()[:top], Grid((top, *mask.grid.shape[1:]), mask.grid.affine))
    sac = isolate_sac(Arteries.from_mask(cut), SCENE.centre)
    assert (sac.shape, diameter(sac)) == ("saccular", pytest.approx(6, abs=0.3))
    assert sac.neck.centre[2] < 2
    assert sac.measurements["at_scan_edge"]


def test_a_neck_plane_through_the_middle_leaves_half_a_ball(arteries):
    sac = isolate_sac(arteries, SCENE.centre, neck=NeckPlane(SCENE.centre, Z))
    assert sac.neck.normal == pytest.approx(Z, abs=1e-3)
    assert sac.measurements["volume_mm3"] == pytest.approx(2 / 3 * np.pi * 27, rel=0.04)
    assert [sac.measurements[key] for key in ("neck_mean_mm", "height_mm")] == pytest.approx([6, 3], abs=0.2)
    assert sac.measurements["non_sphericity"] == pytest.approx(0, abs=0.02)


def test_a_neck_plane_inside_the_artery_does_not_take_the_artery_along(arteries, sac):
    lowered = isolate_sac(arteries, SCENE.centre, neck=NeckPlane(0.8 * Z, Z))
    assert lowered.measurements["volume_mm3"] > sac.measurements["volume_mm3"]
    assert np.abs(lowered.voxels.points @ X).max() < 4


@pytest.mark.parametrize("neck", [NeckPlane(9 * Z, Z), NeckPlane(3 * Z, 0 * Z)])
def test_a_neck_plane_that_cuts_off_nothing_is_refused(arteries, neck):
    with pytest.raises(InputError, match="neck plane"):
        isolate_sac(arteries, SCENE.centre, neck=neck)


def test_an_untouched_outline_measures_as_the_sac_did():
    arteries = replace(SCENE, fillet=1.2).voxelised(0.4, OBLIQUE)
    sac = isolate_sac(arteries, SCENE.centre)
    again = isolate_sac(arteries, sac.centre, outline=sac.voxels)
    assert np.array_equal(again.voxels.flat, sac.voxels.flat)
    assert again.measurements["volume_mm3"] == pytest.approx(sac.measurements["volume_mm3"], rel=0.04)
    for key in ("max_diameter_mm", "neck_max_mm", "neck_mean_mm", "height_mm"):
        assert again.measurements[key] == pytest.approx(sac.measurements[key], abs=0.4), key


def test_an_outline_is_measured_as_drawn(arteries, sac):
    trimmed = isolate_sac(arteries, sac.centre, outline=sac.voxels.subset(sac.voxels.points @ Z < 5.8))
    assert trimmed.measurements["extent_cc_mm"] == pytest.approx(sac.measurements["extent_cc_mm"] - 1, abs=0.35)
    assert trimmed.neck.normal @ Z > 0.95
    with pytest.raises(InputError, match="empty"):
        isolate_sac(arteries, sac.centre, outline=sac.voxels.subset(slice(0)))


def test_an_outline_in_two_pieces_is_measured(arteries, sac):
    pieces = sac.voxels.subset(np.abs(sac.voxels.points @ Z - 4.2) > 0.7)
    measured = isolate_sac(arteries, sac.centre, outline=pieces).measurements
    assert measured["volume_mm3"] == pytest.approx(pieces.volume_mm3, rel=0.1)


def test_expert_outlines_of_held_out_patients(data):
    overlaps, errors = [], []
    for case in labelled_sacs(data / "sac-segments", held_out=True):
        sac = isolate_sac(case.arteries, case.truth.centre)
        overlaps.append(2 * np.isin(sac.voxels.flat, case.truth.flat).sum() / (len(sac.voxels) + len(case.truth)))
        errors.append([abs(sac.measurements[key] - float(case.row[key])) for key in ("max_diameter_mm", "neck_max_mm")])
    assert np.median(overlaps) >= 0.9
    assert (np.median(errors, axis=0) <= (0.3, 0.5)).all()
