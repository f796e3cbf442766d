"""Arteries that the user has segmented already."""

from __future__ import annotations

import numpy as np

from ..errors import InputError
from ..volume import Volume
from ..voxel_set import VoxelSet
from .arteries import Arteries
from .plausibility import FULLEST, LARGEST_TREE_MM3, is_crumbled, is_scattered


def supplied_arteries(volume: Volume) -> Arteries:
    """The non-zero voxels of a mask or label map. NaN counts as zero."""
    voxels = volume.voxels
    marked = (voxels > 0) | (voxels < 0) if voxels.dtype.kind == "f" else voxels != 0
    count = np.count_nonzero(marked)
    if not count:
        raise InputError("The vessel mask is empty.")
    share, size = count / marked.size, count * volume.grid.voxel_volume
    if share > FULLEST or size > LARGEST_TREE_MM3:
        raise InputError(
            f"The vessel mask fills {share:.0%} of the image ({size / 1000:.0f} ml), far more than arteries do: "
            "is it a scan, and not a mask?"
        )
    mask = VoxelSet.from_dense(marked, volume.grid)
    if is_scattered(mask) or is_crumbled(mask):
        raise InputError("The vessel mask is scattered specks, not arteries.")
    return Arteries.from_mask(mask)
