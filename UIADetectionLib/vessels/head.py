"""The slow-changing facts of a scan, on cells of about 4 mm: the tissue level and the depth below the skin."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..volume import Array, Modality
from ..voxel_set import VoxelSet
from .intensities import Content, Levels

CELL_MM = 4.0
HEAD_WIDTH_MM = 120.0
BRAIN_HEIGHT_MM = 100.0
VERTEX_SHARE = 0.6
"""Height counts for less, as the sagittal sinus lies deeper under the vertex than any vein under the temple."""


@dataclass(frozen=True, eq=False)
class Head:
    step: Array
    """Voxels to a cell along each axis."""
    samples: Array
    """Eight voxels of each cell, along the first axis."""
    tissue: Array
    depth: Array
    """mm below the skin; infinite where the scan does not show a whole head with its scalp."""

    @property
    def is_whole(self) -> bool:
        return bool(np.isfinite(self.depth).any())

    def cells(self, voxels: VoxelSet) -> Array:
        """Each voxel's cell, as a flat index."""
        index = (along // step for along, step in zip(voxels.index.T, self.step, strict=True))
        return np.asarray(np.ravel_multi_index(tuple(index), self.tissue.shape))

    def brighter_than(self, content: Content, limit: Array) -> VoxelSet:
        return content.brighter_than(limit, self.step)


def survey_head(content: Content, levels: Levels, modality: Modality) -> Head:
    step = np.maximum(np.round(CELL_MM / content.grid.spacing), 1).astype(int)
    cell_mm = step * content.grid.spacing
    samples = content.voxels
    for axis, (size, stride) in enumerate(zip(content.grid.shape, step, strict=True)):
        picks = np.arange(0, size, stride)[:, None] + [stride // 4, 3 * stride // 4]
        samples = samples.take(np.minimum(picks.ravel(), size - 1), axis)
    shape = np.array(samples.shape) // 2
    samples = samples.reshape(shape[0], 2, shape[1], 2, shape[2], 2).transpose(1, 3, 5, 0, 2, 4)
    samples = samples.astype(np.float32, order="C").reshape(8, *shape)
    tissue = np.full(shape, levels.tissue, np.float32)
    if modality == "mra" and not levels.is_blanked:
        tissue += _tissue_drift(samples, levels, cell_mm)
    return Head(step, samples, tissue, _depth(samples, levels, cell_mm, modality))


def _tissue_drift(samples: Array, levels: Levels, cell_mm: Array) -> Array:
    """How coil sensitivity and slab profile move the tissue level. Blood, even in a giant sac, does not count."""
    offset = samples - np.float32(levels.tissue)
    is_tissue = (offset > -0.35 * levels.signal) & (offset < min(0.45 * levels.signal, 0.4 * levels.contrast))
    total, count = (
        ndimage.gaussian_filter(part.sum(axis=0, dtype=np.float32), 7 / cell_mm, truncate=2)
        for part in (offset * is_tissue, is_tissue)
    )
    return np.asarray(total / (count + 0.5))


def _between(mask: Array, axis: int) -> Array:
    forwards = np.logical_or.accumulate(mask, axis)
    return np.asarray(forwards & np.flip(np.logical_or.accumulate(np.flip(mask, axis), axis), axis))


def _depth(samples: Array, levels: Levels, cell_mm: Array, modality: Modality) -> Array:
    unknown = np.full(samples.shape[1:], np.inf)
    extent: Array = np.array(unknown.shape) * cell_mm
    if modality == "dsa" or levels.is_blanked or extent[1:].min() < HEAD_WIDTH_MM:
        return unknown
    dark = samples < (levels.darkest + levels.tissue) / 2
    flesh = dark.sum(axis=0) <= 4
    # Sinuses and bone are dark too, but lie between flesh. A head rest does not, or is thin.
    inside = _between(flesh, 1) | _between(flesh, 2)
    if inside.mean() > 0.97:
        return unknown
    rimmed = np.pad(inside, ((0, 0), (1, 1), (1, 1)))
    depth = ndimage.distance_transform_edt(rimmed, [1e3, *cell_mm[1:]])[:, 1:-1, 1:-1]
    if inside.any(axis=(1, 2)).sum() * cell_mm[0] >= BRAIN_HEIGHT_MM:  # Else the top is a slab's edge, not skin.
        under_vertex = np.logical_or.accumulate(inside[::-1], 0)[::-1]
        depth = np.minimum(depth, ndimage.distance_transform_edt(under_vertex, cell_mm * [VERTEX_SHARE, 1, 1]))
    depth -= cell_mm[1:].mean() / 2
    # A brain that was cut out of its skull has arteries on its very surface.
    shell = (depth > 4) & (depth < 16)
    skull = dark[:, shell] & (samples[:, shell] > samples.min())
    return np.asarray(depth) if modality == "cta" or skull.sum() > 0.1 * skull.size else unknown
