"""Where the wall lies: at half of each vessel's own brightness, and finer than a voxel."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np

from ..volume import Array, Grid
from ..voxel_set import VoxelSet
from .head import Head
from .intensities import Content

FACES = np.concatenate([np.eye(3, dtype=int), -np.eye(3, dtype=int)])
DIRECTIONS = np.array(
    [step / np.linalg.norm(step) for step in np.array(list(product((-1, 0, 1), repeat=3))) if step.any()]
)
SMOOTHING_MM = 0.22
PEAK_REACH_MM = 0.9


def sphere_offsets(grid: Grid, radius_mm: float) -> Array:
    """Index offsets to 26 points spread over a sphere."""
    return np.asarray(np.rint(DIRECTIONS * np.maximum(radius_mm / grid.spacing, 1)), int)


@dataclass(frozen=True)
class Blood:
    """Intensities above the local tissue level, in the scan's units."""

    contrast: float
    """Of the large arteries, as stored: clipping may have lowered it."""
    lowest_wall: float
    highest_wall: float
    sure: float
    """Brighter than fat, marrow and veins."""


@dataclass(frozen=True, eq=False)
class Walls:
    content: Content
    head: Head
    blood: Blood

    def tissue(self, voxels: VoxelSet) -> Array:
        return np.asarray(self.head.tissue.take(self.head.cells(voxels)))

    def measure(self, voxels: VoxelSet) -> tuple[Array, Array]:
        """Each voxel's fill from 0 to 1, and the highest contrast within a millimetre of it."""
        blood, tissue = self.blood, self.tissue(voxels)
        ceiling = tissue + 1.5 * blood.contrast
        own = np.minimum(self.content.at(voxels), ceiling)
        smooth, least, peak = own.copy(), own.copy(), own.copy()
        weights = np.minimum(0.5 * (SMOOTHING_MM / voxels.grid.spacing) ** 2, 0.125).tolist() * 2
        for weight, beside in zip(weights, self.content.around(voxels, FACES), strict=True):
            beside = np.minimum(beside.astype(np.float32), ceiling)
            smooth += weight * (beside - own)
            np.minimum(least, beside, out=least)
            np.maximum(peak, beside, out=peak)
        for near in self.content.around(voxels, np.unique(sphere_offsets(voxels.grid, PEAK_REACH_MM), axis=0)):
            np.maximum(peak, near, out=peak, casting="unsafe")
        peak -= tissue
        wall = np.clip(peak / 2, blood.lowest_wall, blood.highest_wall)
        half_range = np.maximum(np.minimum(wall, blood.contrast - wall), 0.1 * blood.contrast)
        fill = 0.5 + (smooth - tissue - wall) / (2 * half_range)
        # A dim sac beside a bright artery is under that artery's wall level, but no neighbour of it is tissue.
        surrounded = (least - tissue) / (2 * blood.lowest_wall)
        return np.clip(np.maximum(fill, np.where(surrounded > 0.5, surrounded, 0)), 0, 1), peak
