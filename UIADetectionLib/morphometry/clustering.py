"""Connected outliers, and the volume that makes one a candidate."""

from __future__ import annotations

import numpy as np

from ..parameters import Sensitivity
from ..parameters.sensitivity import PAPER_V_MIN
from ..vessels.centrelines.lattice import FACES, components, neighbour_pairs, neighbour_table
from ..volume import Array
from ..voxel_set import VoxelSet


def connected(voxels: VoxelSet) -> Array:
    """A number for each voxel, shared by those that are joined face to face."""
    return components(len(voxels), neighbour_pairs(neighbour_table(voxels), [forth for _, forth in FACES]))


def mean_prediction(label: Array, predicted: Array) -> Array:
    """h for each cluster."""
    return np.asarray(np.maximum(np.bincount(label, predicted) / np.bincount(label), 0))


def smallest_volume(h: Array, sensitivity: Sensitivity) -> Array:
    """V_min for clusters on arteries with these h."""
    return sensitivity.v_min * (np.ones(len(h)) if sensitivity.flat_v_min else (17.3 * h + 1.5) / PAPER_V_MIN)
