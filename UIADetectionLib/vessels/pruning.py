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
LARGEST_SAC_MM = 50.0
FRINGE_MM = 2.0
SMALLEST_PIECE_MM3 = 4.0
SHORTEST_PIECE_MM = 6.0
BASE_REACH_MM = 35.0


def crowding(walls: Walls, voxels: VoxelSet) -> Array:
    """The share of a small sphere around each voxel that is bright: low in a tube, high in a sheet or a mass."""
    limit = walls.tissue(voxels) + 0.8 * walls.blood.lowest_wall
    offsets = sphere_offsets(voxels.grid, CROWDING_REACH_MM)
    count = np.zeros(len(voxels), np.uint8)
    for values in walls.content.around(voxels, offsets):
        count += values > limit
    return np.asarray(count / len(offsets))


def in_shapeless_mass(mask: VoxelSet, doubtful: Array, crowded: Array) -> Array:
    """Which doubtful voxels belong to a bulk that is not round enough for a sac."""
    rows = np.flatnonzero(doubtful & crowded)
    bulky = mask.subset(rows)
    masses = label_pieces(bulky)
    large = np.flatnonzero(np.bincount(masses) * mask.grid.voxel_volume > SMALLEST_MASS_MM3)
    shapeless = [number for number in large if not _is_round(bulky.subset(masses == number), mask)]
    rejected = np.zeros(len(mask), bool)
    rejected[rows[np.isin(masses, shapeless)]] = True
    if shapeless:
        fringe = np.flatnonzero(doubtful & ~rejected)
        mass = cKDTree(mask.points[rejected], balanced_tree=False)
        rejected[fringe] = np.isfinite(mass.query(mask.points[fringe], distance_upper_bound=FRINGE_MM)[0])
    return rejected


def _is_round(mass: VoxelSet, mask: VoxelSet) -> bool:
    """A sac holds at most a few times the volume of the largest ball that fits in it."""
    spacing = mass.grid.spacing
    low, high = mass.index.min(axis=0), mass.index.max(axis=0)
    if ((high - low) * spacing).max() > LARGEST_SAC_MM:
        return False
    box = mass.bounds(np.ceil(2 / spacing))
    step = np.maximum(np.round(0.7 / spacing), 1).astype(int)
    thinned = tuple(slice(None, None, stride) for stride in step)
    solid = ndimage.binary_fill_holes(np.pad(mask.dense(box)[thinned], 1))
    depth = ndimage.distance_transform_edt(solid, spacing * step)[1:-1, 1:-1, 1:-1]
    radius = depth[mass.dense(box)[thinned]].max(initial=0)
    is_cut = (low == 0).any() or (high == np.array(mass.grid.shape) - 1).any()
    return bool(mass.volume_mm3 < (2.5 if is_cut else 4.0) * 4 / 3 * np.pi * radius**3)


def in_artery_piece(walls: Walls, mask: VoxelSet, peak: Array, sure: Array, crowd: Array) -> Array:
    """Which voxels lie in a connected piece that is an artery."""
    pieces = label_pieces(mask)
    sizes = np.bincount(pieces)

    def share(chosen: Array) -> Array:
        return np.asarray(np.bincount(pieces, chosen) / sizes)

    length = np.linalg.norm(piece_spans(mask, pieces) * mask.grid.spacing, axis=1)
    keep = (sizes * mask.grid.voxel_volume >= SMALLEST_PIECE_MM3) & (length >= SHORTEST_PIECE_MM)
    is_tube = (share(crowd) < 0.2) & (share(peak > 1.6 * walls.blood.lowest_wall) > 0.25)
    keep &= is_tube | (share(sure) > 0.25)
    if walls.head.is_whole and keep.any():
        keep &= share(_at_base(walls, mask, keep[pieces] & sure)) > 0
    return np.asarray(keep[pieces])


def _at_base(walls: Walls, mask: VoxelSet, sure: Array) -> Array:
    """Which voxels lie near the middle of the large arteries. Every cerebral artery starts there; no sinus does."""
    depth = walls.head.depth.take(walls.head.cells(mask))
    deep = sure & (depth > 0.5 * depth.max())
    if not deep.any():
        return deep
    return np.asarray(np.linalg.norm(mask.points - np.median(mask.points[deep], axis=0), axis=1) < BASE_REACH_MM)
