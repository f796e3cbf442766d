"""A sac's wall from the neck plane or the outline that a reader gave."""

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from ..errors import InputError
from ..findings import NeckPlane
from ..vessels.arteries import Arteries
from ..volume import Array
from ..voxel_set import VoxelSet
from .estimate import STEPS_MM, Estimate
from .lumen import Lumen
from .surface import Surface, unit
from .wall import find_wall

NOTHING_ABOVE = "The neck plane cuts off no sac here; move it between the artery and the dome."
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
    size = np.ptp(outline.points, axis=0).max()
    step = STEPS_MM[np.abs(np.log(STEPS_MM * 20 / max(size, 1))).argmin()]
    middle = (outline.points.min(axis=0) + outline.points.max(axis=0)) / 2
    reach = np.linalg.norm(outline.points - middle, axis=1).max() + 2 * outline.grid.spacing.max() + 2 * step
    drawn = Lumen.around(Arteries.from_mask(outline), middle, reach, step)
    solid = drawn.wall.closed
    if not len(solid.faces):
        raise InputError("The outline is too small or too thin to measure.")
    beyond = drawn.wall.points + drawn.wall.normals * max(outline.grid.spacing.mean(), step)
    blood = Lumen.around(arteries, middle, reach, step).at(beyond)
    wall = drawn.wall.above(drawn.wall.smoothed(0.25 - blood, 2))
    return (wall if len(wall.faces) else drawn.wall), solid
