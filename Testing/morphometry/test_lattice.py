"""The sparse operations against their dense counterparts, on random blobs."""

import numpy as np
import pytest
from scipy import ndimage
from skimage.measure import euler_number

from UIADetectionLib.vessels.arteries import Arteries
from UIADetectionLib.vessels.centrelines.cuts import view_limits
from UIADetectionLib.vessels.centrelines.lattice import closed, without_holes
from UIADetectionLib.vessels.centrelines.lumen import Lumen
from UIADetectionLib.vessels.centrelines.thinning import skeleton_rows
from UIADetectionLib.volume import Grid
from UIADetectionLib.voxel_set import VoxelSet

GRID = Grid.aligned((24, 30, 27), (0.8, 0.5, 0.4))


@pytest.fixture(params=range(4))
def blobs(request):
    noise = ndimage.gaussian_filter(np.random.default_rng(request.param).normal(size=GRID.shape), 1.2)
    return noise > np.quantile(noise, (0.15, 0.25, 0.6, 0.8)[request.param])


def lumen_from(mask):
    voxels = VoxelSet.from_dense(mask, GRID)
    return Lumen(Arteries.from_mask(voxels), voxels, view_limits(voxels))


def test_hole_filling_matches_scipy(blobs):
    assert (without_holes(VoxelSet.from_dense(blobs, GRID)).dense() == ndimage.binary_fill_holes(blobs)).all()


def test_depth_is_the_exact_distance_transform(blobs):
    expected = ndimage.distance_transform_edt(np.pad(blobs, 1), GRID.spacing)[1:-1, 1:-1, 1:-1][blobs]
    np.testing.assert_allclose(lumen_from(blobs).depth, expected, rtol=1e-5)


def test_closing_matches_scipy(blobs):
    mask = np.pad(blobs, 2)
    result = closed(VoxelSet.from_dense(mask, Grid.aligned(mask.shape, 0.5)), 0.5)
    assert (result.dense() == ndimage.binary_closing(mask)).all()


def test_thinning_keeps_pieces_and_loops(blobs):
    mask = ndimage.binary_fill_holes(blobs)
    lumen = lumen_from(mask)
    skeleton = lumen.voxels.subset(skeleton_rows(lumen)).dense()
    assert skeleton.sum() < 0.3 * mask.sum()
    assert ndimage.label(skeleton, np.ones((3, 3, 3)))[1] == ndimage.label(mask, np.ones((3, 3, 3)))[1]
    assert euler_number(skeleton, 3) == euler_number(mask, 3)
