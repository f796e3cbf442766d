"""What never scrolls away: whose scan this is, and where it stands."""

from __future__ import annotations

import qt

from ..scene.identity import caption_of
from ..scene.status import status_of
from ..scene.workspace import Workspace
from .section import ERROR, GOOD, NEUTRAL, Section, show_text

_STYLES = {"error": ERROR, "neutral": NEUTRAL, "good": GOOD}


class Header(Section):
    needs_case = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.patient, self.status = self.label("font-weight: bold"), self.label()
        self.progress = qt.QProgressBar()
        self.cancel = self.button("Cancel", "Stop, and keep any earlier results.", workspace.cancel)
        self._running = self.row(self.progress, self.cancel, stretch=self.progress)
        self.problem = self.label(ERROR)

    def refresh(self) -> None:
        workspace, run = self.workspace, self.workspace.run
        show_text(self.patient, workspace.volume_node and caption_of(workspace.volume_node))
        self.status.text, tone = status_of(workspace)
        if self.status.styleSheet != _STYLES[tone]:
            self.status.styleSheet = _STYLES[tone]
        show_text(self.problem, workspace.problem or (workspace.current.save_error if workspace.current else None))
        self._running.visible = bool(run)
        if run:
            self.progress.maximum = len(run.stages) + 1
            self.progress.value = run.stages.index(run.child.stage) + 1 if run.child.stage in run.stages else 0
            self.progress.format = "%p%" if run.nodes[0] is workspace.volume_node else "Another scan: %p%"
