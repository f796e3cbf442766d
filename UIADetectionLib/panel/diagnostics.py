"""Showing why the detector decided as it did, and overriding its threshold."""

from __future__ import annotations

from collections.abc import Callable

from ..parameters import Segmentation
from ..scene import layouts
from ..scene.diagnostics import DEPARTURE_RANGE
from ..scene.workspace import Workspace
from .fields import Field
from .section import Section


class Diagnostics(Section):
    """`detect_with` takes a threshold."""

    def __init__(self, workspace: Workspace, detect_with: Callable[[float], None]) -> None:
        super().__init__(workspace, "Diagnostics")
        tip = "The histogram, the regression, and the wall coloured by its departure from it."
        self.plots = self.button("Plots and departure map", tip, self._toggle_plots, toggles=True)
        self.centrelines = self.button(
            "Centrelines", "Show them in the 3D view.", self._toggle_centrelines, toggles=True
        )
        self.row(self.plots, self.centrelines)
        self.legend = self.label()
        self.legend.text = "The wall runs from blue at {:g} to red at {:g} SD beyond the regression.".format(
            *DEPARTURE_RANGE
        )
        self.threshold = Field(Segmentation.declarations()["threshold"], 0.0)
        tip = "Detect again with this one threshold. The review is kept."
        self.apply = self.button("Detect with it", tip, lambda: detect_with(self.threshold.value))
        self.automatic = self.button("Automatic", "Detect again with automatic thresholds.", lambda: detect_with(0.0))
        self._override = self.row("Threshold", self.threshold.widget, self.apply, self.automatic)
        self._shown: object = None

    def refresh(self) -> None:
        analysis = self.case.analysis
        self.plots.checked = self.legend.visible = self.display.layout == layouts.DIAGNOSTICS
        self.centrelines.checked = self.display.centrelines
        self._override.enabled = bool(analysis.histogram) and not self.workspace.run
        self.automatic.enabled = bool(analysis.parameters.segmentation.threshold)
        if analysis is not self._shown:
            self._shown = analysis
            self.threshold.value = analysis.histogram.threshold if analysis.histogram else 0.0

    def _toggle_plots(self) -> None:
        self.display.arrange(layouts.DIAGNOSTICS if self.plots.checked else layouts.REVIEW)

    def _toggle_centrelines(self) -> None:
        self.display.centrelines = self.centrelines.checked
        self.display.redraw()
