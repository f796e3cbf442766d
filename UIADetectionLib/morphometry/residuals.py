"""How far each vessel voxel lies beyond a normal artery, stored so that the sliders only re-cluster."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ..findings import Mark
from ..parameters import Morphometry, Sensitivity
from ..parameters.sensitivity import PAPER_V_MIN
from ..vessels.arteries import Arteries
from ..vessels.centrelines.graph import Graph
from ..vessels.centrelines.lattice import components, neighbour_pairs, neighbour_table
from ..vessels.centrelines.lumen import lumen_of
from ..vessels.tree import Tree
from ..volume import Array
from ..voxel_set import VoxelSet
from .regression import polynomial_fit


@dataclass(frozen=True, eq=False)
class Residuals:
    voxels: VoxelSet
    centre_distance: Array
    predicted: Array
    base_distance: Array
    departure: Array

    def clusters(self, sensitivity: Sensitivity) -> list[Mark]:
        rows = np.flatnonzero(self.departure > NormalDist().inv_cdf(0.5 + sensitivity.e_out / 200))
        outliers = self.voxels.subset(rows)
        label = components(len(rows), neighbour_pairs(neighbour_table(outliers), [14, 16, 22]))
        count = np.bincount(label)
        h = np.maximum(np.bincount(label, self.predicted[rows]) / count, 0)
        volume, usual = count * self.voxels.grid.voxel_volume, 17.3 * h + 1.5
        limit = sensitivity.v_min * (1 if sensitivity.flat_v_min else usual / PAPER_V_MIN)
        score = volume / (volume + usual)
        marks = [
            Mark(outliers.subset(label == n), float(score[n]), "morphometry") for n in np.flatnonzero(volume > limit)
        ]
        return sorted(marks, key=lambda mark: -mark.score)


def fit_residuals(arteries: Arteries, tree: Tree, settings: Morphometry) -> Residuals:
    lumen = lumen_of(arteries, settings.working_spacing)
    fit = polynomial_fit(lumen, Graph(tree.points, tree.radii, tree.edges), tree.base_distance)
    return Residuals(lumen.voxels, fit.centre_distance, fit.predicted, tree.base_distance[fit.nearest], fit.departure)
