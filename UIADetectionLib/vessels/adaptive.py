"""The default segmentation: one dense comparison with the local tissue level, then sparse work on what passed."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..parameters import Segmentation
from ..volume import Modality
from ..voxel_set import VoxelSet
from .bone import beside_bone, blood_contrast, in_lumen, regrown, without_bone
from .connectivity import label_pieces
from .head import Head, survey_head
from .intensities import Content, Levels, top_level
from .pruning import CROWDED, SMALLEST_PIECE_MM3, crowding, in_artery_piece, in_shapeless_mass
from .walls import Blood, Walls

NOISE_MARGIN = 3.5
UNCLIPPED_CONTRAST = 3.6
"""Arterial contrast over brain signal in a typical TOF, assumed where the arteries are clipped."""
CT_DIMMEST_WALL = 0.35
"""In CTA a sac is as bright as its artery, and what is dimmer is vein."""
NO_CONTRAST = "No arteries stand out from the background: this is noise, or a scan that is not an angiogram."


def adaptive_walls(content: Content, levels: Levels, modality: Modality, settings: Segmentation) -> Walls:
    head = survey_head(content, levels, modality)
    if not (head.depth > settings.scalp_depth).any():
        raise InputError(NO_CONTRAST)
    blood, noise = _blood_and_noise(content, head, levels, modality, settings)
    if settings.threshold:
        return fixed_walls(Walls(content, head, blood), levels, settings.threshold)
    if blood.contrast <= 4.2 * noise:
        raise InputError(NO_CONTRAST)
    return Walls(content, head, blood)


def fixed_walls(walls: Walls, levels: Levels, threshold: float) -> Walls:
    """Every wall at one intensity."""
    wall = threshold - levels.tissue
    if wall <= levels.spread:
        raise InputError(
            f"A threshold of {threshold:g} does not part arteries from tissue, which is at about {levels.tissue:g}."
        )
    blood = Blood(max(walls.blood.contrast, 1.2 * wall), wall, wall, walls.blood.sure)
    return Walls(walls.content, replace(walls.head, tissue=np.full_like(walls.head.tissue, levels.tissue)), blood)


def _blood_and_noise(
    content: Content, head: Head, levels: Levels, modality: Modality, settings: Segmentation
) -> tuple[Blood, float]:
    deep = head.depth > settings.scalp_depth
    samples, signal = head.samples[:, deep], levels.tissue - levels.darkest
    if modality == "cta":
        contrast, noise = blood_contrast(content, head, levels, deep), levels.spread
        wall = max(CT_DIMMEST_WALL, settings.dimmest_wall / 100) * contrast
        wall = min(max(wall, NOISE_MARGIN * noise), 0.7 * contrast)
        return Blood(contrast, wall, max(wall, contrast / 2), contrast), noise
    brightest = levels.brightest
    if head.is_whole:  # Scalp fat may be brighter than the arteries.
        brightest = top_level(samples, deep.sum() * head.step.prod() * content.grid.voxel_volume)
    contrast = brightest - levels.tissue
    above = samples - head.tissue[deep]
    flesh = above[np.abs(above) <= 0.6 * signal]
    noise = float(np.diff(np.quantile(flesh, [0.5, 0.8]))[0]) / 0.842 if flesh.size else 0.0
    is_clipped = (samples > brightest + 0.02 * contrast).sum() <= 1
    true_contrast = max(contrast, UNCLIPPED_CONTRAST * signal) if is_clipped and modality == "mra" else contrast
    lowest = min(max(settings.dimmest_wall / 100 * true_contrast, NOISE_MARGIN * noise), 0.7 * contrast)
    highest = max(min(0.45 * true_contrast, 0.7 * contrast), lowest)
    sure = min(max(0.55 * true_contrast, 1.5 * signal), 0.85 * contrast)
    return Blood(contrast, lowest, highest, sure), noise


def _without_specks(voxels: VoxelSet) -> VoxelSet:
    pieces = label_pieces(voxels)
    return voxels.subset(np.bincount(pieces)[pieces] * voxels.grid.voxel_volume >= SMALLEST_PIECE_MM3)


def adaptive_mask(walls: Walls, modality: Modality, settings: Segmentation) -> VoxelSet:
    head, is_ct = walls.head, modality == "cta"
    limit = np.where(head.depth > settings.scalp_depth, head.tissue + walls.blood.lowest_wall, np.inf)
    bright = head.brighter_than(walls.content, limit)
    bright = _without_specks(without_bone(walls, bright) if is_ct else bright)
    fill, peak = walls.measure(bright)
    mask, peak = bright.subset(fill >= 0.5), peak[fill >= 0.5]
    crowd = crowding(walls, mask)
    sure = in_lumen(walls, mask, crowd) if is_ct else peak >= walls.blood.sure
    kept = ~in_shapeless_mass(mask, ~sure, crowd >= CROWDED)
    if is_ct:
        kept &= sure | ~beside_bone(walls, mask)
    kept[kept] = in_artery_piece(walls, mask.subset(kept), peak[kept], sure[kept], crowd[kept])
    return regrown(walls, mask.subset(kept), mask.subset(kept & sure)) if is_ct else mask.subset(kept)
