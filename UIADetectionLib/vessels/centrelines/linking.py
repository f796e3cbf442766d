"""From skeleton voxels to a graph: linking, latching, and the removal of what thinning leaves behind."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree

from ...volume import Array
from .graph import Graph
from .lumen import point_finder

SPUR_REACH_MM = 1.0
"""A dead end is a bump on the wall unless it reaches this far out of its parent."""


def without_short_loops(graph: Graph, shortest_mm: float) -> Graph:
    """Open, at its narrowest edge, every loop shorter than the limit."""
    cost = graph.lengths / graph.radii[graph.edges].sum(axis=1)
    rank = np.argsort(cost, kind="stable")
    order = coo_array((np.arange(1.0, len(rank) + 1), tuple(graph.edges[rank].T.astype(np.int32))), (len(graph),) * 2)
    kept = np.zeros(len(rank), bool)
    kept[rank[minimum_spanning_tree(order).data.astype(int) - 1]] = True
    forest, closing = replace(graph, edges=graph.edges[kept]), rank[~kept[rank]]
    # Most closing edges only cut the corner of a junction.
    first, second = graph.edges[closing].T
    closing = closing[(forest.matrix[first] * forest.matrix[second]).sum(axis=1) == 0]
    for edge in closing:
        first, second = graph.edges[edge]
        kept[edge] = np.isinf(dijkstra(forest.matrix, indices=first, limit=shortest_mm)[second])
    return replace(graph, edges=graph.edges[kept])


def joined(graph: Graph, d_link: float, d_latch: float) -> Graph:
    """Join separate pieces across their shortest gaps: any points within `d_link`, or a tip within `d_latch`."""
    pairs = point_finder(graph.points).query_pairs(max(d_link, d_latch), output_type="ndarray")
    gaps = replace(graph, edges=pairs[graph.piece[pairs[:, 0]] != graph.piece[pairs[:, 1]]])
    allowed = gaps.lengths <= np.where((graph.degree[gaps.edges] < 2).any(axis=1), max(d_link, d_latch), d_link)
    shortest_first = gaps.edges[allowed][np.argsort(gaps.lengths[allowed], kind="stable")]
    pieces = DisjointSet(range(graph.piece.max() + 1))
    bridges = [pair for pair in shortest_first if pieces.merge(*graph.piece[pair].tolist())]
    return replace(graph, edges=np.vstack([graph.edges, *bridges]))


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
