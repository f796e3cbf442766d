import time

import numpy as np
import pytest
from scipy import ndimage

from UIADetectionLib.errors import InputError
from UIADetectionLib.parameters import Segmentation
from UIADetectionLib.vessels.connectivity import grown
from UIADetectionLib.vessels.modality import recognise
from UIADetectionLib.vessels.segment import segment_arteries, supplied_arteries
from UIADetectionLib.volume import Grid, Volume

SHAPE = (80, 200, 200)


def smooth(rng):
    noise = ndimage.gaussian_filter(rng.standard_normal(SHAPE, np.float32), 1.5)
    return noise / noise.std()


NOISE = {
    "normal": lambda rng: rng.standard_normal(SHAPE, np.float32),
    "uniform": lambda rng: rng.integers(0, 256, SHAPE, np.uint8),
    "rayleigh": lambda rng: rng.rayleigh(30, SHAPE).astype(np.int16),
    "salt": lambda rng: (rng.random(SHAPE) < 0.2).astype(np.uint8),
    "smooth": lambda rng: np.exp(smooth(rng)),
    "blobs": lambda rng: (smooth(rng) > 1.9).astype(np.uint8),
    "zeros": lambda rng: np.zeros(SHAPE, np.uint8),
    "ones": lambda rng: np.ones(SHAPE, np.uint8),
    "nan": lambda rng: np.full(SHAPE, np.nan, np.float32),
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_and_blanks_are_refused_at_once_as_scans_and_as_masks(kind):
    volume = Volume.standard(NOISE[kind](np.random.default_rng(0)), Grid.aligned(SHAPE, 0.5).affine)
    start = time.process_time()
    for modality in ("mra", "cta", "dsa"):
        with pytest.raises(InputError, match="noise|empty"):
            segment_arteries(volume, modality, Segmentation())
    with pytest.raises(InputError, match="vessel mask"):
        supplied_arteries(volume)
    assert time.process_time() - start < 5


def test_a_head_without_bright_blood_is_refused(tof, cta):
    rng, voxels = np.random.default_rng(0), tof.volume.voxels.copy()
    blood = grown(grown(tof.arteries))
    np.put(voxels, blood.flat, rng.normal(190, 20, len(blood)))
    ct, arteries, veins, bone = cta
    plain = ct.voxels.copy()
    vessels = ndimage.binary_dilation(arteries | veins, iterations=2) & ~bone
    plain[vessels] = rng.normal(40, 18, vessels.sum())
    for volume in (Volume.standard(voxels, tof.volume.grid.affine, "mra"), Volume.standard(plain, ct.grid.affine)):
        with pytest.raises(InputError, match="not an angiogram"):
            segment_arteries(volume, recognise(volume), Segmentation())


def test_a_label_map_is_a_mask_and_nan_is_not_artery(tof):
    voxels = tof.arteries.dense(values=np.arange(len(tof.arteries), dtype=np.float32) % 7 + 1)
    voxels[0, :9] = np.nan
    assert np.array_equal(
        supplied_arteries(Volume.standard(voxels, tof.volume.grid.affine)).mask.flat, tof.arteries.flat
    )


def test_a_subtracted_cube_is_dsa_unless_the_header_says_otherwise(tof):
    box = tof.volume.grid.box_around((15, -5, -3), 32)
    voxels = tof.arteries.dense(box) * 3000.0
    voxels += np.random.default_rng(0).normal(0, 100, voxels.shape)
    affine = tof.volume.grid.cropped(box).affine
    assert recognise(Volume.standard(voxels, affine)) == "dsa"
    assert recognise(Volume.standard(voxels, affine, "mra")) == "mra"
    mask = segment_arteries(Volume.standard(voxels, affine), "dsa", Segmentation()).arteries.mask
    assert mask.holds(tof.arteries.on(mask.grid).points).mean() > 0.95
