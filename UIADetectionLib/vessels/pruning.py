"""Telling arteries and their sacs from the other bright things: fat, marrow, thin bone, veins and specks of noise."""

from __future__ import annotations

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from ..volume import Array
from ..voxel_set import VoxelSet
from .connectivity import label_pieces, piece_spans
from .walls import Walls, sphere_offsets

CROWDING_REACH_MM = 3.5
CROWDED = 0.3
SMALLEST_MASS_MM3 = 60.0
LARGEST_SAC_MM = 55.0
THINNEST_SAC_MM = 1.1
SHAPE_VOXEL_MM = 0.7
FRINGE_MM = 2.0
SMALLEST_PIECE_MM3 = 4.0
SHORTEST_BRIGHT_MM = 6.0
SHORTEST_DIM_MM = 12.0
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


def _within(reach_mm: float, mask: VoxelSet, of: Array, among: Array) -> Array:
    """Which of the voxels `among` lie within reach of the voxels `of`."""
    near = np.zeros(len(mask), bool)
    if of.any() and among.any():
        tree = cKDTree(mask.points[of], balanced_tree=False, compact_nodes=False)
        near[among] = np.isfinite(tree.query(mask.points[among], distance_upper_bound=reach_mm)[0])
    return near


def in_shapeless_mass(mask: VoxelSet, sure: Array, crowd: Array) -> Array:
    """Which doubtful voxels belong to a bulk that is not round enough for a sac."""
    rows = np.flatnonzero(~sure & (crowd >= CROWDED))
    bulky = mask.subset(rows)
    masses = label_pieces(bulky)
    rejected, rounded = np.zeros((2, len(mask)), bool)
    for number in np.flatnonzero(np.bincount(masses) * mask.grid.voxel_volume > SMALLEST_MASS_MM3):
        own = rows[masses == number]
        rounded[own] = _in_sac(mask.subset(own), mask, sure)
        rejected[own] = ~rounded[own]
    return rejected | _within(FRINGE_MM, mask, rejected, ~(sure | rejected | rounded))


def _in_sac(mass: VoxelSet, mask: VoxelSet, sure: Array) -> Array:
    """All of a round mass; of a shapeless one, only round parts on an artery, such as a sac that touches marrow."""
    box = mass.bounds(np.ceil(2 / mass.grid.spacing))
    step = np.maximum(np.round(SHAPE_VOXEL_MM / mass.grid.spacing), 1).astype(int)
    spacing, thinned = mass.grid.spacing * step, tuple(slice(None, None, stride) for stride in step)
    own = mass.dense(box)[thinned]
    if own.size * spacing.prod() > LARGEST_SAC_MM**3:
        return np.zeros(len(mass), bool)
    solid = ndimage.binary_fill_holes(np.pad(mask.dense(box)[thinned], 1))
    depth = ndimage.distance_transform_edt(solid, spacing)[1:-1, 1:-1, 1:-1] * own
    cells = (mass.index - [part.start for part in box]) // step
    if _is_round(mass, depth.max()):
        return np.ones(len(mass), bool)
    cores, _ = ndimage.label(depth > max(THINNEST_SAC_MM, 0.45 * depth.max()))
    if not cores.any():
        return np.zeros(len(mass), bool)
    distance, nearest = ndimage.distance_transform_edt(cores == 0, spacing, return_indices=True)
    owners = np.where(distance <= depth[tuple(nearest)] + spacing.min() / 2, cores[tuple(nearest)], 0)
    artery = ndimage.binary_dilation(mask.dense(box, sure)[thinned])
    parts, sacs = owners[tuple(cells.T)], []
    for number in np.setdiff1d(owners[artery], 0):
        radius = depth[cores == number].max()
        if (
            radius > 1.5 * THINNEST_SAC_MM
            and (parts == number).any()
            and _is_round(mass.subset(parts == number), radius)
        ):
            sacs.append(number)
    return np.isin(parts, sacs)


def _is_round(mass: VoxelSet, radius: float) -> bool:
    """A sac holds at most a few times the volume of the largest ball in it. What the scan's edge cuts may go on."""
    is_cut = ((mass.index == 0) | (mass.index == np.array(mass.grid.shape) - 1)).any()
    return bool(mass.volume_mm3 < (2.5 if is_cut else 4.0) * 4 / 3 * np.pi * radius**3)


def in_artery_piece(walls: Walls, mask: VoxelSet, peak: Array, sure: Array, crowd: Array) -> Array:
    """Which voxels lie in a connected piece that is an artery."""
    pieces = label_pieces(mask)
    sizes = np.bincount(pieces)

    def share(chosen: Array) -> Array:
        return np.asarray(np.bincount(pieces, chosen) / sizes)

    length = np.linalg.norm(piece_spans(mask, pieces) * mask.grid.spacing, axis=1)
    distinct = (sizes * mask.grid.voxel_volume >= SMALLEST_PIECE_MM3) & (
        share(peak > 1.5 * walls.blood.lowest_wall) > 0.25
    )
    is_bright = (share(sure) > 0.25) & (length >= SHORTEST_BRIGHT_MM)
    # A long dim artery may carry a sac that outweighs it.
    is_tube = (length >= SHORTEST_DIM_MM) & (share(crowd < 0.2) > np.where(length >= 2 * SHORTEST_DIM_MM, 0.1, 0.6))
    keep = distinct & (is_bright | is_tube)
    if walls.head.is_whole and keep.any():
        largest = sizes >= 0.02 * sizes[keep].max()
        keep &= largest & (share(_at_base(walls, mask, (keep & largest)[pieces] & sure)) > 0)
    # Slow flow at a neck, or a dark slab boundary, can part a sac or a branch from its artery.
    keep |= share(_within(GAP_MM + mask.grid.spacing.max(), mask, keep[pieces], (distinct & ~keep)[pieces])) > 0
    return np.asarray(keep[pieces])


def _at_base(walls: Walls, mask: VoxelSet, sure: Array) -> Array:
    """Which voxels lie near the middle of the large arteries. Every cerebral artery starts there; no sinus does."""
    depth = walls.head.depth.take(walls.head.cells(mask))
    deep = sure & (depth > 0.5 * depth.max())
    if not deep.any():
        return deep
    offsets = mask.points - np.median(mask.points[deep], axis=0)
    return np.asarray(np.linalg.norm(offsets / BASE_REACH_MM, axis=1) < 1)
