"""A small cube of the arteries, resampled so that their wall is smooth and finer than the scan's voxels."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..vessels.arteries import Arteries
from ..volume import Array, Grid
from .surface import Surface
from .voids import voids

MASK_BLUR_VOXELS = 0.9
SCAN_BLUR_VOXELS = 0.65


def gaussian_rows(targets: Array, size: int, sigma: float) -> Array:
    """The matrix that blurs `size` samples and reads them at the continuous indices `targets`."""
    weights = np.exp(-np.minimum(0.5 * ((targets[:, None] - np.arange(size)) / sigma) ** 2, 20))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def along_axes(values: Array, matrices: list[Array]) -> Array:
    """Apply one matrix along each axis."""
    for matrix in matrices:
        values = np.tensordot(values, matrix, axes=(0, 1))
    return values


@dataclass(frozen=True, eq=False)
class Lumen:
    grid: Grid
    """Has cubic voxels, along the scan's axes."""
    field: Array
    """About 1 in blood and 0 in tissue, with the wall at 0.5."""
    blur: float
    """The width of the smoothing, in mm."""

    @classmethod
    def around(cls, arteries: Arteries, centre: Array, reach: float, step: float) -> Lumen:
        """The samples lie on a lattice fixed to the scan, so the wall does not move with `centre`.

        Beyond the scan is tissue, so a sac that its edge cuts is still closed.
        """
        scan = arteries.grid
        strides = step / scan.spacing
        middle = scan.to_index(centre) - arteries.anchor
        first, last = np.ceil((middle - reach / scan.spacing) / strides), (middle + reach / scan.spacing) // strides
        sigmas = np.maximum(MASK_BLUR_VOXELS if arteries.is_binary else SCAN_BLUR_VOXELS, 0.6 * strides)
        corner, counts = arteries.anchor + first * strides, last - first + 1
        starts = np.floor(corner - 4 * sigmas).astype(int)
        stops = np.ceil(corner + (counts - 1) * strides + 4 * sigmas).astype(int) + 1
        box = scan.box(starts, stops - 1)
        matrices = []
        for axis, (start, sigma, part) in enumerate(zip(starts, sigmas, box, strict=True)):
            targets, size = corner[axis] + np.arange(counts[axis]) * strides[axis] - start, stops[axis] - start
            # One Gaussian would shrink whatever is convex. This pair has no second moment, so it does not.
            rows = 2 * gaussian_rows(targets, size, sigma) - gaussian_rows(targets, size, sigma * 2**0.5)
            matrices.append(rows[:, np.arange(part.start, part.stop) - start])
        field = along_axes(arteries.field(box), matrices)
        affine = scan.affine.copy()
        affine[:3, :3] *= strides
        affine[:3, 3] = scan.to_lps(corner)
        return cls(Grid(field.shape, affine), field, float((sigmas * scan.spacing).mean()))

    @property
    def step(self) -> float:
        return float(self.grid.spacing[0])

    @cached_property
    def inside(self) -> Array:
        return self.field > 0.5

    def at(self, points: Array) -> Array:
        """The field at LPS points."""
        index = np.moveaxis(self.grid.to_index(points), -1, 0)
        return np.asarray(ndimage.map_coordinates(self.field, index, order=1, mode="nearest"))

    def joined_to(self, point: Array) -> Lumen:
        """Without the vessels that do not connect, inside the cube, to the one nearest the point."""
        labels, count = ndimage.label(self.inside)
        if count < 2:
            return self
        index = np.argwhere(self.inside)
        kept = labels[tuple(index[((index - self.grid.to_index(point)) ** 2).sum(axis=1).argmin()])]
        return replace(self, field=np.where(self.inside & (labels != kept), np.float32(0), self.field))

    def without_voids(self) -> Lumen:
        hollow = voids(self.inside)
        if not hollow.any():
            return self
        lining = ndimage.binary_dilation(hollow) & self.inside
        return replace(self, field=np.where(hollow | lining, np.float32(1), self.field))

    @cached_property
    def wall(self) -> Surface:
        """Open where vessels leave the cube."""
        from skimage.measure import marching_cubes  # The panel opens results before scikit-image is installed.

        if min(self.grid.shape) < 2 or self.inside.all() or not self.inside.any():
            return Surface(np.empty((0, 3)), np.empty((0, 3), int))
        index, faces, _, _ = marching_cubes(self.field, 0.5)
        mirrored = np.linalg.det(self.grid.affine) < 0
        return Surface(self.grid.to_lps(index), faces if mirrored else faces[:, ::-1])
