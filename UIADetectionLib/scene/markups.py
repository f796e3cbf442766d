"""The markups of the case in view: a sight on each finding, and the selected one's callipers and neck plane."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..files.terminology import COLOURS
from ..findings import Finding
from ..review.case import Case
from ..volume import Array
from .geometry import ras_points, to_lps, to_ras
from .layouts import MIP_VIEW, SLAB_VIEW, SURFACE_VIEW
from .nodes import Node, Scratch, fractions, in_scene, modifying, remove_node

SIGHTS, NECK_PLANE, CLICK = "UIADetection findings", "Neck plane", "Missed aneurysm"
CALLIPERS = {
    "max_diameter_mm": ("Max", (0.35, 0.9, 1.0)),
    "neck_max_mm": ("Neck", (1.0, 0.5, 0.85)),
    "height_mm": ("Height", (0.65, 1.0, 0.55)),
}


class Markups:
    """Calls back with LPS points when the user lets go of a calliper or of the plane, or places the click."""

    def __init__(
        self,
        scratch: Scratch,
        on_calliper: Callable[[str, Array], None],
        on_neck: Callable[[Array, Array], None],
        on_click: Callable[[Array], None],
    ) -> None:
        self._scratch, self._on_calliper, self._on_neck, self._on_click = scratch, on_calliper, on_neck, on_click
        self._click: Node | None = None

    def draw_sights(self, case: Case, selected: str | None) -> None:
        findings = [
            each for each in case.findings if each.id == selected or case.annotation(each.id).verdict != "rejected"
        ]
        with modifying(self._scratch.node(SIGHTS, "vtkMRMLMarkupsFiducialNode", _prepare_sights)) as node:
            node.SetControlPointPositionsWorld(ras_points(np.reshape([each.position for each in findings], (-1, 3))))
            for row, finding in enumerate(findings):
                node.SetNthControlPointLabel(row, finding.id)
                node.SetNthControlPointSelected(row, finding.id == selected)
        node.SetDisplayVisibility(True)

    def draw_callipers(self, finding: Finding | None) -> None:
        end_points = finding.sac.end_points if finding and finding.sac else {}
        for key, (name, _) in CALLIPERS.items():
            if key not in end_points:
                self._scratch.hide(name)
                continue
            node = self._scratch.node(name, "vtkMRMLMarkupsLineNode", lambda new, key=key: self._prepare_line(new, key))  # type: ignore[misc]
            node.SetControlPointPositionsWorld(ras_points(end_points[key]))
            node.SetDisplayVisibility(True)

    def draw_neck_plane(self, finding: Finding | None) -> None:
        if finding is None:
            self._scratch.hide(NECK_PLANE)
            return
        neck = finding.sac and finding.sac.neck
        size = 3 + float(np.ptp(finding.outline.points, axis=0).max())
        with modifying(self._scratch.node(NECK_PLANE, "vtkMRMLMarkupsPlaneNode", self._prepare_plane)) as node:
            node.SetOriginWorld(to_ras(neck.centre if neck else finding.position))
            node.SetNormalWorld(to_ras(neck.normal if neck else (0.0, 0.0, 1.0)))
            node.SetSize(size, size)
        node.SetDisplayVisibility(True)

    def hide(self) -> None:
        self._scratch.hide(SIGHTS)
        self.draw_callipers(None)
        self.draw_neck_plane(None)

    @property
    def awaits_click(self) -> bool:
        interaction, selection = self._mouse()
        placing = interaction.GetCurrentInteractionMode() == interaction.Place
        return bool(placing and self._click and selection.GetActivePlaceNodeID() == self._click.GetID())

    def await_click(self) -> None:
        self.end_click()
        # Not a scratch node, since the markups toolbar places only into nodes that it can list.
        node = self._click = self._scratch.scene.AddNewNodeByClass("vtkMRMLMarkupsFiducialNode", CLICK)
        node.CreateDefaultDisplayNodes()
        node.GetDisplayNode().SetPointLabelsVisibility(False)
        for part in (node, node.GetDisplayNode()):
            part.SetSaveWithScene(False)
        node.AddObserver(
            node.PointPositionDefinedEvent, lambda *_: self._on_click(to_lps(node.GetNthControlPointPositionWorld(0)))
        )
        interaction, selection = self._mouse()
        selection.SetReferenceActivePlaceNodeClassName(node.GetClassName())
        selection.SetActivePlaceNodeID(node.GetID())
        interaction.SwitchToSinglePlaceMode()

    def end_click(self) -> None:
        if self.awaits_click:
            self._mouse()[0].SwitchToViewTransformMode()
        node, self._click = self._click, None
        if in_scene(node):
            remove_node(node)

    def _mouse(self) -> tuple[Node, Node]:
        find = self._scratch.scene.GetNodeByID
        return find("vtkMRMLInteractionNodeSingleton"), find("vtkMRMLSelectionNodeSingleton")

    def _prepare_line(self, node: Node, key: str) -> None:
        display = _prepare_markup(node, (SLAB_VIEW, SURFACE_VIEW), CALLIPERS[key][1])
        display.SetGlyphScale(2)
        display.SetPropertiesLabelVisibility(False)
        display.SetSliceProjection(True)
        display.SetSliceProjectionOpacity(1)
        display.SetSliceProjectionOutlinedBehindSlicePlane(False)
        # A slab shows all of its depth, so its callipers must not fade with their distance from its middle.
        display.SetLineColorFadingStart(100)
        display.SetLineColorFadingEnd(200)
        display.SetSnapMode(display.SnapModeUnconstrained)

        def report(*_: object) -> None:
            if node.GetNumberOfControlPoints() == 2:
                self._on_calliper(key, to_lps([node.GetNthControlPointPositionWorld(end) for end in (0, 1)]))

        node.AddObserver(node.PointEndInteractionEvent, report)

    def _prepare_plane(self, node: Node) -> None:
        display = _prepare_markup(node, (SLAB_VIEW, SURFACE_VIEW), CALLIPERS["neck_max_mm"][1])
        display.SetPropertiesLabelVisibility(False)
        display.SetHandlesInteractive(True)
        display.SetTranslationHandleVisibility(True)
        display.SetRotationHandleVisibility(True)
        display.SetScaleHandleVisibility(False)
        # Along the normal and about the other two axes: all that changes a plane.
        display.SetTranslationHandleComponentVisibility(False, False, True, False)
        display.SetRotationHandleComponentVisibility(True, True, False, False)
        display.SetNormalVisibility(False)
        display.SetSnapMode(display.SnapModeUnconstrained)
        node.SetPlaneType(node.PlaneTypePointNormal)
        node.SetSizeMode(node.SizeModeAbsolute)
        node.AddObserver(
            node.PointEndInteractionEvent,
            lambda *_: self._on_neck(to_lps(node.GetOriginWorld()), to_lps(node.GetNormalWorld())),
        )


def _prepare_sights(node: Node) -> None:
    display = _prepare_markup(node, (MIP_VIEW,), fractions(COLOURS["candidate"]))
    display.SetColor(1, 1, 1)
    display.SetGlyphType(display.CrossDot2D)
    display.SetAmbient(1)
    display.SetDiffuse(0)
    display.SetUseGlyphScale(False)
    display.SetGlyphSize(18)
    display.SetTextScale(3.5)
    node.SetLocked(True)


def _prepare_markup(node: Node, views: tuple[str, ...], colour: tuple[float, ...] | list[float]) -> Node:
    display = node.GetDisplayNode()
    for view in views:
        display.AddViewNodeID(view)
    display.SetSelectedColor(colour)
    display.SetOccludedVisibility(True)
    display.SetOccludedOpacity(1)
    return display
