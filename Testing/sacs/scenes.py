"""Simulated arteries with a known sac, as signed distances that can be voxelised on any grid."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from UIADetectionLib.sacs.surface import unit
from UIADetectionLib.simulation.shapes import blended, cone_distance, dome_distance, occupancy
from UIADetectionLib.vessels.arteries import Arteries
from UIADetectionLib.volume import Array, Grid
from UIADetectionLib.voxel_set import VoxelSet

Distance = Callable[[Array], Array]
"""Of 3 x N points."""
X, Y, Z = np.eye(3)


@dataclass(frozen=True)
class Scene:
    artery: Distance
    sac: Distance
    centre: Array
    reach: float
    fillet: float = 0.01

    def distance(self, points):
        return blended(self.artery(points), self.sac(points), self.fillet)

    def on_sac(self, points):
        """Which N x 3 points near the wall are nearer the sac's."""
        return self.sac(points.T) < self.artery(points.T)

    def voxelised(self, spacing, turn=(0.0, 0.0, 0.0), graded=False):
        """On a grid turned by the rotation vector `turn`."""
        spacing = np.broadcast_to(spacing, 3)
        shape = np.ceil(2 * self.reach / spacing).astype(int)
        affine = np.eye(4)
        affine[:3, :3] = Rotation.from_rotvec(turn).as_matrix() @ np.diag(spacing)[::-1]
        affine[:3, 3] = self.centre - affine[:3, :3] @ (shape / 2 - 0.37)
        grid = Grid(tuple(shape.tolist()), affine)
        points = grid.to_lps(np.indices(grid.shape).reshape(3, -1).T).T.astype(np.float32, order="C")
        distance = self.distance(points).reshape(grid.shape)
        return arteries_of(occupancy(distance, 1.5 * spacing.mean()) if graded else distance < 0, grid)


def arteries_of(field, grid):
    band = field > 0.01
    return Arteries(VoxelSet.from_dense(band, grid), np.rint(np.clip(field[band], 0, 1) * 255).astype(np.uint8))


def _column(vector):
    return np.asarray(vector, np.float32)[:, None]


def tube(course, radius):
    pieces = [(_column(start), _column(end), float(radius), float(radius)) for start, end in pairwise(course)]
    return lambda points: np.min([cone_distance(points, *piece) for piece in pieces], axis=0)


def dome(centre, radius, axis=Z, elongation=1.0):
    return lambda points: dome_distance(points, _column(centre), _column(axis), float(radius), float(elongation))


def union(*shapes):
    return lambda points: np.min([shape(points) for shape in shapes], axis=0)


def nothing(points):
    return np.full(points.shape[1], 99.0)


def sidewall(radius, artery_radius, height):
    """A ball whose centre is `height` above the axis of a straight artery along X."""
    return Scene(tube([-99 * X, 99 * X], artery_radius), dome(height * Z, radius), height * Z, 1.6 * radius + 7)


def sidewall_lengths(radius, artery_radius, height):
    """The true lengths of `sidewall`, for a ball whose centre is above the whole of its neck."""
    turn = np.linspace(-np.pi, np.pi, 20001)
    across, up = artery_radius * np.sin(turn), artery_radius * np.cos(turn)
    squares = radius**2 - across**2 - (up - height) ** 2
    half = np.column_stack([np.sqrt(np.abs(squares)), across, up])[squares > 0]
    rim = np.vstack([half, half[::-1] * (-1, 1, 1)])
    steps = np.roll(rim, -1, axis=0) - rim
    top = height + radius - np.average(rim[:, 2], weights=np.linalg.norm(steps, axis=1))
    return {
        **dict.fromkeys(("max_diameter_mm", "width_mm", "extent_ap_mm", "extent_tr_mm"), 2 * radius),
        "extent_cc_mm": height + radius - rim[:, 2].min(),
        "neck_max_mm": 2 * np.hypot(*rim.T[:2]).max(),
        "neck_mean_mm": 2 * abs(np.cross(rim, steps)[:, 2].sum()) / np.hypot(*steps.T[:2]).sum(),
        "height_mm": top,
        "dome_distance_mm": top,
        "parent_diameter_mm": 2 * artery_radius,
    }


def bifurcation(radius, artery_radius, height):
    """A ball on a T, whose stem comes up along Z."""
    artery = union(tube([-99 * Z, 0 * Z], artery_radius), tube([-99 * X, 99 * X], artery_radius))
    return Scene(artery, dome(height * Z, radius), height * Z, 1.6 * radius + 7)


def spindle(radius, artery_radius, elongation):
    """A fusiform dilatation around a straight artery along X."""
    artery = tube([-99 * X, 99 * X], artery_radius)
    return Scene(artery, dome(0 * X, radius, X, elongation), 0 * X, elongation * radius + 8)


def random_scene(random):
    """A sidewall or bifurcation sac, a fusiform dilatation or no lesion, among bent and touching vessels."""

    def direction():
        return unit(random.normal(size=3))

    def course(start, heading, step, bend):
        points, pull = [start], direction() * random.uniform(0, bend)
        for stretch in (1, 1, 1, 2, 3, 20):
            points.append(points[-1] + step * stretch * heading)
            heading = unit(heading + pull + 0.2 * bend * direction())
        return points

    kind = random.choice(["sidewall", "bifurcation", "fusiform", "none"], p=[0.42, 0.33, 0.17, 0.08])
    calibre = random.uniform(0.8, 2.4)
    radius = max(calibre * np.exp(random.uniform(-0.9, 1.6)), 0.9)
    bend = random.choice([0, 0.3, 0.6])
    if kind == "bifurcation" or (kind == "none" and random.random() < 0.5):
        vessels = [tube(course(0 * Z, -Z, 1.5 * calibre, bend), calibre)]
        for side in (1, -1):
            heading = unit(side * X + random.uniform(-0.3, 0.7) * Z + 0.3 * direction())
            vessels.append(tube(course(0 * Z, heading, 1.5 * calibre, bend), calibre * random.uniform(0.5, 1)))
    else:
        dip = random.uniform(0, bend) * Z
        vessels = [tube(course(0 * Z, unit(side * X - dip), 1.5 * calibre, bend), calibre) for side in (1, -1)]
    if kind == "none":
        return Scene(union(*vessels), nothing, 0 * Z, 5 * calibre)

    if kind == "fusiform":
        radius, axis, elongation = calibre * random.uniform(1.4, 3.5), X, random.uniform(1.1, 2.4)
        centre = direction() * random.uniform(0, 0.5) * (radius - calibre)
    else:
        axis, elongation = unit(Z + random.uniform(0, 0.6) * direction()), np.exp(random.uniform(-0.2, 0.55))
        lowest = max(-0.1, 1 - 1.3 * calibre / radius)
        centre = 0.9 * calibre * Z + axis * radius * elongation * random.uniform(lowest, 0.95)
    lobes = [dome(centre, radius, axis, elongation)]
    if kind != "fusiform":
        if random.random() < 0.3:
            lobes.append(dome(centre + radius * unit(axis + 0.8 * direction()), radius * random.uniform(0.3, 0.8)))
        if random.random() < 0.3:
            heading = unit(np.cross(axis, direction()) + random.uniform(-0.3, 0.5) * axis)
            start = centre * random.uniform(0.3, 0.9) + heading * radius / 2
            vessels.append(tube(course(start, heading, radius / 2, 0.5), calibre * random.uniform(0.3, 0.55)))
        if random.random() < 0.35:
            side, thickness = unit(np.cross(axis, direction()) + random.uniform(0, 1) * axis), random.uniform(0.5, 1.3)
            touch, heading = centre + side * (radius + thickness * random.uniform(0.3, 1)), np.cross(side, direction())
            vessels.append(tube([touch - 99 * heading, touch + 99 * heading], thickness))
    fillet = random.choice([0.01, random.uniform(0.1, 0.6) * min(radius, calibre)])
    return Scene(union(*vessels), union(*lobes), centre, 2.4 * radius * max(elongation, 1) ** 0.7 + 2, fillet)
