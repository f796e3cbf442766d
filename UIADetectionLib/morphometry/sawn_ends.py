"""Arteries that the mask's maker cut off with a plane at any angle."""

from __future__ import annotations

from functools import cache

import numpy as np
from scipy import ndimage

from ..volume import Array
from ..voxel_set import VoxelSet

FEWEST_VOXELS_IN_RADIUS = 5
"""On coarser voxels a dome's top step is as wide as a cut."""
SLAB_VOXELS = 1.3
FLAT_EXCESS = 0.5
DIRECTIONS = 2000


def narrowest_sawn_end(mask: VoxelSet) -> float:
    return float(FEWEST_VOXELS_IN_RADIUS * mask.grid.spacing.max())


def is_sawn_off(mask: VoxelSet, centre: Array, radius: float, outwards: Array) -> bool:
    """Whether the wall beyond this ball holds a flat face far larger than the top of such a ball."""
    voxel = mask.grid.spacing.max()
    if radius < narrowest_sawn_end(mask):
        return False
    box = mask.grid.box_around(centre, 2 * radius + 2 * voxel)
    inside = mask.dense(box)
    wall = mask.grid.cropped(box).to_lps(np.argwhere(inside & ~ndimage.binary_erosion(inside))) - centre
    wall = wall[np.linalg.norm(wall, axis=1) < 2 * radius].astype(np.float32)
    normals = _directions()[_directions() @ outwards >= 0.3 * np.linalg.norm(outwards)]
    height = wall @ normals.T
    height[(wall**2).sum(axis=1, keepdims=True) - height**2 > (1.2 * radius) ** 2] = 0
    # A tilted plane is a staircase with fewer, thinner steps.
    step = np.abs(normals @ (mask.grid.affine[:3, :3])).max(axis=1)
    on_top = (height > np.maximum(height.max(axis=0, initial=0) - SLAB_VOXELS * step, 0)).sum(axis=0)
    share = (on_top * mask.grid.voxel_volume / step).max() / (np.pi * radius**2)
    return bool(share - 2 * SLAB_VOXELS * voxel / radius > FLAT_EXCESS)


@cache
def _directions() -> Array:
    """Unit vectors spread evenly, along a golden spiral."""
    turn = np.arange(DIRECTIONS) + 0.5
    z, angle = 1 - 2 * turn / DIRECTIONS, turn * np.pi * (3 - np.sqrt(5))
    return np.column_stack([np.sqrt(1 - z**2) * np.cos(angle), np.sqrt(1 - z**2) * np.sin(angle), z]).astype(np.float32)
