from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest

from Testing.morphometry.models import DEFAULT, FORK, ball, is_at, marks_of, model, residuals_of, tube
from UIADetectionLib.parameters import Parameters, Sensitivity
from UIADetectionLib.simulation.phantom import head_phantom
from UIADetectionLib.vessels.arteries import Arteries
from UIADetectionLib.volume import Grid
from UIADetectionLib.voxel_set import VoxelSet

PAPER = Parameters.paper().morphometry
NO_RULES = replace(DEFAULT, mimic_rules=False)
APEX = (0, 0, 3.8)
SAC = ball(APEX, 2.6)


@pytest.fixture(scope="module")
def phantom():
    return head_phantom()


@pytest.mark.parametrize("spacing", [0.25, 0.4, 0.5, (0.8, 0.47, 0.47), (1.2, 0.6, 0.6)])
def test_a_sac_is_marked_and_its_healthy_twin_is_not(spacing):
    (mark,) = marks_of(model([*FORK, SAC], spacing))
    assert is_at(mark, APEX, 1.5) and 0.5 <= mark.score <= 1 and not mark.beyond_doubt
    assert not marks_of(model(FORK, spacing))


def test_every_sac_of_the_phantom_is_marked_and_nothing_else(phantom):
    marks = marks_of(Arteries.from_mask(phantom.arteries))
    assert len(marks) == len(phantom.aneurysms)
    assert all(any(is_at(mark, sac.centre, sac.diameter_mm / 2) for mark in marks) for sac in phantom.aneurysms)


@pytest.mark.parametrize("diameter", [15, 22, 30])
@pytest.mark.parametrize("with_outflow", [False, True])
def test_a_giant_is_beyond_doubt(diameter, with_outflow):
    centre = (0, 0, diameter / 2)
    outflow = [tube(centre, (0, 30, 40), 1.0)] if with_outflow else []
    mark = marks_of(model([*FORK, ball(centre, diameter / 2), *outflow]))[0]
    assert mark.beyond_doubt and mark.score >= 0.9 and is_at(mark, centre, diameter / 4)


def test_a_giant_that_the_field_of_view_cuts_is_still_marked():
    assert marks_of(model([*FORK, ball((0, 0, 10), 10)], keep=lambda points: points[:, 2] < 14))[0].beyond_doubt


@pytest.mark.parametrize(("radius", "half_length", "is_sure"), [(3.2, 7, False), (4.5, 9, True), (6, 16, True)])
def test_a_fusiform_dilatation_is_marked(radius, half_length, is_sure):
    spindle = [tube((0, 0, -20), (0, 0, -20 + end), radius, 1.8) for end in (-half_length, half_length)]
    (mark,) = marks_of(model([*FORK, tube((0, 0, -60), (0, 0, -40), 1.8), *spindle]))
    assert is_at(mark, (0, 0, -20), radius) and mark.beyond_doubt == is_sure


def test_a_sac_with_a_signal_void_is_marked_whole():
    hollow = model([*FORK, ball((0, 0, 4.6), 3.5)], without=[ball((0, 0, 4.8), 2.3), tube((0, -5, 5), (0, 5, 5), 1.2)])
    mark = marks_of(hollow)[0]
    assert mark.voxels.holds([(0, 0, 6.0)]).all()
    assert mark.score > max((each.score for each in marks_of(hollow, replace(DEFAULT, fill_voids=False))), default=0)


def test_refinement_uncovers_a_sac_that_a_centreline_runs_into():
    arteries = model([*FORK, tube((0, 0, -20), (0, 6.5, -20), 1.5, 1.8)])
    assert is_at(marks_of(arteries)[0], (0, 5.5, -20), 2)
    assert not marks_of(arteries, replace(DEFAULT, refine_candidates=False))


WIDE_STUMP = [tube((0, 0, -46), (0, 0, -38), 2.3), tube((0, 0, -34), (14, 0, -30), 0.7)]
MIMICS = {
    "cut by the field of view": (WIDE_STUMP, 0.5, lambda points: points[:, 2] > -41),
    "sawn off at an angle": (WIDE_STUMP, 0.25, lambda points: points[:, 2] + 0.4 * points[:, 0] > -42),
    "touching vessels": ([tube((x, 1.9, -32), (-x, 1.9, -8), 1.3) for x in (-1.5, 1.5)], 0.5, None),
    "a fragment": ([tube((15, 0, -20), (15, 0, -12), 0.8), ball((15, 1.5, -16), 2.2)], 0.5, None),
}


@pytest.mark.parametrize("mimic", MIMICS)
def test_mimics_are_outliers_but_not_marks(mimic):
    parts, spacing, keep = MIMICS[mimic]
    arteries = model([*FORK, *parts], spacing, keep=keep)
    assert marks_of(arteries, NO_RULES, v_min=5)
    assert not marks_of(arteries)


def test_sliders_only_add_when_loosened_and_both_act():
    sizes = zip(range(-36, -5, 6), np.linspace(1, 1.9, 6), (1, -1) * 3, strict=True)
    buds = [ball((0, side * (1.6 + radius / 2), z), radius) for z, radius, side in sizes]
    residuals = residuals_of(model([*FORK, SAC, *buds]))
    e_outs, v_mins = (50, 80, 96, 99, 99.9), (0.1, 2, 18.8, 60, 200)
    found = {(e, v): residuals.clusters(Sensitivity(e_out=e, v_min=v)) for e, v in product(e_outs, v_mins)}
    steps = [((a, v), (b, v)) for (a, b), v in product(pairwise(e_outs), v_mins)]
    steps += [((e, a), (e, b)) for (a, b), e in product(pairwise(v_mins), e_outs)]
    for loose, tight in steps:
        assert len(found[loose]) >= len(found[tight])
        for mark in found[tight]:
            assert any(np.isin(mark.voxels.flat, wider.voxels.flat).all() for wider in found[loose])
    totals = [sum(len(found[e, v]) for v in v_mins) for e in (50, 96, 99.9)]
    assert totals[0] > totals[1] > totals[2]
    assert len(found[96, 0.1]) > len(found[96, 18.8]) > len(found[96, 200])


@pytest.mark.parametrize("settings", [DEFAULT, PAPER])
def test_flat_v_min_is_the_volume_itself(settings):
    residuals = residuals_of(model([*FORK, SAC]), settings)
    volume = residuals.clusters(Sensitivity())[0].voxels.volume_mm3
    assert residuals.clusters(Sensitivity(v_min=volume - 1, flat_v_min=True))
    assert not residuals.clusters(Sensitivity(v_min=volume + 1, flat_v_min=True))


def test_the_paper_preset_is_the_published_regression_and_volume_limit():
    residuals = residuals_of(model([*FORK, SAC]), PAPER)
    mark = residuals.clusters(Sensitivity())[0]
    assert is_at(mark, APEX, 2.6) and residuals.places is None
    error = residuals.centre_distance - residuals.predicted
    for power in range(5):  # Least squares leaves nothing that a power of d_b could explain.
        assert abs(np.mean(error * (residuals.base_distance / 50) ** power)) < 1e-4
    assert residuals.departure.std() == pytest.approx(1, abs=0.01)
    h = residuals.predicted[np.isin(residuals.voxels.flat, mark.voxels.flat)].mean()
    just_enough = mark.voxels.volume_mm3 * 18.8 / (17.3 * h + 1.5)
    assert residuals.clusters(Sensitivity(v_min=just_enough * 0.99))
    assert not residuals.clusters(Sensitivity(v_min=just_enough * 1.01))


def test_published_refinement_needs_a_short_dead_end_near_a_first_candidate():
    arteries = model([*FORK, tube((0, 0, 0), (0, 0, 5.5), 1.8, 2.6)])
    reach = [
        residuals_of(arteries, replace(PAPER, **change)).centre_distance.max()
        for change in ({}, {"d_cull": 1.0}, {"r_cull": 0.0}, {"refine_candidates": False})
    ]
    assert reach[0] > reach[1] + 2 and reach[1] == reach[2] == reach[3]


@pytest.mark.parametrize("spacing", [0.25, 0.5])
def test_blank_borders_change_nothing(spacing):
    arteries = model([*FORK, SAC], spacing, keep=lambda points: points[:, 2] > -30)
    tight = arteries.mask.bounds()
    mask, grid = arteries.mask.dense(tight), arteries.grid.cropped(tight)
    padded = np.pad(mask, 5)
    wider = Grid.aligned(padded.shape, spacing, grid.to_lps([-5, -5, -5]))
    first, second = (
        residuals_of(Arteries.from_mask(VoxelSet.from_dense(*it))) for it in ((mask, grid), (padded, wider))
    )
    np.testing.assert_allclose(first.voxels.points, second.voxels.points, atol=1e-6)
    np.testing.assert_allclose(first.places.prominence, second.places.prominence, rtol=1e-3)


@pytest.mark.parametrize("settings", [DEFAULT, PAPER, NO_RULES, replace(DEFAULT, normal_model="polynomial")])
@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 1, 9), (1, 7, 7), (4, 4, 4)])
@pytest.mark.parametrize("spacing", [0.2, 0.5])
def test_tiny_masks_are_analysed_without_marks(settings, shape, spacing):
    arteries = Arteries.from_mask(VoxelSet.from_dense(np.ones(shape, bool), Grid.aligned(shape, spacing)))
    residuals = residuals_of(arteries, settings)
    assert np.isfinite(residuals.departure).all() and not residuals.clusters(Sensitivity())
