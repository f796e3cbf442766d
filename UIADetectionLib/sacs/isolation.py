"""From a point to a whole, measured sac."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..findings import NeckPlane, Sac
from ..vessels.arteries import Arteries
from ..volume import Array
from ..voxel_set import VoxelSet
from .corrections import wall_above, wall_of_outline
from .estimate import NO_SAC
from .filling import voxels_inside
from .fusiform import fusiform_axis
from .lumen import Lumen
from .measuring import measure
from .parent import parent_diameter
from .surface import Surface
from .wall import find_wall

SNAP_MM = 2.0
SMALLEST_VOLUME_MM3 = 0.3


def isolate_sac(
    arteries: Arteries,
    at: ArrayLike,
    *,
    marked: VoxelSet | None = None,
    neck: NeckPlane | None = None,
    outline: VoxelSet | None = None,
) -> Sac:
    """Isolate and measure the aneurysm at an LPS point, or raise `InputError` if there is none.

    `marked` is a detector's mark, which only helps to find the sac. A reader's `neck` replaces the neck that would be
    found, and a reader's `outline` replaces the whole sac. With both, the outline is cut at the plane.
    """
    if outline is not None:
        return _from_outline(arteries, outline, neck)
    seed = _seed(arteries, np.asarray(at, float), marked)
    wall = find_wall(arteries, seed) if neck is None else wall_above(arteries, seed, neck)
    voxels = voxels_inside(wall.closed, arteries.grid)
    sac = _measured(arteries, wall, wall.closed, voxels, may_be_fusiform=neck is None)
    if neck is None and not _reaches(sac, wall, seed if marked is None else marked.centre):
        raise InputError(NO_SAC)
    return sac


def _seed(arteries: Arteries, at: Array, marked: VoxelSet | None) -> Array:
    """The point itself if it is in blood, else the nearest that is."""
    if not np.isfinite(at).all() or not arteries.grid.contains(np.rint(arteries.grid.to_index(at))):
        raise InputError("The point lies outside the scan; give it in LPS millimetres.")
    if arteries.mask.holds(at):
        return at
    box = arteries.grid.box_around(at, SNAP_MM)
    near = VoxelSet.from_dense(arteries.mask.dense(box), arteries.grid, box).points
    near = near[np.linalg.norm(near - at, axis=1) <= SNAP_MM]
    if marked is not None and (in_blood := arteries.mask.holds(marked.points)).any():
        near = marked.points[in_blood]
    if not len(near):
        if Lumen.around(arteries, at, 16, 0.8).without_voids().at(at[None]) > 0.5:
            return at
        raise InputError(f"There is no artery within {SNAP_MM:g} mm of the point.")
    return np.asarray(near[np.linalg.norm(near - at, axis=1).argmin()])


def _reaches(sac: Sac, wall: Surface, point: Array) -> bool:
    """False for a sac that was found beside the point rather than at it."""
    radius = np.linalg.norm(wall.points - sac.centre, axis=1).max()
    return bool(np.linalg.norm(point - sac.centre) <= radius + sac.voxels.grid.spacing.max())


def _from_outline(arteries: Arteries, outline: VoxelSet, neck: NeckPlane | None) -> Sac:
    if neck is not None:
        outline = outline.subset((outline.points - neck.centre) @ neck.normal > 0)
    if not len(outline):
        raise InputError("The outline is empty.")
    wall, solid = wall_of_outline(arteries, outline)
    return _measured(arteries, wall, solid, outline.on(arteries.grid), may_be_fusiform=neck is None)


def _measured(arteries: Arteries, wall: Surface, solid: Surface, voxels: VoxelSet, may_be_fusiform: bool) -> Sac:
    volume, centre = solid.solid
    if volume < SMALLEST_VOLUME_MM3 or not len(voxels):
        raise InputError(NO_SAC)
    opening = wall.openings[0] if wall.openings else None
    along = fusiform_axis(arteries, wall, voxels) if may_be_fusiform else None
    neck = opening if along is None else None
    parent = parent_diameter(arteries, solid, opening) if opening else None
    values, ends, plane = measure(wall, solid, neck, neck.normal if neck else along, parent)
    return Sac(voxels, centre, "saccular" if along is None else "fusiform", plane, values, ends)
