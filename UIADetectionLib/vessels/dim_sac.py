"""Finding a sac too dim for the automatic mask, once a reader has pointed at it."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from ..volume import Volume
from ..voxel_set import VoxelSet
from .arteries import Arteries

REACH_MM = 18.0
THINNEST_MM = 0.7


def include_around(volume: Volume, arteries: Arteries, point: ArrayLike) -> Arteries:
    """The arteries and the bright blob at an LPS point; unchanged if the point is in them, or in plain tissue."""
    index = np.rint(volume.grid.to_index(point)).astype(int)
    if not volume.grid.contains(index) or arteries.mask.holds(point):
        return arteries
    box, spacing = volume.grid.box_around(point, REACH_MM), volume.grid.spacing
    at = tuple(index - [part.start for part in box])
    values = volume.voxels[box].astype(np.float32)
    known = np.isfinite(values)
    if not known[at]:
        return arteries
    values = ndimage.gaussian_filter(np.where(known, values, values[known].min()), 0.4 / spacing)
    tissue, upper = np.quantile(values, [0.5, 0.75])
    contrast = values[at] - tissue
    if contrast <= 2.5 * (upper - tissue):
        return arteries
    outside = ~arteries.mask.dense(box)
    for share in (0.5, 0.65, 0.8):  # A blob that runs out of reach has leaked into fat or a vein.
        bright = (values > tissue + share * contrast) & outside
        # Without its thin parts, the blob cannot creep along the dim rim of the parent artery.
        cores = ndimage.label(ndimage.distance_transform_edt(bright, spacing) > THINNEST_MM)[0]
        if not cores.any():
            break
        distance, nearest = ndimage.distance_transform_edt(cores == 0, spacing, return_indices=True)
        owners = np.where(bright & (distance <= 2 * THINNEST_MM), cores[tuple(nearest)], 0)
        if not owners[at]:
            break
        blob = VoxelSet.from_dense(ndimage.binary_fill_holes(owners == owners[at]), volume.grid, box)
        if np.linalg.norm(blob.points - point, axis=1).max() < REACH_MM:
            return arteries.including(blob)
    return arteries
