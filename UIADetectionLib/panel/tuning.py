"""The sliders that act on the finished analysis at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import qt

from ..parameters import SENSITIVITY_PRESETS, Sensitivity
from ..parameters.declaration import Declaration
from ..scene.workspace import Workspace
from .section import Section, slider

STEPS = 500
MAIN_SETTINGS = ("e_out", "v_min", "min_confidence", "flat_v_min")


class Tuning(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Sensitivity", collapsed=False)
        self.presets = {
            name: self.button(name.capitalize(), _summary(preset), partial(workspace.tune, preset), toggles=True)
            for name, preset in SENSITIVITY_PRESETS.items()
        }
        tip = "Back to the settings of the detection."
        self.reset = self.button("Reset", tip, lambda: workspace.tune(self.case.analysis.parameters.sensitivity))
        self.row(*self.presets.values(), self.reset)
        self.main = Sliders(workspace, MAIN_SETTINGS)
        self.layout.addWidget(self.main.widget)

    def refresh(self) -> None:
        for name, button in self.presets.items():
            button.checked = self.case.sensitivity == SENSITIVITY_PRESETS[name]
        self.main.update()
        self.main.sliders["min_confidence"].enabled = self.case.analysis.parameters.detection.method != "morphometry"


class Sliders(Section):
    def __init__(self, workspace: Workspace, names: Sequence[str]) -> None:
        super().__init__(workspace)
        grid = qt.QGridLayout()
        grid.setColumnStretch(1, 1)
        self.layout.addLayout(grid)
        self.sliders, self.values, self.switches = {}, {}, {}
        for row, name in enumerate(names):
            declared = Sensitivity.declarations()[name]
            if declared.limits is None:
                switch = self.switches[name] = qt.QCheckBox(declared.label)
                switch.toolTip = declared.help
                self.on(switch, "clicked()", partial(self._switch, name))
                grid.addWidget(switch, row, 1, 1, 2)
                continue
            self.sliders[name], self.values[name] = slider(0, STEPS, declared.help), qt.QLabel()
            self.sliders[name].singleStep, self.sliders[name].pageStep = 5, 25
            self.values[name].minimumWidth = qt.QFontMetrics(self.values[name].font).width("188.8 mm³")
            self.on(self.sliders[name], "valueChanged(int)", partial(self._slide, name))
            self.on(self.sliders[name], "sliderReleased()", lambda: workspace.tune(self.case.sensitivity))
            for column, widget in enumerate((qt.QLabel(declared.label), self.sliders[name], self.values[name])):
                grid.addWidget(widget, row, column)

    def refresh(self) -> None:
        sensitivity = self.case.sensitivity
        for name, switch in self.switches.items():
            switch.checked = getattr(sensitivity, name)
        for name, widget in self.sliders.items():
            declared, value = Sensitivity.declarations()[name], getattr(sensitivity, name)
            self.values[name].text = f"{value:g} {declared.unit}"
            if _value_at(declared, widget.value) != value:
                widget.value = int(np.abs(_scale(declared) - value).argmin())

    def _switch(self, name: str) -> None:
        self.workspace.tune(replace(self.case.sensitivity, **{name: self.switches[name].checked}))

    def _slide(self, name: str) -> None:
        widget = self.sliders[name]
        value = _value_at(Sensitivity.declarations()[name], widget.value)
        self.workspace.tune(replace(self.case.sensitivity, **{name: value}), dragging=widget.sliderDown)  # type: ignore[arg-type]


def _scale(declared: Declaration) -> np.ndarray:
    assert declared.limits
    return np.asarray((np.geomspace if declared.logarithmic else np.linspace)(*declared.limits, STEPS + 1))


def _value_at(declared: Declaration, position: int) -> float:
    value = float(_scale(declared)[position])
    return round(value, 2 if value < 1 else 1)


def _summary(preset: Sensitivity) -> str:
    return ", ".join(
        f"{declared.label} {getattr(preset, name)} {declared.unit}".strip()
        for name, declared in preset.declarations().items()
    )
