from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from UIADetectionLib.errors import InputError
from UIADetectionLib.parameters import Parameters
from UIADetectionLib.volume import Grid, Volume, reordered
from UIADetectionLib.voxel_set import VoxelSet


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_reorienting_keeps_every_voxel_where_it_was_and_can_be_undone(order):
    random = np.random.default_rng(sum(order) + order[0])
    affine = np.eye(4)
    tilt = Rotation.from_rotvec(random.normal(0, 0.1, 3)).as_matrix()
    affine[:3] = np.c_[tilt[:, order] * random.choice([-1, 1], 3) * (0.4, 0.5, 0.9), random.normal(0, 50, 3)]
    voxels = np.arange(60).reshape(3, 4, 5)
    volume = Volume.standard(voxels, affine)

    assert (np.diag(volume.grid.affine[2::-1, :3]) > 0.3).all()
    for value in (0, 17, 59):
        before = volume.source_grid.to_lps(np.argwhere(voxels == value))
        assert volume.grid.to_lps(np.argwhere(volume.voxels == value)) == pytest.approx(before)
    restored, grid = reordered(volume.voxels, volume.grid, volume.source_grid)
    assert np.array_equal(restored, voxels) and grid.same_as(volume.source_grid)


def test_the_fingerprint_ignores_rounding_noise_but_not_a_changed_voxel_or_a_shift():
    voxels, affine = np.arange(60, dtype=np.int16).reshape(3, 4, 5), Grid.aligned((3, 4, 5), 0.625).affine
    shifted = Grid.aligned((3, 4, 5), 0.625, (0, 0, 1)).affine
    same = {Volume.standard(voxels, affine + noise).fingerprint for noise in (-1e-9, 0, 1e-9)}
    others = {Volume.standard(voxels.clip(0, 58), affine).fingerprint, Volume.standard(voxels, shifted).fingerprint}
    assert len(same) == 1 and len(same | others) == 3


def test_a_region_keeps_its_place_and_volume_on_another_grid():
    grid = Grid.aligned((40, 40, 40), 0.3)
    ball = VoxelSet.from_dense(np.linalg.norm(np.indices(grid.shape).T - (15, 20, 22), axis=-1) < 12, grid)
    moved = ball.on(Grid.aligned((20, 30, 30), (0.8, 0.5, 0.5), (-1, -0.7, -0.2)))
    assert moved.centre == pytest.approx(ball.centre, abs=0.1)
    assert moved.volume_mm3 == pytest.approx(ball.volume_mm3, rel=0.05)


@pytest.mark.parametrize("values", [{"e_out": 100}, {"v_min": float("nan")}, {"method": "best"}, {"eout": 90}])
def test_a_parameter_out_of_range_is_refused(values):
    with pytest.raises(InputError):
        Parameters().changed(**values)
