"""Crops of real TOF scans like those cut around aneurysms, each with a simulated dim sac at its centre."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from UIADetectionLib.parameters import Segmentation
from UIADetectionLib.vessels.segment import segment_arteries
from UIADetectionLib.vessels.walls import DIRECTIONS
from UIADetectionLib.volume import Grid, Volume

SPACING, SHAPE = np.array([0.5, 0.36, 0.36]), np.array([64, 166, 166])


@dataclass
class Crop:
    volume: Volume
    arteries: np.ndarray
    """The bright cores of the arteries that the whole scan's mask holds."""
    far_from_arteries: np.ndarray
    sac: np.ndarray


def crops_of(volume, count, seed=0, sac_level=0.34, unclip=True, fat_gain=1.0):
    """Crops centred on arteries within 42 mm of the tree's middle, at 0.36 x 0.36 x 0.5 mm and 8 bits.

    `unclip` gives clipped arteries a brightness that grows with their width. `fat_gain` brightens all else above brain.
    """
    rng, spacing = np.random.default_rng(seed), volume.grid.spacing
    whole = segment_arteries(volume, "mra", Segmentation())
    mask, contrast = whole.arteries.mask, whole.blood - whole.background
    cores = mask.subset(volume.voxels.take(mask.flat) > whole.background + min(0.95 * contrast, 1.2 * whole.background))
    offsets = cores.points - np.median(cores.points, axis=0)
    central = (np.linalg.norm(offsets, axis=1) < 42) & (np.abs(offsets[:, 2]) < 16)
    for centre in rng.choice(cores.index[central], count):
        box = volume.grid.box(centre - SHAPE * SPACING / spacing / 2 - 3, centre + SHAPE * SPACING / spacing / 2 + 3)
        values, inside = volume.voxels[box].astype(np.float32), mask.dense(box)
        away = ndimage.distance_transform_edt(~inside, spacing)
        excess = np.maximum(ndimage.gaussian_filter(values, 0.8 / spacing) - 1.2 * whole.background, 0)
        values += (fat_gain - 1) * excess * np.clip(away - 1, 0, 1)
        if unclip and whole.blood == 255:
            depth = ndimage.distance_transform_edt(inside & (values > 240), spacing)
            values += ndimage.gaussian_filter(np.clip(depth - 0.3, 0, 1.3) * 280, 0.4 / spacing)
        start = centre - [part.start for part in box] - (SHAPE - 1) / 2 * SPACING / spacing
        values, core, away = (
            ndimage.affine_transform(part, SPACING / spacing, start, tuple(SHAPE), np.float32, 1, "mirror")
            for part in (values, cores.dense(box).astype(np.float32), away)
        )
        sac = _add_sac(values, away, rng.uniform(1.5, 4.5), sac_level)
        values = np.rint(values * 255 / values.max()).astype(np.uint8)
        yield Crop(Volume.standard(values, Grid.aligned(SHAPE, SPACING).affine), core > 0.5, (away > 2) & ~sac, sac)


def _add_sac(values, away, radius, level):
    """Grows a ball from the middle artery's wall, towards the most room. It keeps the noise of what it replaces."""
    tissue, artery = np.quantile(values, [0.5, 0.998])
    steps = np.arange(0, 8, 0.25)
    rays = np.rint(SHAPE // 2 + DIRECTIONS[:, None] * steps[:, None] / SPACING).astype(int)
    room = away[tuple(np.moveaxis(rays, -1, 0))]
    best = room.sum(axis=1).argmax()
    centre = SHAPE // 2 * SPACING + DIRECTIONS[best] * (steps[(room[best] > 0.3).argmax()] + 0.6 * radius - 0.4)
    axes = np.indices(SHAPE, sparse=True)
    distance = np.sqrt(sum((axis * step - at) ** 2 for axis, step, at in zip(axes, SPACING, centre, strict=True)))
    noise = values - ndimage.gaussian_filter(values, 0.8 / SPACING)
    blood = tissue + level * (artery - tissue) + np.clip(noise, -0.1 * artery, 0.1 * artery)
    values += np.clip(0.5 + (radius - distance) / 0.8, 0, 1) * np.maximum(blood - values, 0)
    return distance < radius
