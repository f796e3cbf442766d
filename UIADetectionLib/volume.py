"""Voxels with their geometry.

Arrays are indexed [k, j, i], as SimpleITK and Slicer hand them over. A `Volume` is always in the standard order: its
axes run as nearly as the acquisition allows towards superior, posterior and left. Points are LPS, lengths are mm.
"""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Box = tuple[slice, ...]
Modality = Literal["mra", "cta", "dsa"]


@dataclass(frozen=True, eq=False)
class Grid:
    """An array's shape, and the 4 x 4 affine that takes an index [k, j, i] to an LPS point."""

    shape: tuple[int, ...]
    affine: Array

    @classmethod
    def aligned(cls, shape: ArrayLike, spacing: ArrayLike, origin: ArrayLike = (0.0, 0.0, 0.0)) -> Grid:
        """A standard-order grid with no tilt. `spacing` is in array order; `origin` is the first voxel's centre."""
        affine = np.eye(4)
        affine[:3, :3] = np.diag(np.broadcast_to(spacing, 3))[::-1]
        affine[:3, 3] = origin
        return cls(tuple(int(size) for size in np.asarray(shape)), affine)

    @cached_property
    def spacing(self) -> Array:
        """Voxel size in array order."""
        return np.linalg.norm(self.affine[:3, :3], axis=0)

    @property
    def voxel_volume(self) -> float:
        return float(abs(np.linalg.det(self.affine[:3, :3])))

    @cached_property
    def inverse(self) -> Array:
        return np.linalg.inv(self.affine)

    def to_lps(self, index: ArrayLike) -> Array:
        return np.asarray(index) @ self.affine[:3, :3].T + self.affine[:3, 3]

    def to_index(self, points: ArrayLike) -> Array:
        """Continuous indices of LPS points."""
        return np.asarray(points) @ self.inverse[:3, :3].T + self.inverse[:3, 3]

    def contains(self, index: Array) -> Array:
        """Which whole-numbered indices lie inside."""
        return np.asarray(((index >= 0) & (index < self.shape)).all(axis=-1))

    def same_as(self, other: Grid) -> bool:
        return self.shape == other.shape and np.allclose(self.affine, other.affine, atol=1e-4)

    def box(self, low: ArrayLike, high: ArrayLike) -> Box:
        """The slices that cover the continuous indices from `low` to `high`, clipped to the grid."""
        start = np.clip(np.floor(low).astype(int), 0, self.shape)
        stop = np.clip(np.ceil(high).astype(int) + 1, start, self.shape)
        return tuple(slice(int(first), int(last)) for first, last in zip(start, stop, strict=True))

    def box_around(self, point: ArrayLike, reach_mm: float) -> Box:
        centre = self.to_index(point)
        return self.box(centre - reach_mm / self.spacing, centre + reach_mm / self.spacing)

    def box_covering(self, other: Grid) -> Box:
        """The part of this grid that another grid's voxels reach."""
        corners = self.to_index(other.to_lps(list(product(*[(-0.5, size - 0.5) for size in other.shape]))))
        return self.box(corners.min(axis=0), corners.max(axis=0))

    def cropped(self, box: Box) -> Grid:
        affine = self.affine.copy()
        affine[:3, 3] = self.to_lps([part.start for part in box])
        return Grid(tuple(part.stop - part.start for part in box), affine)

    def respaced(self, spacing: ArrayLike) -> Grid:
        """A grid with the same axes, centre and extent, and other voxels."""
        step = np.broadcast_to(spacing, 3) / self.spacing
        shape = np.maximum(np.round(self.shape / step), 1).astype(int)
        affine = self.affine.copy()
        affine[:3, :3] *= step
        affine[:3, 3] = self.to_lps((np.array(self.shape) - 1 - (shape - 1) * step) / 2)
        return Grid(tuple(shape.tolist()), affine)


def reordered(voxels: Array, grid: Grid, like: Grid) -> tuple[Array, Grid]:
    """A view of the voxels, with axes swapped and flipped to run as nearly as they can like those of `like`."""
    cosines = (like.affine[:3, :3] / like.spacing).T @ (grid.affine[:3, :3] / grid.spacing)
    order = max(permutations(range(3)), key=lambda axes: np.abs(cosines[range(3), axes]).sum())
    voxels, affine = voxels.transpose(order), grid.affine[:, [*order, 3]].astype(float)
    for axis in np.flatnonzero(cosines[range(3), order] < 0).tolist():
        voxels = np.flip(voxels, axis)
        affine[:3, 3] += affine[:3, axis] * (voxels.shape[axis] - 1)
        affine[:3, axis] *= -1
    return voxels, Grid(voxels.shape, affine)


@dataclass(frozen=True, eq=False)
class Volume:
    """A scan in the standard order. Make one with `Volume.standard`."""

    voxels: Array
    grid: Grid
    source_grid: Grid
    """The same voxels as the input ordered them, so that results can be written back on it."""
    modality: Modality | None = None
    """What the header says, if it says."""
    warnings: tuple[str, ...] = ()

    @classmethod
    def standard(
        cls, voxels: Array, affine: Array, modality: Modality | None = None, warnings: tuple[str, ...] = ()
    ) -> Volume:
        """Reorient, once, voxels whose index [k, j, i] the affine takes to LPS."""
        source_grid = Grid(voxels.shape, affine)
        voxels, grid = reordered(voxels, source_grid, Grid.aligned((1, 1, 1), 1.0))
        return cls(np.ascontiguousarray(voxels), grid, source_grid, modality, warnings)

    @cached_property
    def fingerprint(self) -> str:
        """Tells this scan from others by voxels and geometry, whatever the file's axis order."""
        # The odd offset keeps round figures, such as 0.625, away from where rounding noise would tip them.
        geometry = np.floor(self.grid.affine * 100 + 0.4863).astype(np.int64)
        size = "x".join(map(str, self.grid.shape))
        return f"{size}-{zlib.crc32(geometry.tobytes()):08x}-{zlib.crc32(self.voxels.data):08x}"
