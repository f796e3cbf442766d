"""A procedural TOF slab of a head, with a circle of Willis and three known aneurysms."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from ..volume import Array, Box, Grid, Volume
from ..voxel_set import VoxelSet
from .shapes import blended, cone_distance, dome_distance, inflow_brightness, occupancy

Course = tuple[tuple[float, float], list[tuple[float, float, float]]]

# A radius at each end, and LPS points between. The left arteries are mirrored to give the right.
_LEFT_ARTERIES: dict[str, Course] = {
    "carotid": (
        (2.3, 1.7),
        [(24, 8, -46), (24, 6, -33), (19, 0, -28), (13, -3, -24), (12, -3, -17), (12, -9, -14), (12, -15, -12)]
        + [(11, -16, -6.5), (11, -11, -3.5), (13, -7, -1), (14, -6, 4)],
    ),
    "M1": ((1.5, 1.3), [(14, -6, 4), (21, -7, 5), (29, -8, 4), (35, -7, 5)]),
    "upper M2": ((1.1, 0.7), [(35, -7, 5), (37, -11, 11), (40, -11, 20), (43, -4, 28), (42, 2, 38)]),
    "lower M2": ((1.1, 0.7), [(35, -7, 5), (38, 0, 4), (43, 10, 10), (44, 22, 19), (47, 35, 24)]),
    "ACA": ((1.2, 0.8), [(14, -6, 4), (8, -9, 5), (2.8, -13, 7), (2.6, -16, 14), (2.6, -25, 22), (2.4, -26, 38)]),
    "PCom": ((0.65, 0.65), [(12, -9, -2.3), (10.5, -2, -1), (9, 4, 2), (8, 8.4, 3.5)]),
    "PCA": ((1.2, 0.7), [(0, 9, 2), (6, 8, 3.5), (12, 10, 3), (17, 19, 3), (16, 32, 7), (11, 48, 14)]),
    "SCA": ((0.65, 0.5), [(0, 8, -2), (8, 9, -2), (14, 16, -3), (15, 27, -2)]),
    "vertebral": ((1.4, 1.4), [(14, 25, -46), (9, 20, -35), (0, 13, -25)]),
}
_MIDLINE_ARTERIES: dict[str, Course] = {
    "basilar": ((1.7, 1.5), [(0, 13, -25), (1, 9, -15), (0, 8, -6), (0, 9, 2)]),
    "ACom": ((0.8, 0.8), [(-2.8, -13, 7), (0, -13.4, 7), (2.8, -13, 7)]),
}
_SLAB_LOW, _SLAB_HIGH = np.array([-70.0, -75, -40]), np.array([70.0, 90, 34])
_HEAD_CENTRE, _HEAD_HALF_AXES = np.array([0.0, 7, 0]), np.array([67.0, 80, 85])
# From the head's centre outwards: where each layer ends, and its signal.
_LAYERS = {"brain": (0.86, 190), "skull": (0.93, 50), "scalp fat": (0.98, 430), "skin": (1.0, 210)}
_BLOOD, _NOISE = 850, 20


@dataclass(frozen=True, eq=False)
class Aneurysm:
    centre: Array
    diameter_mm: float
    site: str


@dataclass(frozen=True, eq=False)
class Phantom:
    volume: Volume
    arteries: VoxelSet
    aneurysms: tuple[Aneurysm, ...]


_ANEURYSMS = (
    Aneurysm(np.array([39.0, -8.6, 3.6]), 7.0, "left MCA"),
    Aneurysm(np.array([-15.1, -9.6, -4.4]), 5.5, "right supraclinoid ICA"),
    Aneurysm(np.array([0.0, 8.8, 5.4]), 5.0, "basilar tip"),
)


def head_phantom(spacing: float = 0.5, seed: int = 0) -> Phantom:
    """The phantom at an isotropic voxel size in mm. The seed changes only the noise."""
    grid = Grid.aligned(((_SLAB_HIGH - _SLAB_LOW) / spacing)[::-1], spacing, _SLAB_LOW)
    distance = np.full(grid.shape, 9, np.float32)
    brightness = np.zeros(grid.shape, np.float32)
    for start, end, radius in _artery_pieces():
        box, points = _surroundings(grid, (start + end) / 2, radius + 3)
        piece = cone_distance(points, _column(start), _column(end), radius, radius)
        brightness[box][piece < distance[box]] = inflow_brightness(radius, 0.65)
        distance[box] = np.minimum(distance[box], piece)
    for aneurysm in _ANEURYSMS:
        box, points = _surroundings(grid, aneurysm.centre, aneurysm.diameter_mm / 2 + 2)
        dome = dome_distance(points, _column(aneurysm.centre), np.zeros(3), aneurysm.diameter_mm / 2, 1.0)
        brightness[box][dome < distance[box]] = 0.75
        distance[box] = blended(distance[box], dome, 0.6)

    signal = _tissue(grid)
    near = distance < 2 * spacing
    signal[near] += occupancy(distance[near], 1.5 * spacing) * brightness[near] * (_BLOOD - signal[near])
    signal += _NOISE * np.random.default_rng(seed).standard_normal(grid.shape, np.float32)
    volume = Volume.standard(np.abs(signal).astype(np.int16), grid.affine)
    return Phantom(volume, VoxelSet.from_dense(distance < 0, grid), _ANEURYSMS)


def _artery_pieces() -> Iterator[tuple[Array, Array, float]]:
    """Straight pieces about a millimetre long: start, end and radius."""
    courses = [
        (radii, np.array(points) * (side, 1, 1)) for side in (1, -1) for radii, points in _LEFT_ARTERIES.values()
    ]
    courses += [(radii, np.array(points)) for radii, points in _MIDLINE_ARTERIES.values()]
    for radii, points in courses:
        along = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
        smooth = CubicSpline(along, points, bc_type="natural")(np.linspace(0, along[-1], int(along[-1]) + 2))
        yield from zip(smooth[:-1], smooth[1:], np.linspace(*radii, len(smooth) - 1), strict=True)


def _tissue(grid: Grid) -> Array:
    offsets = (_SLAB_LOW - _HEAD_CENTRE)[::-1]
    squares = [
        ((offset + np.arange(size, dtype=np.float32) * np.float32(step)) / half_axis).astype(np.float32) ** 2
        for offset, size, step, half_axis in zip(offsets, grid.shape, grid.spacing, _HEAD_HALF_AXES[::-1], strict=True)
    ]
    depth = squares[0][:, None, None] + squares[1][:, None] + squares[2]
    signal = np.zeros(grid.shape, np.float32)
    for extent, level in reversed(_LAYERS.values()):
        signal[depth < extent**2] = level
    return signal


def _surroundings(grid: Grid, point: Array, reach_mm: float) -> tuple[Box, Array]:
    box = grid.box_around(point, reach_mm)
    return box, np.moveaxis(grid.to_lps(np.moveaxis(np.mgrid[box], 0, -1)), -1, 0)


def _column(vector: Array) -> Array:
    return vector[:, None, None, None]
