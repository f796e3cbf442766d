"""A sac's wall from the neck plane or the outline that a reader gave."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from ..errors import InputError
from ..findings import NeckPlane
from ..vessels.arteries import Arteries
from ..volume import Array
from ..voxel_set import VoxelSet
from .estimate import Estimate, step_for
from .lumen import Lumen
from .surface import Surface, unit
from .wall import find_wall

NOTHING_ABOVE = "The neck plane cuts off no sac here; move it between the artery and the dome."
VOLUME_AGREEMENT = 0.08
ERASED_REACH_MM = 5.0
REACHES_MM = (5.0, 10.0, 20.0, 40.0)


def wall_above(arteries: Arteries, seed: Array, neck: NeckPlane) -> Surface:
    """What the plane cuts off. Where it cuts into an artery too, that is left out."""
    if not np.isfinite([neck.centre, neck.normal]).all() or not np.linalg.norm(neck.normal):
        raise InputError("The neck plane has no position or no direction.")
    neck = NeckPlane(np.asarray(neck.centre, float), unit(np.asarray(neck.normal, float)))
    try:
        found = find_wall(arteries, seed)
    except InputError:
        return _closed_off(arteries, seed, neck)
    wall = Estimate.from_wall(found).lumen(arteries).wall
    own = np.unique(KDTree(wall.points).query(found.points)[1])
    heights = (wall.points - neck.centre) @ neck.normal
    if heights[own].max() <= 0:
        raise InputError(NOTHING_ABOVE)
    pieces = wall.pieces(heights > 0)
    piece = pieces == np.bincount(pieces[own][pieces[own] >= 0]).argmax()
    level = np.where((heights > 0) & ~piece, -heights, heights)
    if piece[wall.border].any():
        lowered = max((found.openings[0].centre - neck.centre) @ neck.normal, 0) if found.openings else 0
        walk = dijkstra(wall.lengths, indices=own, min_only=True)
        level = np.minimum(level, np.maximum(0.3 + 1.5 * lowered - walk, -1))
    return wall.above(level)


def _closed_off(arteries: Arteries, seed: Array, neck: NeckPlane) -> Surface:
    for reach in REACHES_MM:
        wall = Lumen.around(arteries, seed, reach, reach / 28).joined_to(seed).wall
        heights = (wall.points - neck.centre) @ neck.normal
        if not (heights > 0).any():
            continue
        pieces = wall.pieces(heights > 0)
        piece = pieces == pieces[np.where(heights > 0, np.linalg.norm(wall.points - seed, axis=1), np.inf).argmin()]
        if not piece[wall.border].any():
            return wall.above(np.where((heights > 0) & ~piece, -heights, heights))
    raise InputError(NOTHING_ABOVE)


def wall_of_outline(arteries: Arteries, outline: VoxelSet) -> tuple[Surface, Surface]:
    """The outline's wall, open where an artery goes on beyond it, and its whole closed surface."""
    low, high = outline.points.min(axis=0), outline.points.max(axis=0)
    middle, step = (low + high) / 2, step_for(float((high - low).max()) / 2.5)
    reach = np.linalg.norm(outline.points - middle, axis=1).max() + 3 * outline.grid.spacing.max() + 2 * step
    drawn = Lumen.around(Arteries.from_mask(outline), middle, reach, step)
    if not len(drawn.wall.faces):
        raise InputError("The outline is too small or too thin to measure.")
    lumen = Lumen.around(_as_outlined(arteries, outline.on(arteries.grid)), middle, reach, step)

    # Smoothing the outline by itself rounds off its rim, so the arteries' wall is used wherever that will do.
    wall = lumen.wall.above(lumen.wall.smoothed(drawn.at(lumen.wall.points) - 0.25, 2))
    if len(wall.faces) and abs(wall.closed.solid[0] / outline.volume_mm3 - 1) < VOLUME_AGREEMENT:
        return wall, wall.closed
    beyond = drawn.wall.points + drawn.wall.normals * max(1.5 * outline.grid.spacing.mean(), step)
    wall = drawn.wall.above(drawn.wall.smoothed(0.25 - lumen.at(beyond), 2))
    return (wall if len(wall.faces) else drawn.wall), drawn.wall.closed


def _as_outlined(arteries: Arteries, outline: VoxelSet) -> Arteries:
    """With what the reader painted, and without the parts of the dome that they erased."""
    if not len(outline):
        raise InputError("The outline lies outside the scan.")
    box = outline.bounds(ERASED_REACH_MM / arteries.grid.spacing)
    labels = ndimage.label(arteries.mask.dense(box) & ~outline.dense(box))[0]
    leaving = np.concatenate([labels.take([0, -1], axis).ravel() for axis in range(3)])
    if not leaving.any():  # A short segment of artery ends inside the box.
        leaving = np.bincount(labels.ravel(), labels.ravel() > 0).argmax(axis=0, keepdims=True)
    erased = VoxelSet.from_dense((labels > 0) & ~np.isin(labels, leaving), arteries.grid, box)
    kept = ~np.isin(arteries.band.flat, erased.flat, assume_unique=True)
    return replace(arteries, band=arteries.band.subset(kept), fill=arteries.fill[kept]).including(outline)
