"""Between the library's LPS arrays and Slicer's RAS objects."""

from __future__ import annotations

from typing import Any

import numpy as np
import slicer
from numpy.typing import ArrayLike
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkCommonMath import vtkMatrix4x4

from ..volume import Array, Grid

_FLIP = np.array([-1.0, -1.0, 1.0, 1.0])
_REVERSED_AXES = [2, 1, 0, 3]


def to_ras(lps: ArrayLike) -> Array:
    """Points or directions."""
    return np.asarray(lps) * _FLIP[:3]


def to_lps(ras: ArrayLike) -> Array:
    return to_ras(ras)


def ras_points(lps: ArrayLike) -> Any:
    points = vtkPoints()
    points.SetData(numpy_to_vtk(to_ras(lps).reshape(-1, 3), deep=True))
    return points


def ijk_to_ras(grid: Grid) -> Any:
    matrix = vtkMatrix4x4()
    matrix.DeepCopy((_FLIP[:, None] * grid.affine[:, _REVERSED_AXES]).ravel().tolist())
    return matrix


def extent_of(grid: Grid) -> tuple[int, ...]:
    return tuple(end for size in grid.shape[::-1] for end in (0, size - 1))


def voxels_of(image: Any) -> Array:
    """A view of a VTK image's voxels, indexed [k, j, i]."""
    return np.asarray(vtk_to_numpy(image.GetPointData().GetScalars())).reshape(image.GetDimensions()[::-1])


def grid_from(matrix: Any, extent: tuple[int, ...]) -> Grid:
    """The grid of a VTK extent under an IJK-to-RAS matrix."""
    affine = (_FLIP[:, None] * np.reshape(matrix.GetData(), (4, 4)))[:, _REVERSED_AXES]
    affine[:3, 3] += affine[:3, :3] @ extent[4::-2]
    return Grid(tuple(extent[axis + 1] - extent[axis] + 1 for axis in (4, 2, 0)), affine)


def plain_image(voxels: Array) -> Any:
    """An image in index space, as volume nodes hold them. It shares the voxels' memory where it can."""
    image = vtkImageData()
    image.SetDimensions(voxels.shape[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(voxels.ravel()))
    return image


def oriented_image(voxels: Array, grid: Grid, start: ArrayLike) -> Any:
    """A vtkOrientedImageData of a copy of the voxels, which are the part of `grid` from index `start` on."""
    image = slicer.vtkOrientedImageData()
    first = np.asarray(start)[::-1]
    image.SetExtent(np.column_stack([first, first + voxels.shape[::-1] - 1]).ravel().tolist())
    image.SetImageToWorldMatrix(ijk_to_ras(grid))
    image.GetPointData().SetScalars(numpy_to_vtk(voxels.ravel(), deep=True))
    return image
