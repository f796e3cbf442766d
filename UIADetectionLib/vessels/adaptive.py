"""The default segmentation: one dense comparison with the local tissue level, then sparse work on what passed."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..errors import InputError
from ..parameters import Segmentation
from ..volume import Array, Modality
from ..voxel_set import VoxelSet
from .bone import beside_bone, blood_contrast, in_lumen, regrown, without_bone
from .connectivity import label_pieces
from .evidence import gather_evidence
from .head import Head, survey_head
from .intensities import Content, Levels, top_level
from .masses import in_shapeless_mass
from .plausibility import NO_ARTERIES, check_tree, is_crumbled, is_scattered
from .pruning import SMALLEST_PIECE_MM3, in_artery_piece
from .walls import Blood, Walls

NOISE_MARGIN = 3.5
HIGHEST_WALL = {"mra": 0.4, "dsa": 0.5}
"""In TOF the slow blood along a wall is dimmer than the stream in the middle."""
UNCLIPPED_CONTRAST = 3.6
"""Arterial contrast over brain signal in a typical TOF, assumed where the arteries are clipped."""
CT_DIMMEST_WALL = 0.35
"""In CTA a sac is as bright as its artery, and what is dimmer is vein."""
FAINT = 1.6
"""Fat and marrow stand up to this many brain signals above brain."""


def adaptive_walls(content: Content, levels: Levels, modality: Modality, settings: Segmentation) -> Walls:
    head = survey_head(content, levels, modality)
    if not (head.depth > settings.scalp_depth).any():
        raise InputError(NO_ARTERIES)
    blood, noise = _blood_and_noise(content, head, levels, modality, settings)
    if settings.threshold:
        return fixed_walls(Walls(content, head, blood), levels, settings.threshold)
    if blood.contrast <= 4.2 * noise:
        raise InputError(NO_ARTERIES)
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
    samples, signal = head.samples[:, deep], levels.signal
    if modality == "cta":
        contrast, noise = blood_contrast(content, head, levels, deep), levels.spread
        wall = max(CT_DIMMEST_WALL, settings.dimmest_wall / 100) * contrast
        wall = min(max(wall, NOISE_MARGIN * noise), 0.7 * contrast)
        return Blood(contrast, wall, max(wall, contrast / 2), contrast), noise
    brightest = levels.brightest
    if head.is_whole:  # Scalp fat may be brighter than the arteries.
        brightest = top_level(samples, deep.sum() * head.step.prod() * content.grid.voxel_volume, levels.tissue)
    contrast = brightest - levels.tissue
    above = samples - head.tissue[deep]
    flesh = above[np.abs(above) <= 0.6 * signal]
    noise = float(np.diff(np.quantile(flesh, [0.5, 0.8]))[0]) / 0.842 if flesh.size else 0.0
    repeats = np.unique(samples[samples >= brightest], return_counts=True)[1]
    is_clipped = modality == "mra" and contrast < 2 * signal and repeats.max(initial=0) > max(repeats.sum() / 4, 3)
    true_contrast = UNCLIPPED_CONTRAST * signal if is_clipped else contrast
    # In a noisy scan a few more specks are a smaller harm than losing the dim sacs.
    above_noise = np.clip(0.25 * true_contrast, 0.75 * NOISE_MARGIN * noise, NOISE_MARGIN * noise)
    lowest = min(max(settings.dimmest_wall / 100 * true_contrast, float(above_noise)), 0.7 * contrast)
    highest = max(min(HIGHEST_WALL[modality] * true_contrast, 0.7 * contrast), lowest)
    sure = min(max(0.55 * true_contrast, 1.5 * signal), 0.85 * contrast)
    return Blood(contrast, lowest, highest, sure), noise


def _without_specks(voxels: VoxelSet) -> VoxelSet:
    pieces = label_pieces(voxels)
    return voxels.subset(np.bincount(pieces)[pieces] * voxels.grid.voxel_volume >= SMALLEST_PIECE_MM3)


def _limits(walls: Walls, scalp_depth: float, is_ct: bool) -> Array:
    """For each cell of the head, the intensity above which a voxel is looked at."""
    head = walls.head
    limits, searched = head.tissue + walls.blood.lowest_wall, head.depth > scalp_depth
    solid = searched & ((head.samples > limits).sum(axis=0) >= 7)
    if not is_ct and solid.sum() >= 27:  # A giant sac may reach right up to the skull.
        searched |= ndimage.maximum_filter(ndimage.minimum_filter(solid, 3), 9) & (head.depth > scalp_depth / 2)
    return np.where(searched, limits, np.inf)


def adaptive_mask(
    walls: Walls, levels: Levels, modality: Modality, settings: Segmentation
) -> tuple[VoxelSet, tuple[str, ...]]:
    """The arteries' voxels, and warnings."""
    is_ct = modality == "cta"
    bright = walls.head.brighter_than(walls.content, _limits(walls, settings.scalp_depth, is_ct))
    if is_scattered(bright):
        raise InputError(NO_ARTERIES)
    bright = _without_specks(without_bone(walls, bright) if is_ct else bright)
    if not is_ct and is_crumbled(bright):  # In CT, marrow is crumbled.
        raise InputError(NO_ARTERIES)
    found = gather_evidence(walls, levels, bright)
    if is_ct:
        lumen = in_lumen(walls, found.voxels, found.crowd)
        found = replace(found, sure=lumen).subset(lumen | ~beside_bone(walls, found.voxels))
    found = found.subset(in_artery_piece(walls, found, is_ct))
    if (in_mass := in_shapeless_mass(walls, found, is_ct)).any():
        found = found.subset(~in_mass)
        found = found.subset(in_artery_piece(walls, found, is_ct))  # The mass may have held scraps to the tree.

    mask, blood = found.voxels, walls.blood
    in_tube = (found.crowd < 0.25) & (found.peak > min(blood.contrast / 2, 2 * blood.lowest_wall))
    is_faint = not settings.threshold and (is_ct or blood.contrast < FAINT * levels.signal)
    warnings = check_tree(mask, in_tube, is_faint)
    return regrown(walls, mask, mask.subset(found.sure)) if is_ct else mask, warnings
