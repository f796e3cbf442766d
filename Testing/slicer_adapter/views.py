"""Slicer's slice and 3D views, drawn offscreen by its own displayable managers."""

import os
from xml.etree import ElementTree

import numpy as np
import slicer
from PIL import Image
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkChartsCore import vtkChartXY
from vtkmodules.vtkInteractionStyle import vtkInteractorStyleUser
from vtkmodules.vtkRenderingCore import (
    vtkActor2D,
    vtkImageMapper,
    vtkRenderer,
    vtkRenderWindow,
    vtkRenderWindowInteractor,
    vtkWindowToImageFilter,
)
from vtkmodules.vtkViewsContext2D import vtkContextView

os.environ.setdefault("VTK_DEFAULT_OPENGL_WINDOW", "vtkEGLRenderWindow")

_EVERYWHERE = ["Markups", "OrientationMarker", "Ruler", "ColorLegend", "LinearTransforms"]
_IN_SLICES = [f"vtkMRML{name}DisplayableManager" for name in ["ModelSlice", *_EVERYWHERE]]
_IN_3D = [f"vtkMRML{name}DisplayableManager" for name in ["Camera", "View", "Model", "VolumeRendering", *_EVERYWHERE]]


class _View:
    def __init__(self, core, node, factory, managers):
        self.renderer, self.window, self.interactor = vtkRenderer(), vtkRenderWindow(), vtkRenderWindowInteractor()
        self.window.SetOffScreenRendering(True)
        self.window.SetMultiSamples(0)
        self.window.AddRenderer(self.renderer)
        self.interactor.SetRenderWindow(self.window)
        factory.SetMRMLApplicationLogic(core.logic)
        for name in managers:
            if not factory.IsDisplayableManagerRegistered(name):
                factory.RegisterDisplayableManager(name)
        self.managers = slicer.vtkMRMLDisplayableManagerGroup()
        self.managers.Initialize(factory, self.renderer)
        self.managers.SetMRMLDisplayableNode(node)

    def resize(self, width, height):
        self.window.SetSize(width, height)


class _SliceView(_View):
    def __init__(self, core, node):
        self.logic = slicer.vtkMRMLSliceLogic()
        self.logic.SetMRMLApplicationLogic(core.logic)
        self.logic.SetMRMLScene(core.scene)
        self.logic.SetSliceNode(node)
        core.logic.GetSliceLogics().AddItem(self.logic)
        factory = slicer.vtkMRMLSliceViewDisplayableManagerFactory.GetInstance()
        super().__init__(core, node, factory, [*_IN_SLICES, "vtkMRMLSegmentationsDisplayableManager2D"])
        self.mapper, self.actor = vtkImageMapper(), vtkActor2D()
        self.mapper.SetColorWindow(255)
        self.mapper.SetColorLevel(127.5)
        self.actor.SetMapper(self.mapper)
        self.actor.GetProperty().SetDisplayLocationToBackground()
        self.renderer.AddViewProp(self.actor)
        self.renderer.GetActiveCamera().ParallelProjectionOn()
        self.mouse = slicer.vtkMRMLSliceViewInteractorStyle()
        self.mouse.SetSliceLogic(self.logic)
        self.mouse.SetDisplayableManagers(self.managers)
        self.interactor.SetInteractorStyle(vtkInteractorStyleUser())
        self.mouse.SetInteractor(self.interactor)

    def drag(self, *ras_points):
        """Press the left button over the first point, move over the others, and let go."""
        to_pixels = np.linalg.inv(slicer.util.arrayFromVTKMatrix(self.logic.GetSliceNode().GetXYToRAS()))
        for step, point in enumerate(ras_points):
            self.interactor.SetEventPosition(*(round(value) for value in (to_pixels @ [*point, 1])[:2]))
            self.interactor.InvokeEvent("MouseMoveEvent")
            if step == 0:
                self.interactor.InvokeEvent("LeftButtonPressEvent")
        self.interactor.InvokeEvent("LeftButtonReleaseEvent")

    def resize(self, width, height):
        super().resize(width, height)
        self.logic.GetLowestVolumeSliceSpacing()  # The desktop's slice controller keeps this cached value fresh.
        self.logic.ResizeSliceNode(width, height)

    def picture(self):
        connection = self.logic.GetImageDataConnection()
        self.mapper.SetInputConnection(connection)
        self.actor.SetVisibility(connection is not None)
        return _grab(self.window)


class _ThreeDView(_View):
    def __init__(self, core, node):
        factory = slicer.vtkMRMLThreeDViewDisplayableManagerFactory.GetInstance()
        super().__init__(core, node, factory, [*_IN_3D, "vtkMRMLSegmentationsDisplayableManager3D"])
        self.renderer.SetUseDepthPeeling(True)

    def picture(self):
        self.renderer.ResetCameraClippingRange()
        return _grab(self.window)


class _PlotView:
    """Slicer's plot widget is Qt, so this draws the same chart node with the VTK chart that the widget uses."""

    def __init__(self, core, node):
        self.node, self.view = node, vtkContextView()
        self.view.GetRenderWindow().SetOffScreenRendering(True)
        self.view.GetRenderWindow().SetMultiSamples(0)

    def resize(self, width, height):
        self.view.GetRenderWindow().SetSize(width, height)

    def picture(self):
        chart, shown = vtkChartXY(), self.node.GetPlotChartNode()
        self.view.GetScene().ClearItems()
        self.view.GetScene().AddItem(chart)
        chart.SetTitle(shown.GetTitle())
        chart.SetShowLegend(shown.GetLegendVisibility())
        chart.GetAxis(1).SetTitle(shown.GetXAxisTitle())
        chart.GetAxis(0).SetTitle(shown.GetYAxisTitle())
        for series in map(shown.GetNthPlotSeriesNode, range(shown.GetNumberOfPlotSeriesNodes())):
            plot = chart.AddPlot(chart.POINTS if series.GetLineStyle() == series.LineStyleNone else chart.LINE)
            plot.SetInputData(series.GetTableNode().GetTable(), series.GetXColumnName(), series.GetYColumnName())
            plot.SetColorF(*series.GetColor())
            plot.SetLabel(series.GetName())
            plot.SetMarkerStyle(series.GetMarkerStyle())
            plot.SetMarkerSize(series.GetMarkerSize())
        return _grab(self.view.GetRenderWindow())


def _grab(window):
    window.Render()
    grabber = vtkWindowToImageFilter(input=window)
    grabber.ReadFrontBufferOff()
    grabber.Update()
    width, height, _ = grabber.GetOutput().GetDimensions()
    return Image.fromarray(
        vtk_to_numpy(grabber.GetOutput().GetPointData().GetScalars()).reshape(height, width, 3)[::-1]
    )


_VIEWS = {"vtkMRMLSliceNode": _SliceView, "vtkMRMLViewNode": _ThreeDView, "vtkMRMLPlotViewNode": _PlotView}


class LayoutManager:
    """Opens a view for each one in the scene's layout, as the desktop does whenever the layout changes."""

    def __init__(self, core, size=(1260, 860)):
        self._core, self._size, self._views, self._boxes = core, size, {}, {}
        self._node = core.layout.GetLayoutNode()
        self._node.AddObserver("ModifiedEvent", lambda *_: self._arrange())
        core.scene.AddObserver(core.scene.EndBatchProcessEvent, lambda *_: self._arrange())
        self._arrange()

    def __getitem__(self, name):
        return self._views[name]

    def picture(self):
        whole = Image.new("RGB", self._size, "#505050")
        for name, box in self._boxes.items():
            whole.paste(self[name].picture(), box)
        return whole

    def _arrange(self):
        if not self._core.scene.IsBatchProcessing():
            self._boxes = {}
            self._place(ElementTree.fromstring(self._node.GetCurrentLayoutDescription()), 0, 0, *self._size)

    def _place(self, element, left, top, width, height):
        if element.tag == "view":
            name, kind = element.get("singletontag"), element.get("class")
            if name not in self._views:
                self._views[name] = _VIEWS[kind](self._core, self._core.scene.GetSingletonNode(name, kind))
            self._views[name].resize(width - 2, height - 2)
            self._boxes[name] = (left + 1, top + 1)
            return
        across = element.get("type") == "horizontal"
        width, height = (width // len(element), height) if across else (width, height // len(element))
        for place, item in enumerate(element):
            self._place(item[0], left + place * width * across, top + place * height * (not across), width, height)
