"""Walls as surfaces, from the fill levels: smoother and quicker than Slicer's conversion of a label map."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import ndimage
from vtkmodules.vtkCommonTransforms import vtkTransform
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D, vtkTriangleMeshPointNormals, vtkWindowedSincPolyDataFilter
from vtkmodules.vtkFiltersGeneral import vtkTransformPolyDataFilter

from ..vessels.arteries import WALL, Arteries
from ..volume import Array, Grid
from ..voxel_set import VoxelSet
from .geometry import ijk_to_ras, plain_image

NAME = "UIADetection wall"
# About a tenth of a voxel outside the wall, so that a finding lies over the arteries and not in them.
FINDING_LEVEL = WALL - 28


def wall_surface(arteries: Arteries) -> Any:
    box = arteries.mask.bounds(1)
    return _surface(arteries.band.dense(box, arteries.fill), WALL - 0.5, arteries.grid.cropped(box), arteries.is_binary)


def finding_surface(arteries: Arteries, outline: VoxelSet) -> Any:
    """The wall over an outline. Where the two disagree, as in a dim sac or at the neck, the outline decides."""
    box = outline.bounds(2)
    inside, fill = outline.dense(box), arteries.band.dense(box, arteries.fill)
    beside = ndimage.binary_dilation(inside) & (fill < WALL)
    levels = np.where(inside, np.where(fill < WALL, 255, fill), fill * beside).astype(np.uint8)
    return _surface(levels, FINDING_LEVEL, outline.grid.cropped(box), arteries.is_binary)


def _surface(levels: Array, level: float, grid: Grid, is_binary: bool) -> Any:
    contour = vtkFlyingEdges3D()
    contour.SetValue(0, level)
    contour.ComputeNormalsOff()
    contour.ComputeScalarsOff()
    surface = _filtered(contour, plain_image(levels))
    if is_binary:
        smoothing = vtkWindowedSincPolyDataFilter()
        smoothing.SetPassBand(0.1)
        smoothing.NormalizeCoordinatesOn()
        surface = _filtered(smoothing, surface)
    placing, to_ras = vtkTransformPolyDataFilter(), vtkTransform()
    to_ras.SetMatrix(ijk_to_ras(grid))
    placing.SetTransform(to_ras)
    surface = _filtered(placing, _filtered(vtkTriangleMeshPointNormals(), surface))
    surface.SetObjectName(NAME)
    return surface


def _filtered(algorithm: Any, data: Any) -> Any:
    algorithm.SetInputData(data)
    algorithm.Update()
    return algorithm.GetOutput()
