"""The centrelines: the whole tree as one model, and the main arteries as curves with radii, as SlicerVMTK has them."""

from __future__ import annotations

from itertools import zip_longest

import numpy as np
import slicer
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData

from ..analysis import Analysis
from ..anatomy.curves import Curve, main_curves
from .geometry import ras_points
from .layouts import SURFACE_VIEW
from .nodes import Node, Scene, modifying, new_node, remove_node
from .record import Record

COLOUR = (0.55, 0.95, 1.0)
# Markups cost time for each control point, and the model holds every point anyway.
CONTROL_POINT_SPACING_MM = 2.0


def draw_centrelines(record: Record, analysis: Analysis) -> None:
    tree = analysis.tree
    lines, surface = vtkCellArray(), vtkPolyData()
    lines.SetData(2, numpy_to_vtkIdTypeArray(tree.edges.astype(np.int64).ravel(), deep=True))
    surface.SetPoints(ras_points(tree.points))
    surface.SetLines(lines)
    surface.GetPointData().AddArray(_radii(tree.radii))
    record.child("tree", "vtkMRMLModelNode", _prepare_model).SetAndObserveMesh(surface)

    # Curves are slow to add and remove, so a second detection reuses them.
    for curve, node in zip_longest(main_curves(tree, analysis.names), record.children("curve")):
        if not curve:
            remove_node(node)
        elif node:
            _draw_curve(node, curve)
        else:
            record.adopt("curve", _new_curve(record.node.GetScene(), curve))


def _prepare_model(node: Node) -> None:
    node.CreateDefaultDisplayNodes()
    _style(node.GetDisplayNode())


def _style(display: Node) -> None:
    display.SetVisibility(False)
    display.AddViewNodeID(SURFACE_VIEW)
    display.SetColor(COLOUR)
    display.SetSelectedColor(COLOUR)
    display.SetLighting(False)


def _new_curve(scene: Scene, curve: Curve) -> Node:
    """Complete before it enters the scene, where a blank one costs four times as much, being set up in every view."""
    node, display = new_node(scene, "vtkMRMLMarkupsCurveNode", ""), slicer.vtkMRMLMarkupsDisplayNode()
    _style(display)
    display.SetPropertiesLabelVisibility(False)
    display.SetCurveLineSizeMode(display.UseLineDiameter)
    display.SetLineDiameter(0.3)
    node.SetLocked(True)
    node.SetCurveTypeToLinear()
    node.SetNumberOfPointsPerInterpolatingSegment(1)
    _draw_curve(node, curve)
    node.SetAndObserveDisplayNodeID(scene.AddNode(display).GetID())
    return node


def _draw_curve(node: Node, curve: Curve) -> None:
    along = np.r_[0, np.linalg.norm(np.diff(curve.points, axis=0), axis=1).cumsum()]
    stations = np.linspace(0, along[-1], int(along[-1] / CONTROL_POINT_SPACING_MM) + 2)
    rows = np.unique(np.minimum(np.searchsorted(along, stations), len(along) - 1))
    with modifying(node):
        node.SetName(curve.name)
        node.SetControlPointPositionsWorld(ras_points(curve.points[rows]))
        for row in range(len(rows)):
            node.SetNthControlPointVisibility(row, False)
        if (radius := node.GetMeasurement("Radius")) is None:
            radius = slicer.vtkMRMLStaticMeasurement()
            radius.SetName("Radius")
            radius.SetUnits("mm")
            radius.SetPrintFormat("")
            node.AddMeasurement(radius)
        radius.SetControlPointValues(_radii(curve.radii[rows]))


def _radii(radii: np.ndarray) -> Node:
    values = numpy_to_vtk(radii.astype(float), deep=True)
    values.SetName("Radius")
    return values
