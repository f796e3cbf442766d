"""Cutting a scan into tiles at the network's resolution."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..volume import Array, Box, Grid
from .model_format import TILE_MULTIPLE
from .preprocessing import NetworkInput

# Takes the staircase off a mask, so that its voxel size does not show.
_MASK_SMOOTHING = np.array([0.15, 0.7, 0.15])


@dataclass(frozen=True, eq=False)
class Tile:
    """A box of a lattice whose axes are the scan's. It may reach outside the scan."""

    lattice: Grid
    start: Array
    shape: Array

    @property
    def box(self) -> Box:
        return tuple(slice(int(first), int(first + size)) for first, size in zip(self.start, self.shape, strict=True))

    @property
    def grid(self) -> Grid:
        return self.lattice.cropped(self.box)

    def read(self, scan: NetworkInput, pooling: int = 1) -> Array:
        """The scan's values here, averaged over cubes of `pooling` voxels; tissue's 0 outside the scan."""
        first, steps = scan.grid.to_index(self.lattice.to_lps(self.start)), self.lattice.spacing / scan.grid.spacing
        margin = 2 * steps + 1
        box = scan.grid.box(first - margin, first + steps * self.shape + margin)
        values = scan.crop(box)
        if not values.size:
            return np.zeros(self.shape // pooling, np.float32)
        for axis, part in enumerate(box):
            wanted = first[axis] + steps[axis] * np.arange(-1, self.shape[axis] + 1)
            weights = _interpolation(wanted, np.arange(part.start, part.stop), steps[axis])
            before, here, after = _MASK_SMOOTHING if scan.is_mask else (0, 1, 0)
            weights = before * weights[:-2] + here * weights[1:-1] + after * weights[2:]
            weights = weights.reshape(len(weights) // pooling, pooling, -1).mean(axis=1, dtype=np.float32)
            # Sparse, to keep BLAS's threads asleep. Each pass turns the axes once; three turns restore them.
            contracted = csr_array(weights) @ values.reshape(len(values), -1)
            values = contracted.T.reshape(*values.shape[1:], -1)
        return values


def tile_at(lattice: Grid, point: Array, size: int) -> Tile:
    return Tile(lattice, np.rint(lattice.to_index(point)).astype(int) - size // 2, np.full(3, size))


def tiles_along(lattice: Grid, points: Array, core: int, margin: int, pooling: int) -> Iterator[Tile]:
    """Tiles around the centre points, each for at most `core` voxels a side and shrunk to the points that it holds."""
    index = np.rint(lattice.to_index(points)).astype(int)
    extent = np.ptp(index, axis=0) + 1
    blocks = (index - index.min(axis=0)) * np.ceil(extent / core).astype(int) // extent
    multiple = TILE_MULTIPLE * pooling
    for block in np.unique(blocks, axis=0):
        own = index[(blocks == block).all(axis=1)]
        shape = -(-(np.ptp(own, axis=0) + 2 * margin) // multiple) * multiple
        yield Tile(lattice, (own.min(axis=0) + own.max(axis=0) - shape) // 2, shape)


def _interpolation(wanted: Array, available: Array, step: float) -> Array:
    """Linear interpolation as a matrix, widened where the scan is finer than the lattice so that nothing aliases."""
    weights = np.maximum(1 - np.abs(wanted[:, None] - available) / max(step, 1), 0)
    return np.asarray(weights / np.maximum(weights.sum(axis=1, keepdims=True), 1))
