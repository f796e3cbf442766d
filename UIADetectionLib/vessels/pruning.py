"""Which connected pieces are arteries, and which are veins, scraps of fat or specks of noise."""

from __future__ import annotations

import numpy as np

from ..volume import Array
from .connectivity import label_pieces, piece_spans, within
from .evidence import Evidence
from .walls import Walls

SMALLEST_PIECE_MM3 = 4.0
SHORTEST_BRIGHT_MM = 6.0
SHORTEST_DIM_MM = 12.0
CONVINCING_MM3 = 120.0
NEAR_MM = 4.0
GAP_MM = 0.7
WHOLE_TREE_MM = 120.0
SMALLEST_SEPARATE_TREE_MM3 = 200.0
BASE_REACH_MM = np.array([55.0, 38.0, 42.0])
"""Left, back and up. Widest sideways, for a middle cerebral artery parted from its carotid by a stenosis."""


def in_artery_piece(walls: Walls, found: Evidence, is_ct: bool) -> Array:
    """Which voxels lie in a connected piece that is an artery."""
    mask = found.voxels
    pieces = label_pieces(mask)

    def held(chosen: Array | None) -> Array:
        """The volume of such voxels in each piece."""
        return np.asarray(np.bincount(pieces, chosen) * mask.grid.voxel_volume)

    def near(reach_mm: float, of: Array, among: Array) -> Array:
        return np.asarray(held(within(reach_mm, mask, of[pieces], (among & ~of)[pieces])) > 0)

    size, length = held(None), np.linalg.norm(piece_spans(mask, pieces) * mask.grid.spacing, axis=1)
    stands_out = found.peak > 1.5 * walls.blood.lowest_wall
    distinct = (size >= SMALLEST_PIECE_MM3) & (held(stands_out) > 0.25 * size)
    keep = distinct & (held(found.sure) > 0.25 * size) & (length >= SHORTEST_BRIGHT_MM)
    # A dim giant sac, or fat that touches an artery, can outweigh the whole tree.
    keep |= held(found.sure & found.ringed) > CONVINCING_MM3

    # A dimmer piece must be a tube in the brain: plainly so, unless it outshines most fat or lies by an artery.
    tube_share = held(stands_out & found.ringed) / size
    long = distinct & (length >= SHORTEST_DIM_MM) & (held(found.darkness) < 0.15 * size)
    keep |= long & (tube_share > 0.15) & (held(found.peak) > 2.3 * walls.blood.lowest_wall * size)
    is_whole_tree = keep.any() and (walls.head.is_whole or length[keep].max() > WHOLE_TREE_MM)
    plain_tube = long & (tube_share > 0.4)
    if is_whole_tree:
        keep |= plain_tube & (length >= 3 * SHORTEST_DIM_MM)
        keep &= size >= min(0.02 * size[keep].max(), SMALLEST_SEPARATE_TREE_MM3)
        keep &= held(_at_base(walls, found, keep[pieces])) > 0
        keep |= near(NEAR_MM, keep, plain_tube & (tube_share > 0.7))
    else:
        keep |= plain_tube | near(NEAR_MM, keep, long & (tube_share > 0.2))
    if not is_ct:  # Slow flow at a neck, or a dark slab boundary, can part a sac or a branch from its artery.
        keep |= near(GAP_MM + mask.grid.spacing.max(), keep, distinct)
    return np.asarray(keep[pieces])


def _at_base(walls: Walls, found: Evidence, kept: Array) -> Array:
    """Which voxels lie near the middle of the large arteries. Every cerebral artery starts there; no sinus does."""
    depth = walls.head.depth.take(walls.head.cells(found.voxels))
    large = kept & found.sure & (found.crowd < 0.6) & (depth >= 0.5 * depth.max())
    if not large.any():
        return kept
    offsets = found.voxels.points - np.median(found.voxels.points[large], axis=0)
    return np.asarray(np.linalg.norm(offsets / BASE_REACH_MM, axis=1) < 1)
