"""A rough idea of a sac, in a few numbers. Each pass of the isolation starts from one and gives a better one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..vessels.arteries import Arteries
from ..volume import Array
from .lumen import Lumen
from .surface import Surface

NO_SAC = "No sac stands out from the artery at this point; click nearer the dome, or give a neck plane or an outline."
SMALLEST_RADIUS_MM = 0.8
REACH_RADII = 3.0
STEPS_PER_RADIUS = 7.0
STEPS_MM = 0.125 * 2 ** (np.arange(6) / 2)


def step_for(radius: float) -> float:
    """One of a few fixed resolutions, so that estimates that are near each other see the very same wall."""
    return float(STEPS_MM[np.abs(np.log(STEPS_MM * STEPS_PER_RADIUS / max(radius, SMALLEST_RADIUS_MM))).argmin()])


@dataclass(frozen=True, eq=False)
class Estimate:
    centre: Array
    radius: float
    lean: Array
    """Points at the dome. The longer it is, up to 1, the more open the sac."""
    spread: Array
    """3 x 3 second moments of the wall, in units that make a ball's the identity."""
    is_first: bool = False

    @classmethod
    def from_seed(cls, arteries: Arteries, seed: Array) -> Estimate:
        """The largest ball inside the arteries that holds the seed."""
        centre, depth = _largest_ball(arteries, seed, 12.0)
        if not 2.5 < depth < 7:
            centre, depth = _largest_ball(arteries, seed, 5.0 if depth <= 2.5 else 32.0)
        radius = max(1.15 * depth, SMALLEST_RADIUS_MM)
        return cls(centre, radius, (seed - centre) / radius, np.eye(3), is_first=True)

    @classmethod
    def from_wall(cls, wall: Surface) -> Estimate:
        area = wall.areas.sum()
        centre = wall.closed.solid[1]
        offsets = wall.points - centre
        moments = 3 * (offsets.T * wall.areas) @ offsets / area
        radius = max(float(np.sqrt(np.trace(moments) / 3)), SMALLEST_RADIUS_MM)
        return cls(centre, radius, wall.face_vectors.sum(axis=0) / area, moments / radius**2 + 0.01 * np.eye(3))

    def lumen(self, arteries: Arteries) -> Lumen:
        reach = min(REACH_RADII * self.radius, 1.8 * self.radius + 8)
        return Lumen.around(arteries, self.centre, reach, step_for(self.radius)).without_voids().joined_to(self.centre)


def _largest_ball(arteries: Arteries, seed: Array, reach: float) -> tuple[Array, float]:
    lumen = Lumen.around(arteries, seed, reach, reach / 16).without_voids()
    if lumen.inside.all():
        return seed, reach
    points = lumen.grid.to_lps(np.argwhere(lumen.inside))
    depths = ndimage.distance_transform_edt(lumen.inside)[lumen.inside] * lumen.step
    holding = np.linalg.norm(points - seed, axis=1) <= depths + 0.3 * lumen.step
    if not holding.any():
        return seed, 0.0
    best = np.argmax(depths * holding)
    return points[best], float(depths[best])
