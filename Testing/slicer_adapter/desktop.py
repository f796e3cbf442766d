"""The parts of desktop Slicer that `slicer-core` lacks, with the signatures that they have in Slicer 5.12."""

import importlib.util
import os
import sys
import tempfile
import unittest
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from types import ModuleType, SimpleNamespace

import slicer
from packaging.requirements import Requirement

from Testing.slicer_adapter.mrml import Core
from Testing.slicer_adapter.views import LayoutManager

ROOT = Path(__file__).resolve().parents[2]
PANEL_SIZE = (480, 860)


def _module(name, **members):
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(members)
    if name.startswith("slicer."):
        setattr(slicer, name.removeprefix("slicer."), module)
    return module


class ScriptedLoadableModule:
    def __init__(self, parent):
        self.parent = parent


class ScriptedLoadableModuleWidget:
    def __init__(self, parent):
        self.parent, self.layout = parent, parent.layout()

    def setup(self):
        pass


class ScriptedLoadableModuleLogic:
    pass


class ScriptedLoadableModuleTest(unittest.TestCase):
    def delayDisplay(self, message, requestedDelay=None, msec=None):
        pass


def _load_requirements(path):
    return [Requirement(line) for line in Path(path).read_text().splitlines() if line and not line.startswith("#")]


def _pip_check(req):
    try:
        return all(version(each.name) in each.specifier for each in req)
    except PackageNotFoundError:
        return False


def _pip_ensure(requirements, constraints=None, requester=None):
    raise RuntimeError("User declined package installation")


class _SegmentEditor:
    def __init__(self, scene):
        self._scene = scene

    def mrmlSegmentEditorNode(self):
        kind = "vtkMRMLSegmentEditorNode"
        return self._scene.GetFirstNodeByClass(kind) or self._scene.AddNewNodeByClass(kind)

    def setSegmentationNode(self, node):
        self.mrmlSegmentEditorNode().SetAndObserveSegmentationNode(node)

    def setSourceVolumeNode(self, node):
        self.mrmlSegmentEditorNode().SetAndObserveSourceVolumeNode(node)

    def setCurrentSegmentID(self, segmentID):
        self.mrmlSegmentEditorNode().SetSelectedSegmentID(segmentID)


class Desktop:
    """One main window with the module's panel, and the views beside it. Use `start`, as a process has room for one."""

    def __init__(self, module_folder):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        qt = sys.modules.get("qt") or sys.modules.setdefault("qt", importlib.import_module(f"{__package__}.strict_qt"))
        from Testing.slicer_adapter import widgets

        self.qt, self.application = qt, qt.QApplication.instance() or qt.QApplication(["Slicer"])
        self._home = tempfile.TemporaryDirectory()
        qt.QSettings.setDefaultFormat(qt.QSettings.IniFormat)
        qt.QSettings.setPath(qt.QSettings.IniFormat, qt.QSettings.UserScope, self._home.name)
        qt.QApplication.setStyle("Fusion")
        qt.QApplication.setFont(qt.QFont("Liberation Sans", 9))
        self._add_launcher()

        self.core = Core()
        self.scene = self.core.scene
        self.core.layout.GetLayoutNode().SetViewArrangement(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)
        self.views = LayoutManager(self.core)
        self.window = qt.QWidget()
        qt.QVBoxLayout(self.window).setContentsMargins(6, 6, 6, 6)
        self.sample_data, self.dicom_files, self._signals = {}, {}, {}
        self._lend(widgets)

        sys.path.insert(0, str(module_folder))
        specification = importlib.util.spec_from_file_location("UIADetection", module_folder / "UIADetection.py")
        self.script = importlib.util.module_from_spec(specification)
        specification.loader.exec_module(self.script)
        self.module = self.script.UIADetection(SimpleNamespace())
        self.emit("startupCompleted()")
        self.widget = None

    def open_module(self):
        """A new panel, in place of any earlier one."""
        if self.widget:
            self.widget.cleanup()
            self.widget.panel.widget.setParent(None)
        self.widget = self.script.UIADetectionWidget(self.window)
        self.widget.setup()
        self.window.resize(*PANEL_SIZE)
        self.window.show()
        self.qt.QApplication.setActiveWindow(self.window)
        self.select_module("UIADetection")
        self.settle()
        return self.widget.panel

    def select_module(self, module):
        self.selected_module = module
        self.widget.enter() if module == "UIADetection" else self.widget.exit()

    def emit(self, signature):
        for slot in self._signals.get(signature, ()):
            slot()

    def type(self, keys):
        """Into whichever widget has the focus."""
        for key in keys:
            self.qt.press_key(self.qt.QApplication.focusWidget() or self.window, key)
            self.settle()

    def settle(self):
        """Run what waits for the event loop."""
        for _ in range(4):
            self.qt.QApplication.processEvents()

    def _add_launcher(self):
        """Like the real PythonSlicer, it runs Python as its own child."""
        launcher = Path(self._home.name) / "PythonSlicer"
        launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
        launcher.chmod(0o755)
        os.environ["PATH"] = f"{self._home.name}{os.pathsep}{os.environ['PATH']}"

    def _lend(self, widgets):
        slicer.mrmlScene, slicer.qMRMLNodeComboBox = self.scene, widgets.qMRMLNodeComboBox
        slicer.app = SimpleNamespace(
            connect=lambda signature, slot: self._signals.setdefault(signature, []).append(slot),
            dicomDatabase=lambda: SimpleNamespace(fileForInstance=lambda uid: self.dicom_files.get(uid, "")),
            applicationLogic=lambda: self.core.logic,
        )
        self.terminologies = slicer.vtkSlicerTerminologiesModuleLogic()
        slicer.modules = SimpleNamespace(terminologies=SimpleNamespace(logic=lambda: self.terminologies))
        slicer.util.mainWindow = lambda: self.window
        slicer.util.selectModule = self.select_module
        slicer.util.getModuleWidget = {"SegmentEditor": SimpleNamespace(editor=_SegmentEditor(self.scene))}.__getitem__
        _module("ctk", ctkCollapsibleButton=widgets.ctkCollapsibleButton)
        _module("slicer.packaging", load_requirements=_load_requirements, pip_check=_pip_check, pip_ensure=_pip_ensure)
        bases = {name: value for name, value in globals().items() if name.startswith("ScriptedLoadableModule")}
        _module("slicer.ScriptedLoadableModule", **bases)
        _module("SampleData", SampleDataLogic=SimpleNamespace(registerCustomSampleDataSource=self._register_sample))

    def _register_sample(self, category, sampleName, uris, nodeNames, thumbnailFileName, customDownloader):
        assert isinstance(uris, str | list), "Slicer takes the length of uris"
        self.sample_data[sampleName] = SimpleNamespace(thumbnail=thumbnailFileName, load=lambda: customDownloader(self))


@cache
def start(module_folder=ROOT / "UIADetection"):
    return Desktop(module_folder)
