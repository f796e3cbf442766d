"""Reports and exports."""

from __future__ import annotations

from pathlib import Path

import qt

from ..scene.workspace import Workspace
from .application import choose_folder, choose_new_file, exports
from .section import GOOD, Section, show_text


class Exporting(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Report and export")
        self.report = self.button("Report…", "A printable page with pictures, measurements and verdicts.", self._report)
        self.table = self.button("CSV…", "One row for each finding.", self._table)
        self.dicom = self.button("DICOM…", "A segmentation and a measurement report of accepted findings.", self._dicom)
        self.labels = self.button("Labels…", "Add this signed case to a set for training or evaluation.", self._labels)
        tip = "Write the results and a copy of the scan, and save the review there from now on."
        self.folder = self.button("Folder…", tip, self._folder)
        self.row(self.report, self.table, self.dicom, self.labels, self.folder)
        self.with_patient = qt.QCheckBox("Name the patient in the report")
        self.layout.addWidget(self.with_patient)
        self.kept, self.written = self.label(), self.label(GOOD)
        self._written: tuple[object, Path] | None = None

    def refresh(self) -> None:
        assert self.workspace.current
        why_no_dicom, folder = exports(self.workspace).why_no_dicom, self.workspace.current.record.folder
        self.dicom.enabled, self.labels.enabled = not why_no_dicom, bool(self.case.sign_off)
        self.folder.enabled = not folder
        lines = [
            f"The review is saved as you go, in {folder}."
            if folder
            else "The review is in the scene: save it as .mrb.",
            why_no_dicom,
            None if self.case.sign_off else "Labels need the sign-off.",
        ]
        self.kept.text = "\n".join(filter(None, lines))
        current = self._written and self._written[0] is self.case.review
        show_text(self.written, f"Written: {self._written[1]}" if self._written and current else None)

    def _report(self) -> None:
        export = exports(self.workspace)
        if path := choose_new_file("Save the report", f"{export.name}.html", "Web page (*.html)"):
            export.report(path, self.with_patient.checked)
            self._done(path)
            qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(path)))

    def _table(self) -> None:
        export = exports(self.workspace)
        if path := choose_new_file("Save the table of findings", f"{export.name}.csv", "Table (*.csv)"):
            export.table(path)
            self._done(path)

    def _dicom(self) -> None:
        if folder := choose_folder("Folder for the DICOM objects"):
            self._done(exports(self.workspace).dicom(folder))

    def _labels(self) -> None:
        if folder := choose_folder("Folder of the labelled set"):
            exports(self.workspace).labels(folder)
            self._done(folder)

    def _folder(self) -> None:
        if folder := choose_folder("Folder to put this case's results in"):
            self._done(exports(self.workspace).results_folder(folder))

    def _done(self, path: Path) -> None:
        self._written = self.case.review, path
