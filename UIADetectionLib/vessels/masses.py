"""Telling a dim sac from fat, marrow or thin bone of the same brightness: a sac is round."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..volume import Array
from ..voxel_set import VoxelSet
from .connectivity import label_pieces, within
from .evidence import Evidence
from .walls import Walls

CROWDED = 0.3
SMALLEST_MASS_MM3 = 60.0
DISTINCT = 1.4
LARGEST_KNOT_MM3 = (300.0, 1600.0)
"""For a mass near the threshold, and for one distinctly above it."""
KNOT_BALLS = 20.0
LARGEST_SAC_MM = 55.0
THINNEST_SAC_MM = 1.1
GIANT_RADIUS_MM = 7.0
SHAPE_VOXEL_MM = 0.7
FRINGE_MM = 2.0


def in_shapeless_mass(walls: Walls, found: Evidence, is_ct: bool) -> Array:
    """Which doubtful voxels belong to a bulk that is neither a sac nor a knot of dim arteries."""
    mask, sure = found.voxels, found.sure
    rows = np.flatnonzero(~sure & (found.crowd >= CROWDED))
    masses = label_pieces(mask.subset(rows))
    rejected, spared = np.zeros((2, len(mask)), bool)
    for number in np.flatnonzero(np.bincount(masses) * mask.grid.voxel_volume > SMALLEST_MASS_MM3):
        own = rows[masses == number]
        mass = mask.subset(own)
        level = np.median(walls.content.at(mass) - walls.tissue(mass))
        # Most of fat barely passes the threshold. In CTA no artery is dim.
        is_distinct = level > DISTINCT * walls.blood.lowest_wall
        may_be_knot = not is_ct and mass.volume_mm3 < LARGEST_KNOT_MM3[int(is_distinct)]
        spared[own] = _in_sac(mass, mask, sure, KNOT_BALLS if may_be_knot else 0)
        if not is_ct:  # An artery that runs through the mass outshines it.
            spared[own] |= found.peak[own] > 2 * level
        rejected[own] = ~spared[own]
    return rejected | within(FRINGE_MM, mask, rejected, ~(sure | rejected | spared))


def _in_sac(mass: VoxelSet, mask: VoxelSet, sure: Array, knot_balls: float) -> Array:
    """All of a compact mass; of a shapeless one, only round parts on an artery, such as a sac that touches marrow."""
    box = mass.bounds(np.ceil(2 / mass.grid.spacing))
    step = np.maximum(np.round(SHAPE_VOXEL_MM / mass.grid.spacing), 1).astype(int)
    spacing, thinned = mass.grid.spacing * step, tuple(slice(None, None, stride) for stride in step)
    if np.prod(mass.grid.cropped(box).shape) * mass.grid.voxel_volume > LARGEST_SAC_MM**3:
        return np.zeros(len(mass), bool)
    bright = mask.dense(box)[thinned]
    solid = _filled_in_plane(bright)  # Not in three dimensions: the slab's edge may cut a dark middle open.
    own = mass.dense(box)[thinned] | (solid & ~bright)
    depth = ndimage.distance_transform_edt(np.pad(solid, 1), spacing)[1:-1, 1:-1, 1:-1] * own
    if _is_round(mass, depth.max()) or mass.volume_mm3 < knot_balls * _ball(depth.max()):
        return np.ones(len(mass), bool)

    artery = ndimage.binary_dilation(mask.dense(box, sure)[thinned])
    cores, _ = ndimage.label(depth > max(THINNEST_SAC_MM, 0.45 * depth.max()))
    if not (cores.any() and (artery & own).any()):
        return np.zeros(len(mass), bool)
    distance, nearest = ndimage.distance_transform_edt(cores == 0, spacing, return_indices=True)
    owners = np.where(distance <= depth[tuple(nearest)] + spacing.min() / 2, cores[tuple(nearest)], 0)
    parts, sacs = owners[tuple(((mass.index - [part.start for part in box]) // step).T)], []
    for number in np.intersect1d(owners[artery], parts[parts > 0]):
        radius = depth[cores == number].max()
        if radius > 1.5 * THINNEST_SAC_MM and _is_round(mass.subset(parts == number), radius):
            sacs.append(number)
    return np.isin(parts, sacs)


def _filled_in_plane(mask: Array) -> Array:
    in_plane = ndimage.generate_binary_structure(3, 1) & (np.arange(3) == 1)[:, None, None]
    gaps = ndimage.label(~np.pad(mask, ((0, 0), (1, 1), (1, 1))), in_plane)[0]
    return np.asarray(gaps[:, 1:-1, 1:-1] != gaps[:, :1, :1])


def _is_round(mass: VoxelSet, radius: float) -> bool:
    """A sac holds at most a few times the volume of the largest ball in it.

    What the scan's edge cuts may be the corner of something large, so it must be rounder, unless it is too thick for
    any fat in a head.
    """
    balls = 6.0 if radius > GIANT_RADIUS_MM else 2.5 if _is_cut(mass) else 4.0
    return bool(mass.volume_mm3 < balls * _ball(radius))


def _is_cut(mass: VoxelSet) -> bool:
    return bool(((mass.index == 0) | (mass.index == np.array(mass.grid.shape) - 1)).any())


def _ball(radius: float) -> float:
    return 4 / 3 * np.pi * radius**3
