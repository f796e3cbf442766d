"""From voxels as they were stored to a `Volume`: checked, cleaned, and on axes at right angles."""

from __future__ import annotations

from itertools import product

import numpy as np

from ...volume import Array, Grid, Modality, Volume
from .intensities import cleaned
from .limits import check_geometry, checked_shape

# Axes are squared without resampling if that moves no voxel by more than this share of its size.
NEGLIGIBLE_SHIFT = 0.25
DEFAULT_SPACING = (
    "The voxels are exactly 1 mm and the origin is zero, which is what converters write when they have lost the "
    "geometry; check sizes and sides against the original scan."
)


def prepared_volume(
    voxels: Array, affine: Array, modality: Modality | None = None, warnings: tuple[str, ...] = (), mask: bool = False
) -> Volume:
    """The volume to analyse, for voxels whose index [k, j, i] the affine takes to LPS mm."""
    checked_shape(voxels.shape[::-1])
    check_geometry(affine)
    voxels, grid = cleaned(voxels, mask), Grid(voxels.shape, affine)
    if (grid.spacing == 1).all() and not affine[:3, 3].any():
        warnings += (DEFAULT_SPACING,)
    directions = affine[:3, :3] / grid.spacing
    skew = np.abs(directions.T @ directions - np.eye(3)).max()
    if skew > 1e-5:
        squared = _squared(grid)
        corners = np.array(list(product(*[(0, size - 1) for size in grid.shape])))
        reached = squared.to_index(grid.to_lps(corners))
        if np.abs(reached - corners).max() > NEGLIGIBLE_SHIFT:
            low, high = np.floor(reached.min(axis=0) + 1e-3), np.ceil(reached.max(axis=0) - 1e-3)
            squared = squared.cropped(tuple(slice(int(a), int(b) + 1) for a, b in zip(low, high, strict=True)))
            checked_shape(squared.shape[::-1])
            voxels = _resampled(voxels, grid, squared, mask)
            tilt = np.degrees(np.arcsin(skew))
            warnings += (f"The slices are tilted by {tilt:.1f} degrees, so the scan was resampled onto square axes.",)
        grid = squared
    return Volume.standard(voxels, grid.affine, modality, warnings)


def _squared(grid: Grid) -> Grid:
    """The grid with the same centre, rows and slice planes whose axes are at right angles."""
    directions, lengths = np.linalg.qr(grid.affine[:3, 2::-1])
    affine = np.eye(4)
    affine[:3, :3] = (directions * np.diag(lengths))[:, ::-1]
    middle = (np.array(grid.shape) - 1) / 2
    affine[:3, 3] = grid.to_lps(middle) - affine[:3, :3] @ middle
    return Grid(grid.shape, affine)


def _resampled(voxels: Array, grid: Grid, target: Grid, mask: bool) -> Array:
    from scipy import ndimage  # Few scans are tilted, and listing a cohort should not wait for scipy.

    # Rounding keeps the outermost slices from falling just outside the source.
    to_source = np.round(grid.inverse @ target.affine, 9)
    outside = 0 if mask else float(voxels.min())
    return np.asarray(
        ndimage.affine_transform(voxels, to_source, output_shape=target.shape, order=0 if mask else 1, cval=outside)
    )
