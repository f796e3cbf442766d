"""Signal voids. Slow blood is dark on TOF, so a sac's mask is often a ring or a cup, which thins like a vessel."""

from __future__ import annotations

import numpy as np

from ...volume import Array
from ...voxel_set import VoxelSet
from .lattice import STEPS, spans

SMALL_VOID = (3.0, 7)
LARGE_VOID = (10.0, 4)
"""How many mm to look, and how many of the 26 directions may show no artery."""


def with_voids_filled(voxels: VoxelSet) -> VoxelSet:
    """The set and the background that it nearly surrounds. A cleft between two vessels is open on more sides."""
    inside = np.zeros(np.prod(voxels.grid.shape), bool)  # Only the pages near arteries are ever touched.
    inside[voxels.flat] = True
    flat, width = _gaps(voxels, 1.5 * LARGE_VOID[0])
    voids = []
    for (reach, open_rays), axes in ((SMALL_VOID, 2), (LARGE_VOID, 3)):
        gaps, count = np.unique(flat[width <= 1.5 * reach], return_counts=True)
        voids.append(_enclosed(VoxelSet(voxels.grid, gaps[count >= axes]), inside, reach, open_rays))
    return VoxelSet(voxels.grid, np.sort(np.concatenate([voxels.flat, np.union1d(*voids)]), kind="stable"))


def _strides(voxels: VoxelSet) -> Array:
    _, height, width = voxels.grid.shape
    return np.array([height * width, width, 1])


def _gaps(voxels: VoxelSet, widest_mm: float) -> tuple[Array, Array]:
    """Background voxels between two of the set along an axis, once for each such axis, and the gap's width."""
    flats, widths = [], []
    for axis, (stride, size) in enumerate(zip(_strides(voxels), voxels.grid.shape, strict=True)):
        along = voxels.index[:, axis]
        line, along = np.divmod(np.sort((voxels.flat - along * stride) * size + along), size)
        width = (np.diff(along) - 1) * voxels.grid.spacing[axis]
        before = np.flatnonzero((np.diff(line) == 0) & (width > 0) & (width <= widest_mm))
        position, gap = spans(along[before] + 1, along[before + 1])
        flats.append(line[before][gap] + position * stride)
        widths.append(width[before][gap])
    return np.concatenate(flats), np.concatenate(widths)


def _enclosed(gaps: VoxelSet, inside: Array, reach_mm: float, open_rays: int) -> Array:
    grid = gaps.grid
    flat, misses = gaps.flat, np.zeros(len(gaps), int)
    distances = np.linspace(reach_mm, 0, int(reach_mm / grid.spacing.min()) + 1, endpoint=False)
    # The gaps are known to be closed along the axes, so the diagonals rule out most.
    for step in STEPS[np.argsort(-np.abs(STEPS).sum(axis=1), kind="stable")[:-1]]:
        ray = np.rint(np.outer(distances, step / np.linalg.norm(step) / grid.spacing)).astype(int)
        misses += ~inside.take(np.unique(ray @ _strides(gaps))[:, None] + flat, mode="clip").any(axis=0)
        flat, misses = flat[misses <= open_rays], misses[misses <= open_rays]
    return flat
