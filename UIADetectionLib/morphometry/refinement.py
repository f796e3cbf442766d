"""Candidate refinement: a centreline that runs into a sac hides it, so it is cut before the final fit."""

from __future__ import annotations

import numpy as np

from ..findings import Mark
from ..parameters import Morphometry
from ..vessels.centrelines.dead_ends import outside_stubs
from ..vessels.centrelines.graph import Graph
from ..vessels.centrelines.linking import without_short_loops
from ..volume import Array
from .calibre import trunk_radius

LOOP_IN_A_SAC_MM = 20.0
NARROW_LOOP = 0.55
"""As a share of the trunk radius. A wider loop is a carotid siphon that touches itself."""


def away_from_candidates(graph: Graph, candidates: list[Mark], settings: Morphometry) -> Array:
    """As published: which points lie on no short dead end near a candidate of the first detection."""
    kept = np.ones(len(graph), bool)
    centres = np.reshape([mark.voxels.centre for mark in candidates], (-1, 3))
    for branch in graph.dead_ends():
        is_near = (np.linalg.norm(centres - graph.points[branch[0]], axis=1) <= settings.r_cull).any()
        if is_near and graph.distances_along(branch)[-1] <= settings.d_cull:
            kept[branch[:-1]] = False
    return kept


def through_going(graph: Graph, is_cut: Array, settings: Morphometry) -> tuple[Graph, Array]:
    """The graph with the small loops of uneven sacs opened, and which of its points lie on no stubby dead end."""
    graph = without_short_loops(graph, LOOP_IN_A_SAC_MM, NARROW_LOOP * trunk_radius(graph))
    return graph, outside_stubs(graph, is_cut, settings.d_cull)
