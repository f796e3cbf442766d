"""Sets of voxels as segments, each cropped to its own box, and back."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from functools import partial

import numpy as np
import slicer
from vtkmodules.vtkCommonCore import reference
from vtkmodules.vtkCommonMath import vtkMatrix4x4

from ..files.terminology import ARTERY_COLOUR, colour_of, terminology_entry
from ..findings import Finding
from ..review.case import Case
from ..volume import Grid
from ..voxel_set import VoxelSet
from . import surfaces
from .geometry import extent_of, grid_from, ijk_to_ras, oriented_image, voxels_of
from .layouts import ANATOMY_VIEWS
from .nodes import Colour, Node, fractions, modifying

LABELMAP, SURFACE = "Binary labelmap", "Closed surface"
ARTERIES = "Arteries"
_DRAWN = "UIADetection.Drawn"
"""A tag with a checksum of the voxels that were drawn. It tells a user's edit from ours, even in a reopened scene."""


def segment_voxels(node: Node, segment_id: str, grid: Grid) -> VoxelSet:
    """A segment on `grid`, where the user sees it."""
    image = slicer.vtkOrientedImageData()
    if not node.GetSegmentation().ContainsRepresentation(LABELMAP):
        node.CreateBinaryLabelmapRepresentation()
    # The node's method, unlike the logic's, leaves out the other segments that share an image with this one.
    if not node.GetBinaryLabelmapRepresentation(segment_id, image) or image.IsEmpty():
        return VoxelSet(grid, np.zeros(0, int))
    if node.GetParentTransformNode():
        slicer.vtkSlicerSegmentationsModuleLogic.ApplyParentTransformToOrientedImageData(node, image)
    matrix = vtkMatrix4x4()
    image.GetImageToWorldMatrix(matrix)
    return VoxelSet.from_dense(voxels_of(image) > 0, grid_from(matrix, image.GetExtent())).on(grid)


def prepare_segmentation(node: Node) -> None:
    node.CreateDefaultDisplayNodes()
    # Slicer converts each label map when it loads a scene, and this way is five times as quick as its default.
    rule = slicer.vtkBinaryLabelmapToClosedSurfaceConversionRule
    node.GetSegmentation().SetConversionParameter(rule.GetConversionMethodParameterName(), "1")
    node.GetSegmentation().SetConversionParameter(rule.GetSurfaceNetInternalSmoothingParameterName(), "1")
    display = node.GetDisplayNode()
    display.SetOpacity2DFill(0)
    for view in ANATOMY_VIEWS:
        display.AddViewNodeID(view)


def draw_arteries(node: Node, case: Case) -> None:
    arteries = case.analysis.arteries
    _set_grid(node.GetSegmentation(), arteries.grid)
    _draw(node, ARTERIES, arteries.mask, lambda: surfaces.wall_surface(arteries), ARTERY_COLOUR, None)
    node.GetDisplayNode().SetOpacity2DOutline(0.45)


def draw_findings(node: Node, case: Case, outlines: dict[str, VoxelSet]) -> None:
    """One segment a finding, under its id. Only what changed is touched, and the user's own segments never are."""
    segmentation, display = node.GetSegmentation(), node.GetDisplayNode()
    _set_grid(segmentation, case.analysis.grid)
    # Otherwise every view rebuilds its list of segments for each one that is added.
    with modifying(display), modifying(node):
        for id in _our_segments(segmentation).keys() - outlines.keys():
            segmentation.RemoveSegment(id)
        for finding in case.findings:
            annotation, outline = case.annotation(finding.id), outlines[finding.id]
            surface = partial(surfaces.finding_surface, case.analysis.arteries, outline)
            _draw(node, finding.id, outline, surface, colour_of(annotation), finding)
            quiet = annotation.verdict == "rejected" or (finding.tier != "candidate" and not annotation.verdict)
            display.SetSegmentOpacity3D(finding.id, 0.6 if quiet else 1.0)
            display.SetSegmentOpacity2DOutline(finding.id, 0.6 if quiet else 1.0)


def edited_outlines(node: Node, grid: Grid) -> dict[str, VoxelSet]:
    """The findings' segments that are no longer as they were drawn."""
    edited = {}
    for id, segment in _our_segments(node.GetSegmentation()).items():
        if _checksum(outline := segment_voxels(node, id, grid)) != _tag(segment):
            segment.SetTag(_DRAWN, _checksum(outline))
            edited[id] = outline
    return edited


def _draw(
    node: Node, id: str, voxels: VoxelSet, surface: Callable[[], Node], colour: Colour, finding: Finding | None
) -> None:
    segmentation = node.GetSegmentation()
    segment = segmentation.GetSegment(id) or slicer.vtkSegment()
    is_new, changed = not segment.GetName(), _tag(segment) != (checksum := _checksum(voxels))
    if changed:
        segment.SetTag(_DRAWN, checksum)
        if is_new:
            segment.SetName(id)
            segment.AddRepresentation(LABELMAP, _labelmap(voxels))
        else:
            # Saving merges segments into one image, in which a larger outline would eat into its neighbour.
            segmentation.SeparateSegmentLabelmap(id)
            slicer.vtkSlicerSegmentationsModuleLogic.SetBinaryLabelmapToSegment(_labelmap(voxels), node, id)
    drawn = segment.GetRepresentation(SURFACE)
    if changed or drawn is None or drawn.GetObjectName() != surfaces.NAME:  # Slicer made it, on loading a scene.
        segment.AddRepresentation(SURFACE, surface())
    if not np.allclose(segment.GetColor(), fractions(colour), atol=0.01):
        segment.SetColor(fractions(colour))
    if _tag(segment, "TerminologyEntry") != (entry := terminology_entry(finding)):
        segment.SetTag("TerminologyEntry", entry)
    if is_new:
        segmentation.AddSegment(segment, id)


def _labelmap(voxels: VoxelSet) -> Node:
    box = voxels.bounds(1)
    return oriented_image(voxels.dense(box).view(np.uint8), voxels.grid, [part.start for part in box])


def _set_grid(segmentation: Node, grid: Grid) -> None:
    """The grid that Segment Editor paints on."""
    converter = slicer.vtkSegmentationConverter
    geometry = converter.SerializeImageGeometry(ijk_to_ras(grid), extent_of(grid))
    segmentation.SetConversionParameter(converter.GetReferenceImageGeometryParameterName(), geometry)


def _our_segments(segmentation: Node) -> dict[str, Node]:
    return {id: segment for id in segmentation.GetSegmentIDs() if _tag(segment := segmentation.GetSegment(id))}


def _tag(segment: Node, name: str = _DRAWN) -> str:
    value = reference("")
    return str(value) if segment.GetTag(name, value) else ""


def _checksum(voxels: VoxelSet) -> str:
    return f"{zlib.crc32(voxels.flat.astype(np.int64).data):08x}"
