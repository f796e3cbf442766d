"""How far a sac's wall stands beyond where the wall was in another scan.

Two outlines would differ by wherever each one's neck was drawn. The wall's movement does not: at the neck it is zero.
"""

import numpy as np
from scipy.spatial import KDTree

from ..sacs.lumen import Lumen
from ..sacs.measuring import DIRECTIONS
from ..sacs.surface import Surface, unit
from ..vessels.arteries import Arteries
from ..volume import Array
from ..voxel_set import VoxelSet
from .registration import moved

SURROUNDINGS_MM = 7.0
PATCH_MM = 0.6
"""Movement is averaged over about this distance, so that noise in one voxel is not a bleb."""
STEADY_MM = 0.25


def advance(sac: VoxelSet, own: Arteries, other: Arteries, to_other: Array) -> float:
    """The most, in mm, that the sac is larger in any direction than the same spot of the other scan."""
    reach = float(np.linalg.norm(sac.points - sac.centre, axis=1).max()) + SURROUNDINGS_MM
    step = max(0.3, reach / 40)
    wall = Lumen.around(own, sac.centre, reach, step).without_voids().wall
    lumen = Lumen.around(other, moved(sac.centre, to_other), reach + 1, step).without_voids()
    distance = KDTree(sac.points).query(wall.points, distance_upper_bound=2.5)[0]
    on_sac = distance < 0.9 * own.grid.spacing.max()
    if not on_sac.any() or not len(lumen.wall.points):
        return float(np.ptp(sac.points @ DIRECTIONS, axis=0).max())

    wall = Surface(moved(wall.points, to_other), wall.faces)
    there = _Wall(lumen)
    # The arteries nearby have not grown, so they show what is left of the misalignment, and whether one scan's
    # threshold makes every vessel wider.
    steady = np.flatnonzero(np.isinf(distance))[::3]
    shift, swelling = _misfit(wall.points[steady], wall.normals[steady], there)
    points = wall.points - shift - swelling * wall.normals
    gaps, outward = np.zeros(len(points)), np.zeros_like(points)
    near = np.isfinite(distance)
    gaps[near], outward[near] = there.gaps(points[near])
    steps = max(round(3 * (PATCH_MM / step) ** 2), 1)
    now, then = points[on_sac], (points - wall.smoothed(gaps[:, None] * outward, steps))[on_sac]
    wider = np.ptp(now @ DIRECTIONS, axis=0) - np.ptp(then @ DIRECTIONS, axis=0)
    return float(max(wider.max(), wall.smoothed(gaps, steps)[on_sac].max(), 0.0))


class _Wall:
    def __init__(self, lumen: Lumen) -> None:
        self._lumen = lumen
        self._points = KDTree(lumen.wall.points, balanced_tree=False)

    def gaps(self, points: Array) -> tuple[Array, Array]:
        """Each point's distance outside the wall, and the direction in which it is taken."""
        distances, rows = self._points.query(points)
        offsets, normals = points - self._lumen.wall.points[rows], self._lumen.wall.normals[rows]
        side = np.where(self._lumen.at(points) > 0.5, -1.0, 1.0)
        outward = np.where((distances < 2 * self._lumen.step)[:, None], normals, side[:, None] * unit(offsets))
        return (offsets * outward).sum(axis=1), outward


def _misfit(points: Array, normals: Array, there: _Wall) -> tuple[Array, float]:
    """The shift, and the movement along the normals, that best explain the gaps."""
    design, fitted = np.column_stack([normals, np.ones(len(points))]), np.zeros(4)
    for _ in range(4):
        gaps = there.gaps(points - fitted[:3] - fitted[3] * normals)[0]
        weighted = design.T / (1 + (gaps / STEADY_MM) ** 2) ** 2
        fitted += np.linalg.solve(weighted @ design + 10 * np.eye(4), weighted @ gaps)
    return fitted[:3], float(fitted[3])
