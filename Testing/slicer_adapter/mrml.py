"""A real MRML scene with the logic that the desktop application attaches to it."""

import atexit
import tempfile

import slicer
import slicer.util
from vtkmodules.vtkCommonCore import vtkCollection

_MODULES = {
    "Colors": slicer.vtkMRMLColorLogic,
    "Cameras": slicer.vtkSlicerCamerasModuleLogic,
    "Markups": slicer.vtkSlicerMarkupsLogic,
    "Plots": slicer.vtkSlicerPlotsLogic,
    "Segmentations": slicer.vtkSlicerSegmentationsModuleLogic,
    "SubjectHierarchy": slicer.vtkSlicerSubjectHierarchyModuleLogic,
    "VolumeRendering": slicer.vtkSlicerVolumeRenderingLogic,
    "Volumes": slicer.vtkSlicerVolumesLogic,
}


class Core:
    def __init__(self):
        self.scene = slicer.vtkMRMLScene()
        self._cache = tempfile.TemporaryDirectory()
        self._managers = cache, files = slicer.vtkCacheManager(), slicer.vtkDataIOManager()
        cache.SetRemoteCacheDirectory(self._cache.name)
        files.SetCacheManager(cache)
        self.scene.SetCacheManager(cache)
        self.scene.SetDataIOManager(files)
        slicer.vtkMRMLSliceNode.AddDefaultSliceOrientationPresets(self.scene, True)

        self.logic = slicer.vtkSlicerApplicationLogic()
        self.logic.SetMRMLScene(self.scene)
        self.logic.SetSliceLogics(vtkCollection())
        self.logic.SetViewLogics(vtkCollection())
        self.modules = {name: logic_class() for name, logic_class in _MODULES.items()}
        for name, logic in self.modules.items():
            logic.SetMRMLApplicationLogic(self.logic)
            logic.SetMRMLScene(self.scene)
            self.logic.SetModuleLogic(name, logic)
        self.modules["Colors"].AddDefaultColorNodes()
        self.layout = slicer.vtkMRMLLayoutLogic()
        self.layout.SetMRMLScene(self.scene)
        resolve = slicer.vtkMRMLSubjectHierarchyNode.ResolveSubjectHierarchy
        for event in (self.scene.EndCloseEvent, self.scene.EndImportEvent):
            self.scene.AddObserver(event, lambda scene, _: resolve(scene))
        # A scene that is being destroyed closes itself, and its observers would crash on it.
        atexit.register(self.scene.RemoveObservers, self.scene.EndCloseEvent)
