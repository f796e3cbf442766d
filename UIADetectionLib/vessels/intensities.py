"""A scan without its padding, and the few intensities that describe it, from a sample."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..errors import InputError
from ..volume import Array, Box, Grid, Volume
from ..voxel_set import VoxelSet

SAMPLE_SIZE = 150_000
THINNEST_CONTENT_MM = 12.0
NO_SIGNAL = "The scan is empty: its voxels all have the same value."


@dataclass(frozen=True, eq=False)
class Content:
    """The part of a scan inside any blank borders, with NaN and padding values set to the darkest real value."""

    voxels: Array
    grid: Grid
    box: Box
    """Where it lies in the scan."""

    def at(self, voxels: VoxelSet) -> Array:
        return np.asarray(self.voxels.take(voxels.flat), np.float32)

    def around(self, voxels: VoxelSet, offsets: Array) -> Iterator[Array]:
        """For each offset in turn, the intensity that far from each voxel. The scan's edge is repeated."""
        shape, reach = np.array(self.grid.shape), np.abs(offsets).max(axis=0)
        strides = np.array([shape[1] * shape[2], shape[2], 1])
        at_edge = np.zeros(len(voxels), bool)
        for along, size, margin in zip(voxels.index.T, shape, reach, strict=True):
            at_edge |= (along < margin) | (along >= size - margin)
        edge = np.flatnonzero(at_edge)
        edge_index = voxels.index[edge]
        for offset in offsets:
            flat = voxels.flat + offset @ strides
            flat[edge] = np.ravel_multi_index(tuple((edge_index + offset).T), self.grid.shape, mode="clip")
            yield self.voxels.take(flat)

    def brighter_than(self, limit: Array, step: Array) -> VoxelSet:
        """The voxels above the limit of their cell of `step` voxels: the one pass over the whole scan."""
        voxels, found = self.voxels, []
        if voxels.dtype.kind in "iu":  # Comparing in the scan's own type is several times quicker.
            kind = np.iinfo(voxels.dtype)
            limit = np.clip(np.floor(limit.astype(float)), kind.min, min(kind.max, 2**53)).astype(voxels.dtype)
        for start, plane in zip(range(0, len(voxels), step[0]), limit, strict=True):
            plane = plane.repeat(step[2], 1)[:, : voxels.shape[2]].repeat(step[1], 0)[: voxels.shape[1]]
            found.append(np.flatnonzero(voxels[start : start + step[0]] > plane) + start * plane.size)
        return VoxelSet(self.grid, np.concatenate(found))

    def padding(self, grid: Grid) -> Array:
        """The slices of the whole scan that lie before it, and after it, along each axis."""
        return np.array([(part.start, size - part.stop) for part, size in zip(self.box, grid.shape, strict=True)]).T

    def placed(self, voxels: VoxelSet, grid: Grid) -> VoxelSet:
        """Voxels of this content, on the grid of the whole scan."""
        if grid.shape == self.grid.shape:
            return VoxelSet(grid, voxels.flat)
        index = voxels.index + [part.start for part in self.box]
        return VoxelSet.from_index(index, grid)


@dataclass(frozen=True)
class Levels:
    darkest: float
    tissue: float
    spread: float
    """The standard deviation of tissue: noise and texture together."""
    brightest: float
    """The level of the brightest 0.2% of the scan, or of its brightest 1 ml if that is less."""

    @property
    def contrast(self) -> float:
        return self.brightest - self.tissue

    @property
    def signal(self) -> float:
        """How far tissue stands above air."""
        return self.tissue - self.darkest

    @property
    def is_blanked(self) -> bool:
        """True where everything but the vessels was set to one value."""
        return self.tissue == self.darkest


def sampled(voxels: Array, size: int = SAMPLE_SIZE) -> Array:
    """About `size` voxels on a regular lattice, as a view."""
    step = max(round((voxels.size / size) ** (1 / 3)), 1)
    return voxels[tuple(slice(min(step, length) // 2, None, step) for length in voxels.shape)]


def _is_blank(face: Array) -> bool:
    first = face.flat[0]
    return all((part == first).all() or not np.isfinite(part).any() for part in (face[::8, ::8], face))


def content_box(volume: Volume) -> Box:
    """The box left when faces of one value are peeled off, so that added borders shift no sample."""
    whole = tuple(slice(0, size) for size in volume.grid.shape)
    bounds = [[0, size] for size in volume.grid.shape]
    peeled = True
    while peeled:
        peeled = False
        for axis, end in product(range(3), range(2)):
            faces = np.moveaxis(volume.voxels[tuple(slice(*pair) for pair in bounds)], axis, 0)[:: 1 - 2 * end]
            count = next((number for number, face in enumerate(faces) if not _is_blank(face)), len(faces))
            bounds[axis][end] += count * (1 - 2 * end)
            peeled |= count > 0
            if count and np.diff(bounds[axis]) * volume.grid.spacing[axis] < THINNEST_CONTENT_MM:
                return whole  # The blank is the background of one vessel, or all there is.
    return tuple(slice(*pair) for pair in bounds)


def without_padding(voxels: Array) -> Array:
    """The voxels with NaN, infinities and any out-of-range value that fills the corners set to the darkest value."""
    sample = sampled(voxels)
    real = sample[np.isfinite(sample)]
    if not real.size:
        raise InputError(NO_SIGNAL)
    corners, counts = np.unique(voxels[np.ix_(*[[0, -1]] * 3)], return_counts=True)
    corner = corners[counts.argmax()]
    others = real[real != corner]
    padded = False
    if counts.max() >= 2 and real.size / 4 < others.size < real.size:
        low, high = np.percentile(others, [0.01, 99.99])
        padded = not low - 0.15 * (high - low) <= corner <= high + 0.15 * (high - low)
    if not padded and (voxels.dtype.kind != "f" or np.isfinite([voxels.min(), voxels.max()]).all()):
        return voxels
    cleaned, darkest = voxels.copy(), np.percentile(others if padded else real, 0.1, method="lower")
    for plane in cleaned:
        plane[~np.isfinite(plane) | (padded & (plane == corner))] = darkest
    return cleaned


def content_of(volume: Volume) -> Content:
    box = content_box(volume)
    return Content(np.ascontiguousarray(without_padding(volume.voxels[box])), volume.grid.cropped(box), box)


def top_level(sample: Array, volume_mm3: float, tissue: float) -> float:
    """The intensity of the large arteries among a sample of this much space, if they are its brightest part."""
    share = min(0.002, 1000 / volume_mm3)
    usual, rare = np.quantile(sample, [1 - share, 1 - share / 8])
    return float(max(usual, (tissue + rare) / 2))  # A crop may hold less artery than that share.


def levels_of(sample: Array, grid: Grid) -> Levels:
    """The levels of a lattice sample that covers the grid."""
    sample = sample.astype(np.float32)
    if sample.min() == sample.max():
        raise InputError(NO_SIGNAL)
    darkest = float(np.quantile(sample, 0.002))
    # The middle of a head, or of a part of one, is mostly brain, however much air lies around it.
    middle = sample[tuple(slice(size // 6, size - size // 6) for size in sample.shape)]
    rough = float(np.quantile(middle, 0.6)) - darkest
    tissue = middle[np.abs(middle - darkest - rough) <= 0.6 * rough]
    median, upper = np.quantile(tissue, [0.5, 0.75]) if tissue.size else (darkest, darkest)
    brightest = top_level(sample, np.prod(grid.shape) * grid.voxel_volume, float(median))
    return Levels(darkest, float(median), float(upper - median) / 0.674, brightest)
