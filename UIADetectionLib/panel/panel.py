"""The module's panel: its sections, its keys, and following what Slicer shows."""

from __future__ import annotations

from functools import partial

import qt
import slicer

from .. import RESEARCH_NOTICE
from ..scene import views
from ..scene.nodes import Observers
from ..scene.workspace import Workspace
from .advanced import Advanced
from .candidates import Candidates
from .diagnostics import Diagnostics
from .exporting import Exporting
from .growth import Growth
from .header import Header
from .measuring import Measuring
from .risk import Risk
from .scan import Scan
from .section import Widget
from .signing import Signing
from .tuning import Tuning
from .verdict import Judging
from .viewing import Viewing


class Panel:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self._entered = workspace, False
        self.header, self.scan = Header(workspace), Scan(workspace, self._detect)
        self.candidates, self.judging, self.viewing = Candidates(workspace), Judging(workspace), Viewing(workspace)
        self.signing, self.tuning, self.measuring = Signing(workspace), Tuning(workspace), Measuring(workspace)
        self.risk, self.growth, self.exporting = Risk(workspace), Growth(workspace), Exporting(workspace)
        self.diagnostics, self.advanced = Diagnostics(workspace, self._detect_with), Advanced(workspace)
        self._sections = [
            *(self.header, self.scan, self.candidates, self.viewing, self.judging, self.signing, self.tuning),
            *(self.measuring, self.risk, self.growth, self.exporting, self.diagnostics, self.advanced),
        ]
        self.widget = self._assembled()
        self.shortcuts = {
            key: self._shortcut(key, button) for section in self._sections for key, button in section.keys.items()
        }

        workspace.on_change.append(self.update)
        self._watching, scene = Observers(), workspace.scene
        for composite in views.slice_composites(scene):
            self._watching.add(composite, "ModifiedEvent", lambda: workspace.host.later(self._follow_views))
        mouse = scene.GetNodeByID("vtkMRMLInteractionNodeSingleton")
        self._watching.add(mouse, mouse.InteractionModeChangedEvent, lambda: workspace.host.later(self.update))
        self.update()

    def update(self) -> None:
        for section in self._sections:
            section.update()

    def enter(self) -> None:
        self._set_entered(True)
        self._follow_views()
        self.update()

    def exit(self) -> None:
        self._set_entered(False)
        self.viewing.stop()
        self.workspace.attempt(self.workspace.display.markups.end_click)

    def close(self) -> None:
        self.exit()
        self.workspace.cancel()
        self.workspace.on_change.remove(self.update)
        self._watching.clear()

    def _assembled(self) -> Widget:
        body = qt.QWidget()
        column = qt.QVBoxLayout(body)
        column.setContentsMargins(0, 0, 0, 0)
        for section in self._sections[1:]:
            column.addWidget(section.widget)
        column.addStretch(1)
        notice = qt.QLabel(RESEARCH_NOTICE)
        notice.wordWrap, notice.styleSheet = True, "color: gray"
        column.addWidget(notice)
        scroller = qt.QScrollArea()
        scroller.widgetResizable, scroller.frameShape = True, qt.QFrame.NoFrame
        scroller.setWidget(body)
        scroller.minimumWidth = body.minimumSizeHint.width() + scroller.verticalScrollBar().sizeHint.width()

        widget = qt.QWidget()
        column = qt.QVBoxLayout(widget)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.header.widget)
        column.addWidget(scroller, 1)
        return widget

    def _shortcut(self, key: str, button: Widget) -> Widget:
        """On the main window, so that it works with the mouse over the views. Text boxes keep their own keys."""
        shortcut = qt.QShortcut(slicer.util.mainWindow() or self.widget)
        shortcut.key, shortcut.autoRepeat, shortcut.enabled = qt.QKeySequence(key), False, False
        shortcut.connect("activated()", partial(_press, button))
        return shortcut

    def _set_entered(self, entered: bool) -> None:
        self._entered = entered
        for shortcut in self.shortcuts.values():
            shortcut.enabled = entered

    def _follow_views(self) -> None:
        """One patient's findings must never lie over another's scan. From other modules, only take them away."""
        workspace = self.workspace
        others = [node for node in views.volumes_in_view(workspace.scene) if node is not workspace.volume_node]
        if others and (self._entered or workspace.volume_node):
            workspace.attempt(lambda: workspace.show(others[0] if self._entered else None))

    def _detect(self) -> None:
        self.workspace.detect(self.workspace.volume_node, self.advanced.parameters, self.advanced.vessel_segment)

    def _detect_with(self, threshold: float) -> None:
        self.advanced.fields["threshold"].value = threshold
        self._detect()


def _press(button: Widget) -> None:
    if button.visible:
        button.click()
