"""Where the field of view, or whoever made the mask, cut the arteries off."""

from __future__ import annotations

import numpy as np

from ...volume import Array
from ...voxel_set import VoxelSet

INWARDS_MM = 1.0
FLAT_SHARE = 0.6
"""A cut keeps this much of the cross-section from 1 mm further in. The top of a dome keeps less."""


def view_limits(mask: VoxelSet) -> Array:
    """2 x 3: the lowest and highest index along each axis where the mask ends flat, and infinite where it does not.

    The mask decides rather than the grid, so that blank borders and tight crops change nothing.
    """
    limits = np.array([[-np.inf] * 3, [np.inf] * 3])
    for axis, along in enumerate(mask.index.T):
        first, inwards = along.min(), max(round(INWARDS_MM / mask.grid.spacing[axis]), 2)
        areas = np.bincount(along - first)
        for side, (inward_areas, limit) in enumerate([(areas, first), (areas[::-1], first + len(areas) - 1)]):
            if inward_areas[0] >= FLAT_SHARE * inward_areas[: inwards + 1].max():
                limits[side, axis] = limit
    return limits
