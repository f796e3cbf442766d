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
BESIDE_MM = 1.5
LEAST_MARKED_SHARE = 0.4
LEAST_DILATATION = 1.15
LEAST_ASPECT_RATIO = 0.2
EDGE_MM = 0.75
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
    sac = _measured(arteries, wall, wall.closed, voxels_inside(wall.closed, arteries.grid), neck is None)
    if neck is None and not (_is_at(sac.voxels, seed, marked) and _stands_out(sac)):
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


def _is_at(voxels: VoxelSet, seed: Array, marked: VoxelSet | None) -> bool:
    """False for a sac that was found beside the click or the mark, which would pass a wrong place off as theirs."""
    if np.linalg.norm(voxels.points - seed, axis=1).min() <= BESIDE_MM:
        return True
    return marked is not None and bool(voxels.holds(marked.points).mean() >= LEAST_MARKED_SHARE)


def _stands_out(sac: Sac) -> bool:
    """False for the outside of a bend, and for a stretch of artery that is no wider than the rest."""
    sizes = sac.measurements
    if sac.shape == "fusiform":
        return (sizes["width_mm"] or 0) >= LEAST_DILATATION * (sizes["parent_diameter_mm"] or 0)
    return sac.neck is None or (sizes["aspect_ratio"] or 0) >= LEAST_ASPECT_RATIO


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
        raise InputError("What was outlined here is too small or too thin to measure.")
    opening = wall.openings[0] if wall.openings else None
    along = fusiform_axis(arteries, wall, voxels) if may_be_fusiform else None
    neck = opening if along is None else None
    parent = parent_diameter(arteries, solid, opening) if opening else None
    values, ends, plane = measure(wall, solid, neck, neck.normal if neck else along, parent)
    values["at_scan_edge"] = _at_edge(arteries, solid.points)
    return Sac(voxels, centre, "saccular" if along is None else "fusiform", plane, values, ends)


def _at_edge(arteries: Arteries, points: Array) -> bool:
    grid = arteries.grid
    index, (before, after) = grid.to_index(points), arteries.padding + EDGE_MM / grid.spacing - 0.5
    return bool(((index < before) | (index > np.array(grid.shape) - 1 - after)).any())
