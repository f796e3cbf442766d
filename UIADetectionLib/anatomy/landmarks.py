"""The boundaries that are too short for an atlas to place: the ACom, the clinoid and the basilar tip.

Every function takes the centrelines in the atlas's frame and their labels, and returns a mask of their points.
"""

from __future__ import annotations

import numpy as np

from ..vessels.centrelines.graph import Graph
from ..volume import Array
from .labels import label, labels_of
from .sites import SIDES, Side

TOWARDS: dict[Side, int] = {"left": 1, "right": -1}
_ACOM_SEARCH_MM = np.array([5.5, 9.0, 8.0])
_ACOM_REACH_MM = 3.5
_CLEAR_OF_MIDLINE_MM = 8.0
_GENU_SEARCH_MM = (10.0, 28.0)
_CLINOID_ABOVE_GENU_MM = 2.0
_USUAL_CLINOID_HEIGHT_MM = -4.0
_TIP_MM = 4.0


def _distance_within(graph: Graph, within: Array, source: int) -> Array:
    distance = np.full(len(graph), np.inf)
    distance[within] = graph.subset(within).distance_from(np.array([within[:source].sum()]))
    return distance


def _least(values: Array, among: Array) -> int:
    return int(np.flatnonzero(among)[values[among].argmin()])


def _beside(graph: Graph, mask: Array) -> Array:
    beside = np.zeros(len(graph), bool)
    beside[graph.edges[mask[graph.edges].any(axis=1)]] = True
    return beside


def anterior_complex(graph: Graph, labels: Array, usual_acom: Array) -> tuple[Array, dict[Side, Array]]:
    """The ACom, and the parts of the ACAs whose side is certain: each A1, and what lies clear of the midline.

    An A1 ends at its first fork near the ACom's usual place. The ACom runs across from there.
    """
    anterior = np.isin(labels, labels_of("ACA", "ACom"))
    offsets = graph.points - usual_acom
    forks = anterior & (np.linalg.norm(offsets / _ACOM_SEARCH_MM, axis=1) < 1) & _true_forks(graph)
    acom, upstream = np.zeros(len(graph), bool), np.zeros(len(graph), bool)
    sided = {side: anterior & (graph.points[:, 0] * TOWARDS[side] > _CLEAR_OF_MIDLINE_MM) for side in SIDES}
    for side in SIDES:
        lateral = graph.points[:, 0] * TOWARDS[side]
        starts = anterior & (lateral > _ACOM_SEARCH_MM[0]) & (np.linalg.norm(offsets, axis=1) < 22)
        if not (starts := starts & (offsets[:, 1] > -3)).any():
            continue
        distance = _distance_within(graph, anterior, _least(-lateral, starts))
        sided[side] |= starts & np.isfinite(distance)
        if not (forks & (distance < 35)).any():
            continue
        fork = _least(distance, forks)
        onward, reach = _distance_within(graph, anterior, fork), graph.points - graph.points[fork]
        across = -reach[:, 0] * TOWARDS[side] >= 0.6 * np.linalg.norm(reach, axis=1)
        acom |= (onward < _ACOM_REACH_MM) & across & (distance >= distance[fork])
        a1 = distance < distance[fork]
        sided[side] |= a1 & (lateral > -1)
        upstream |= a1 & (onward > 1)
    disputed = sided["left"] & sided["right"]
    return acom & ~upstream, {side: mask & ~disputed for side, mask in sided.items()}


def _true_forks(graph: Graph) -> Array:
    """Junctions, less those of a spur."""
    arms = graph.degree.copy()
    for dead_end in graph.dead_ends():
        arms[dead_end[-1]] -= graph.distances_along(dead_end)[-1] < 2.5
    return np.asarray(arms > 2)


def supraclinoid(graph: Graph, labels: Array, side: Side) -> Array:
    """The carotid from its top down to just above the siphon's anterior bend. No bone is seen, so this is a guess."""
    carotid = labels == label("ICA", side)
    if not carotid.any():
        return np.asarray(carotid)
    height = graph.points[:, 2]
    ends = carotid & _beside(graph, labels == label("MCA", side)) & (height > -3)
    top = _least(-height, ends if ends.any() else carotid)
    # Where the scan stops short of the top, count the part that is missing.
    distance = _distance_within(graph, carotid, top) + (0 if ends.any() else 2 * max(3 - height[top], 0))
    siphon = (distance > _GENU_SEARCH_MM[0]) & (distance < _GENU_SEARCH_MM[1])
    if not siphon.any():
        return np.asarray(carotid & (height > _USUAL_CLINOID_HEIGHT_MM))
    genu = _least(graph.points[:, 1], siphon)
    # The height keeps out the cavernous part, where it touches the part above and so seems near the top.
    above = (distance < distance[genu] - _CLINOID_ABOVE_GENU_MM) & (height > min(height[genu], -3) - 1)
    return np.asarray(carotid & np.where(np.isfinite(distance), above, height > _USUAL_CLINOID_HEIGHT_MM))


def basilar_tip(graph: Graph, labels: Array) -> Array:
    """The posterior arteries around the highest point at which the basilar artery meets a PCA."""
    ends = _beside(graph, np.isin(labels, labels_of("PCA")))
    basilar = labels == label("basilar artery")
    # A thin basilar artery, as with two fetal PCAs, is easily taken for a cerebellar one.
    thin = (
        np.isin(labels, labels_of("cerebellar artery")) & (np.abs(graph.points[:, 0]) < 4) & (graph.points[:, 1] < 20)
    )
    ends &= basilar if (ends & basilar).any() else thin
    if not ends.any():
        return np.asarray(ends)
    posterior = np.isin(labels, labels_of("basilar artery", "PCA")) | thin
    return np.asarray(_distance_within(graph, posterior, _least(-graph.points[:, 2], ends)) <= _TIP_MM)
