"""What tells a sac's wall from an artery's. No feature changes when the scene is turned, mirrored or scaled."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ..volume import Array
from .estimate import Estimate
from .lumen import Lumen, along_axes, gaussian_rows
from .surface import unit

BLURS_IN_RADII = (0.15, 0.3, 0.6)
FAR_RADII = 2.3


def wall_features(lumen: Lumen, estimate: Estimate) -> Array:
    """One row for each point of the lumen's wall."""
    wall, radius = lumen.wall, estimate.radius
    normals = unit(wall.smoothed(wall.normals, 1))
    offsets = (wall.points - estimate.centre) / radius
    distance = np.linalg.norm(offsets, axis=1)
    outward, axis = unit(offsets), unit(estimate.lean)
    facing = _dot(normals, outward)
    sight = _filled(lumen, estimate.centre + offsets * radius * np.linspace(0.3, 0.9, 6)[:, None, None]).mean(axis=0)
    behind = _filled(lumen, wall.points - normals * radius * np.linspace(0.15, 2.4, 16)[:, None, None])
    thickness = np.minimum.accumulate(behind).mean(axis=0)
    ahead = _filled(lumen, wall.points + normals * radius * np.linspace(0.2, 0.8, 4)[:, None, None]).mean(axis=0)

    dome = (facing > 0.8) & (sight == 1) & (distance < 1.3)
    apex = np.linalg.norm(offsets - axis, axis=1) + 1 - sight
    exits = distance > FAR_RADII
    exits[wall.border] = True
    walks = [
        np.minimum(dijkstra(wall.lengths, indices=np.flatnonzero(start), min_only=True) / radius, 5) / 2
        for start in (dome, apex == apex.min(), exits)
    ]
    columns = [
        distance,
        np.sqrt(_dot(offsets @ np.linalg.inv(estimate.spread), offsets)),
        offsets @ axis,
        normals @ axis,
        facing,
        sight,
        thickness,
        ahead,
        *walks,
        np.full(len(offsets), np.linalg.norm(estimate.lean)),
        np.full(len(offsets), float(estimate.is_first)),
    ]
    for blur in BLURS_IN_RADII:
        columns += _shape(lumen, blur * radius, normals, outward, axis)
    own = np.column_stack(columns).astype(np.float32)
    steps = int(np.clip(round(0.3 * (radius / lumen.step) ** 2), 2, 30))
    around = wall.smoothed(own[:, [4, 5, 6, 14, 15, 21, 22]], steps)
    return np.hstack([own, around], dtype=np.float32)


def _dot(first: Array, second: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", first, second))


def _filled(lumen: Lumen, points: Array) -> Array:
    index = np.rint(lumen.grid.to_index(points.reshape(-1, 3))).astype(int)
    flat = np.ravel_multi_index(tuple(index.T), lumen.grid.shape, mode="clip")
    return lumen.inside.ravel()[flat].reshape(points.shape[:-1])


def _shape(lumen: Lumen, blur_mm: float, normals: Array, outward: Array, axis: Array) -> list[Array]:
    """The value, bends and slope of the blurred lumen at the wall: convex on a dome, a saddle at a neck."""
    sigma = blur_mm / lumen.step
    stride = max(1.0, sigma / 2)
    rows = [
        gaussian_rows(np.arange(-2, size / stride + 2) * stride, size, max(sigma, 0.7)) for size in lumen.grid.shape
    ]
    blurred = along_axes(lumen.field, rows)
    index = lumen.grid.to_index(lumen.wall.points) / stride + 2
    nearest = np.rint(index).astype(int)
    flat = np.ravel_multi_index(tuple(nearest.T), blurred.shape)
    jumps = np.array([blurred.shape[1] * blurred.shape[2], blurred.shape[2], 1])

    def beside(jump: int) -> Array:
        return np.asarray(blurred.ravel()[flat + jump])

    value = beside(0)
    slope = np.column_stack([(beside(jump) - beside(-jump)) / 2 for jump in jumps])
    bend = np.empty((len(flat), 3, 3))
    for row, first in enumerate(jumps):
        bend[:, row, row] = beside(first) + beside(-first) - 2 * value
        for column, second in enumerate(jumps[:row]):
            twist = beside(first + second) + beside(-first - second) - beside(first - second) - beside(second - first)
            bend[:, row, column] = bend[:, column, row] = twist / 4
    rest = index - nearest
    change = np.einsum("nij,nj->ni", bend, rest)
    value, slope = value + _dot(slope + change / 2, rest), (slope + change) * (sigma / stride)
    bend *= (sigma / stride) ** 2

    to_array_axes = lumen.grid.affine[:3, :3] / lumen.step
    normals, outward, axis = normals @ to_array_axes, outward @ to_array_axes, axis @ to_array_axes
    bent_normals = np.einsum("nij,nj->ni", bend, normals)
    across = _dot(bent_normals, normals)
    mean = (np.einsum("nii->n", bend) - across) / 2
    squares = np.einsum("nij,nij->n", bend, bend) - 2 * _dot(bent_normals, bent_normals) + across**2
    half_gap = np.sqrt(np.maximum(squares / 2 - mean**2, 0))
    along_wall = slope - normals * _dot(slope, normals)[:, None]
    return [
        4 * (value - 0.5),
        10 * (mean + half_gap),
        10 * (mean - half_gap),
        10 * across,
        4 * _dot(slope, normals),
        10 * _dot(along_wall, outward),
        10 * along_wall @ axis,
    ]
