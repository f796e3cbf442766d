"""Comparing the case in view with an earlier scan in the scene, through `uiadetect compare`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..cli.options import arguments_for
from ..errors import InputError
from ..files.reading import Identity
from ..files.report.drawing import window
from ..files.results import Source, write_results
from ..files.review_file import write_review
from ..follow_up.comparison_file import read_comparison
from ..follow_up.opening import STAGES
from ..follow_up.registration import moved
from ..follow_up.visit import check_headers
from ..review.case import Case
from ..volume import Array, Volume
from . import layouts, views
from .child import write_scan
from .identity import identity_of
from .nodes import Node
from .volumes import unwarped
from .workspace import Workspace


@dataclass(frozen=True, eq=False)
class Result:
    case: Case
    outlines: list[object]
    """What was compared, to tell when the reader has changed it."""
    pairs: list[dict[str, Any]]
    """As in the JSON of `uiadetect compare`."""
    warnings: list[str]


class FollowUp:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._result: Result | None = None

    @property
    def result(self) -> Result | None:
        """None once another case is in view."""
        shown = self._result and self._result.case is self._workspace.case and self._workspace.display.earlier
        return self._result if shown else None

    @property
    def is_outdated(self) -> bool:
        return bool(self.result and self.result.outlines != _outlines(self.result.case))

    def compare(self, earlier: Node | None) -> None:
        """Start the comparison. An earlier scan that has been reviewed brings its review."""
        workspace, later, case = self._workspace, self._workspace.volume_node, self._workspace.case
        if not (case and later and earlier):
            raise InputError("Choose the earlier scan, after analysing the later one.")
        earlier = unwarped(earlier)
        # The child's files have no headers, so its warnings about them give way to these.
        warnings, outlines = check_headers(identity_of(earlier), identity_of(later)), _outlines(case)
        headerless = check_headers(Identity(), Identity())

        def prepare(folder: Path) -> list[str]:
            inputs = [self._written(folder / "earlier", earlier), self._written(folder / "later", later)]
            # An overridden threshold is in the later scan's units.
            settings = arguments_for(case.analysis.parameters.changed(threshold=0.0, modality="auto"))
            return ["compare", *map(str, inputs), "-o", str(folder / "out.json"), "--progress-lines", *settings]

        def end(folder: Path, failure: str | None) -> None:
            if failure:
                raise InputError(f"The comparison failed. {failure}")
            if workspace.case is not case:
                return
            content = read_comparison(folder / "out.json")
            others = [warning for warning in content["warnings"] if warning not in headerless]
            self._result = Result(case, outlines, content["pairs"], [*warnings, *others])
            to_earlier = np.linalg.inv(content["earlier_to_later_lps"])
            self._match_window(earlier, later, case, to_earlier)
            workspace.display.earlier = earlier, to_earlier
            workspace.display.arrange(layouts.FOLLOW_UP)

        workspace.start((later, earlier), STAGES, prepare, end)

    def show_pair(self, row: int) -> None:
        if self.result:
            later = self.result.pairs[row]["later"]
            self._workspace.display.arrange(layouts.FOLLOW_UP)
            self._workspace.display.select(later["id"], np.array(later["position_lps_mm"]))

    def _match_window(self, earlier: Node, later: Node, case: Case, to_earlier: Array) -> None:
        """A sac looks larger in a brighter window."""
        points, volumes = case.analysis.tree.points, self._workspace.cases.volumes
        before, now = _blood(volumes.of(earlier), moved(points, to_earlier)), _blood(volumes.of(later), points)
        if now > 0 and before > 0:
            views.window_for_arteries(earlier, *np.multiply(window(case.analysis, volumes.of(later)), before / now))

    def _written(self, folder: Path, node: Node) -> Path:
        folder.mkdir()
        volume = self._workspace.cases.volumes.of(node)
        scan = write_scan(folder / "scan.nrrd", volume)
        if not (opened := self._workspace.cases.of(node)):
            return scan
        write_results(folder, volume, opened.case.analysis, {}, source=Source(scan), analysis_only=True)
        write_review(folder, opened.case.review)
        return folder


def _blood(volume: Volume, points: Array) -> float:
    index = np.rint(volume.grid.to_index(points)).astype(int).clip(0, np.array(volume.grid.shape) - 1)
    return float(np.quantile(volume.voxels[tuple(index.T)], 0.9))


def _outlines(case: Case) -> list[object]:
    return [each.outline for each in case.findings if case.annotation(each.id).verdict != "rejected"]
