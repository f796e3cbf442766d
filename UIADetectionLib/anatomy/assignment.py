"""From the atlas's labels to sites."""

import numpy as np

from ..vessels.centrelines.graph import Graph
from ..volume import Array
from . import landmarks
from .atlas import Atlas
from .labels import LABELS, UNKNOWN, label, labels_of
from .sites import ACA, ACOM, BASILAR_TIP, INFRACLINOID_ICA, OTHER_POSTERIOR, SIDES, SITES, SUPRACLINOID_ICA, site_of

NAMES = (*SITES, ACA)
UNNAMED = -1
_POSTERIOR = ("PCA", "basilar artery", "vertebral artery", "cerebellar artery")
_ARTERY_OF_VESSEL = {"ICA": INFRACLINOID_ICA, "MCA": "MCA", "PCom": "PCom", "ACA": ACA, "ACom": ACA} | dict.fromkeys(
    _POSTERIOR, OTHER_POSTERIOR
)
_SITE_OF_LABEL = np.array(
    [
        NAMES.index(site_of(_ARTERY_OF_VESSEL[vessel], side)) if vessel in _ARTERY_OF_VESSEL else UNNAMED
        for vessel, side in LABELS
    ]
)
_LEAST_BELIEF = 0.5
_STUB_MM = 4.0
_SNAP_MM = 6.0
# Parents, their offshoots, and how far past its own radius the parent reaches: the carotid's top flares.
_OFFSHOOTS = (
    (labels_of("ICA", "unknown"), labels_of("MCA", "ACA"), 1.5),
    (labels_of("ICA", "PCA", "unknown"), labels_of("PCom"), 0.0),
)


def settled_labels(beliefs: Array, points: Array) -> Array:
    """The likeliest label, unless its site is in doubt or it lies on the wrong side of the midline."""
    labels = beliefs.argmax(axis=1)
    belief_in_site = (beliefs * (_SITE_OF_LABEL[labels][:, None] == _SITE_OF_LABEL)).sum(axis=1)
    doubtful = belief_in_site < _LEAST_BELIEF
    for side in SIDES:
        lateral = points[:, 0] * landmarks.TOWARDS[side]
        doubtful |= np.isin(labels, labels_of("ICA", "MCA", "PCom", side=side)) & (lateral < 1)
        # A PCom nears the midline only at its far end. Twigs across the sella come from either carotid.
        doubtful |= (labels == label("PCom", side)) & (lateral < 4.5) & (points[:, 1] < 6) & (points[:, 2] < -4)
    return np.where(doubtful, UNKNOWN, labels)


def snapped_to_junctions(graph: Graph, labels: Array) -> Array:
    """An artery begins at its parent's wall, though its first millimetres may look like the parent."""
    labels = labels.copy()
    for branch in graph.branches:
        own = labels[branch]
        if (own == own[0]).all():
            continue
        for path in (branch, branch[::-1]):
            along = graph.distances_along(path) - graph.radii[path[0]]
            for parents, children, flare_mm in _OFFSHOOTS:
                first = int((~np.isin(labels[path], parents)).argmax())
                if graph.degree[path[0]] > 2 and labels[path[first]] in children and along[first] < _SNAP_MM:
                    labels[path[:first][along[:first] > flare_mm]] = labels[path[first]]
    return labels


def sites_of(graph: Graph, labels: Array, atlas: Atlas, at_edge: Array) -> Array:
    """An index into `NAMES`, or `UNNAMED`, for each point of centrelines that are in the atlas's frame.

    `at_edge` marks the points at which the scan ends, where a short dead end is an artery cut off and not a sac.
    """
    sites = _SITE_OF_LABEL[labels]
    usual_acom = atlas.blobs.centres[atlas.blobs.labels == label("ACom")].mean(axis=0)
    acom, sided_acas = landmarks.anterior_complex(graph, labels, usual_acom)
    for side in SIDES:
        sites[landmarks.supraclinoid(graph, labels, side)] = NAMES.index(site_of(SUPRACLINOID_ICA, side))
        sites[sided_acas[side]] = NAMES.index(site_of(ACA, side))
    sites[acom] = NAMES.index(ACOM)
    sites[landmarks.basilar_tip(graph, labels)] = NAMES.index(BASILAR_TIP)
    carotid = np.isin(labels, labels_of("ICA"))
    for dead_end in graph.dead_ends():
        is_artery = at_edge[dead_end[0]] or carotid[dead_end].all()
        if not is_artery and sites[dead_end[-1]] != UNNAMED and _is_sac_or_stub(graph, dead_end):
            sites[dead_end] = sites[dead_end[-1]]
    return np.asarray(sites, np.int8)


def _is_sac_or_stub(graph: Graph, dead_end: Array) -> bool:
    """Such a centreline belongs to the artery that it leaves."""
    return (
        len(dead_end) < 50
        and graph.distances_along(dead_end)[-1] < _STUB_MM + 3 * graph.radii[dead_end[: len(dead_end) // 2]].max()
    )
