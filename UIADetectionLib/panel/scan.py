"""Choosing the scan: a volume to detect in, or results to open."""

from __future__ import annotations

from collections.abc import Callable

import qt

from ..scene.folders import Worklist
from ..scene.workspace import Workspace
from .application import choose_folder
from .section import WARNING, Section, show_text, volume_selector, wait_cursor


class Scan(Section):
    needs_case = False

    def __init__(self, workspace: Workspace, detect: Callable[[], None]) -> None:
        super().__init__(workspace)
        self.worklist: Worklist | None = None
        self.volume = volume_selector("Choose an angiogram")
        self.on(self.volume, "nodeActivated(vtkMRMLNode*)", lambda: workspace.show(self.volume.currentNode()))
        self.detect = self.button(
            "Detect", "Find candidates in this TOF-MRA, CTA or 3D DSA. Any review is kept.", detect
        )
        self.detect.styleSheet, self.detect.minimumWidth = "font-weight: bold", 80
        self.open = self.button("Open results…", "A folder from uiadetect detect, with one case or many.", self._open)
        self.row(self.volume, self.detect, self.open, stretch=self.volume)

        self.cases = qt.QComboBox()
        self.cases.sizeAdjustPolicy = qt.QComboBox.AdjustToMinimumContentsLengthWithIcon
        self.on(self.cases, "activated(int)", lambda: self._go(self.cases.currentIndex))
        self.previous = self.button("◀", "The previous case.", lambda: self._step(-1))
        self.next = self.button("Next case ▶", "The next case.", lambda: self._step(1), "W")
        self._worklist_row = self.row(self.previous, self.cases, self.next, stretch=self.cases)
        self.warnings = self.label(WARNING)
        self._seen: object = None

    def refresh(self) -> None:
        workspace, worklist = self.workspace, self.worklist
        self.volume.setCurrentNode(workspace.volume_node)
        self.detect.enabled = bool(workspace.volume_node) and not workspace.run
        show_text(self.warnings, "\n".join(workspace.case.analysis.warnings) if workspace.case else None)
        self._worklist_row.visible = bool(worklist and len(worklist.folders) > 1)
        if worklist:
            folder = workspace.current and workspace.current.record.folder
            review = workspace.case and workspace.case.review
            state = (worklist, worklist.row, folder, review and (bool(review.annotations), review.sign_off))
            if state != self._seen:
                self._seen = state
                self._list(worklist, elsewhere=bool(workspace.volume_node) and folder != worklist.folders[worklist.row])

    def _list(self, worklist: Worklist, elsewhere: bool) -> None:
        worklist.update_status()
        count = len(worklist.folders)
        self.cases.clear()
        for row, (folder, status) in enumerate(zip(worklist.folders, worklist.statuses, strict=True)):
            self.cases.addItem(f"{row + 1}/{count}  {folder.name}: {status}")
        # The list must not name one patient while another is in view.
        self.cases.currentIndex = -1 if elsewhere else worklist.row
        self.previous.enabled, self.next.enabled = worklist.row > 0, worklist.row < count - 1

    def _open(self) -> None:
        if folder := choose_folder("Open results of uiadetect detect"):
            self.worklist = Worklist(self.workspace, folder)
            self._go(self.worklist.first_unsigned)

    def _go(self, row: int) -> None:
        assert self.worklist
        with wait_cursor():
            self.worklist.open(row)

    def _step(self, by: int) -> None:
        assert self.worklist
        self._go(self.worklist.row + by)
