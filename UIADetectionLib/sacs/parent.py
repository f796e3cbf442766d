"""The calibre of the artery that a sac sits on."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ..vessels.arteries import Arteries
from ..volume import Array
from .filling import voxels_inside
from .lumen import Lumen
from .measuring import length
from .surface import Opening, Surface, unit

BEYOND_RIM_MM = (2.0, 3.0, 4.0)
WIDEST_ARTERY_MM = 7.0


def parent_diameter(arteries: Arteries, solid: Surface, opening: Opening) -> Array | None:
    """The end points of a diameter of the widest artery that leads to the opening, or None if none is in the scan."""
    reach = opening.diameter / 2 + max(BEYOND_RIM_MM) + WIDEST_ARTERY_MM / 2
    lumen = Lumen.around(arteries, opening.centre, reach, max(0.4, reach / 24))
    outside_sac = lumen.inside & ~voxels_inside(solid, lumen.grid).dense()
    labels = ndimage.label(outside_sac)[0][outside_sac]
    points = lumen.grid.to_lps(np.argwhere(outside_sac))
    if not len(points) or not len(lumen.wall.points):
        return None
    below = opening.centre - opening.normal * lumen.step
    points = points[labels == labels[np.linalg.norm(points - below, axis=1).argmin()]]
    wall = KDTree(lumen.wall.points, balanced_tree=False)
    beyond = np.linalg.norm(points - opening.centre, axis=1) - opening.diameter / 2
    shells = [points[np.abs(beyond - distance) < lumen.step / 2] for distance in BEYOND_RIM_MM]
    found = sorted(
        (_widest_ball(wall, shell, opening.centre, lumen.step) for shell in shells if len(shell)), key=length
    )
    return found[(len(found) - 1) // 2] if found else None


def _widest_ball(wall: KDTree, shell: Array, origin: Array, step: float) -> Array:
    """A diameter of the largest ball with its centre on the shell around `origin`."""
    centre = shell[wall.query(shell)[0].argmax()]
    distance = np.linalg.norm(centre - origin)
    for stride in (step / 2, step / 4, step / 8):
        tried = origin + distance * unit(centre + stride * (np.indices((3, 3, 3)).reshape(3, -1).T - 1) - origin)
        centre = tried[wall.query(tried)[0].argmax()]
    nearest = wall.data[wall.query(centre)[1]]
    return np.array([nearest, 2 * centre - nearest])
