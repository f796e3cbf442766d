"""Seeded property tests: how a scan is stored changes neither its modality nor its arteries."""

import numpy as np
import pytest

from UIADetectionLib.parameters import Segmentation
from UIADetectionLib.vessels.modality import recognise
from UIADetectionLib.vessels.segment import segment_arteries
from UIADetectionLib.volume import Volume


def rescaled(voxels, affine, rng):
    return (voxels * 10 ** rng.uniform(-4, 4)).astype(rng.choice(["f4", "f8"])), affine


def retyped(voxels, affine, rng):
    return (voxels - voxels.min()).astype(rng.choice(["u2", "i4", "u4", "i8"])), affine


def with_hot_voxel(voxels, affine, rng):
    voxels = voxels.astype(np.float32)
    voxels.flat[rng.integers(voxels.size)] = 10 ** rng.uniform(4, 12)
    return voxels, affine


def with_nans(voxels, affine, rng):
    voxels = voxels.astype(np.float32)
    voxels[:, :12, :12] = np.nan
    voxels.flat[rng.integers(voxels.size, size=50)] = rng.choice([np.nan, np.inf, -np.inf], 50)
    return voxels, affine


def padded(voxels, affine, rng):
    widths, affine = rng.integers(0, 12, (3, 2)), affine.copy()
    affine[:3, 3] -= affine[:3, :3] @ widths[:, 0]
    return np.pad(voxels.astype("f4"), widths, constant_values=rng.choice([0, -32768, 65535, np.nan])), affine


def with_padded_corners(voxels, affine, rng):
    _, j, i = np.indices(voxels.shape, sparse=True)
    outside = np.hypot(j / j.max() - 0.5, i / i.max() - 0.5) > 0.56
    return np.where(outside, np.int16(rng.choice([-3024, -32768, 32767])), voxels), affine


def reordered(voxels, affine, rng):
    order = rng.permutation(3)
    voxels, affine = voxels.transpose(order), affine[:, [*order, 3]]
    affine[:3, 3] += affine[:3, 0] * (len(voxels) - 1)
    return voxels[::-1], affine * (-1, 1, 1, 1)


@pytest.fixture(scope="module", params=["mra", "cta"])
def original(request, tof, cta):
    volume = tof.volume if request.param == "mra" else cta[0]
    return request.param, volume, segment_arteries(volume, request.param, Segmentation()).arteries.mask


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "change", [rescaled, retyped, with_hot_voxel, with_nans, padded, with_padded_corners, reordered]
)
def test_storage_changes_nothing(original, change, seed):
    modality, volume, expected = original
    changed = Volume.standard(*change(volume.voxels, volume.grid.affine, np.random.default_rng(seed)))
    assert recognise(changed) == modality
    mask = segment_arteries(changed, modality, Segmentation()).arteries.mask
    assert min(mask.holds(expected.points).mean(), expected.holds(mask.points).mean()) > 0.998
