"""Resampling a volume through a transform that is not linear."""

from __future__ import annotations

from itertools import product

import numpy as np
from vtkmodules.vtkCommonTransforms import vtkGeneralTransform
from vtkmodules.vtkFiltersHybrid import vtkGridTransform, vtkTransformToGrid
from vtkmodules.vtkImagingCore import vtkImageReslice

from ..volume import Array, Grid
from .geometry import extent_of, ijk_to_ras, plain_image, to_lps, to_ras, voxels_of
from .nodes import Node

# Inverting a warp is slow, so it is sampled. Every slice is, since uneven slice spacing changes from one to the next.
WARP_SAMPLING_IJK = np.array([4, 4, 1])


def warped_lattice(grid: Grid, parent: Node) -> tuple[Array, Array]:
    """Indices spread through a grid, and the LPS points that the transform takes them to."""
    to_world = vtkGeneralTransform()
    parent.GetTransformToWorld(to_world)
    lattice = np.array(list(product(*[np.linspace(0, size - 1, 7) for size in grid.shape])))
    return lattice, to_lps([to_world.TransformPoint(point) for point in to_ras(grid.to_lps(lattice))])


def warped(voxels: Array, grid: Grid, parent: Node) -> tuple[Array, Grid]:
    target = _grid_after(grid, parent)
    from_world, to_source, source_matrix = vtkGeneralTransform(), vtkGeneralTransform(), ijk_to_ras(grid)
    parent.GetTransformFromWorld(from_world)
    source_matrix.Invert()
    to_source.PostMultiply()
    for step in (ijk_to_ras(target), from_world, source_matrix):
        to_source.Concatenate(step)

    last = np.array(target.shape[::-1]) - 1
    sampler = vtkTransformToGrid()
    sampler.SetInput(to_source)
    sampler.SetGridSpacing(WARP_SAMPLING_IJK.tolist())
    sampler.SetGridExtent(np.column_stack([0 * last, -(-last // WARP_SAMPLING_IJK)]).ravel().tolist())
    sampler.Update()
    sampled = vtkGridTransform()
    sampled.SetDisplacementGridData(sampler.GetOutput())

    reslice = vtkImageReslice()
    reslice.SetInputData(plain_image(voxels))
    reslice.SetResliceTransform(sampled)
    reslice.SetInterpolationModeToLinear()
    reslice.SetBackgroundLevel(float(np.nanmin(voxels)))
    reslice.SetOutputOrigin(0, 0, 0)
    reslice.SetOutputSpacing(1, 1, 1)
    reslice.SetOutputExtent(extent_of(target))
    reslice.Update()
    return voxels_of(reslice.GetOutput()), target


def _grid_after(grid: Grid, parent: Node) -> Grid:
    """A grid with square axes that covers the warped scan and follows its rows and slices as nearly as one can."""
    lattice, moved = warped_lattice(grid, parent)
    fit = np.linalg.lstsq(np.column_stack([lattice, np.ones(len(lattice))]), moved)[0].T
    directions, lengths = np.linalg.qr(fit[:, 2::-1])
    affine = np.eye(4)
    affine[:3, :3], affine[:3, 3] = (directions * np.diag(lengths))[:, ::-1], fit[:, 3]
    squared = Grid(grid.shape, affine)
    reached = squared.to_index(moved).round(1)
    low, high = np.floor(reached.min(axis=0)).astype(int), np.ceil(reached.max(axis=0)).astype(int)
    return squared.cropped(
        tuple(slice(first, last + 1) for first, last in zip(low.tolist(), high.tolist(), strict=True))
    )
