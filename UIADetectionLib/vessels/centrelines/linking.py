"""From skeleton voxels to a graph: opening false loops, linking and latching."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree

from .graph import Graph
from .lumen import point_finder


def without_short_loops(graph: Graph, shortest_mm: float, widest_mm: float = np.inf) -> Graph:
    """Open, at its narrowest edge, every loop shorter than the limit, unless its radius there is over `widest_mm`."""
    cost = graph.lengths / graph.radii[graph.edges].sum(axis=1)
    rank = np.argsort(cost, kind="stable")
    order = coo_array((np.arange(1.0, len(rank) + 1), tuple(graph.edges[rank].T.astype(np.int32))), (len(graph),) * 2)
    kept = graph.radii[graph.edges].min(axis=1) > widest_mm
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
