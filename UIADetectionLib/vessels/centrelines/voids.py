"""Signal voids. Slow blood is dark on TOF, so a sac's mask is often a ring or a cup, which thins like a vessel."""

from __future__ import annotations

import numpy as np

from ...volume import Array, Grid
from ...voxel_set import VoxelSet
from .lattice import STEPS, spans

VOIDS = ((10.0, 3, 4), (3.0, 2, 7))
"""For large voids, then for the small ones that those may leave: how many mm to look, along how many axes artery must
lie on both sides, and how many of the 26 directions may show none."""


def with_voids_filled(voxels: VoxelSet) -> VoxelSet:
    """The set and the background that it nearly surrounds. A cleft between two vessels is open on more sides."""
    # On a grid with room all round for the rays, none of them wraps into another row.
    margin = np.ceil(VOIDS[0][0] / voxels.grid.spacing).astype(int)
    corner = voxels.index.min(axis=0) - margin
    roomy = Grid.aligned(voxels.index.max(axis=0) + margin + 1 - corner, voxels.grid.spacing)
    filled = VoxelSet(roomy, (voxels.index - corner) @ _strides(roomy))
    inside = np.zeros(np.prod(roomy.shape), bool)  # Only the pages near arteries are ever touched.
    for reach, axes, open_rays in VOIDS:
        inside[filled.flat] = True
        gaps, count = np.unique(_gaps(filled, inside, 1.5 * reach), return_counts=True)
        voids = _enclosed(VoxelSet(roomy, gaps[count >= axes]), inside, reach, open_rays)
        filled = VoxelSet(roomy, np.insert(filled.flat, np.searchsorted(filled.flat, voids), voids))
    return VoxelSet(voxels.grid, (filled.index + corner) @ _strides(voxels.grid))


def _strides(grid: Grid) -> Array:
    _, height, width = grid.shape
    return np.array([height * width, width, 1])


def _gaps(voxels: VoxelSet, inside: Array, widest_mm: float) -> Array:
    """Background voxels between two of the set along an axis, once for each such axis."""
    flats = []
    for stride, size, spacing in zip(_strides(voxels.grid), voxels.grid.shape, voxels.grid.spacing, strict=True):
        # In the order of the lines along this axis, the last voxel of each run pairs with the first of the next.
        lasts, firsts = (voxels.flat[~inside[voxels.flat + step]] for step in (stride, -stride))
        lasts, firsts = (np.sort(ends % stride * (inside.size // stride) + ends // stride) for ends in (lasts, firsts))
        lasts, firsts = lasts[:-1], firsts[1:]
        is_gap = (lasts // size == firsts // size) & ((firsts - lasts - 1) * spacing <= widest_mm)
        within, across = np.divmod(spans(lasts[is_gap] + 1, firsts[is_gap])[0], inside.size // stride)
        flats.append(across * stride + within)
    return np.concatenate(flats)


def _enclosed(gaps: VoxelSet, inside: Array, reach_mm: float, open_rays: int) -> Array:
    grid = gaps.grid
    flat, misses = gaps.flat, np.zeros(len(gaps), int)
    distances = np.linspace(reach_mm, 0, int(reach_mm / grid.spacing.min()) + 1, endpoint=False)
    # The gaps are known to be closed along the axes, so the diagonals rule out most.
    for step in STEPS[np.argsort(-np.abs(STEPS).sum(axis=1), kind="stable")[:-1]]:
        ray = np.rint(np.outer(distances, step / np.linalg.norm(step) / grid.spacing)).astype(int)
        misses += ~inside[np.unique(ray @ _strides(grid))[:, None] + flat].any(axis=0)
        flat, misses = flat[misses <= open_rays], misses[misses <= open_rays]
    return flat
