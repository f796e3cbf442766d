"""Pointing the slice views and the cameras. A view that the layout has not opened is passed over."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import slicer

from ..findings import Finding
from ..vessels.tree import Tree
from ..volume import Array, Grid
from . import layouts
from .geometry import to_ras
from .nodes import Node, Scene, modifying

SUPERIOR, POSTERIOR = np.array([0.0, 0.0, 1.0]), np.array([0.0, 1.0, 0.0])
SLICE_WIDTH_MM = 60.0
CLOSE_UP_MM = 32.0
OVERVIEW_SLAB_MM = 20.0
SLAB_STEP_MM = 0.4


@dataclass(frozen=True, eq=False)
class Pose:
    """Where a view looks, in LPS."""

    centre: Array
    up: Array
    forward: Array
    width_mm: float
    depth_mm: float = 0.0
    """The thickness of the slab."""

    def spun(self, degrees: float) -> Pose:
        angle = np.radians(degrees)
        forward = np.cos(angle) * self.forward + np.sin(angle) * np.cross(self.up, self.forward)
        return replace(self, forward=forward)

    def moved(self, matrix: Array) -> Pose:
        turn = matrix[:3, :3]
        return replace(self, centre=turn @ self.centre + matrix[:3, 3], up=turn @ self.up, forward=turn @ self.forward)


def close_up(finding: Finding, tree: Tree) -> Pose:
    """Dome upwards and neck downwards, with the parent artery running across the view."""
    neck = finding.sac and finding.sac.neck
    size = float(np.linalg.norm(np.ptp(finding.outline.points, axis=0))) / np.sqrt(3) + 1
    base = neck.centre if neck else finding.position
    # The normal settles the axis of a blister, whose centre lies almost in its neck.
    up = finding.position - base + 0.5 * (neck.normal if neck else SUPERIOR)
    up /= np.linalg.norm(up)
    artery = tree.points[np.argsort(np.linalg.norm(tree.points - base, axis=1))[:40]] - base
    artery = artery - np.outer(artery @ up, up)
    # The small term settles the direction when there is no artery to go by.
    across = np.linalg.svd(np.vstack([artery - artery.mean(axis=0), 1e-3 * np.cross(up, [0.1, 1, 0.1])]))[2][0]
    forward = np.cross(up, across)
    forward *= np.copysign(1, forward @ POSTERIOR)
    # From the side on which less artery hides the sac.
    offsets = tree.points - finding.position
    depth = offsets @ forward
    in_line = np.linalg.norm(offsets - np.outer(depth, forward), axis=1) < size / 2 + tree.radii
    hiding = in_line & (abs(depth) > size / 2)
    if np.sign(depth[hiding]) @ tree.radii[hiding] < 0:
        forward = -forward
    return Pose(finding.position, up, forward, max(CLOSE_UP_MM, 3.5 * size), size + 1)


def around(point: Array) -> Pose:
    return Pose(point, SUPERIOR, POSTERIOR, CLOSE_UP_MM, OVERVIEW_SLAB_MM / 2)


def whole(points: Array) -> Pose:
    """From the front."""
    low, high = points.min(axis=0), points.max(axis=0)
    return Pose((low + high) / 2, SUPERIOR, POSTERIOR, 1.18 * float((high - low).max()), OVERVIEW_SLAB_MM)


def show_volume(scene: Scene, node: Node, names: tuple[str, ...] = (*layouts.ORTHOGONAL, layouts.SLAB)) -> None:
    for composite in slice_composites(scene, names):
        composite.SetBackgroundVolumeID(node and node.GetID())


def window_for_arteries(node: Node, black: float, white: float) -> None:
    """Slicer's automatic window burns arteries out. One that the reader has set stays."""
    display = node.GetScalarVolumeDisplayNode()
    if display and display.GetAutoWindowLevel():
        with modifying(display):
            display.SetAutoWindowLevel(False)
            display.SetWindowLevelMinMax(black, white)


def volumes_in_view(scene: Scene) -> list[Node]:
    """The backgrounds of the views that findings are drawn in."""
    backgrounds = (composite.GetNodeReference("backgroundVolume") for composite in slice_composites(scene))
    return list(dict.fromkeys(filter(None, backgrounds)))


def slice_composites(scene: Scene, names: tuple[str, ...] = (*layouts.ORTHOGONAL, layouts.SLAB)) -> list[Node]:
    return list(filter(None, (scene.GetSingletonNode(name, "vtkMRMLSliceCompositeNode") for name in names)))


def align_slices(scene: Scene, node: Node) -> None:
    """With the scan's own axes, so that the source slices show as they were acquired."""
    for name, orientation in layouts.ORTHOGONAL.items():
        if view := scene.GetSingletonNode(name, "vtkMRMLSliceNode"):
            with modifying(view):
                view.SetOrientation(orientation)
                view.RotateToVolumePlane(node)


def centre_slices(scene: Scene, point: Array, grid: Grid, width_mm: float = SLICE_WIDTH_MM) -> None:
    """On the voxel nearest a point, and not between two slices."""
    centre = to_ras(grid.to_lps(np.rint(grid.to_index(point))))
    for name in layouts.ORTHOGONAL:
        if view := scene.GetSingletonNode(name, "vtkMRMLSliceNode"):
            with modifying(view):
                _zoom(view, width_mm, view.GetFieldOfView()[2])
                view.JumpSliceByCentering(*centre)


def point_slab(scene: Scene, pose: Pose, name: str = layouts.SLAB) -> None:
    if view := scene.GetSingletonNode(name, "vtkMRMLSliceNode"):
        # Slice views put x to the right and y upwards, for someone who looks along -z.
        columns = to_ras([np.cross(pose.forward, pose.up), pose.up, -pose.forward, pose.centre])
        with modifying(view):
            view.GetSliceToRAS().DeepCopy(np.vstack([columns.T, [0, 0, 0, 1]]).ravel().tolist())
            view.SetSlabReconstructionEnabled(True)
            view.SetSlabReconstructionType(view.GetSlabReconstructionTypeFromString("Max"))
            view.SetSlabReconstructionThickness(pose.depth_mm)
            # Slicer's slab is as thick as it says only if the view's depth, spacing and oversampling are all alike.
            view.SetSliceSpacingModeToPrescribed()
            view.SetPrescribedSliceSpacing(1, 1, SLAB_STEP_MM)
            view.SetSlabReconstructionOversamplingFactor(SLAB_STEP_MM)
            _mark_orientation(view)
            _zoom(view, pose.width_mm, SLAB_STEP_MM)
            view.UpdateMatrices()


def point_camera(scene: Scene, name: str, pose: Pose) -> None:
    view, node = scene.GetSingletonNode(name, "vtkMRMLViewNode"), slicer.vtkMRMLViewLogic.GetCameraNode(scene, name)
    if not (view and node):
        return
    with modifying(view):
        view.SetBoxVisible(False)
        view.SetAxisLabelsVisible(False)
        view.SetBackgroundColor(0, 0, 0)
        view.SetBackgroundColor2(0, 0, 0)
        view.SetRenderMode(view.Orthographic)
        _mark_orientation(view)
        if name == layouts.MIP:
            view.SetRaycastTechnique(view.MaximumIntensityProjection)
    with modifying(node):
        camera = node.GetCamera()
        camera.SetFocalPoint(to_ras(pose.centre))
        camera.SetPosition(to_ras(pose.centre - 400 * pose.forward))
        camera.SetViewUp(to_ras(pose.up))
        camera.SetParallelScale(pose.width_mm / 2 * _tallness(scene))
    node.ResetClippingRange()


def _tallness(scene: Scene) -> float:
    """MRML does not know a 3D view's shape, but every layout here gives it the shape of a slice view."""
    view = scene.GetSingletonNode("Red", "vtkMRMLSliceNode")
    return max(1.0, view.GetDimensions()[1] / view.GetDimensions()[0]) if view else 1.0


def _mark_orientation(view: Node) -> None:
    view.SetOrientationMarkerType(view.OrientationMarkerTypeAxes)
    view.SetOrientationMarkerSize(view.OrientationMarkerSizeMedium)


def _zoom(view: Node, width_mm: float, depth_mm: float) -> None:
    """So that the shorter side of the view spans `width_mm`."""
    pixels = np.array(view.GetDimensions()[:2])
    view.SetXYZOrigin(0, 0, 0)
    view.SetFieldOfView(*(width_mm * pixels / pixels.min()), depth_mm)
