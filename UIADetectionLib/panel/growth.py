"""Comparing with an earlier scan."""

from __future__ import annotations

import qt

from ..scene import layouts
from ..scene.follow_up import FollowUp
from ..scene.identity import caption_of
from ..scene.workspace import Workspace
from .section import WARNING, Section, show_text, volume_selector

NO_PAIRS = "Neither scan has a finding to compare. That does not rule out an aneurysm."
OUTDATED = "The findings have changed since this comparison; compare again."


class Growth(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Earlier scan")
        self.follow_up = FollowUp(workspace)
        self.earlier = volume_selector("Choose the earlier scan")
        tip = "Align the two scans and measure each finding in both."
        self.compare = self.button("Compare", tip, lambda: self.follow_up.compare(self.earlier.currentNode()))
        self.side_by_side = self.button("Side by side", "The earlier slab beside this one.", self._toggle, toggles=True)
        self.row(self.earlier, self.compare, self.side_by_side, stretch=self.earlier)
        self.caption = self.label("font-weight: bold")
        self.pairs = qt.QListWidget()
        self.pairs.wordWrap, self.pairs.maximumHeight = True, 8 * qt.QFontMetrics(self.pairs.font).height()
        self.pairs.horizontalScrollBarPolicy = qt.Qt.ScrollBarAlwaysOff
        self.on(self.pairs, "currentRowChanged(int)", lambda: self.follow_up.show_pair(self.pairs.currentRow))
        self.layout.addWidget(self.pairs)
        self.warnings = self.label(WARNING)
        self._listed: object = None

    def refresh(self) -> None:
        result = self.follow_up.result
        self.compare.enabled = not self.workspace.run
        self.side_by_side.enabled, self.side_by_side.checked = bool(result), self.display.layout == layouts.FOLLOW_UP
        self.pairs.visible = bool(result and result.pairs)
        if result is not self._listed:
            self._listed = result
            self.pairs.clear()
            self.pairs.addItems([pair["text"] for pair in result.pairs] if result else [])
        show_text(self.caption, self.display.earlier and f"Earlier: {caption_of(self.display.earlier[0])}")
        notes = [OUTDATED] * self.follow_up.is_outdated + [NO_PAIRS] * bool(result and not result.pairs)
        show_text(self.warnings, "\n".join(notes + result.warnings) if result else None)

    def _toggle(self) -> None:
        self.display.arrange(layouts.FOLLOW_UP if self.side_by_side.checked else layouts.REVIEW)
