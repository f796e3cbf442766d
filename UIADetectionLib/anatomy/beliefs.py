"""Each sample's label, from where it lies in the atlas and from what it is joined to."""

import numpy as np
from scipy.sparse import csr_array

from ..volume import Array
from .atlas import Atlas, densities
from .labels import LABELS, UNKNOWN
from .pose import Pose
from .samples import Samples

_EVIDENCE_PER_MM = 0.35
"""Below one, since neighbouring samples say much the same."""
_FLOOR_DENSITY = 1e-5
"""Far from its blobs a label is still possible, so a name carries on along a vessel that leaves the atlas."""
_UNKNOWN_ADVANTAGE = 1.3
_ROUNDS = 30


def label_beliefs(samples: Samples, atlas: Atlas, pose: Pose, allowed: Array | None = None) -> Array:
    """Samples x labels of probabilities, by loopy belief propagation. `allowed` rules labels out, for fitting."""
    blobs = atlas.blobs
    in_blobs = densities(pose.features(samples), blobs.sharp)
    density = in_blobs @ np.eye(len(LABELS), dtype=np.float32)[blobs.labels] + _FLOOR_DENSITY
    density[:, UNKNOWN] *= _UNKNOWN_ADVANTAGE
    evidence = np.log(density) * _EVIDENCE_PER_MM * samples.lengths[:, None]
    evidence[:, UNKNOWN] += 1e-3  # Settles a lone point, which has no evidence.
    if allowed is not None:
        evidence -= 20 * ~allowed
    return _propagated(np.ascontiguousarray(evidence.T, np.float32), samples, atlas.neighbours.astype(np.float32)).T


def at_junction(samples: Samples) -> Array:
    """For each edge."""
    return np.asarray((samples.lengths[samples.edges] == 0).any(axis=1))


def _propagated(evidence: Array, samples: Samples, neighbours: Array) -> Array:
    junction = at_junction(samples)
    edges = samples.edges[np.argsort(junction, kind="stable")]
    # Each edge's two messages lie side by side, those along branches first.
    senders, receivers, split = edges.ravel(), edges[:, ::-1].ravel(), 2 * int((~junction).sum())
    replies = np.arange(len(senders)) ^ 1
    gather = csr_array(
        (np.ones(len(senders), np.float32), (receivers, np.arange(len(senders)))), (evidence.shape[1], len(senders))
    )
    messages, total = np.zeros((len(evidence), len(senders)), np.float32), evidence
    for _ in range(_ROUNDS):
        outgoing = _probabilities(total.take(senders, axis=1) - messages.take(replies, axis=1))
        messages = np.log(np.hstack([neighbours[0] @ outgoing[:, :split], neighbours[1] @ outgoing[:, split:]]))
        total = evidence + (gather @ messages.T).T
    return _probabilities(total)


def _probabilities(logits: Array) -> Array:
    weights = np.exp(np.maximum(logits - logits.max(axis=0), -40))
    return np.asarray(weights / weights.sum(axis=0))
