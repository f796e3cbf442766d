"""Turning the slab and the MIP."""

from __future__ import annotations

import qt

from ..scene.workspace import Workspace
from .section import Section, slider

TURN_INTERVAL_MS, TURN_STEP = 60, 3


class Viewing(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.spin = slider(-180, 180, "Turn the slab and the 3D view about the axis from neck to dome.")
        self.mip = slider(-180, 180, "Turn the MIP. Analysed arteries are tinted; grey vessels were not analysed.")
        self.on(self.spin, "valueChanged(int)", lambda: self.display.turn(self.spin.value))
        self.on(self.mip, "valueChanged(int)", lambda: self.display.turn_mip(self.mip.value))
        self.play = self.button("▶", "Keep the MIP turning.", self._play, toggles=True)
        self.play.maximumWidth = self.play.minimumWidth + 6
        self.row("Slab", self.spin, " MIP", self.mip, self.play)
        self._timer = qt.QTimer()
        self._timer.interval = TURN_INTERVAL_MS
        self._timer.connect("timeout()", self._advance)

    def refresh(self) -> None:
        self.spin.value, self.mip.value = round(self.display.spin), round(self.display.mip_angle)
        self.play.checked = self._timer.active

    def stop(self) -> None:
        self._timer.stop()

    def _play(self) -> None:
        self.stop() if self._timer.active else self._timer.start()

    def _advance(self) -> None:
        self.display.turn_mip((self.display.mip_angle + TURN_STEP + 180) % 360 - 180)
        self.update()
