"""Dead ends that are no arteries: spurs on a bumpy wall, and centrelines that run into a sac."""

from __future__ import annotations

import numpy as np

from ...volume import Array
from .graph import Graph

SPUR_REACH_MM = 1.0
"""A dead end is a bump on the wall unless it reaches this far out of its parent."""
STUBBY_RADII = 3.0
"""A dead end may be this many of its own radii longer than d_cull, so that the rule holds for giant sacs too."""
FORKS_IN_A_SAC = 4


def without_spurs(graph: Graph) -> Graph:
    """Drop dead ends that stay within their parent's wall, the shortest first, so that a forked tip keeps a prong."""
    while True:
        ends = graph.dead_ends()
        reach = [_reach_beyond_parent(graph, branch) for branch in ends]
        keep, degree = np.ones(len(graph), bool), graph.degree.copy()
        for number in np.argsort(reach, kind="stable"):
            branch = ends[number]
            if reach[number] < SPUR_REACH_MM and degree[branch[-1]] > 2:
                keep[branch[:-1]] = False
                degree[branch[-1]] -= 1
        if keep.all():
            return graph
        graph = graph.subset(keep)


def _reach_beyond_parent(graph: Graph, branch: Array) -> float:
    away = np.linalg.norm(graph.points[branch] - graph.points[branch[-1]], axis=1)
    return float((away + graph.radii[branch]).max() - graph.radii[branch[-1]])


def outside_stubs(graph: Graph, is_cut: Array, d_cull: float) -> Array:
    """Which points lie on no dead end that is short for its width. An end that `is_cut` goes on out of view."""
    kept, already_cut_mm = np.ones(len(graph), bool), np.zeros(len(graph))
    for _ in range(FORKS_IN_A_SAC):
        rows = np.flatnonzero(kept)
        for branch in graph.dead_ends():
            tip, root = rows[branch[[0, -1]]]
            along, radii = graph.distances_along(branch), graph.radii[branch]
            length = along[-1] + already_cut_mm[tip]
            widest = radii[along <= max(along[-1] - radii[-1], 0)].max()
            if length - radii[-1] <= d_cull + STUBBY_RADII * widest and not is_cut[tip]:
                kept[rows[branch[:-1]]] = False
                already_cut_mm[root] = max(already_cut_mm[root], length)
        if kept[rows].all():
            break
        graph = graph.subset(kept[rows])
    return kept
