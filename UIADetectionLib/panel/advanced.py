"""Every other parameter, for the next detection."""

from __future__ import annotations

from typing import Any

import qt

from ..parameters import Parameters, Sensitivity
from ..scene.nodes import Node, nodes_of
from ..scene.workspace import Workspace
from .application import choose_file
from .fields import Field
from .section import Section
from .tuning import MAIN_SETTINGS, Sliders

# These say how the user works; the others are about one scan, and must not follow them to the next.
_PREFERENCES = ("method", "model")


class Advanced(Section):
    needs_case = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Advanced")
        self.sliders = Sliders(workspace, [name for name in Sensitivity.declarations() if name not in MAIN_SETTINGS])
        self.layout.addWidget(self.sliders.widget)
        self.label().text = "The settings below take effect at the next Detect."
        self.reset = self.button(
            "Defaults", "The default of every parameter.", lambda: self._load(Parameters().values())
        )
        tip = "The morphometry method as published."
        self.paper = self.button("As published", tip, lambda: self._load(Parameters.paper().values()))
        self.browse = self.button("Choose model…", "An ONNX file from uiadetect train.", self._browse)
        self.row(self.reset, self.paper, self.browse)

        form = qt.QFormLayout()
        form.setFieldGrowthPolicy(qt.QFormLayout.AllNonFixedFieldsGrow)
        self.layout.addLayout(form)
        self.vessels = qt.QComboBox()
        self.vessels.toolTip = "A segment of your own, in place of the automatic segmentation."
        self.vessels.sizeAdjustPolicy = qt.QComboBox.AdjustToMinimumContentsLengthWithIcon
        form.addRow("Arteries", self.vessels)
        self._segments: list[tuple[Node, str] | None] = []
        self.fields: dict[str, Field] = {}
        for title, group in Parameters().groups().items():
            if title == "sensitivity":
                continue
            if self.fields:
                form.addRow(qt.QLabel(f"<b>{title.capitalize()}</b>"))
            for name, declared in group.declarations().items():
                self.fields[name] = Field(declared, getattr(group, name))
                form.addRow(declared.label, self.fields[name].widget)
        self._node: Node | None = None
        self._analysis: object = None

    @property
    def parameters(self) -> Parameters:
        case = self.workspace.case
        start = Parameters(sensitivity=case.sensitivity) if case else Parameters()
        return start.changed(**{name: field.value for name, field in self.fields.items()})

    @property
    def vessel_segment(self) -> tuple[Node, str] | None:
        return self._segments[self.vessels.currentIndex] if self._segments else None

    def update(self) -> None:
        """Settings belong to the case, whether or not they are in view."""
        node, case = self.workspace.volume_node, self.workspace.case
        analysis = case and case.analysis
        if node is not self._node:
            self.vessels.currentIndex = 0 if self._segments else -1
        if node is not self._node or analysis is not self._analysis:
            self._node, self._analysis = node, analysis
            kept = {name: self.fields[name].value for name in _PREFERENCES}
            self._load(analysis.parameters.values() if analysis else Parameters().values() | kept)
        super().update()

    def refresh(self) -> None:
        self.sliders.update()
        names: dict[tuple[Node, str] | None, str] = {None: "Automatic"}
        for node in nodes_of(self.workspace.scene, "vtkMRMLSegmentationNode"):
            for id in node.GetSegmentation().GetSegmentIDs():
                names[node, id] = f"{node.GetName()}: {node.GetSegmentation().GetSegment(id).GetName()}"
        if list(names) != self._segments:
            chosen, self._segments = self.vessel_segment, list(names)
            self.vessels.clear()
            self.vessels.addItems(list(names.values()))
            self.vessels.currentIndex = self._segments.index(chosen) if chosen in names else 0

    def _load(self, values: dict[str, Any]) -> None:
        for name, field in self.fields.items():
            field.value = values[name]

    def _browse(self) -> None:
        if path := choose_file("Choose a model", "ONNX model (*.onnx)"):
            self.fields["model"].value = str(path)
            if self.fields["method"].value == "morphometry":  # Which would not use it.
                self.fields["method"].value = "combined"
