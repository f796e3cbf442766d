"""Where blood enters each piece of the tree."""

from __future__ import annotations

import numpy as np

from ...volume import Array
from .graph import Graph

TRUNK_MM = 15.0
RADIUS_PER_HEIGHT = 0.02
"""An end 50 mm lower is as good an inlet as one 1 mm wider in radius."""
INLETS_APART_MM = 40.0
NARROWEST_INLET = 0.55
"""As a share of the widest."""


def find_inlets(graph: Graph) -> Array:
    """The widest and lowest end of every piece, and any other wide end near its bottom, such as the second carotid.

    Width leads, because a crop or a one-territory angiogram need not be entered from below.
    """
    height = graph.points[:, 2]
    inlets = []
    for rows in np.split(np.argsort(graph.piece, kind="stable"), np.cumsum(np.bincount(graph.piece))[:-1]):
        ends = rows[graph.degree[rows] == 1]
        if len(rows) < 10 or not len(ends):
            inlets.append(rows[np.argmin(height[rows])])
            continue
        ends = ends[np.argsort(RADIUS_PER_HEIGHT * height[ends] - graph.radii[ends], kind="stable")[:16]]
        calibre = np.array([_calibre(graph, end) for end in ends])
        order = np.argsort(RADIUS_PER_HEIGHT * height[ends] - calibre, kind="stable")
        chosen, low = [ends[order[0]]], np.quantile(height[rows], 0.15)
        for number in order[1:]:
            end = ends[number]
            wide_and_low = calibre[number] >= NARROWEST_INLET * calibre[order[0]] and height[end] <= low
            if wide_and_low and np.isinf(graph.distance_from(np.array(chosen), INLETS_APART_MM)[end]):
                chosen.append(end)
        inlets += chosen
    return np.array(inlets)


def _calibre(graph: Graph, end: int) -> float:
    """A radius that the trunk keeps up from its end, which neither a sac nor a twig on a wide artery does."""
    distance = graph.distance_from(np.array([end]), TRUNK_MM)
    near, whole = graph.radii[distance <= TRUNK_MM / 3], graph.radii[distance <= TRUNK_MM]
    return float(min(np.median(near), np.sort(whole)[len(whole) // 4]))
