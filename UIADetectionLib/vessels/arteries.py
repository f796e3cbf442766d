"""The arteries of one scan, with walls finer than a voxel."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..volume import Array, Box, Grid
from ..voxel_set import VoxelSet

WALL = 128


@dataclass(frozen=True, eq=False)
class Arteries:
    """How full of blood each voxel in and next to an artery is, on the scan's grid."""

    band: VoxelSet
    fill: Array
    """uint8 for each voxel of the band: 0 is tissue, 255 is blood, and `WALL` or more is inside the artery."""
    padding: Array = dataclasses.field(default_factory=lambda: np.zeros((2, 3), int))
    """How many blank slices lie before, and after, what was scanned along each axis."""

    @classmethod
    def from_mask(cls, mask: VoxelSet) -> Arteries:
        return cls(mask, np.full(len(mask), 255, np.uint8))

    @property
    def grid(self) -> Grid:
        return self.band.grid

    @cached_property
    def mask(self) -> VoxelSet:
        return self.band.subset(self.fill >= WALL)

    @cached_property
    def is_binary(self) -> bool:
        """True for a supplied mask, whose walls are staircases."""
        return bool((self.fill == 255).all())

    @cached_property
    def anchor(self) -> Array:
        """An index that keeps its place in the anatomy when blank borders are added to the image."""
        return np.asarray(self.band.index.min(axis=0) if self.is_binary and len(self.band) else self.padding[0])

    def field(self, box: Box) -> Array:
        """A dense float32 crop from 0 to 1, with the wall at 0.5."""
        return self.band.dense(box, self.fill).astype(np.float32) / 255

    def within(self, box: Box) -> Arteries:
        """The same arteries on a crop of the grid that holds them all."""
        grid = self.grid.cropped(box)
        if grid.shape == self.grid.shape:
            return self
        index = self.band.index - [part.start for part in box]
        return Arteries(VoxelSet.from_index(index, grid), self.fill)

    def including(self, extra: VoxelSet) -> Arteries:
        """These arteries and more voxels, such as a dim sac that the threshold lost."""
        added = np.setdiff1d(extra.on(self.grid).flat, self.mask.flat, assume_unique=True)
        if not len(added):
            return self
        kept = ~np.isin(self.band.flat, added, assume_unique=True)
        flat, fill = self.band.flat[kept], self.fill[kept]
        rows = np.searchsorted(flat, added)
        return replace(self, band=VoxelSet(self.grid, np.insert(flat, rows, added)), fill=np.insert(fill, rows, 255))
