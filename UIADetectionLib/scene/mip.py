"""The maximum intensity projection without the scalp. Analysed arteries are tinted; what is grey was not analysed."""

from __future__ import annotations

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkPiecewiseFunction
from vtkmodules.vtkRenderingCore import vtkColorTransferFunction

from ..analysis import Analysis
from ..vessels.arteries import WALL
from ..vessels.head import survey_head
from ..vessels.intensities import content_of, levels_of, sampled
from ..volume import Array, Grid, Volume
from .layouts import MIP_VIEW
from .nodes import Node, Scratch
from .volumes import set_voxels

NAME = "UIADetection MIP"
# A projection keeps the highest value, so analysed voxels take the upper half of the range, and always show.
ANALYSED = 128
_COLOURS = {0: (0.8, 0.9, 1), 100: (0.8, 0.9, 1), ANALYSED: (1, 0.7, 0.5), 255: (1, 0.88, 0.72)}
# Brightness is opacity over black, so that the sights show through. It never falls, or arteries would get a rim.
_OPACITIES = {0: 0, 6: 0, 40: 0.4, 100: 0.55, ANALYSED: 0.55, 255: 1}
BONE_OVER_BLOOD = 1.15


def projected_voxels(volume: Volume, analysis: Analysis) -> tuple[Array, Grid]:
    """Brightness from 0 to 100 inside the scalp, and from `ANALYSED` up in the arteries."""
    band, fill = analysis.arteries.band, analysis.arteries.fill
    inside = volume.voxels.take(band.flat).astype(np.float32)
    content, modality = content_of(volume), analysis.modality or volume.modality or "mra"
    levels = levels_of(sampled(content.voxels), content.grid)
    head = survey_head(content, levels, modality)
    blood = float(np.quantile(inside[fill >= WALL], 0.97))
    floor = min(levels.tissue + 2 * levels.spread, (3 * levels.tissue + blood) / 4)
    span = max(blood - floor, 1e-6)

    under_scalp = (head.depth > analysis.parameters.segmentation.scalp_depth).view(np.uint8)
    for axis in (2, 1):
        under_scalp = under_scalp.repeat(head.step[axis], axis).take(range(content.grid.shape[axis]), axis)
    shown = np.zeros(volume.grid.shape, np.uint8)
    for row, (source, target) in enumerate(zip(content.voxels, shown[content.box], strict=True)):
        plane = (source - np.float32(floor)) * np.float32(100 / span)
        if modality == "cta":
            plane[plane > 100 * BONE_OVER_BLOOD] = 0
        np.multiply(plane.clip(0, 100, out=plane).astype(np.uint8), under_scalp[row // head.step[0]], out=target)
    # Blended by how full of blood each voxel is, which keeps the walls smooth.
    share, grey = np.clip(fill / WALL - 0.5, 0, 1), shown.take(band.flat)
    tinted = ANALYSED + 127 * np.clip((inside - floor) / span, 0, 1)
    shown.put(band.flat, grey + share * (tinted - grey))
    return shown, volume.grid


def draw_mip(scratch: Scratch, volume: Volume, analysis: Analysis) -> None:
    node = scratch.node(NAME, "vtkMRMLScalarVolumeNode", lambda node: _prepare(scratch, node))
    set_voxels(node, *projected_voxels(volume, analysis))
    node.GetNthDisplayNode(1).SetVisibility(True)


def hide_mip(scratch: Scratch) -> None:
    if node := scratch.existing(NAME):
        node.GetNthDisplayNode(1).SetVisibility(False)


def _prepare(scratch: Scratch, node: Node) -> None:
    node.GetDisplayNode().SetAutoWindowLevel(False)  # It would take a histogram that nothing shows.
    colours, opacity = vtkColorTransferFunction(), vtkPiecewiseFunction()
    for value, colour in _COLOURS.items():
        colours.AddRGBPoint(value, *colour)
    for value, share in _OPACITIES.items():
        opacity.AddPoint(value, share)
    appearance = scratch.node(f"{NAME} colours", "vtkMRMLVolumePropertyNode")
    appearance.SetColor(colours)
    appearance.SetScalarOpacity(opacity)
    appearance.GetVolumeProperty().SetInterpolationTypeToLinear()
    display = scratch.node(f"{NAME} display", "vtkMRMLGPURayCastVolumeRenderingDisplayNode")
    display.SetVisibility(False)
    display.AddViewNodeID(MIP_VIEW)
    display.SetAndObserveVolumePropertyNodeID(appearance.GetID())
    node.AddAndObserveDisplayNodeID(display.GetID())
