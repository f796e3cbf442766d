"""Regions painted into one array in the input's own axis order."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..volume import Array, Grid, reordered
from ..voxel_set import VoxelSet


def label_map(regions: Sequence[VoxelSet], grid: Grid, source_grid: Grid, beneath: VoxelSet | None = None) -> Array:
    """The regions numbered from 1, or from 2 above `beneath`, on `source_grid`, which is `grid` reordered.

    Where regions overlap the smaller one shows, so that none is lost.
    """
    first = 1 if beneath is None else 2
    labels = np.zeros(source_grid.shape, np.min_scalar_type(len(regions) + first))
    standard, _ = reordered(labels, source_grid, grid)
    if beneath is not None:
        standard[tuple(beneath.index.T)] = 1
    for label, region in sorted(enumerate(regions, first), key=lambda pair: -pair[1].volume_mm3):
        standard[tuple(region.on(grid).index.T)] = label
    return labels
