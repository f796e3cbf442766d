"""Blood and bone in CTA, where no threshold parts them: the edge of every bone passes through the level of blood."""

from __future__ import annotations

import numpy as np

from ..volume import Array
from ..voxel_set import VoxelSet
from .connectivity import grown, label_pieces, members, united, within
from .head import Head
from .intensities import Content, Levels
from .walls import Walls, sphere_offsets

BONE = 1.45
"""Of the arterial contrast: anything brighter is bone, calcium or metal."""
AIR = -0.8
EDGE_MM = 0.9
THIN_BONE_MM = 2.0
LUMEN = (0.62, 1.35)
LUMEN_MM = 0.8
LUMEN_WALL_MM = 1.5
FREE = 0.2
SURVEY_VOXELS = 150_000


def blood_contrast(content: Content, head: Head, levels: Levels, deep: Array) -> float:
    """How far above tissue the arteries stand, read from tubes with only soft tissue around them; 0 if none do."""
    margin = max(4 * levels.spread, 0.06 * levels.contrast)
    bright = head.brighter_than(content, np.where(deep, levels.tissue + margin, np.inf))
    stride = len(bright) // SURVEY_VOXELS + 1
    bright = VoxelSet(bright.grid, bright.flat[::stride])
    unlike_tissue = np.zeros(len(bright), np.uint8)
    for radius in (3.0, 4.5):
        for values in content.around(bright, sphere_offsets(content.grid, radius)):
            unlike_tissue += (values > levels.tissue + margin) | (values < levels.tissue - margin)
    tubes = content.at(bright)[unlike_tissue <= 7]
    # Thin arteries are dimmed by partial volume, so the level is read near the top.
    return float(np.quantile(tubes, 0.98)) - levels.tissue if len(tubes) else 0.0


def _extremes(walls: Walls, voxels: VoxelSet, reach_mm: float) -> tuple[Array, Array]:
    """The least and the greatest contrast within reach, as shares of the arteries'."""
    least, greatest = walls.content.at(voxels), walls.content.at(voxels)
    for values in walls.content.around(voxels, np.unique(sphere_offsets(voxels.grid, reach_mm), axis=0)):
        np.minimum(least, values, out=least, casting="unsafe")
        np.maximum(greatest, values, out=greatest, casting="unsafe")
    tissue = walls.tissue(voxels)
    return (least - tissue) / walls.blood.contrast, (greatest - tissue) / walls.blood.contrast


def without_bone(walls: Walls, bright: VoxelSet) -> VoxelSet:
    """Drops bone, its blurred edge, and the paper-thin walls of air sinuses."""
    bright = bright.subset(walls.content.at(bright) < walls.tissue(bright) + BONE * walls.blood.contrast)
    least, greatest = _extremes(walls, bright, EDGE_MM)
    return bright.subset((greatest < BONE) & (least > AIR))


def in_lumen(walls: Walls, mask: VoxelSet, crowd: Array) -> Array:
    """Which voxels belong to a wide artery.

    Its core is level at the brightness of blood, and somewhere runs free of bone, as that of marrow never does.
    """
    least, greatest = _extremes(walls, mask, LUMEN_MM)
    level = (least > LUMEN[0]) & (greatest < LUMEN[1])
    cores = label_pieces(mask.subset(level))
    free_mm3 = np.bincount(cores, crowd[level] < FREE) * mask.grid.voxel_volume
    level[level] = (free_mm3 > 1)[cores]
    return level | within(LUMEN_WALL_MM, mask, level, ~level)


def beside_bone(walls: Walls, mask: VoxelSet) -> Array:
    """Where thin bone, too blurred to look bright, is likely: near thick bone or air."""
    least, greatest = _extremes(walls, mask, THIN_BONE_MM)
    return np.asarray((greatest > BONE) | (least < AIR))


def regrown(walls: Walls, mask: VoxelSet, lumen: VoxelSet) -> VoxelSet:
    """Gives the carotids back the rim that went with the edge of their bony canals."""
    for _ in range(max(round(EDGE_MM / mask.grid.spacing.min()), 1)):
        wider = grown(lumen)
        share = (walls.content.at(wider) - walls.tissue(wider)) / walls.blood.contrast
        lumen = wider.subset(((share > LUMEN[0]) & (share < 1.2)) | members(lumen, wider.flat))
    return united(mask, lumen.flat)
