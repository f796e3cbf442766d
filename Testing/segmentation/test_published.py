from dataclasses import replace

import numpy as np
import pytest

from UIADetectionLib.parameters import Parameters
from UIADetectionLib.vessels.centrelines import trace_centrelines
from UIADetectionLib.vessels.lognormal import bin_shares, evaluate, fit_curves, vessel_threshold
from UIADetectionLib.vessels.published import sphere_centres
from UIADetectionLib.vessels.segment import NO_PUBLISHED_TREE, segment_arteries
from UIADetectionLib.volume import Volume

PAPER = Parameters.paper().segmentation
TWO = np.array([[(13, 0.12, 0.7), (5, 0.65, 0.25)]])
THREE = np.array([[(12, 0.06, 0.6), (6, 0.3, 0.25), (7, 0.75, 0.2)]])


@pytest.fixture(scope="module")
def brain(tof):
    box = tof.volume.grid.box(*tof.volume.grid.to_index([(-36, -30, -25), (36, 35, 20)]))
    return Volume.standard(tof.volume.voxels[box], tof.volume.grid.cropped(box).affine)


@pytest.mark.parametrize("curves", [TWO, THREE])
def test_the_fit_recovers_known_curves_despite_a_spike(curves):
    counts = np.exp(evaluate(curves, bin_shares(50)).sum(axis=1))
    counts[0, 44] *= 30
    assert fit_curves(counts, curves.shape[1], 2) == pytest.approx(curves, rel=0.03)


def test_k_t_moves_the_threshold_from_the_vessel_mode_to_the_knee():
    knee = vessel_threshold(TWO, 50)[0]
    assert 0.12 < knee < 0.6
    assert vessel_threshold(TWO, 0) == pytest.approx(0.65)
    assert vessel_threshold(TWO, 1.78) == pytest.approx(knee + (0.65 - knee) * (5 / 18) ** 1.78)


def test_one_threshold_then_local_ones(tof, brain):
    once = segment_arteries(brain, "mra", replace(PAPER, resegmentations=0))
    assert once.warnings == ()
    assert once.histogram.curves.shape == (2, 50)
    assert brain.voxels.take(once.arteries.mask.flat).min() > once.histogram.threshold > once.background
    local = segment_arteries(brain, "mra", PAPER).arteries.mask
    assert not np.array_equal(local.flat, once.arteries.mask.flat)
    assert local.holds(tof.arteries.on(brain.grid).points).mean() > 0.75
    assert tof.arteries.holds(local.points).mean() > 0.75


def test_spheres_cover_the_centrelines_as_k_d_says(tof_segmented):
    tree = trace_centrelines(tof_segmented.arteries, Parameters().morphometry)
    centres = sphere_centres(tree, PAPER)
    assert np.linalg.norm(tree.points[:, None] - centres, axis=2).min(axis=1).max() <= PAPER.k_d * PAPER.r_n + 0.01
    assert len(sphere_centres(tree, replace(PAPER, k_d=1))) < 0.7 * len(centres)


def test_a_scan_that_the_paper_would_exclude_is_segmented_with_a_warning(brain):
    segmented = segment_arteries(brain, "mra", replace(PAPER, min_piece_span=500))
    assert segmented.warnings == (NO_PUBLISHED_TREE,)
    assert len(segmented.arteries.mask) > 5000
