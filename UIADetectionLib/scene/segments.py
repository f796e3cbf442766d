"""Sets of voxels as segments, each cropped to its own box, and back."""

from __future__ import annotations

import zlib

import numpy as np
import slicer
from vtkmodules.vtkCommonCore import reference
from vtkmodules.vtkCommonMath import vtkMatrix4x4

from ..files.terminology import ARTERY_COLOUR, colour_of, terminology_entry
from ..review.case import Case
from ..volume import Grid
from ..voxel_set import VoxelSet
from .geometry import grid_from, ijk_to_ras, oriented_image, voxels_of
from .layouts import ANATOMY_VIEWS
from .nodes import Node, fractions, modifying
from .surfaces import wall_surface

LABELMAP, SURFACE = "Binary labelmap", "Closed surface"
ARTERIES = "Arteries"
_DRAWN = "UIADetection.Drawn"
"""A tag with a checksum of the voxels that were drawn. It tells a user's edit from ours, even in a reopened scene."""


def segment_voxels(node: Node, segment_id: str, grid: Grid) -> VoxelSet:
    """A segment on `grid`, where the user sees it."""
    image = slicer.vtkOrientedImageData()
    logic = slicer.vtkSlicerSegmentationsModuleLogic
    if not logic.GetSegmentBinaryLabelmapRepresentation(node, segment_id, image, True) or image.IsEmpty():
        return VoxelSet(grid, np.zeros(0, int))
    matrix = vtkMatrix4x4()
    image.GetImageToWorldMatrix(matrix)
    return VoxelSet.from_dense(voxels_of(image) > 0, grid_from(matrix, image.GetExtent())).on(grid)


def prepare_segmentation(node: Node) -> None:
    node.CreateDefaultDisplayNodes()
    display = node.GetDisplayNode()
    display.SetOpacity2DFill(0)
    for view in ANATOMY_VIEWS:
        display.AddViewNodeID(view)


def draw_arteries(node: Node, case: Case) -> None:
    arteries, segmentation = case.analysis.arteries, node.GetSegmentation()
    if (drawn := segmentation.GetSegment(ARTERIES)) and _tag(drawn) == _checksum(arteries.mask):
        return
    segment = _new_segment(ARTERIES, arteries.mask)
    segment.AddRepresentation(SURFACE, wall_surface(arteries))
    segment.SetColor(fractions(ARTERY_COLOUR))
    segment.SetTag("TerminologyEntry", terminology_entry(None))
    _set_grid(segmentation, arteries.grid)
    if drawn:
        segmentation.RemoveSegment(ARTERIES)
    segmentation.AddSegment(segment, ARTERIES)
    node.GetDisplayNode().SetOpacity2DOutline(0.45)


def draw_findings(node: Node, case: Case, outlines: dict[str, VoxelSet]) -> None:
    """One segment a finding, under its id. Only what changed is touched, and the user's own segments never are."""
    segmentation, display = node.GetSegmentation(), node.GetDisplayNode()
    _set_grid(segmentation, case.analysis.grid)
    with modifying(display):
        for id in _our_segments(segmentation).keys() - outlines.keys():
            segmentation.RemoveSegment(id)
        for finding in case.findings:
            segment = _drawn(node, finding.id, outlines[finding.id])
            annotation = case.annotation(finding.id)
            if not np.allclose(segment.GetColor(), colour := fractions(colour_of(annotation)), atol=0.01):
                segment.SetColor(colour)
            if _tag(segment, "TerminologyEntry") != (entry := terminology_entry(finding)):
                segment.SetTag("TerminologyEntry", entry)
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


def _drawn(node: Node, id: str, outline: VoxelSet) -> Node:
    segmentation = node.GetSegmentation()
    if (segment := segmentation.GetSegment(id)) is None:
        segmentation.AddSegment(segment := _new_segment(id, outline), id)
    elif _tag(segment) != _checksum(outline):
        segment.SetTag(_DRAWN, _checksum(outline))
        # Saving merges segments into one image, in which a larger outline would eat into its neighbour.
        segmentation.SeparateSegmentLabelmap(id)
        slicer.vtkSlicerSegmentationsModuleLogic.SetBinaryLabelmapToSegment(_labelmap(outline), node, id)
    if not segmentation.ContainsRepresentation(SURFACE):
        node.CreateClosedSurfaceRepresentation()
    return segment


def _new_segment(name: str, voxels: VoxelSet) -> Node:
    segment = slicer.vtkSegment()
    segment.SetName(name)
    segment.SetTag(_DRAWN, _checksum(voxels))
    segment.AddRepresentation(LABELMAP, _labelmap(voxels))
    return segment


def _labelmap(voxels: VoxelSet) -> Node:
    box = voxels.bounds(1)
    return oriented_image(voxels.dense(box).view(np.uint8), voxels.grid, [part.start for part in box])


def _set_grid(segmentation: Node, grid: Grid) -> None:
    """The grid that Segment Editor paints on."""
    converter = slicer.vtkSegmentationConverter
    extent = [end for size in grid.shape[::-1] for end in (0, size - 1)]
    geometry = converter.SerializeImageGeometry(ijk_to_ras(grid), extent)
    segmentation.SetConversionParameter(converter.GetReferenceImageGeometryParameterName(), geometry)


def _our_segments(segmentation: Node) -> dict[str, Node]:
    return {id: segment for id in segmentation.GetSegmentIDs() if _tag(segment := segmentation.GetSegment(id))}


def _tag(segment: Node, name: str = _DRAWN) -> str:
    value = reference("")
    return str(value) if segment.GetTag(name, value) else ""


def _checksum(voxels: VoxelSet) -> str:
    return f"{zlib.crc32(voxels.flat.astype(np.int64).data):08x}"
