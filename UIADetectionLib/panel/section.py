"""What the parts of the panel are built from. In PythonQt a property is a value: `label.text`, never `label.text()`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ctk
import qt
import slicer

from ..findings import Finding
from ..review.case import Case
from ..scene.workspace import Workspace

Widget = Any

# Each sets its own text colour too, so that it reads the same in Slicer's light and dark styles.
_BANNER = "color: #1a1a1a; padding: 5px; border-radius: 3px; background: "
ERROR, WARNING, GOOD, NEUTRAL = (_BANNER + colour for colour in ("#ffc9c4", "#ffe9b0", "#c8efcf", "#e2eaf3"))


class Section:
    """A part of the panel. It draws itself from the workspace in `refresh`, and decides nothing."""

    needs_case = True

    def __init__(self, workspace: Workspace, title: str | None = None, collapsed: bool = True) -> None:
        self.workspace, self.display = workspace, workspace.display
        self.keys: dict[str, Widget] = {}
        """The button that each key presses."""
        self._refreshing = False
        self._folds = title is not None
        self.widget = ctk.ctkCollapsibleButton() if title else qt.QWidget()
        self.layout = qt.QVBoxLayout(self.widget)
        self.layout.setSpacing(4)
        if title:
            self.widget.text, self.widget.collapsedHeight, self.widget.collapsed = title, 0, collapsed
            self.widget.connect("contentsCollapsed(bool)", lambda: self.update())
        else:
            self.layout.setContentsMargins(0, 0, 0, 0)

    @property
    def case(self) -> Case:
        assert self.workspace.case
        return self.workspace.case

    @property
    def finding(self) -> Finding:
        assert self.display.selected
        return self.display.selected

    def refresh(self) -> None:
        raise NotImplementedError

    def update(self) -> None:
        available = bool(self.workspace.case) or not self.needs_case
        self.widget.visible = available
        if available and not (self._folds and self.widget.collapsed):
            with self._quiet():
                self.refresh()

    def on(self, sender: Widget, signature: str, action: Callable[[], object]) -> None:
        """Run an action for the reader's own changes, and not for those of `refresh`."""

        def slot() -> None:
            if not self._refreshing:
                self.workspace.attempt(action)

        sender.connect(signature, slot)

    def button(self, text: str, tip: str, action: Callable[[], object], key: str = "", toggles: bool = False) -> Widget:
        button = qt.QPushButton(f"{text} ({key})" if key else text)
        button.toolTip, button.checkable = tip, toggles
        button.focusPolicy = qt.Qt.TabFocus
        button.minimumWidth = qt.QFontMetrics(button.font).width(button.text) + 14
        self.on(button, "clicked()", action)
        if key:
            self.keys[key] = button
        return button

    def row(self, *parts: Widget | str, stretch: Widget | None = None) -> Widget:
        """Widgets and captions side by side."""
        holder = qt.QWidget()
        layout = qt.QHBoxLayout(holder)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        for part in parts:
            if isinstance(part, str):
                layout.addWidget(qt.QLabel(part), 0)
            else:
                layout.addWidget(part, int(stretch is None or part is stretch))
        self.layout.addWidget(holder)
        return holder

    def label(self, style: str = "") -> Widget:
        """Wrapped plain text, so that no name or note is taken for markup."""
        label = qt.QLabel()
        label.textFormat, label.wordWrap, label.styleSheet = qt.Qt.PlainText, True, style
        label.textInteractionFlags = qt.Qt.TextSelectableByMouse
        label.minimumWidth = 1  # Else one long path or name widens the whole panel.
        self.layout.addWidget(label)
        return label

    @contextmanager
    def _quiet(self) -> Iterator[None]:
        was, self._refreshing = self._refreshing, True
        try:
            yield
        finally:
            self._refreshing = was


@contextmanager
def wait_cursor() -> Iterator[None]:
    """Slicer's own runs the event loop, which would let a key press in halfway through an action."""
    qt.QApplication.setOverrideCursor(qt.QCursor(qt.Qt.WaitCursor))
    try:
        yield
    finally:
        qt.QApplication.restoreOverrideCursor()


def show_text(label: Widget, text: str | None) -> None:
    """A label takes no room without text."""
    label.text, label.visible = text or "", bool(text)


def slider(low: int, high: int, tip: str) -> Widget:
    widget = qt.QSlider(qt.Qt.Horizontal)
    widget.minimum, widget.maximum, widget.toolTip = low, high, tip
    return widget


def volume_selector(nothing: str) -> Widget:
    selector = slicer.qMRMLNodeComboBox()
    selector.nodeTypes = ["vtkMRMLScalarVolumeNode", "vtkMRMLLabelMapVolumeNode"]
    selector.showChildNodeTypes = selector.addEnabled = selector.removeEnabled = False
    selector.noneEnabled, selector.noneDisplay = True, nothing
    selector.setMRMLScene(slicer.mrmlScene)
    return selector
