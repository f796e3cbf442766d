"""A local model of the normal artery: a tube of the radius that the artery keeps up over some length."""

from __future__ import annotations

import numpy as np

from ..vessels.centrelines.graph import Graph
from ..vessels.centrelines.lumen import Lumen, point_finder
from ..volume import Array
from .fit import Fit

KEPT_UP_MM, KEPT_UP_RADII = 8.0, 5.0
"""A radius is normal once the artery has it for this many mm plus this many radii."""
UNSEEN_MM = 3.0
"""The length credited to each centre point at the edge of the field of view."""
SPREAD_LIMITS_MM = (0.3, 0.6)
"""Healthy arteries are never rounder than the first. Beyond the second, the mask is mostly sac."""


def normal_radii(graph: Graph, is_cut: Array) -> Array:
    """The radii with every short swelling levelled: a morphological opening by length, along the tree."""
    levels = graph.radii[graph.edges].min(axis=1)
    widest_first = np.argsort(-levels, kind="stable")
    length = (graph.point_lengths + UNSEEN_MM * is_cut).tolist()
    leader, unsettled = list(range(len(graph))), [[point] for point in range(len(graph))]
    normal = graph.radii.tolist()
    for (first, second), level in zip(graph.edges[widest_first].tolist(), levels[widest_first].tolist(), strict=True):
        while leader[first] != first:
            first = leader[first]
        while leader[second] != second:
            second = leader[second]
        if first == second:
            continue
        if length[first] < length[second]:
            first, second = second, first
        leader[second] = first
        length[first] += length[second]
        unsettled[first] += unsettled[second]
        unsettled[second] = []
        if length[first] >= KEPT_UP_MM + KEPT_UP_RADII * level:
            for point in unsettled[first]:
                normal[point] = level
            unsettled[first] = []
    radii = np.array(normal)
    for piece in (points for points in unsettled if len(points) > 1):  # Too short to keep up any radius.
        radii[piece] = np.minimum(radii[piece], np.median(radii[piece]))
    return radii


def trunk_radius(graph: Graph) -> float:
    """The radius of the scan's large arteries: nine tenths of the blood is in narrower ones."""
    return float(np.quantile(graph.radii, 0.9, weights=graph.radii**2, method="inverted_cdf"))


def local_fit(lumen: Lumen, normal: Graph) -> Fit:
    """In a tube d_c + d_e is the radius, so h = radius - d_e. `normal` has the normal radii."""
    points = lumen.voxels.points
    # The fourth coordinate gives each voxel to the tube it is deepest in, not to a nearer twig.
    squares = normal.radii**2
    lift = np.sqrt(squares.max() - squares)
    lifted = point_finder(np.column_stack([normal.points, lift]))
    nearest = lifted.query(np.column_stack([points, np.zeros(len(points))]), eps=0.2)[1]
    centre_distance = np.linalg.norm(points - normal.points[nearest], axis=1)
    predicted = normal.radii[nearest] - lumen.depth
    # d_e reaches to the centre of a voxel outside, and so past the wall.
    predicted += min(_typical(centre_distance - predicted, nearest), 2 * lumen.voxels.grid.spacing.max())
    residual = centre_distance - predicted
    spread = np.clip(np.sqrt(_typical(residual**2, nearest)), *SPREAD_LIMITS_MM)
    return Fit(nearest, centre_distance, predicted, residual / spread)


def _typical(values: Array, nearest: Array) -> float:
    """The median along the arteries of the mean across them. A sac holds many voxels but few centre points."""
    count = np.bincount(nearest)
    return float(np.median(np.bincount(nearest, values)[count > 0] / count[count > 0]))
