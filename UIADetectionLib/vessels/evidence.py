"""What the surroundings of each bright voxel say about it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..volume import Array
from ..voxel_set import VoxelSet
from .intensities import Levels
from .walls import DIRECTIONS, Walls, sphere_offsets

REACH_MM = 3.5


@dataclass(frozen=True, eq=False)
class Evidence:
    voxels: VoxelSet
    peak: Array
    """The highest contrast within a millimetre."""
    crowd: Array
    """The share of a small sphere around the voxel that is bright: low in a tube, high in a sheet or a mass."""
    darkness: Array
    """The share of that sphere that is air or bone, as it is around skin and marrow."""
    ringed: Array
    """Whether some great circle of that sphere is much dimmer all the way round, as no sheet allows."""
    sure: Array
    """Blood, whatever its shape."""

    def subset(self, keep: Array) -> Evidence:
        measures = (self.peak, self.crowd, self.darkness, self.ringed, self.sure)
        return Evidence(self.voxels.subset(keep), *(values[keep] for values in measures))


def gather_evidence(walls: Walls, levels: Levels, bright: VoxelSet) -> Evidence:
    """For those bright voxels that lie within a wall."""
    fill, peak = walls.measure(bright)
    voxels, peak = bright.subset(fill >= 0.5), peak[fill >= 0.5]
    tissue, dark = walls.tissue(voxels), levels.darkest + 0.4 * levels.signal
    limit, alike_limit = tissue + 0.8 * walls.blood.lowest_wall, tissue + 0.35 * peak
    crowd, darkness = np.zeros((2, len(voxels)), np.uint8)
    alike = np.zeros((len(DIRECTIONS), len(voxels)), bool)
    for row, values in enumerate(walls.content.around(voxels, sphere_offsets(voxels.grid, REACH_MM))):
        crowd += values > limit
        darkness += values < dark
        alike[row] = values > alike_limit
    rings = np.abs(DIRECTIONS[: len(DIRECTIONS) // 2] @ DIRECTIONS.T) < 0.1
    ringed = ~np.all([alike[ring].any(axis=0) for ring in rings], axis=0)
    return Evidence(voxels, peak, crowd / len(alike), darkness / len(alike), ringed, peak >= walls.blood.sure)
