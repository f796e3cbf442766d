"""Tells a dilatation that the artery runs through from a sac that sits on it."""

import numpy as np

from ..vessels.arteries import Arteries
from ..volume import Array
from ..voxel_set import VoxelSet
from .measuring import DIRECTIONS
from .surface import Opening, Surface, unit

LEAST_OPENING_RATIO = 0.55
LEAST_STRAIGHTNESS = 0.2
MOST_ECCENTRICITY = 0.7


def fusiform_axis(arteries: Arteries, wall: Surface, voxels: VoxelSet) -> Array | None:
    """The direction from inlet to outlet, where an artery enters at one end and a like one leaves at the other."""
    if len(wall.openings) < 2:
        return None
    (inlet, outlet), centre = wall.openings[:2], voxels.centre
    axis = unit(outlet.centre - inlet.centre)
    radius = np.linalg.norm(np.cross(wall.points - centre, axis), axis=1).max()
    alike = outlet.diameter >= LEAST_OPENING_RATIO * inlet.diameter
    opposed = min(inlet.normal @ axis, -outlet.normal @ axis) >= LEAST_STRAIGHTNESS
    around = np.linalg.norm(np.cross(centre - inlet.centre, axis)) <= MOST_ECCENTRICITY * radius
    through = all(_is_tube(arteries, voxels, opening) for opening in (inlet, outlet))
    return axis if alike and opposed and around and through else None


def _is_tube(arteries: Arteries, sac: VoxelSet, opening: Opening) -> bool:
    """True where one vessel leads away from the opening. Beyond a neck, or a touch, one runs off to both sides."""
    points = opening.centre + np.vstack([DIRECTIONS.T, -DIRECTIONS.T]) * max(1.3 * opening.diameter, 2.0)
    exits = unit(points[arteries.mask.holds(points) & ~sac.holds(points)] - opening.centre)
    exits = exits[exits @ opening.normal < 0.3]
    return bool(len(exits) and np.linalg.norm(exits.mean(axis=0)) > 0.85)
