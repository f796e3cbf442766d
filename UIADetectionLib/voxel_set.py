"""A sparse set of voxels. Arteries fill under 1% of a scan, so nothing after the threshold is dense."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .volume import Array, Box, Grid


@dataclass(frozen=True, eq=False)
class VoxelSet:
    """Voxels of a grid, as ascending flat indices. Values that belong to them are arrays in the same order."""

    grid: Grid
    flat: Array

    @classmethod
    def from_dense(cls, mask: Array, grid: Grid, box: Box | None = None) -> VoxelSet:
        """The true voxels of a mask that covers the grid, or only `box` of it."""
        flat = np.flatnonzero(mask)
        if box is not None:
            index = (along + part.start for along, part in zip(np.unravel_index(flat, mask.shape), box, strict=True))
            flat = np.ravel_multi_index(tuple(index), grid.shape)
        return cls(grid, flat)

    @classmethod
    def from_index(cls, index: Array, grid: Grid) -> VoxelSet:
        """From rows of [k, j, i] that are already in ascending order."""
        return cls(grid, np.asarray(np.ravel_multi_index(tuple(index.T), grid.shape)))

    def __len__(self) -> int:
        return len(self.flat)

    @cached_property
    def index(self) -> Array:
        return np.column_stack(np.unravel_index(self.flat, self.grid.shape))

    @cached_property
    def points(self) -> Array:
        return self.grid.to_lps(self.index)

    @cached_property
    def centre(self) -> Array:
        return np.asarray(self.points.mean(axis=0))

    @cached_property
    def reach_mm(self) -> float:
        """From the centre to beyond the furthest voxel's corner."""
        return float(np.linalg.norm(self.points - self.centre, axis=1).max() + np.linalg.norm(self.grid.spacing) / 2)

    @property
    def volume_mm3(self) -> float:
        return len(self) * self.grid.voxel_volume

    def subset(self, keep: Array) -> VoxelSet:
        """The voxels chosen by a boolean mask or by ascending rows."""
        return VoxelSet(self.grid, self.flat[keep])

    def bounds(self, margin: ArrayLike = 0) -> Box:
        """The smallest box around the voxels, widened by `margin` voxels."""
        return self.grid.box(self.index.min(axis=0) - margin, self.index.max(axis=0) + margin)

    def dense(self, box: Box | None = None, values: Array | None = None) -> Array:
        """A mask, or `values` on zeros, over the whole grid or `box` of it."""
        box = box or tuple(slice(0, size) for size in self.grid.shape)
        crop = self.grid.cropped(box)
        plane = self.grid.shape[1] * self.grid.shape[2]
        rows = slice(*np.searchsorted(self.flat, [box[0].start * plane, box[0].stop * plane]))
        index = self.index[rows] - [part.start for part in box]
        inside = crop.contains(index)
        result = np.zeros(crop.shape, bool if values is None else values.dtype)
        result[tuple(index[inside].T)] = True if values is None else values[rows][inside]
        return result

    def rows_at(self, index: Array) -> Array:
        """The row of each whole-numbered index in this set, or -1."""
        if not len(self):
            return np.full(index.shape[:-1], -1)
        flat = np.ravel_multi_index(tuple(np.moveaxis(index, -1, 0)), self.grid.shape, mode="clip")
        rows = np.minimum(np.searchsorted(self.flat, flat), len(self) - 1)
        return np.where((self.flat[rows] == flat) & self.grid.contains(index), rows, -1)

    def holds(self, points: ArrayLike) -> Array:
        """Which LPS points fall in a voxel of the set."""
        return self.rows_at(np.rint(self.grid.to_index(points)).astype(int)) >= 0

    def overlaps(self, other: VoxelSet) -> bool:
        if not (self and other) or np.linalg.norm(self.centre - other.centre) > self.reach_mm + other.reach_mm:
            return False
        smaller, larger = sorted((self, other), key=len)
        return bool(larger.holds(smaller.points).any())

    def on(self, grid: Grid) -> VoxelSet:
        """The same region on another grid, by nearest voxel. A region smaller than those voxels keeps one."""
        if not len(self) or self.grid.same_as(grid):
            return VoxelSet(grid, self.flat)
        box = grid.box_covering(self.grid.cropped(self.bounds()))
        crop = grid.cropped(box)
        inside = self.holds(crop.to_lps(np.moveaxis(np.indices(crop.shape), 0, -1)))
        if inside.size and not inside.any():
            inside[tuple(np.clip(np.rint(crop.to_index(self.centre)).astype(int), 0, np.array(crop.shape) - 1))] = True
        return VoxelSet.from_dense(inside, grid, box)
