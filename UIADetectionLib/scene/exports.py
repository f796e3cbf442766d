"""Handing on the case in view."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..cohort.job import stored_record
from ..errors import InputError
from ..files import atomic, results
from ..files.dicom_export import writing
from ..files.findings_table import write_findings_table
from ..files.labels import export_labels
from ..files.reading import Scan, read_scan
from ..files.reading.formats import is_dicom
from ..files.report.page import report_html
from ..volume import Volume
from .child import write_scan
from .identity import caption_of, modality_of
from .workspace import Workspace

NOT_AS_ACQUIRED = (
    "The volume differs from its DICOM series, as it does after a transform, crop or resampling, so an export could "
    "not refer to those images. Run uiadetect detect on the DICOM folder and open its results instead."
)
DICOM_MOVED = "The DICOM files of this scan are no longer where they were loaded from."
SAME_PLACE_MM = 0.05


class Exports:
    """`file_for_instance` looks a SOP instance UID up in Slicer's DICOM database."""

    def __init__(self, workspace: Workspace, file_for_instance: Callable[[str], str]) -> None:
        if not (workspace.current and workspace.volume_node):
            raise InputError("No analysed scan is in view.")
        self._current, self._case, self._node = workspace.current, workspace.current.case, workspace.volume_node
        self._volume, self._file_for_instance = workspace.cases.volumes.of(self._node), file_for_instance

    @property
    def name(self) -> str:
        """For files. Series are called alike from patient to patient, so part of the fingerprint is added."""
        if folder := self._current.record.folder:
            return folder.name
        return f"{re.sub(r'[^A-Za-z0-9-]+', '_', self._node.GetName()).strip('_')}-{self._volume.fingerprint[-8:]}"

    @property
    def why_no_dicom(self) -> str | None:
        from_dicom = modality_of(self._node) or self._node.GetAttribute("DICOM.instanceUIDs") or self._dicom_files()
        return writing.why_unavailable(self._case, bool(from_dicom))

    def report(self, path: Path, with_patient: bool = False) -> None:
        patient = caption_of(self._node) if with_patient else ""
        atomic.write_text(path, report_html(self._case, self._volume, title=self.name, patient=patient))

    def table(self, path: Path) -> None:
        write_findings_table(path, self._case)

    def labels(self, folder: Path) -> None:
        export_labels(folder, self.name, self._case, self._volume)

    def dicom(self, parent: Path) -> Path:
        if reason := self.why_no_dicom:
            raise InputError(reason)
        writing.export_dicom(parent / self.name, self._case, self._dicom_scan())
        return parent / self.name

    def results_folder(self, parent: Path) -> Path:
        """A folder like those of `uiadetect detect`, with the scan in it. From now on the review is saved there."""
        folder = parent.resolve() / self.name
        if folder == self._current.record.folder or stored_record(folder):
            raise InputError(f"{folder} already holds results; open them, or choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        source = results.Source(write_scan(folder / "scan.nrrd", self._volume))
        self._current.link(folder)
        self._current.save()
        results.write_results(folder, self._volume, self._case.analysis, {}, source=source)
        return folder

    def _dicom_files(self) -> list[Path]:
        """Where the DICOM module or Add Data took the volume from."""
        storage = self._node.GetStorageNode()
        names = [self._file_for_instance(uid) for uid in (self._node.GetAttribute("DICOM.instanceUIDs") or "").split()]
        names = names or [storage and storage.GetFullNameFromFileName()]
        files = [Path(name) for name in names if name]
        return files if files and files[0].is_file() and is_dicom(files[0]) else []

    def _dicom_scan(self) -> Scan:
        from pydicom import dcmread

        if files := self._dicom_files():
            series = dcmread(files[0], stop_before_pixels=True, force=True).SeriesInstanceUID
            source = results.Source(Path(os.path.commonpath([file.parent for file in files])), series)
        elif not (source := self._current.record.folder and results.read_source(self._current.record.folder)):  # type: ignore[assignment]
            raise InputError(DICOM_MOVED)
        scan = read_scan(source.path, source.series)
        if not _alike(scan.volume, self._volume):
            raise InputError(NOT_AS_ACQUIRED)
        return replace(scan, volume=replace(self._volume, source_grid=scan.volume.source_grid))


def _alike(first: Volume, second: Volume) -> bool:
    """Slicer's reader and ours may differ in the voxels' type and in the last digits of the geometry."""
    corners = np.array([[0, 0, 0], *np.diag(first.grid.shape)])
    shift = np.abs(first.grid.to_lps(corners) - second.grid.to_lps(corners)).max()
    same_grid = first.grid.shape == second.grid.shape and shift < SAME_PLACE_MM
    return bool(same_grid and all(map(np.allclose, first.voxels, second.voxels)))
