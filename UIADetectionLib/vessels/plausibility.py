"""Whether what was segmented is an artery tree at all. A scan that is no angiogram must not pass for a clean one."""

from __future__ import annotations

import numpy as np

from ..errors import InputError
from ..volume import Array
from ..voxel_set import VoxelSet
from .connectivity import label_pieces, piece_spans
from .head import HEAD_WIDTH_MM

FULLEST = 0.4
LARGEST_TREE_MM3 = 250_000.0
SHORTEST_HEAD_TREE_MM = 45.0
SMALLEST_HEAD_TREE_MM3 = 300.0
SMALLEST_TREE_MM3 = 100.0
NO_ARTERIES = (
    "No artery tree stands out from the background: this is noise, or a scan such as a T1 or a plain CT that is "
    "not an angiogram (if it is one, set its modality or a threshold)."
)
FEW_ARTERIES = "Very little of this scan looks like arteries: check the segmentation, and that it is an angiogram."


def is_flooded(voxels: VoxelSet) -> bool:
    return len(voxels) > FULLEST * int(np.prod(voxels.grid.shape)) or voxels.volume_mm3 > LARGEST_TREE_MM3


def is_scattered(voxels: VoxelSet) -> bool:
    """True for white noise, where the neighbour of a chosen voxel is chosen no more often than any other voxel."""
    followed = np.count_nonzero(np.diff(voxels.flat) == 1) / max(len(voxels), 1)
    return bool(followed < len(voxels) / np.prod(voxels.grid.shape) + 0.1)


def is_crumbled(voxels: VoxelSet) -> bool:
    """True for smooth noise: hundreds of blobs, none of which holds much of the whole."""
    sizes = np.bincount(label_pieces(voxels))
    return bool(len(sizes) > 200 and sizes.max() < 0.03 * len(voxels))


def check_tree(mask: VoxelSet, in_tube: Array, is_faint: bool) -> tuple[str, ...]:
    """Refuses what cannot be an angiogram, and warns of what may not be.

    `is_faint` says that nothing in the scan is too bright for fat or bone. A small crop that is not faint is never
    refused for its shape, as one sac may be most of what it holds.
    """
    if not len(mask) or is_flooded(mask):
        raise InputError(NO_ARTERIES)
    grid, pieces = mask.grid, label_pieces(mask)
    tube_mm3 = np.bincount(pieces, in_tube).max() * grid.voxel_volume
    is_small, is_bulky = tube_mm3 < SMALLEST_TREE_MM3, False
    if (grid.spacing * grid.shape)[1:].min() >= HEAD_WIDTH_MM:
        longest = np.linalg.norm(piece_spans(mask, pieces) * grid.spacing, axis=1).max()
        is_small = tube_mm3 < SMALLEST_HEAD_TREE_MM3 or longest < SHORTEST_HEAD_TREE_MM
        is_bulky = bool(in_tube.mean() < 0.15)
    if is_small and (is_faint or is_bulky):
        raise InputError(NO_ARTERIES)
    return (FEW_ARTERIES,) if is_small else ()
