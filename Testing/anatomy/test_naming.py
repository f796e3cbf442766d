from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from Testing.validation.naming import names_when_turned, tallies, traced
from UIADetectionLib.anatomy.assignment import NAMES, UNNAMED
from UIADetectionLib.anatomy.coverage import FLIPPED, UNRECOGNISED
from UIADetectionLib.anatomy.curves import main_curves
from UIADetectionLib.anatomy.fitting.examples import read_example
from UIADetectionLib.anatomy.fitting.fit import fit_atlas
from UIADetectionLib.anatomy.naming import name_arteries
from UIADetectionLib.anatomy.sites import SITES, artery_of, side_of
from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.simulation.phantom import head_phantom
from UIADetectionLib.vessels.arteries import Arteries
from UIADetectionLib.vessels.tree import Tree
from UIADetectionLib.volume import Grid
from UIADetectionLib.voxel_set import VoxelSet


@pytest.fixture(scope="module")
def phantom():
    return head_phantom()


@pytest.fixture(scope="module")
def head(phantom):
    arteries, tree = traced(phantom.arteries)
    return arteries, tree, name_arteries(arteries, tree)


def cropped(mask, box):
    return traced(VoxelSet.from_dense(mask.dense(box), mask.grid.cropped(box)))


def test_sites_split_into_side_and_artery():
    assert len(set(SITES)) == 13
    parts = {site: (side_of(site), artery_of(site)) for site in ("left MCA", "ACom", "ACA", "undetermined")}
    assert list(parts.values()) == [("left", "MCA"), (None, "ACom"), (None, "ACA"), (None, None)]


def test_the_phantom_has_every_site_and_its_sacs_are_named(phantom, head):
    _, tree, names = head
    assert [names.site_at(tree, sac.centre) for sac in phantom.aneurysms] == [sac.site for sac in phantom.aneurysms]
    assert {NAMES[site] for site in names.sites} >= set(SITES)
    assert names.warnings == ()
    assert names.site_at(tree, tree.points.max(axis=0) + 20) == "undetermined"


def test_left_is_towards_plus_x_and_supraclinoid_is_above(head):
    _, tree, names = head
    centre = {site: tree.points[names.sites == NAMES.index(site)].mean(axis=0) for site in SITES}
    for site in filter(side_of, SITES):
        assert (centre[site][0] > centre["ACom"][0]) == (side_of(site) == "left")
    assert centre["left supraclinoid ICA"][2] > centre["left infraclinoid ICA"][2] + 5


def test_the_scanners_origin_does_not_matter(head):
    arteries, tree, names = head
    shift, affine = np.array([-300.0, 150, 900]), arteries.grid.affine.copy()
    affine[:3, 3] += shift
    moved = Arteries.from_mask(VoxelSet(Grid(arteries.grid.shape, affine), arteries.mask.flat))
    assert (name_arteries(moved, replace(tree, points=tree.points + shift)).sites == names.sites).mean() > 0.99


@pytest.mark.parametrize("degrees", [(25, 0, 0), (-30, 0, 0), (0, 20, 0), (10, -10, 20)])
def test_a_tilted_head_keeps_its_names(head, degrees):
    arteries, tree, names = head
    tilted = names_when_turned(arteries, tree, Rotation.from_rotvec(degrees, degrees=True).as_matrix())
    assert (tilted.sites == names.sites).mean() > 0.95


@pytest.mark.parametrize("flip", [(-1, 1, -1), (1, 1, -1), (-1, -1, 1), (1, -1, -1)])
def test_a_head_turned_over_is_not_named(head, flip):
    names = names_when_turned(*head[:2], np.diag(flip))
    assert (names.sites == UNNAMED).all()
    assert names.warnings == (FLIPPED,)


def test_a_scan_that_misses_one_mca_says_so(phantom, head):
    _, tree, names = head
    terminus = tree.points[names.sites == NAMES.index("right supraclinoid ICA")].mean(axis=0)
    grid = phantom.arteries.grid
    (warning,) = name_arteries(
        *cropped(phantom.arteries, grid.box((0, 0, grid.to_index(terminus)[2] - 14), grid.shape))
    ).warnings
    assert "miss all or part of the right MCA" in warning
    assert "left" not in warning


def test_an_artery_lost_inside_the_scan_is_reported(phantom, head):
    _, tree, names = head
    lateral = tree.points[names.sites == NAMES.index("left MCA"), 0].min()
    mask = phantom.arteries.subset(phantom.arteries.points[:, 0] < lateral)
    assert "segmented of the left MCA" in " ".join(name_arteries(*traced(mask)).warnings)


def test_a_segment_around_a_sac_is_undetermined_and_its_curves_are_numbered(phantom):
    sac = phantom.aneurysms[0]
    arteries, tree = cropped(phantom.arteries, phantom.arteries.grid.box_around(sac.centre, 12))
    names = name_arteries(arteries, tree)
    assert (names.site_at(tree, sac.centre), names.warnings) == ("undetermined", (UNRECOGNISED,))
    curves = main_curves(tree, names)
    assert curves
    assert [curve.name for curve in curves] == [f"Artery {number + 1}" for number in range(len(curves))]


def test_main_curves_are_few_continuous_and_named_once(head):
    _, tree, names = head
    curves = {curve.name: curve for curve in main_curves(tree, names)}
    assert len(curves) == len(main_curves(tree, names)) <= 40
    assert curves.keys() >= {"left ICA", "right ICA", "left MCA", "right MCA", "left ACA", "basilar artery", "left PCA"}
    assert all(np.linalg.norm(np.diff(curve.points, axis=0), axis=1).max() < 3 for curve in curves.values())
    assert len(main_curves(tree, names, most=5)) == 5


@pytest.mark.parametrize("count", [0, 1])
def test_a_tree_with_no_branch(head, count):
    none = np.empty(0, int)
    tree = Tree(np.zeros((count, 3)), np.ones(count), none.reshape(0, 2), np.zeros(count), none, np.array([0]))
    names = name_arteries(head[0], tree)
    assert (names.site_at(tree, (0, 0, 0)), main_curves(tree, names)) == ("undetermined", [])


def test_a_small_refitted_atlas_names_a_real_tree_that_it_has_not_seen(data):
    tested, *fitted = map(read_example, sorted((data / "named-trees/images").iterdir())[:7])
    healthy = [read_example(file) for file in sorted((data / "healthy-trees/images").iterdir())[:4]]
    counts = tallies(tested, fit_atlas(fitted, healthy))["centreline points"]
    assert counts["all", "right"] > 0.9 * counts["all", "points"]
    assert counts["all", "wrong side"] == 0


@pytest.mark.parametrize(("name", "is_named"), [("mra-trees", True), ("dsa-trees", False), ("sac-segments", False)])
def test_real_masks_are_named_only_when_they_are_whole_and_upright(data, name, is_named):
    for file in sorted((data / name / "images").iterdir())[:4]:
        volume = read_scan(file, mask=True).volume
        names = name_arteries(*traced(VoxelSet.from_dense(volume.voxels > 0, volume.grid)))
        assert (names.sites != UNNAMED).mean() > 0.9 if is_named else (names.sites == UNNAMED).all()
