"""The list of findings, and moving through it."""

from __future__ import annotations

from html import escape

import qt

from ..files.terminology import colour_of
from ..findings import Finding
from ..scene.workspace import Workspace
from .section import Section

COLUMNS = ("", "Site", "Size", "Score", "Verdict")
ROWS_IN_VIEW = 5


class Candidates(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        table = self.table = qt.QTableWidget(0, len(COLUMNS))
        table.setHorizontalHeaderLabels(list(COLUMNS))
        table.selectionBehavior, table.selectionMode = table.SelectRows, table.SingleSelection
        table.editTriggers, table.showGrid, table.wordWrap = table.NoEditTriggers, False, False
        table.tabKeyNavigation = False
        height = qt.QFontMetrics(table.font).height() + 6
        table.verticalHeader().visible, table.verticalHeader().defaultSectionSize = False, height
        table.horizontalHeader().highlightSections = False
        table.horizontalHeader().setSectionResizeMode(qt.QHeaderView.ResizeToContents)
        table.horizontalHeader().setSectionResizeMode(1, qt.QHeaderView.Stretch)
        # A fixed height keeps the sliders below from moving under the mouse as the list grows.
        table.setFixedHeight(table.horizontalHeader().sizeHint.height() + ROWS_IN_VIEW * height + 4)
        self.on(table, "itemSelectionChanged()", self._pick)
        self.on(table, "cellClicked(int,int)", self._pick)
        self.layout.addWidget(table)
        self._rows: list[tuple[object, ...]] = []

        self.previous = self.button("◀", "The previous finding.", lambda: self._step(-1), "P")
        self.next = self.button("Next ▶", "The next finding.", lambda: self._step(1), "N")
        tip = "Click on an aneurysm that was missed, in any slice or in the 3D view."
        self.add = self.button("Add missed", tip, self._add, "M", toggles=True)
        self.overlays = self.button("Overlays", "Show or hide outlines and callipers.", self._toggle, "O", toggles=True)
        self.undo = self.button("Undo", "Take back the last verdict, note or edit.", self._undo, "Z")
        self.row(self.previous, self.next, self.add, self.overlays, self.undo)

    def refresh(self) -> None:
        rows = [self._cells(finding) for finding in self.case.findings]
        self.table.rowCount = len(rows)
        for row, cells in enumerate(rows):
            if self._rows[row : row + 1] != [cells]:
                self._fill(row, *cells)
        self._rows = list(rows)
        ids = [finding.id for finding in self.case.findings]
        if self.display.selected_id in ids:
            self.table.setCurrentCell(ids.index(self.display.selected_id), 0)
        else:
            self.table.setCurrentCell(-1, -1)
        self.previous.enabled = self.next.enabled = bool(rows)
        self.add.checked, self.overlays.checked = self.display.markups.awaits_click, self.display.overlays
        self.undo.enabled = self.case.can_undo

    def _cells(self, finding: Finding) -> tuple[tuple[str, ...], tuple[int, int, int], bool, str]:
        annotation = self.case.annotation(finding.id)
        diameter = finding.sac and finding.sac.measurements["max_diameter_mm"]
        quiet = finding.tier != "candidate" and not annotation.verdict
        texts = (
            finding.id,
            finding.site,
            f"{diameter:.1f} mm" if diameter else "–",
            "added" if finding.detectors == ("reader",) else f"{finding.score:.2f}",
            ("low confidence" if quiet else annotation.verdict_text) + (" ✎" if annotation.note else ""),
        )
        return texts, colour_of(annotation), quiet, annotation.note

    def _fill(self, row: int, texts: tuple[str, ...], colour: tuple[int, int, int], quiet: bool, note: str) -> None:
        for column, text in enumerate(texts):
            item = qt.QTableWidgetItem(text)
            item.setToolTip(f"<p>{escape(note)}</p>" if note else "")
            if column == 0:
                item.setData(qt.Qt.DecorationRole, qt.QColor(*colour))
            if quiet:
                item.setForeground(qt.QBrush(qt.QColor(128, 128, 128)))
            self.table.setItem(row, column, item)

    def _pick(self) -> None:
        if (row := self.table.currentRow()) >= 0:
            self.display.select(self.case.findings[row].id)

    def _step(self, by: int) -> None:
        finding = self.case.step(self.display.selected_id, by)
        self.display.select(finding.id if finding else None)

    def _add(self) -> None:
        markups = self.display.markups
        markups.end_click() if markups.awaits_click else markups.await_click()

    def _toggle(self) -> None:
        self.display.overlays = not self.display.overlays
        self.display.redraw()

    def _undo(self) -> None:
        """Go back to the finding that it changes, which a verdict had moved on from."""
        before = self.case.review.annotations
        self.case.undo()
        after = self.case.review.annotations
        changed = [id for id in before | after if before.get(id) is not after.get(id)]
        if changed and changed[0] != self.display.selected_id:
            self.display.select(changed[0])
