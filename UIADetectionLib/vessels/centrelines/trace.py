"""From arteries to their centreline tree."""

from __future__ import annotations

import numpy as np

from ...parameters import Morphometry
from ...volume import Array
from ..arteries import Arteries
from ..tree import Tree
from .dead_ends import outside_stubs, without_spurs
from .graph import Graph
from .inlets import find_inlets
from .lattice import STEPS, closed, dilated, neighbour_pairs, neighbour_table, without_holes
from .linking import joined, without_short_loops
from .lumen import Lumen, lumen_of
from .thinning import skeleton_rows

SHORTEST_LOOP_MM = 8.0
SMOOTHING_PASSES = 4


def trace_centrelines(arteries: Arteries, settings: Morphometry) -> Tree:
    """Centre points about a working voxel apart. Dead ends run into sacs as well as along arteries."""
    lumen = lumen_of(arteries, settings)
    thinned, rows = lumen, skeleton_rows(lumen)
    if settings.d_dil:
        merged = without_holes(closed(dilated(lumen.voxels.subset(rows), settings.d_dil), settings.d_dil))
        thinned = Lumen(Arteries.from_mask(merged), merged, lumen.view)
        rows = skeleton_rows(thinned)
    skeleton = thinned.voxels.subset(rows)
    edges = neighbour_pairs(neighbour_table(skeleton), range(14, 27))
    if settings.smooth_centrelines:
        # Depths are near enough to radii for pruning, and already known.
        radii = lumen.depth[rows] if thinned is lumen else lumen.radii_at(skeleton.points)
        graph = Graph(_on_ridge(thinned, rows), radii, edges)
        graph = without_spurs(without_short_loops(graph, SHORTEST_LOOP_MM))
        graph = _smoothed(graph, lumen)
    else:
        graph = without_short_loops(Graph(skeleton.points, lumen.radii_at(skeleton.points), edges), 0)
    graph = joined(graph, settings.d_link, settings.d_latch)
    arterial = outside_stubs(graph, lumen.is_cut(graph.points, graph.radii), settings.d_cull)
    inlets = np.flatnonzero(arterial)[find_inlets(graph.subset(arterial))]
    return Tree(
        graph.points,
        graph.radii,
        graph.edges,
        graph.distance_from(inlets),
        np.concatenate([np.empty(0, int), *graph.branches]),
        np.cumsum([0, *map(len, graph.branches)]),
    )


def _on_ridge(lumen: Lumen, rows: Array) -> Array:
    """Each skeleton voxel's centre, moved towards the deepest of its neighbours."""
    grid = lumen.voxels.grid
    depth = np.append(lumen.smoothed(lumen.depth), [-np.inf])[lumen.neighbours[:, rows]]
    weight = np.maximum(depth - depth[13] + 0.6 * grid.spacing.min(), 0)
    return grid.to_lps(lumen.voxels.index[rows] + (weight / weight.sum(axis=0)).T @ STEPS)


def _smoothed(graph: Graph, lumen: Lumen) -> Graph:
    def blurred(values: Array) -> Array:
        for _ in range(SMOOTHING_PASSES):
            values = (values + 2 * graph.neighbour_mean(values)) / 3
        return values

    points = blurred(graph.points)
    points += blurred(graph.points - points)  # Gives back what blurring takes off a bend.
    radii = lumen.radii_at(points)
    return Graph(points, (radii + 2 * graph.neighbour_mean(radii)) / 3, graph.edges)
