"""The published prediction of a voxel's distance from the centreline."""

from __future__ import annotations

import numpy as np

from ..vessels.centrelines.graph import Graph
from ..vessels.centrelines.lumen import Lumen, point_finder
from ..volume import Array
from .fit import Fit

SMALLEST_SPREAD_MM = 0.05


def polynomial_fit(lumen: Lumen, graph: Graph, base_distance: Array) -> Fit:
    """Least squares for h(d_e, d_b), with residuals in standard errors of a new observation."""
    centre_distance, nearest = point_finder(graph.points).query(lumen.voxels.points)
    along = 2 * base_distance[nearest] / max(base_distance.max(), 1) - 1
    powers = np.vander(along, 5, increasing=True)
    terms = np.column_stack([powers, powers[:, :4] * lumen.depth[:, None]])
    inverse = np.linalg.pinv(terms.T @ terms, hermitian=True)
    predicted = terms @ (inverse @ (terms.T @ centre_distance))
    residual = centre_distance - predicted
    spread = max(np.sqrt(residual @ residual / max(len(terms) - terms.shape[1], 1)), SMALLEST_SPREAD_MM)
    leverage = ((terms @ inverse) * terms).sum(axis=1)
    return Fit(nearest, centre_distance, predicted, residual / (spread * np.sqrt(1 + leverage)))
