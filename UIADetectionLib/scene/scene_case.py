"""A case with its nodes. Every change is stored in the scene, and in the case's results folder if it has one."""

from __future__ import annotations

import time
from pathlib import Path
from weakref import WeakKeyDictionary

from ..analysis import Analysis
from ..files.analysis_file import analysis_to_bytes
from ..files.results import read_source, write_report, write_results
from ..files.review_file import write_review
from ..review.case import Case
from ..volume import Volume
from ..voxel_set import VoxelSet
from . import segments
from .centrelines import draw_centrelines
from .nodes import AttemptLater, Node, Observers
from .record import Record

MEASURING_SPELL_S = 0.1


class SceneCase:
    def __init__(self, record: Record, case: Case, attempt_later: AttemptLater) -> None:
        self.record, self.case, self._attempt_later = record, case, attempt_later
        self._watching, self._watched, self._drawing = Observers(), None, False
        self.save_error: str | None = None
        """Why the folder's review.json is behind the scene."""
        self.is_measuring = False
        self._sacs_stored = len(case.analysis.measured.sacs)
        self._reported = case.sign_off
        self._stored: Analysis | None = case.analysis
        self._drawn: Analysis | None = case.analysis
        self._outlines: WeakKeyDictionary[VoxelSet, VoxelSet] = WeakKeyDictionary()
        case.on_change.append(self.save)

    @property
    def arteries_node(self) -> Node:
        return self.record.child("arteries", "vtkMRMLSegmentationNode", segments.prepare_segmentation)

    @property
    def findings_node(self) -> Node:
        node = self.record.child("findings", "vtkMRMLSegmentationNode", segments.prepare_segmentation)
        if node is not self._watched:
            self._watched = node
            self._watching.add(node, node.GetSegmentation().SourceRepresentationModified, self._notice_edit)
        return node

    def close(self) -> None:
        self._watching.clear()
        self.case.on_change.clear()

    def link(self, folder: Path | None) -> None:
        self.record.folder, self.save_error = folder, None

    def renew(self) -> None:
        """Replace whatever the scene holds of an earlier analysis."""
        self._stored = self._drawn = None
        self.store()

    def store(self) -> None:
        """Bring the scene's copy up to date."""
        analysis, sacs = self.case.analysis, len(self.case.analysis.measured.sacs)
        if self._stored is not analysis or sacs != self._sacs_stored or not self.record.has_analysis:
            self.record.write_analysis(analysis_to_bytes(analysis))
            self._stored, self._sacs_stored = analysis, sacs
        self.record.write_review(self.case.review)

    def save(self) -> None:
        self.store()
        if folder := self.record.folder:
            try:
                write_review(folder, self.case.review)
                self.save_error = None
            except OSError as error:
                self.save_error = (
                    f"The review could not be saved in {folder}: {error.strerror}. Save the scene instead."
                )

    def rewrite_folder(self, volume: Volume) -> None:
        """After a new detection, so that the folder's results are those that its review was made on."""
        if folder := self.record.folder:
            write_results(folder, volume, self.case.analysis, {}, source=read_source(folder))

    def report_sign_off(self, volume: Volume) -> None:
        """The folder's report says whether the case is signed, so it is written again when that changes."""
        if self._reported != self.case.sign_off and (folder := self.record.folder):
            self._reported = self.case.sign_off
            write_report(folder, self.case, volume)

    def draw_anatomy(self) -> None:
        """What changes only with a detection. Nodes that the user deleted come back."""
        segments.draw_arteries(self.arteries_node, self.case)
        if self._drawn is not self.case.analysis or not self.record.children("tree"):
            draw_centrelines(self.record, self.case.analysis)
            self._drawn = self.case.analysis

    def draw_findings(self) -> None:
        outlines = {finding.id: self._on_grid(finding.outline) for finding in self.case.findings}
        self._drawing = True
        try:
            segments.draw_findings(self.findings_node, self.case, outlines)
        finally:
            self._drawing = False

    def measure_some(self) -> None:
        """Measure new findings, best first, for about as long as a reader would wait. The last one ends the tuning."""
        case, deadline = self.case, time.perf_counter() + MEASURING_SPELL_S
        for finding in case.findings:
            if finding.sac is None and finding.id not in case.review.annotations:
                case.analysis.measured.measure(finding, case.analysis.arteries)
                if time.perf_counter() > deadline:
                    case.tune(case.sensitivity, dragging=True)
                    return
        self.is_measuring = False
        case.tune(case.sensitivity)

    def take_edits(self) -> None:
        """Measure again whatever the user has changed in Segment Editor."""
        listed = {finding.id for finding in self.case.findings}
        for node in self.record.children("findings"):
            for id, outline in segments.edited_outlines(node, self.case.analysis.grid).items():
                if id in listed:
                    self.case.set_outline(id, outline)

    def _notice_edit(self) -> None:
        if not self._drawing:
            self._attempt_later(self.take_edits)

    def _on_grid(self, outline: VoxelSet) -> VoxelSet:
        if outline not in self._outlines:
            self._outlines[outline] = outline.on(self.case.analysis.grid)
        return self._outlines[outline]
