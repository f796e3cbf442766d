"""The few long centrelines that a reader wants to see, out of the tree's hundreds of branches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ..vessels.centrelines.graph import Graph
from ..vessels.tree import Tree
from ..volume import Array
from .assignment import NAMES
from .labels import LABELS, labels_of
from .naming import ArteryNames
from .sites import ACA, ACOM, artery_of

_SHORTEST_BRANCH_MM = 10.0


@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    points: Array
    """N x 3, LPS."""
    radii: Array


def main_curves(tree: Tree, names: ArteryNames, most: int = 40) -> list[Curve]:
    """Each named artery's trunk, such as "left MCA", then the largest branches, such as "left MCA 2" or "Artery 1"."""
    stems, stem_of_point = np.unique(_stems(names), return_inverse=True)
    ends = stem_of_point[tree.edges]
    graph, whole = (
        Graph(tree.points, tree.radii, edges) for edges in (tree.edges[ends[:, 0] == ends[:, 1]], tree.edges)
    )
    paths = sorted(_paths(graph, tree.base_distance), key=lambda path: -(tree.radii[path] ** 2).sum())
    used: Counter[str] = Counter()
    trunks: list[tuple[str, Array]] = []
    branches: list[tuple[str, Array]] = []
    for path in paths:
        stem = str(stems[stem_of_point[path[0]]])
        is_trunk = bool(stem) and not used[stem]
        if stem != "vein" and (is_trunk or not used.total() or graph.distances_along(path)[-1] >= _SHORTEST_BRANCH_MM):
            used[stem] += 1
            name = stem if is_trunk else f"{stem or 'Artery'} {used[stem]}"
            (trunks if is_trunk else branches).append((name, path))
    chosen = [(name, _reaching_out(whole, path)) for name, path in (trunks + branches)[:most]]
    return [Curve(name, tree.points[rows], tree.radii[rows]) for name, rows in chosen]


def _stems(names: ArteryNames) -> Array:
    """Finer than the sites behind, where those are one class, and coarser along the carotid. Empty where unnamed."""
    stems = np.array([f"{side} {vessel}" if side else vessel for vessel, side in LABELS])
    stems[labels_of("unknown", "carotid twig")], stems[labels_of("ACom")] = "", ACA
    anterior = np.isin(names.labels, labels_of("ACA", "ACom")) & np.isin(
        names.sites, [number for number, site in enumerate(NAMES) if artery_of(site) in (ACA, ACOM)]
    )
    return np.where(anterior, np.array(NAMES)[names.sites], stems[names.labels])


def _paths(graph: Graph, base_distance: Array) -> Iterator[Array]:
    """Cuts each piece, from its point nearest the inlet, into paths that follow the larger subtree at every fork."""
    by_base = np.argsort(base_distance, kind="stable")
    roots = by_base[np.unique(graph.piece[by_base], return_index=True)[1]]
    distance, parents, _ = dijkstra(graph.matrix, indices=roots, min_only=True, return_predecessors=True)
    parent, load, heir = parents.tolist(), (graph.radii**2).tolist(), [-1] * len(graph)
    inwards = np.argsort(-distance, kind="stable").tolist()
    for point in inwards:
        if heir[point] >= 0:
            load[point] += load[heir[point]]
        if parent[point] >= 0 and (heir[parent[point]] < 0 or load[point] > load[heir[parent[point]]]):
            heir[parent[point]] = point
    for point in inwards:
        if heir[point] >= 0 and (parent[point] < 0 or heir[parent[point]] != point):
            path = [point]
            while heir[path[-1]] >= 0:
                path.append(heir[path[-1]])
            yield np.array(path)


def _reaching_out(graph: Graph, path: Array) -> Array:
    """The path and one more point at each end, so that curves meet."""
    starts, linked = graph.matrix.indptr, graph.matrix.indices
    before, after = (np.setdiff1d(linked[starts[end] : starts[end + 1]], path)[:1] for end in path[[0, -1]])
    return np.concatenate([before, path, after])
