"""Why the detector decided as it did: the histogram, the regression, and the wall coloured by its departure."""

from __future__ import annotations

import numpy as np
from scipy.spatial import KDTree
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy

from ..analysis import Analysis
from ..morphometry.fit import outlier_limit
from ..morphometry.residuals import Residuals
from ..parameters import Sensitivity
from ..vessels.segment import Histogram
from ..volume import Array
from . import layouts
from .geometry import to_lps
from .nodes import Node, Scratch
from .surfaces import wall_surface

DEPARTURE = "Departure (SD)"
DEPARTURE_RANGE = (0.0, 4.0)
MOST_POINTS = 4000
_GREY, _BLUE, _RED, _GREEN = (0.6, 0.6, 0.6), (0.15, 0.4, 0.8), (0.85, 0.2, 0.15), (0.2, 0.6, 0.3)

Series = tuple[Array, Array, tuple[float, float, float], bool]
"""x, y, colour, and whether the points are joined."""


def draw_plots(scratch: Scratch, analysis: Analysis | None, sensitivity: Sensitivity | None) -> None:
    histogram, residuals = (analysis.histogram, analysis.residuals) if analysis else (None, None)
    _draw_chart(
        scratch,
        layouts.HISTOGRAM,
        ("Intensities" if histogram else "No histogram was taken", "Intensity", "ln (voxels)"),
        _histogram_series(histogram) if histogram else {},
    )
    _draw_chart(
        scratch,
        layouts.REGRESSION,
        ("Distance from the centreline" if residuals else "No regression was fitted", "Predicted (mm)", "d_c (mm)"),
        _regression_series(residuals, sensitivity) if residuals and sensitivity else {},
    )


def draw_departure(scratch: Scratch, analysis: Analysis) -> None:
    if not (residuals := analysis.residuals):
        return
    surface = wall_surface(analysis.arteries)
    points = to_lps(vtk_to_numpy(surface.GetPoints().GetData()))
    nearest = KDTree(residuals.voxels.points, balanced_tree=False).query(points)[1]
    values = numpy_to_vtk(residuals.departure[nearest].astype(np.float32), deep=True)
    values.SetName(DEPARTURE)
    surface.GetPointData().SetScalars(values)
    node = scratch.node(DEPARTURE, "vtkMRMLModelNode", lambda node: _prepare_model(scratch, node))
    node.SetAndObserveMesh(surface)
    node.SetDisplayVisibility(True)


def _histogram_series(histogram: Histogram) -> dict[str, Series]:
    x, y, curves = histogram.centres, np.log(np.maximum(histogram.counts, 1)), histogram.curves
    names = ("Tissue", "Vessels", "Bone")
    return {
        "Voxels": (x, y, _GREY, False),
        **{
            name: (x, curve, colour, True)
            for name, curve, colour in zip(names, curves, (_GREEN, _BLUE, _GREY), strict=False)
        },
        "Fit": (x, curves.sum(axis=0), (0, 0, 0), True),
        f"Threshold {histogram.threshold:.4g}": (np.full(2, histogram.threshold), np.array([0, y.max()]), _RED, True),
    }


def _regression_series(residuals: Residuals, sensitivity: Sensitivity) -> dict[str, Series]:
    outlying = residuals.departure > outlier_limit(sensitivity.e_out)
    series = {}
    for name, rows, colour in (("Vessel voxels", ~outlying, _GREY), ("Beyond E_out", outlying, _RED)):
        chosen = np.flatnonzero(rows)[:: rows.sum() // MOST_POINTS + 1]
        series[name] = (residuals.predicted[chosen], residuals.centre_distance[chosen], colour, False)
    span = np.array([0, residuals.predicted.max()])
    return series | {"Regression": (span, span, _BLUE, True)}


def _draw_chart(scratch: Scratch, name: str, titles: tuple[str, str, str], series: dict[str, Series]) -> None:
    chart = scratch.node(name, "vtkMRMLPlotChartNode")
    chart.SetTitle(titles[0])
    chart.SetXAxisTitle(titles[1])
    chart.SetYAxisTitle(titles[2])
    chart.RemoveAllPlotSeriesNodeIDs()
    for row, (label, (x, y, colour, joined)) in enumerate(series.items()):
        table = scratch.node(f"{name} table {row}", "vtkMRMLTableNode")
        table.RemoveAllColumns()
        for column, values in (("x", x), ("y", y)):
            array = numpy_to_vtk(np.asarray(values, float), deep=True)
            array.SetName(column)
            table.GetTable().AddColumn(array)
        plot = scratch.node(f"{name} series {row}", "vtkMRMLPlotSeriesNode")
        plot.SetName(label)
        plot.SetPlotType(plot.PlotTypeScatter)
        plot.SetAndObserveTableNodeID(table.GetID())
        plot.SetXColumnName("x")
        plot.SetYColumnName("y")
        plot.SetColor(colour)
        plot.SetLineStyle(plot.LineStyleSolid if joined else plot.LineStyleNone)
        plot.SetMarkerStyle(plot.MarkerStyleNone if joined else plot.MarkerStyleCircle)
        plot.SetMarkerSize(6 if len(x) < 200 else 2)
        chart.AddAndObservePlotSeriesNodeID(plot.GetID())
    if view := scratch.scene.GetSingletonNode(name, "vtkMRMLPlotViewNode"):
        view.SetPlotChartNodeID(chart.GetID())


def _prepare_model(scratch: Scratch, node: Node) -> None:
    display = node.GetDisplayNode()
    display.AddViewNodeID(layouts.SURFACE_VIEW)
    display.SetActiveScalarName(DEPARTURE)
    display.SetAndObserveColorNodeID(scratch.node(f"{DEPARTURE} colours", "vtkMRMLProceduralColorNode", _ramp).GetID())
    display.SetScalarRangeFlag(display.UseManualScalarRange)
    display.SetScalarRange(DEPARTURE_RANGE)
    display.SetScalarVisibility(True)


def _ramp(node: Node) -> None:
    for value, colour in enumerate(
        [(0.45, 0.6, 0.85), (0.8, 0.8, 0.8), (1, 0.85, 0.3), (1, 0.5, 0.1), (0.9, 0.1, 0.1)]
    ):
        node.GetColorTransferFunction().AddRGBPoint(value, *colour)
