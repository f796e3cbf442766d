"""The default segmentation: one dense comparison with the local tissue level, then sparse work on what passed."""

from __future__ import annotations

import numpy as np

from ..errors import InputError
from ..parameters import Segmentation
from ..volume import Modality
from ..voxel_set import VoxelSet
from .connectivity import label_pieces
from .head import Head
from .intensities import Content, Levels, top_level
from .pruning import CROWDED, SMALLEST_PIECE_MM3, crowding, in_artery_piece, in_shapeless_mass
from .walls import Blood, Walls

NOISE_MARGIN = 3.5
UNCLIPPED_CONTRAST = 3.6
"""Arterial contrast over brain signal in a typical TOF, assumed where the arteries are clipped."""
NO_CONTRAST = "No arteries stand out from the background: this is noise, or a scan that is not an angiogram."


def blood_levels(content: Content, head: Head, levels: Levels, modality: Modality, settings: Segmentation) -> Blood:
    deep = head.depth > settings.scalp_depth
    if not deep.any():
        raise InputError(NO_CONTRAST)
    above = (head.samples - head.tissue)[:, deep].ravel()
    signal = levels.tissue - levels.darkest
    brightest = levels.brightest
    if head.is_whole:
        brightest = top_level(head.samples[:, deep], deep.sum() * head.step.prod() * content.grid.voxel_volume)
    contrast = brightest - levels.tissue
    flesh = above[np.abs(above) <= 0.6 * signal]
    noise = float(np.diff(np.quantile(flesh, [0.5, 0.8]))[0]) / 0.842 if flesh.size else 0.0
    if contrast <= 4.2 * noise:
        raise InputError(NO_CONTRAST)
    is_clipped = (head.samples > brightest + 0.02 * contrast).sum() <= 1
    true_contrast = max(contrast, UNCLIPPED_CONTRAST * signal) if is_clipped and modality == "mra" else contrast
    lowest = min(max(settings.dimmest_wall / 100 * true_contrast, NOISE_MARGIN * noise), 0.7 * contrast)
    highest = max(min(0.45 * true_contrast, 0.7 * contrast), lowest)
    sure = min(max(0.55 * true_contrast, 1.5 * signal), 0.85 * contrast)
    if settings.threshold:
        lowest = highest = settings.threshold - levels.tissue
    return Blood(contrast, lowest, highest, sure)


def without_specks(voxels: VoxelSet) -> VoxelSet:
    pieces = label_pieces(voxels)
    return voxels.subset(np.bincount(pieces)[pieces] * voxels.grid.voxel_volume >= SMALLEST_PIECE_MM3)


def adaptive_mask(walls: Walls, settings: Segmentation) -> VoxelSet:
    head = walls.head
    limit = np.where(head.depth > settings.scalp_depth, head.tissue + walls.blood.lowest_wall, np.inf)
    bright = without_specks(head.brighter_than(walls.content, limit))
    fill, peak = walls.measure(bright)
    mask, peak = bright.subset(fill >= 0.5), peak[fill >= 0.5]
    sure, crowd = peak >= walls.blood.sure, crowding(walls, mask)
    kept = ~in_shapeless_mass(mask, ~sure, crowd >= CROWDED)
    mask = mask.subset(kept)
    return mask.subset(in_artery_piece(walls, mask, peak[kept], sure[kept], crowd[kept]))
