"""Finishing the case."""

from __future__ import annotations

import qt

from ..review.sentences import case_summary
from ..scene.workspace import Workspace
from .section import Section

READER_SETTING = "UIADetection/Reader"


class Signing(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.reader = qt.QLineEdit(str(qt.QSettings().value(READER_SETTING, "")))
        self.reader.placeholderText = "Your name"
        self.sign = self.button("Sign off", "", self._sign)
        self.sign.styleSheet, self.sign.minimumWidth = "font-weight: bold", 80
        self.reader.connect("returnPressed()", lambda: self.reader.clearFocus())
        self.copy = self.button("Copy all findings", "Sentences on the whole case, for your report.", self._copy)
        self.row(self.reader, self.sign, self.copy, stretch=self.reader)

    def refresh(self) -> None:
        pending = ", ".join(finding.id for finding in self.case.pending)
        self.sign.enabled = not pending and not self.case.sign_off
        self.sign.toolTip = f"Give a verdict on {pending} first." if pending else "Any later change withdraws it."

    def _sign(self) -> None:
        self.case.sign(self.reader.text)
        qt.QSettings().setValue(READER_SETTING, self.reader.text)

    def _copy(self) -> None:
        qt.QApplication.clipboard().setText(case_summary(self.case))
