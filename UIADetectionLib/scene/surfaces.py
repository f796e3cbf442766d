"""The arteries' wall as a surface."""

from __future__ import annotations

from typing import Any

from vtkmodules.vtkCommonTransforms import vtkTransform
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D, vtkTriangleMeshPointNormals, vtkWindowedSincPolyDataFilter
from vtkmodules.vtkFiltersGeneral import vtkTransformPolyDataFilter

from ..vessels.arteries import WALL, Arteries
from .geometry import ijk_to_ras, plain_image

# Just inside the wall, so that a finding's own surface lies over it and not in it.
_LEVEL = WALL + 25


def wall_surface(arteries: Arteries) -> Any:
    """From the fill levels, which is both smoother and quicker than Slicer's conversion of the whole label map."""
    box = arteries.mask.bounds(1)
    contour = vtkFlyingEdges3D()
    contour.SetValue(0, _LEVEL)
    contour.ComputeNormalsOff()
    contour.ComputeScalarsOff()
    surface = _filtered(contour, plain_image(arteries.band.dense(box, arteries.fill)))
    if arteries.is_binary:
        smoothing = vtkWindowedSincPolyDataFilter()
        smoothing.SetPassBand(0.05)
        smoothing.NormalizeCoordinatesOn()
        surface = _filtered(smoothing, surface)
    normals, placing, to_ras = vtkTriangleMeshPointNormals(), vtkTransformPolyDataFilter(), vtkTransform()
    to_ras.SetMatrix(ijk_to_ras(arteries.grid.cropped(box)))
    placing.SetTransform(to_ras)
    return _filtered(placing, _filtered(normals, surface))


def _filtered(algorithm: Any, data: Any) -> Any:
    algorithm.SetInputData(data)
    algorithm.Update()
    return algorithm.GetOutput()
