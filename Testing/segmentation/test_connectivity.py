"""The sparse routines give what SciPy's dense ones do."""

import numpy as np
import pytest
from scipy import ndimage

from UIADetectionLib.vessels.connectivity import grown, holes, label_pieces
from UIADetectionLib.volume import Grid
from UIADetectionLib.voxel_set import VoxelSet


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_dense_morphology(seed):
    rng = np.random.default_rng(seed)
    dense = rng.random(rng.integers(3, 16, 3)) < (0.08, 0.3, 0.75)[seed % 3]
    voxels = VoxelSet.from_dense(dense, Grid.aligned(dense.shape, 1))
    for corners in (True, False):
        expected, count = ndimage.label(dense, np.ones((3, 3, 3)) if corners else None)
        found = label_pieces(voxels, corners)
        assert len(set(zip(found, expected[dense], strict=True))) == count == found.max() + 1
    assert np.array_equal(grown(voxels).dense(), ndimage.binary_dilation(dense))
    assert np.array_equal(holes(voxels).dense(), ndimage.binary_fill_holes(dense) & ~dense)
