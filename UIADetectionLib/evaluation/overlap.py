"""How well an outline agrees with the known one."""

import numpy as np
from scipy.spatial import KDTree

from ..voxel_set import VoxelSet
from .label_maps import wall_points


def dice(one: VoxelSet, other: VoxelSet) -> float:
    """Of two outlines on one grid."""
    return 2 * len(np.intersect1d(one.flat, other.flat, assume_unique=True)) / (len(one) + len(other))


def hausdorff_mm(one: VoxelSet, other: VoxelSet) -> float:
    """The farthest that either wall lies from the other."""
    walls = wall_points(one), wall_points(other)
    return float(max(KDTree(to).query(start)[0].max() for start, to in (walls, walls[::-1])))
