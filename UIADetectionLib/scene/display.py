"""What the views show: one case, its selected finding, and how the reader has set the overlays."""

from __future__ import annotations

import numpy as np

from ..analysis import Analysis
from ..files.report.drawing import window
from ..findings import Finding
from ..volume import Array, Volume
from . import diagnostics, layouts, mip, views
from .markups import Markups
from .nodes import AttemptLater, Node, Scene, Scratch
from .record import Record
from .scene_case import SceneCase

ARTERY_OPACITY, SEE_THROUGH = 1.0, 0.3


class Display:
    def __init__(self, scene: Scene, attempt: AttemptLater) -> None:
        self.scene, self.scratch = scene, Scratch(scene)
        self.current: SceneCase | None = None
        self.selected_id: str | None = None
        self.layout = layouts.REVIEW
        self.overlays, self.centrelines, self.moving_neck = True, False, False
        self.spin, self.mip_angle = 0.0, 0.0
        self.earlier: tuple[Node, Array] | None = None
        """An earlier scan's volume, and the matrix that takes this scan's LPS points to its."""
        self._place: Array | None = None
        self._volume: Volume | None = None
        self._projected: Analysis | None = None
        self.markups = Markups(
            self.scratch,
            on_calliper=lambda key, ends: attempt(lambda: self._set_calliper(key, ends)),
            on_neck=lambda centre, normal: attempt(lambda: self._set_neck(centre, normal)),
            on_click=lambda point: attempt(lambda: self._add(point)),
        )

    @property
    def selected(self) -> Finding | None:
        findings = self.current.case.findings if self.current else []
        return next((finding for finding in findings if finding.id == self.selected_id), None)

    def show(self, node: Node, volume: Volume, current: SceneCase) -> None:
        """Hide every other case, and go to this one's first finding without a verdict."""
        self.clear()
        self.current, self._volume, self._node = current, volume, node
        current.draw_anatomy()
        views.window_for_arteries(node, *window(current.case.analysis, volume))
        self.arrange(layouts.DIAGNOSTICS if self.layout == layouts.DIAGNOSTICS else layouts.REVIEW)
        views.align_slices(self.scene, node)
        self.select(next((finding.id for finding in (*current.case.pending, *current.case.findings)), None))

    def clear(self) -> None:
        self.current = self.selected_id = self._volume = self._projected = self.earlier = None
        self.moving_neck = False
        for record in Record.all_in(self.scene):
            record.hide()
        self.markups.end_click()
        self.markups.hide()
        mip.hide_mip(self.scratch)
        self.scratch.hide(diagnostics.DEPARTURE)
        views.show_volume(self.scene, None, (layouts.SLAB, layouts.EARLIER))
        if self.layout == layouts.DIAGNOSTICS:
            diagnostics.draw_plots(self.scratch, None, None)

    def arrange(self, layout: int) -> None:
        self.layout = layout
        if not (self.current and self._volume):
            return
        case = self.current.case
        layouts.arrange(self.scene, layout)
        views.show_volume(self.scene, self._node)
        if layout == layouts.DIAGNOSTICS:
            diagnostics.draw_departure(self.scratch, case.analysis)
        else:
            self.scratch.hide(diagnostics.DEPARTURE)
            if self._projected is not case.analysis:
                mip.draw_mip(self.scratch, self._volume, case.analysis)
                self._projected = case.analysis
            self.turn_mip(self.mip_angle)
        self.redraw()
        self.turn(self.spin)

    def select(self, id: str | None, place: Array | None = None) -> None:
        """Centre every view on a finding, or else on an unmarked place, or else on all the arteries."""
        self.selected_id, self._place, self.moving_neck = id, place, False
        if self.current:
            analysis, finding, whole = self.current.case.analysis, self.selected, self._whole()
            self.redraw()
            if finding or place is not None:
                views.centre_slices(self.scene, self._pose().centre, analysis.grid)
            else:
                views.centre_slices(self.scene, whole.centre, analysis.grid, whole.width_mm)
            self.turn(0)

    def turn(self, degrees: float) -> None:
        """Spin the slab and the 3D view about the neck-to-dome axis."""
        self.spin = degrees
        if self.current:
            pose = self._pose().spun(degrees)
            views.point_slab(self.scene, pose)
            views.point_camera(
                self.scene, layouts.SURFACE, self._whole() if self.layout == layouts.DIAGNOSTICS else pose
            )
            if self.earlier:
                views.show_volume(self.scene, self.earlier[0], (layouts.EARLIER,))
                views.point_slab(self.scene, pose.moved(self.earlier[1]), layouts.EARLIER)

    def turn_mip(self, degrees: float) -> None:
        self.mip_angle = degrees
        if self.current:
            views.point_camera(self.scene, layouts.MIP, self._whole().spun(degrees))

    def redraw(self, dragging: bool = False) -> None:
        """Follow the case and the overlay settings, and leave the views where they are."""
        if not (current := self.current):
            return
        finding, diagnosing = self.selected, self.layout == layouts.DIAGNOSTICS
        current.draw_findings()
        current.findings_node.SetDisplayVisibility(self.overlays)
        current.findings_node.GetDisplayNode().SetVisibility3D(not diagnosing)
        for node in current.record.children("arteries"):
            display = node.GetDisplayNode()
            display.SetVisibility(True)
            display.SetVisibility2D(self.overlays and diagnosing)
            display.SetVisibility3D(not diagnosing)
            display.SetOpacity3D(SEE_THROUGH if self.centrelines else ARTERY_OPACITY)
        for node in (*current.record.children("tree"), *current.record.children("curve")):
            node.SetDisplayVisibility(self.centrelines)
        if self.overlays and not diagnosing:
            self.markups.draw_sights(current.case, self.selected_id)
            self.markups.draw_callipers(None if self.moving_neck else finding)
            self.markups.draw_neck_plane(finding if self.moving_neck else None)
        else:
            self.markups.hide()
        if diagnosing and not dragging:
            diagnostics.draw_plots(self.scratch, current.case.analysis, current.case.sensitivity)

    def _pose(self) -> views.Pose:
        assert self.current
        if finding := self.selected:
            return views.close_up(finding, self.current.case.analysis.tree)
        return self._whole() if self._place is None else views.around(self._place)

    def _whole(self) -> views.Pose:
        assert self.current
        return views.whole(self.current.case.analysis.tree.points)

    def _set_calliper(self, key: str, ends: Array) -> None:
        finding = self.selected
        # A mere click on a calliper also ends an interaction.
        if self.current and finding and finding.sac and not np.allclose(ends, finding.sac.end_points[key], atol=1e-3):
            self.current.case.set_calliper(finding.id, key, ends)

    def _set_neck(self, centre: Array, normal: Array) -> None:
        finding = self.selected
        neck = finding and finding.sac and finding.sac.neck
        unmoved = neck and np.allclose([centre, normal], [neck.centre, neck.normal], atol=1e-3)
        if self.current and finding and not unmoved:
            self.current.case.set_neck(finding.id, centre, normal)

    def _add(self, point: Array) -> None:
        self.markups.end_click()
        if self.current:
            self.select(self.current.case.add(point, self._volume).id)
