"""Results folders of `uiadetect detect`: opening one without recomputing, and working through many."""

from __future__ import annotations

from pathlib import Path

from ..analysis import Analysis
from ..errors import InputError
from ..files.reading import read_scan
from ..files.results import ReadStatus, case_folders, read_analysis, read_source, read_status
from .identity import set_identity
from .nodes import Node, in_scene
from .record import Record
from .volumes import add_volume
from .workspace import Workspace

SCAN_MOVED = (
    "The scan of this case is no longer where it was analysed. Load it into Slicer, then open the results again."
)


def open_folder(workspace: Workspace, folder: Path) -> bool:
    """Show a case, and say whether its scan had to be loaded. If this fails, no other case is left in view."""
    in_view = workspace.volume_node
    workspace.show(None)
    workspace.host.ensure_packages()
    analysis = read_analysis(folder)
    records = [record for record in Record.all_in(workspace.scene) if record.fingerprint == analysis.fingerprint]
    nodes = filter(None, [*(record.volume_node for record in records), in_view])
    known = next((node for node in nodes if _is_scan_of(workspace, node, analysis)), None)
    node = known or _load_scan(workspace, folder, analysis)
    workspace.cases.attach(node, analysis, folder.resolve())
    workspace.show(node)
    return known is None


def _is_scan_of(workspace: Workspace, node: Node, analysis: Analysis) -> bool:
    try:
        return in_scene(node) and workspace.cases.volumes.of(node).fingerprint == analysis.fingerprint
    except InputError:
        return False


def _load_scan(workspace: Workspace, folder: Path, analysis: Analysis) -> Node:
    if not (source := read_source(folder)):
        raise InputError(SCAN_MOVED)
    scan = read_scan(source.path, source.series, mask=analysis.parameters.detection.vessel_mask)
    if scan.volume.fingerprint != analysis.fingerprint:
        raise InputError("The scan of this case has changed since it was analysed; run the detection again.")
    node = add_volume(workspace.scene, scan.volume, folder.name)
    set_identity(node, scan.identity, scan.volume.modality)
    workspace.cases.volumes.remember(node, scan.volume)
    return node


class Worklist:
    """The cases in a folder. The scene holds one at a time, as each review is saved in its own folder."""

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self.workspace, self.folders = workspace, case_folders(folder.resolve())
        self.statuses: list[ReadStatus] = [read_status(each) for each in self.folders]
        self.row = 0
        self._loaded: Record | None = None

    @property
    def first_unsigned(self) -> int:
        return next((row for row, status in enumerate(self.statuses) if status in ("unread", "in progress")), 0)

    def open(self, row: int) -> None:
        self.update_status()
        self.row = row
        self._unload()
        if open_folder(self.workspace, self.folders[row]) and self.workspace.current:
            self._loaded = self.workspace.current.record

    def update_status(self) -> None:
        self.statuses[self.row] = read_status(self.folders[self.row])

    def _unload(self) -> None:
        """Not a case whose review could not be saved, which only the scene holds."""
        record, self._loaded = self._loaded, None
        safe = [each.record.node for each in self.workspace.cases.opened() if not each.save_error]
        if record and record.node in safe:
            self.workspace.show(None)
            record.remove_with_volume()
