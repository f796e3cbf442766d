"""What the workspace borrows from the desktop application."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path

import qt
import slicer

from ..files import terminology
from ..findings import Finding
from ..resources import resource
from ..scene.exports import Exports
from ..scene.workspace import Host, Workspace
from .packages import ensure_packages
from .process import PythonProcess


@cache
def shared_workspace() -> Workspace:
    """One for the panel and every logic object, since two would overwrite each other's reviews."""
    slicer.modules.terminologies.logic().LoadTerminologyFromFile(str(resource(terminology.RESOURCE)))
    workspace = Workspace(slicer.mrmlScene, Host(PythonProcess, _later, ensure_packages, _prefer_folder))
    slicer.app.connect("aboutToQuit()", workspace.cancel)
    return workspace


def exports(workspace: Workspace) -> Exports:
    return Exports(workspace, lambda uid: slicer.app.dicomDatabase().fileForInstance(uid))


def open_segment_editor(workspace: Workspace, finding: Finding) -> None:
    assert workspace.current
    workspace.display.overlays = True
    workspace.display.redraw()
    slicer.util.selectModule("SegmentEditor")
    editor = slicer.util.getModuleWidget("SegmentEditor").editor
    editor.setSegmentationNode(workspace.current.findings_node)
    editor.setSourceVolumeNode(workspace.volume_node)
    editor.setCurrentSegmentID(finding.id)
    settings = editor.mrmlSegmentEditorNode()
    settings.SetOverwriteMode(settings.OverwriteNone)  # Painting one finding must not change its neighbour.


def choose_folder(title: str) -> Path | None:
    return _path(qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), title))


def choose_file(title: str, kinds: str) -> Path | None:
    return _path(qt.QFileDialog.getOpenFileName(slicer.util.mainWindow(), title, "", kinds))


def choose_new_file(title: str, name: str, kinds: str) -> Path | None:
    return _path(qt.QFileDialog.getSaveFileName(slicer.util.mainWindow(), title, name, kinds))


def _path(name: str) -> Path | None:
    return Path(name) if name else None


def _later(callback: Callable[[], None]) -> None:
    """Not behind a dialog, which may be waiting in the middle of the very action that the callback would repeat."""

    def call() -> None:
        qt.QTimer.singleShot(100, call) if qt.QApplication.activeModalWidget() else callback()

    qt.QTimer.singleShot(0, call)


def _prefer_folder(question: str) -> bool:
    box = qt.QMessageBox(slicer.util.mainWindow())
    box.windowTitle, box.textFormat, box.text = "UIADetection", qt.Qt.PlainText, question
    box.addButton("Use the scene's", qt.QMessageBox.RejectRole)
    box.addButton("Use the folder's", qt.QMessageBox.AcceptRole)
    box.exec_()
    box.deleteLater()
    return bool(box.buttonRole(box.clickedButton()) == qt.QMessageBox.AcceptRole)
