"""The cases in a scene. Each belongs to a scan by its fingerprint, never by a node's name or id."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from ..analysis import Analysis
from ..cohort.job import stored_record
from ..errors import InputError
from ..review.case import Case
from ..review.record import Review
from .nodes import AttemptLater, Node, Scene, in_scene
from .record import Record
from .reviews import reconciled, review_in
from .scene_case import SceneCase
from .volumes import Volumes, is_warped

CHANGED = (
    "The volume or its transform has changed since the detection, so those findings are hidden. "
    "Undo the change to get them back, or detect again."
)


class Cases:
    """`on_change` hears of every change to any case."""

    def __init__(
        self,
        scene: Scene,
        on_change: Callable[[], None],
        attempt_later: AttemptLater,
        prefer_folder: Callable[[str], bool],
    ) -> None:
        self.scene, self.volumes = scene, Volumes()
        self._on_change, self._attempt_later, self._prefer_folder = on_change, attempt_later, prefer_folder
        self._open: dict[Node, SceneCase] = {}

    def opened(self) -> list[SceneCase]:
        for node in [node for node in self._open if not in_scene(node)]:
            self._open.pop(node).close()
        return list(self._open.values())

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()
        self.volumes.clear()

    def record_of(self, node: Node) -> Record | None:
        """None if the scan has not been analysed. InputError if it was, and has changed since."""
        if not (records := Record.all_in(self.scene)):
            return None
        if not is_warped(node) and (record := self._record(node, self.volumes.of(node).fingerprint)):
            return record
        if any(record.volume_node is node for record in records):
            raise InputError(CHANGED)
        return None

    def of(self, node: Node) -> SceneCase | None:
        if not (record := self.record_of(node)):
            return None
        record.volume_node = node
        return self._open.get(record.node) or self._opened(record, record.read_analysis(), self._review(record))

    def attach(self, node: Node, analysis: Analysis, folder: Path | None = None) -> SceneCase:
        """Give a volume an analysis, from a detection or from a results folder. Any review stays."""
        record = self._record(node, analysis.fingerprint)
        if record and record.node in self._open and not folder:
            self._open[record.node].case.redetect(analysis)
            return self._open[record.node]
        if record:
            review = self._review(record, folder)
        else:
            review = review_in(folder, analysis.fingerprint) if folder else None
            record = Record.create(node, analysis.fingerprint)
        record.volume_node, record.folder = node, folder or record.folder
        opened = self._opened(record, analysis, review)
        opened.renew()
        return opened

    def _review(self, record: Record, folder: Path | None = None) -> Review | None:
        """The scene's review, unless the folder has a different one that the reader prefers."""
        if not folder and record.folder and stored_record(record.folder).get("fingerprint") != record.fingerprint:
            record.folder = None  # The scene was moved to another computer, or the folder now holds another scan.
        review, folder = record.read_review(), folder or record.folder
        if folder:
            review = reconciled(review, folder, self._prefer_folder)
            record.write_review(review)
        return review

    def _record(self, node: Node, fingerprint: str) -> Record | None:
        """A scene that was imported twice holds two reviews of a scan, and each stays with its own volume node."""
        records = [record for record in Record.all_in(self.scene) if record.fingerprint == fingerprint]
        return max(records, key=lambda record: record.volume_node is node, default=None)

    def _opened(self, record: Record, analysis: Analysis, review: Review | None) -> SceneCase:
        case = Case(analysis, review)
        if replaced := self._open.get(record.node):
            replaced.close()
        opened = self._open[record.node] = SceneCase(record, case, self._attempt_later)
        case.on_change.append(self._on_change)
        return opened
