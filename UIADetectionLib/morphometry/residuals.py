"""How far each vessel voxel lies beyond a normal artery, stored so that the sliders only re-cluster."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..findings import Mark
from ..parameters import Morphometry, Sensitivity
from ..vessels.arteries import Arteries
from ..vessels.centrelines.graph import Graph
from ..vessels.centrelines.lumen import Lumen, lumen_of
from ..vessels.tree import Tree
from ..volume import Array
from ..voxel_set import VoxelSet
from .calibre import local_fit, normal_radii
from .clustering import connected, mean_prediction, smallest_volume
from .fit import Fit, outlier_limit
from .mimics import strictness
from .places import Places, find_places
from .polynomial import polynomial_fit
from .refinement import away_from_candidates, through_going
from .shapes import ShapeGauge

SURE_PROMINENCE = 9.0
"""A giant scores 0.9 or more, whatever its shape."""


@dataclass(frozen=True, eq=False)
class Residuals:
    """Each array has one value for each of `voxels`, which may lie on a coarser grid than the scan."""

    voxels: VoxelSet
    centre_distance: Array
    """d_c, mm."""
    predicted: Array
    """h, mm."""
    base_distance: Array
    """d_b, mm."""
    departure: Array
    """d_c - h, in standard deviations."""
    places: Places | None = None
    """None without the rules against mimics: every cluster then counts, and may split or merge as E_out moves."""

    def clusters(self, sensitivity: Sensitivity) -> list[Mark]:
        """The outlier clusters that pass E_out and V_min, best first."""
        rows = np.flatnonzero(self.departure > outlier_limit(sensitivity.e_out))
        voxel_volume, places = self.voxels.grid.voxel_volume, self.places
        if places is None:
            label = connected(self.voxels.subset(rows))
            h = mean_prediction(label, self.predicted[rows])
            odds = np.bincount(label) * voxel_volume / smallest_volume(h, Sensitivity())
            sure, plausible = np.zeros(len(h), bool), np.ones(len(h), bool)
        else:
            rows = rows[places.of_voxel[rows] >= 0]
            label, h, sure = places.of_voxel[rows], places.h, places.beyond_doubt
            odds = places.prominence + SURE_PROMINENCE * sure
            plausible = odds >= strictness(sensitivity)
        is_large = np.bincount(label, minlength=len(h)) * voxel_volume > smallest_volume(h, sensitivity)
        passing = np.flatnonzero(is_large & plausible)
        return [
            Mark(self.voxels.subset(rows[label == n]), float(odds[n] / (1 + odds[n])), "morphometry", bool(sure[n]))
            for n in passing[np.argsort(-odds[passing], kind="stable")]
        ]


def fit_residuals(arteries: Arteries, tree: Tree, settings: Morphometry) -> Residuals:
    """The slow part of the detector. `tree` is what `trace_centrelines` made of these arteries and settings."""
    lumen = lumen_of(arteries, settings)
    graph, kept = _refined(lumen, tree, settings)
    normal = replace(graph, radii=normal_radii(graph, lumen.is_cut(graph.points, graph.radii)))
    base_distance = tree.base_distance[kept]
    fit = local_fit(lumen, normal) if settings.normal_model == "local" else polynomial_fit(lumen, graph, base_distance)
    places = find_places(ShapeGauge(arteries.mask, lumen, normal, fit)) if settings.mimic_rules else None
    return _stored(lumen, fit, base_distance, places)


def _refined(lumen: Lumen, tree: Tree, settings: Morphometry) -> tuple[Graph, Array]:
    """The centrelines after candidate refinement, and which of the tree's points they keep."""
    graph = Graph(tree.points, tree.radii, tree.edges)
    if not settings.refine_candidates:
        kept = np.ones(len(graph), bool)
    elif settings.normal_model == "local":
        graph, kept = through_going(graph, lumen.is_cut(graph.points, graph.radii), settings)
    else:
        first = _stored(lumen, polynomial_fit(lumen, graph, tree.base_distance), tree.base_distance)
        kept = away_from_candidates(graph, first.clusters(Sensitivity(e_out=settings.e_out_re)), settings)
    return graph.subset(kept), kept


def _stored(lumen: Lumen, fit: Fit, base_distance: Array, places: Places | None = None) -> Residuals:
    values = np.array([fit.centre_distance, fit.predicted, base_distance[fit.nearest], fit.departure], np.float32)
    return Residuals(lumen.voxels, values[0], values[1], values[2], values[3], places)
