"""The segmentation as published: one lognormal threshold, cleaning, and local resegmentation."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..parameters import Morphometry, Segmentation
from ..volume import Array
from ..voxel_set import VoxelSet
from .arteries import Arteries
from .centrelines import trace_centrelines
from .connectivity import label_pieces, members, piece_spans
from .histogram import Histogram
from .intensities import Content
from .lognormal import bone_threshold, fit_curves, inflection, vessel_threshold
from .plausibility import is_flooded
from .tree import Tree

THRESHOLD_MAP_MM = 1.2


def k_t_for(content: Content, settings: Segmentation) -> float:
    return settings.k_t or float(0.3134 * content.grid.spacing[1:].mean() ** -1.522)


def global_threshold(content: Content, histogram: Histogram, settings: Segmentation) -> float:
    return settings.threshold or histogram.intensity(vessel_threshold(histogram.fit, k_t_for(content, settings))[0])


def published_mask(content: Content, histogram: Histogram, settings: Segmentation) -> VoxelSet | None:
    """The voxels above the threshold, cleaned and resegmented; None for a scan that the paper would exclude."""
    shape = np.array(content.grid.shape)
    mask = _cleaned(_blood(content, histogram, np.full((1, 1, 1), histogram.threshold), shape), settings)
    step = np.maximum(np.round(THRESHOLD_MAP_MM / content.grid.spacing), 1).astype(int)
    for _ in range(settings.resegmentations):
        if not _is_tree(mask):
            break
        tree = trace_centrelines(Arteries.from_mask(mask), Morphometry())
        centres = np.rint(content.grid.to_index(sphere_centres(tree, settings))).astype(int).clip(0, shape - 1)
        if not len(centres):
            break
        limits = np.full(-(-shape // step), np.nan)
        limits[tuple((centres // step).T)] = _local_thresholds(content, histogram, centres, settings)
        nearest = ndimage.distance_transform_edt(
            np.isnan(limits), step * content.grid.spacing, return_distances=False, return_indices=True
        )
        bright = _blood(content, histogram, limits[tuple(nearest)], step)
        pieces = label_pieces(bright)
        mask = bright.subset(np.isin(pieces, pieces[members(mask, bright.flat)]))
    return mask if _is_tree(mask) else None


def _is_tree(mask: VoxelSet) -> bool:
    return len(mask) > 0 and not is_flooded(mask)


def _blood(content: Content, histogram: Histogram, limits: Array, step: Array) -> VoxelSet:
    bright = content.brighter_than(limits, step)
    if histogram.classes == 3:
        bright = bright.subset(content.at(bright) < histogram.intensity(bone_threshold(histogram.fit)[0]))
    return bright


def _cleaned(bright: VoxelSet, settings: Segmentation) -> VoxelSet:
    pieces = label_pieces(bright)
    large = np.bincount(pieces) >= settings.min_piece_share * np.prod(bright.grid.shape)
    long = piece_spans(bright, pieces)[:, 1:].max(axis=1) >= settings.min_piece_span
    return bright.subset((large & long)[pieces])


def sphere_centres(tree: Tree, settings: Segmentation) -> Array:
    """Centre points of each branch, at most k_d * sqrt(4 R_n^2 - R_v^2) apart where the points allow."""
    allowed = settings.k_d * np.sqrt(np.maximum(4 * settings.r_n**2 - tree.radii**2, 0))
    chosen = []
    for branch in tree.branches:
        chosen += [branch[0], branch[-1]]
        steps, walked = np.linalg.norm(np.diff(tree.points[branch], axis=0), axis=1), 0.0
        for row, step in zip(branch[:-1], steps, strict=True):
            if walked + step > allowed[row]:
                chosen.append(row)
                walked = 0.0
            walked += step
    return np.asarray(tree.points[np.unique(np.array(chosen, int))])


def _local_thresholds(content: Content, histogram: Histogram, centres: Array, settings: Segmentation) -> Array:
    spacing = content.grid.spacing
    reach = (settings.r_n / spacing).astype(int)
    offsets = np.argwhere(np.ones(2 * reach + 1, bool)) - reach
    offsets = offsets[np.linalg.norm(offsets * spacing, axis=1) <= settings.r_n]
    counts, spans = [], []
    for centre in centres:
        index = centre + offsets
        values = content.voxels[tuple(index[content.grid.contains(index)].T)].astype(float)
        count, edges = np.histogram(values, settings.n_bin)
        counts.append(count)
        spans.append(edges[[0, -1]])
    low, high = np.transpose(spans)
    shares = vessel_threshold(fit_curves(np.array(counts), 2, histogram.skipped), k_t_for(content, settings))
    limits = histogram.intensity(inflection(histogram.fit)[0]), histogram.intensity(histogram.fit[0, 1, 1])
    return np.asarray(np.clip(low + shares * (high - low), *limits))
