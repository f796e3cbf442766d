"""Every measurement of the selected finding, and the ways to correct them."""

from __future__ import annotations

from html import escape

import qt

from ..sacs.definitions import MEASUREMENTS
from ..scene.workspace import Workspace
from .application import open_segment_editor
from .section import Section

COLUMNS = 2


class Measuring(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Measurements and corrections")
        tip = "Drag or tilt the plane by its handles, with its arrow towards the dome. The numbers follow on release."
        self.neck = self.button("Move neck", tip, self._move_neck, toggles=True)
        tip = "Paint or erase in Segment Editor, then come back to this module. The numbers follow."
        self.outline = self.button("Edit outline", tip, lambda: open_segment_editor(workspace, self.finding))
        self.reset = self.button("Reset callipers", "Back to the computed lengths.", self._reset)
        self.remove = self.button(
            "Delete", "Delete a finding that you added.", lambda: self.case.remove(self.finding.id)
        )
        self._buttons = self.row(self.neck, self.outline, self.reset, self.remove)
        self.label().text = "Drag the end of a calliper in the slab to override a length."

        grid = qt.QGridLayout()
        grid.setVerticalSpacing(1)
        self.layout.addLayout(grid)
        self.values = {key: qt.QLabel() for key in MEASUREMENTS}
        rows = -(-len(MEASUREMENTS) // COLUMNS)
        for number, (key, measurement) in enumerate(MEASUREMENTS.items()):
            for part, label in enumerate((qt.QLabel(measurement.label), self.values[key])):
                label.toolTip = f"<p>{escape(measurement.definition)}</p>"
                grid.addWidget(label, number % rows, 2 * (number // rows) + part)

    def refresh(self) -> None:
        finding = self.display.selected
        self._buttons.enabled, self.neck.checked = bool(finding), self.display.moving_neck
        self.reset.enabled = bool(finding and self.case.annotation(finding.id).callipers)
        self.remove.enabled = bool(finding and finding.detectors == ("reader",))
        measured = finding.sac.measurements if finding and finding.sac else {}
        for key, label in self.values.items():
            label.text = "–" if measured.get(key) is None else f"<b>{MEASUREMENTS[key].text(measured[key])}</b>"

    def _move_neck(self) -> None:
        self.display.moving_neck, self.display.overlays = not self.display.moving_neck, True
        self.display.redraw()

    def _reset(self) -> None:
        for key in self.case.annotation(self.finding.id).callipers:
            self.case.set_calliper(self.finding.id, key, None)
