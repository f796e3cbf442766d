from dataclasses import replace

import numpy as np
import pytest

from Testing.morphometry.models import DEFAULT, FORK, ball, model, tube
from UIADetectionLib.errors import InputError
from UIADetectionLib.parameters import Parameters
from UIADetectionLib.vessels.arteries import Arteries
from UIADetectionLib.vessels.centrelines import trace_centrelines
from UIADetectionLib.vessels.centrelines.graph import Graph
from UIADetectionLib.volume import Grid
from UIADetectionLib.voxel_set import VoxelSet

PAPER = Parameters.paper().morphometry


def pieces_and_loops(tree):
    pieces = Graph(tree.points, tree.radii, tree.edges).piece.max() + 1
    return pieces, len(tree.edges) - len(tree.points) + pieces


@pytest.mark.parametrize("spacing", [0.2, 0.35, 0.5, (0.8, 0.47, 0.47)])
@pytest.mark.parametrize("radius", [0.8, 1.5, 2.5])
def test_a_tube_has_its_axis_radius_and_length_on_any_voxels(spacing, radius):
    axis = np.array([0.36, 0.48, 0.8])
    tree = trace_centrelines(model([tube((0, 0, 0), 25 * axis, radius)], spacing), DEFAULT)
    along = tree.points @ axis
    middle = (along > 4) & (along < 21)
    assert len(tree.branches) == 1
    assert np.linalg.norm(np.cross(tree.points[middle], axis), axis=1).mean() < 0.13
    assert tree.radii[middle].mean() == pytest.approx(radius, abs=0.15)
    assert np.ptp(tree.base_distance[middle]) == pytest.approx(np.ptp(along[middle]), rel=0.03)


@pytest.mark.parametrize("upside_down", [1, -1])
def test_the_inlet_is_the_wide_end_whichever_way_up(upside_down):
    parts = [(start * upside_down, end * upside_down, *radii) for start, end, *radii in FORK]
    tree = trace_centrelines(model([tube((0, 0, -40 * upside_down), (0, 0, 0), 2.5), *parts[1:]]), DEFAULT)
    assert len(tree.branches) == 3
    assert tree.points[tree.base_distance == 0, 2] * upside_down == pytest.approx([-40], abs=3)


def test_a_sac_that_hangs_low_is_no_inlet():
    parts = [tube((-30, 0, 0), (30, 0, 0), 2.0, 1.6), tube((0, 0, 0), (0, 0, -7), 2.0, 2.6)]
    tree = trace_centrelines(model(parts), DEFAULT)
    assert (np.abs(tree.points[tree.base_distance == 0, 0]) > 25).all()


def test_a_loop_with_two_inlets_and_a_separate_piece():
    corners = [(-15, 0, 0), (0, 12, 3), (15, 0, 0), (0, -12, 3)]
    ring = [tube(corners[n - 1], corners[n], 1.0) for n in range(4)]
    carotids = [tube((x, 0, -30), (x, 0, 0), 2.0) for x in (-15, 15)]
    tree = trace_centrelines(model([*ring, *carotids, tube((-10, 0, 12), (10, 0, 15), 0.8)]), DEFAULT)
    assert pieces_and_loops(tree) == (2, 1)
    assert (tree.base_distance == 0).sum() == 3
    assert tree.base_distance.max() == pytest.approx(30 + 19.4, abs=3)
    assert sum(len(branch) - 1 for branch in tree.branches) == len(tree.edges)


@pytest.mark.parametrize(("d_link", "d_latch", "pieces"), [(1, 4, 1), (4, 0, 1), (1, 1, 2)])
def test_gaps_are_bridged_by_linking_or_latching(d_link, d_latch, pieces):
    arteries = model([tube((0, 0, 0), (0, 0, 15), 0.6), tube((0, 0, 17.4), (0, 0, 30), 0.6)])
    assert pieces_and_loops(trace_centrelines(arteries, replace(DEFAULT, d_link=d_link, d_latch=d_latch)))[0] == pieces


def test_dilation_merges_tiny_parallel_branches():
    split = [tube((0, 0, z), (x, 0, 15), 0.45) for x in (-0.8, 0.8) for z in (8, 22)]
    arteries = model([tube((0, 0, 0), (0, 0, 8), 0.5), *split, tube((0, 0, 22), (0, 0, 30), 0.5)], 0.25)
    assert pieces_and_loops(trace_centrelines(arteries, replace(PAPER, d_dil=0))) == (1, 1)
    assert pieces_and_loops(trace_centrelines(arteries, PAPER)) == (1, 0)


def test_partial_volume_gives_radii_finer_than_a_voxel():
    grid = Grid.aligned((40, 16, 16), 0.6)
    off_axis = np.linalg.norm(grid.to_lps(np.indices(grid.shape).reshape(3, -1).T)[:, :2] - 4.4, axis=1)
    measured = []
    for radius in (1.5, 1.6):
        fill = np.rint(255 * np.clip(0.5 + (radius - off_axis) / 1.2, 0, 1)).astype(np.uint8)
        arteries = Arteries(VoxelSet(grid, np.flatnonzero(fill)), fill[fill > 0])
        measured.append(np.median(trace_centrelines(arteries, DEFAULT).radii))
    assert measured == pytest.approx([1.5, 1.6], abs=0.06)


def test_a_ball_gives_a_point_and_nothing_is_refused():
    arteries = model([ball((0, 0, 0), 3)])
    assert np.linalg.norm(trace_centrelines(arteries, DEFAULT).points, axis=1).max() < 1
    with pytest.raises(InputError, match="No arteries"):
        trace_centrelines(Arteries.from_mask(VoxelSet(arteries.grid, np.empty(0, int))), DEFAULT)
