"""Which connected pieces are arteries, and which are veins, scraps of fat or specks of noise."""

from __future__ import annotations

import numpy as np

from ..volume import Array
from ..voxel_set import VoxelSet
from .connectivity import label_pieces, piece_spans, within
from .walls import Walls, sphere_offsets

CROWDING_REACH_MM = 3.5
SMALLEST_PIECE_MM3 = 4.0
SHORTEST_BRIGHT_MM = 6.0
SHORTEST_DIM_MM = 12.0
CONVINCING_MM3 = 40.0
SMALLEST_SEPARATE_TREE_MM3 = 200.0
GAP_MM = 0.7
BASE_REACH_MM = np.array([55.0, 38.0, 42.0])
"""Left, back and up. Widest sideways, for a middle cerebral artery parted from its carotid by a stenosis."""


def crowding(walls: Walls, voxels: VoxelSet) -> Array:
    """The share of a small sphere around each voxel that is bright: low in a tube, high in a sheet or a mass."""
    limit = walls.tissue(voxels) + 0.8 * walls.blood.lowest_wall
    offsets = sphere_offsets(voxels.grid, CROWDING_REACH_MM)
    count = np.zeros(len(voxels), np.uint8)
    for values in walls.content.around(voxels, offsets):
        count += values > limit
    return np.asarray(count / len(offsets))


def in_artery_piece(walls: Walls, mask: VoxelSet, peak: Array, sure: Array, crowd: Array) -> Array:
    """Which voxels lie in a connected piece that is an artery."""
    pieces = label_pieces(mask)
    sizes = np.bincount(pieces) * mask.grid.voxel_volume

    def held(chosen: Array) -> Array:
        """The volume of such voxels in each piece."""
        return np.asarray(np.bincount(pieces, chosen) * mask.grid.voxel_volume)

    def is_partly(chosen: Array, share: float) -> Array:
        """A fixed volume is enough too, as a dim giant sac outweighs its whole tree."""
        return np.asarray(held(chosen) > np.minimum(share * sizes, CONVINCING_MM3))

    length = np.linalg.norm(piece_spans(mask, pieces) * mask.grid.spacing, axis=1)
    distinct = (sizes >= SMALLEST_PIECE_MM3) & is_partly(peak > 1.5 * walls.blood.lowest_wall, 0.25)
    is_bright = is_partly(sure, 0.25) & (length >= SHORTEST_BRIGHT_MM)
    is_tube = is_partly(crowd < 0.2, 0.6) & (length >= SHORTEST_DIM_MM)
    keep = distinct & (is_bright | is_tube)
    if walls.head.is_whole and keep.any():
        keep &= sizes >= min(0.02 * sizes[keep].max(), SMALLEST_SEPARATE_TREE_MM3)
        keep &= held(_at_base(walls, mask, keep[pieces] & sure & (crowd < 0.6))) > 0
    # Slow flow at a neck, or a dark slab boundary, can part a sac or a branch from its artery.
    keep |= held(within(GAP_MM + mask.grid.spacing.max(), mask, keep[pieces], (distinct & ~keep)[pieces])) > 0
    return np.asarray(keep[pieces])


def _at_base(walls: Walls, mask: VoxelSet, sure: Array) -> Array:
    """Which voxels lie near the middle of the large arteries. Every cerebral artery starts there; no sinus does."""
    depth = walls.head.depth.take(walls.head.cells(mask))
    deep = sure & (depth > 0.5 * depth.max())
    if not deep.any():
        return deep
    offsets = mask.points - np.median(mask.points[deep], axis=0)
    return np.asarray(np.linalg.norm(offsets / BASE_REACH_MM, axis=1) < 1)
