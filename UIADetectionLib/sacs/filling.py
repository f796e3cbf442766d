"""The voxels inside a closed surface."""

import numpy as np

from ..volume import Array, Grid
from ..voxel_set import VoxelSet
from .surface import Surface

# Keeps the columns of voxels off the surface's edges, which lie on a lattice of the same axes.
_NUDGE = np.array([0.0, 1.234e-4, 2.718e-4])


def voxels_inside(solid: Surface, grid: Grid) -> VoxelSet:
    """Counts, along each column of voxels, the faces that it has entered and left by."""
    index = grid.to_index(solid.points) + _NUDGE
    box = grid.box(index.min(axis=0), index.max(axis=0))
    shape = np.array(grid.cropped(box).shape)
    corners = (index - [part.start for part in box])[solid.faces.T]
    low = np.maximum(np.ceil(corners[..., 1:].min(axis=0)), 0).astype(int)
    sizes = np.maximum(np.minimum(np.floor(corners[..., 1:].max(axis=0)) + 1, shape[1:]).astype(int) - low, 0)
    counts = sizes.prod(axis=1)
    face = np.repeat(np.arange(len(counts)), counts)
    rank = np.arange(len(face)) - (np.cumsum(counts) - counts)[face]
    columns = low[face] + np.column_stack(np.divmod(rank, sizes[face, 1]))

    first, second, third = corners[:, face, 1:] - columns
    weights = np.array([_cross(second, third), _cross(third, first), _cross(first, second)])
    hit = (weights > 0).all(axis=0) | (weights < 0).all(axis=0)
    total = weights[:, hit].sum(axis=0)
    depth = (weights[:, hit] * corners[:, face[hit], 0]).sum(axis=0) / total
    crossings = np.zeros(shape + [1, 0, 0], np.int16)
    np.add.at(
        crossings, (np.clip(np.ceil(depth), 0, shape[0]).astype(int), *columns[hit].T), np.where(total > 0, 1, -1)
    )
    return VoxelSet.from_dense(crossings.cumsum(axis=0)[:-1] != 0, grid, box)


def _cross(first: Array, second: Array) -> Array:
    return np.asarray(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0])
