import numpy as np
import pytest

from Testing.segmentation.simulated import with_ball
from UIADetectionLib.errors import InputError
from UIADetectionLib.parameters import Segmentation
from UIADetectionLib.vessels.connectivity import grown
from UIADetectionLib.vessels.modality import recognise
from UIADetectionLib.vessels.quality import scan_warnings
from UIADetectionLib.vessels.segment import include_around, segment_arteries
from UIADetectionLib.volume import Grid, Volume

BRAIN, CONTRAST = 190, 660
M1 = np.array([-25.0, -7.5, 4.5])
UP_AND_BACK = np.array([0, 0.6, 0.8])


def mask_of(volume, modality="mra", **settings):
    return segment_arteries(volume, modality, Segmentation(**settings)).arteries.mask


def cropped(volume, centre, half_mm=(16, 30, 30)):
    index, half = volume.grid.to_index(centre), half_mm / volume.grid.spacing
    box = volume.grid.box(index - half, index + half)
    return Volume.standard(volume.voxels[box], volume.grid.cropped(box).affine)


def test_finds_the_arteries_and_no_scalp(tof, tof_segmented):
    mask = tof_segmented.arteries.mask
    assert mask.holds(tof.arteries.points).mean() > 0.97
    assert grown(tof.arteries).holds(mask.points).mean() > 0.999
    assert tof_segmented.background == pytest.approx(BRAIN, abs=5)
    assert tof_segmented.blood == pytest.approx(BRAIN + CONTRAST, rel=0.05)
    assert tof_segmented.warnings == scan_warnings(tof.volume, tof_segmented.arteries, "mra") == ()


@pytest.mark.parametrize("brightness", [0.45, 0.7, 1.0])
@pytest.mark.parametrize("radius", [1.3, 1.45])
def test_walls_are_finer_than_a_voxel_whatever_the_brightness(brightness, radius):
    _, j, i = np.indices((60, 80, 80)) * 0.5
    tubes = [np.clip(0.5 + (r - np.hypot(j - 20, i - x)) / 0.9, 0, 1) for r, x in ((radius, 10), (2.2, 30))]
    voxels = 200 + 800 * (brightness * tubes[0] + tubes[1]) + np.random.default_rng(0).normal(0, 8, j.shape)
    arteries = segment_arteries(
        Volume.standard(voxels, Grid.aligned(j.shape, 0.5).affine), "mra", Segmentation()
    ).arteries
    profile = arteries.field((slice(10, 50), slice(40, 41), slice(20, 30))).mean(axis=(0, 1))
    assert np.interp(-0.5, -profile[1:], np.arange(1, 10) * 0.5) == pytest.approx(radius, abs=0.15)


@pytest.mark.parametrize(
    ("radius", "rim", "middle"), [(2, 0.34, 0.34), (5, 0.34, 0.34), (15, 0.34, 0.34), (15, 0.6, 0.05)]
)
@pytest.mark.parametrize("crop", [False, True])
def test_dim_sacs_stay_whole(tof, radius, rim, middle, crop):
    centre = M1 + UP_AND_BACK * (0.8 * radius + 0.8)
    volume, inside = with_ball(tof.volume, centre, radius, BRAIN + rim * CONTRAST, BRAIN + middle * CONTRAST)
    assert mask_of(cropped(volume, centre) if crop else volume).holds(inside).mean() > 0.95


@pytest.mark.parametrize("centre", [(40, -8, 8), (0, -13, 18), (0, 9, 2), (38, 22, 20)])
def test_a_crop_keeps_its_separate_arteries_and_drops_the_scalp(tof, centre):
    volume = cropped(tof.volume, centre)
    mask, truth = mask_of(volume, recognise(volume)), tof.arteries.on(volume.grid)
    assert recognise(volume) == "mra"
    assert mask.holds(truth.points).mean() > 0.93
    assert grown(truth).holds(mask.points).mean() > 0.98


def test_a_sheet_of_fat_against_an_artery_is_left_out(tof):
    voxels, grid = tof.volume.voxels.copy(), tof.volume.grid
    box = grid.box(grid.to_index((-45, -40, 3)), grid.to_index((-15, -8, 6)))
    voxels[box] = np.maximum(voxels[box], BRAIN + 0.35 * CONTRAST)
    mask = mask_of(Volume.standard(voxels, grid.affine))
    assert mask.dense(box).mean() < 0.1
    assert mask.holds(M1)


def test_a_brain_without_its_skull_keeps_the_arteries_at_its_surface(tof):
    grid = tof.volume.grid
    points = grid.to_lps(np.moveaxis(np.indices(grid.shape), 0, -1))
    brain = np.linalg.norm((points - (0, 7, 0)) / (62, 66, 200), axis=-1) < 1
    voxels = np.where(brain, np.random.default_rng(0).normal(BRAIN, 20, grid.shape), 0)
    np.put(voxels, tof.arteries.flat, tof.volume.voxels.take(tof.arteries.flat))
    assert mask_of(Volume.standard(voxels, grid.affine)).holds([(46.5, 33, 23.3), (-46.5, 33, 23.3)]).all()


def test_a_readers_threshold_sets_every_wall(tof, tof_segmented):
    segmented = segment_arteries(tof.volume, "mra", Segmentation(threshold=650))
    assert segmented.histogram.threshold == 650
    assert 0.3 < len(segmented.arteries.mask) / len(tof_segmented.arteries.mask) < 0.7
    assert np.quantile(tof.volume.voxels.take(segmented.arteries.mask.flat), 0.01) > 650
    with pytest.raises(InputError, match="threshold of 100"):
        mask_of(tof.volume, threshold=100)


def test_a_click_adds_a_sac_too_dim_for_the_mask_but_not_brain(tof):
    centre = M1 + UP_AND_BACK * 4
    volume, inside = with_ball(tof.volume, centre, 3.5, BRAIN + 0.12 * CONTRAST)
    arteries = segment_arteries(volume, "mra", Segmentation()).arteries
    assert arteries.mask.holds(inside).mean() < 0.3
    added = include_around(volume, arteries, centre)
    assert added.mask.holds(inside).mean() > 0.9
    assert added.mask.volume_mm3 - arteries.mask.volume_mm3 < 1.3 * 4.19 * 3.5**3
    assert include_around(volume, arteries, (25, 40, -10)) is arteries
    assert include_around(volume, arteries, (900, 0, 0)) is arteries


def test_warns_of_a_signal_void_and_of_coarse_slices(tof):
    void, _ = with_ball(tof.volume, M1, 5, 0, keep_brighter=False)
    coarse = Volume.standard(tof.volume.voxels[::3], tof.volume.grid.affine * (3, 1, 1, 1))
    for volume, words in ((void, "signal void"), (coarse, "1.8 mm")):
        [warning] = scan_warnings(volume, segment_arteries(volume, "mra", Segmentation()).arteries, "mra")
        assert words in warning


def test_cta_keeps_the_carotids_through_the_skull_base_without_bone_or_veins(cta):
    volume, arteries, veins, bone = cta
    mask = mask_of(volume, recognise(volume)).dense()
    assert mask[arteries].mean() > 0.9
    assert (mask & arteries).any(axis=(1, 2))[: len(mask) // 2].all()
    assert (mask & (bone | veins)).sum() < 0.005 * mask.sum()


def test_warns_of_metal_in_cta(cta):
    volume, arteries, *_ = cta
    found = segment_arteries(volume, "cta", Segmentation()).arteries
    assert scan_warnings(volume, found, "cta") == ()
    clipped, _ = with_ball(volume, volume.grid.to_lps(np.argwhere(arteries)[-800]), 3, 3071)
    assert "Metal" in scan_warnings(clipped, found, "cta")[0]
