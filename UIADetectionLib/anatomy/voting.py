"""First guesses at where the circle of Willis lies, with no help from the scanner's origin."""

from itertools import product

import numpy as np

from ..volume import Array
from .atlas import Blobs
from .pose import Pose
from .samples import Samples

_BIN_MM = 4.0
_VOTERS = 500
_THICKEST_VOTER_MM = 3.2
"""In radius. Anything thicker is a sinus, a sac or bone."""
_ANGLES = np.radians(list(product((-20, 0, 20), (0,), (-14, 0, 14))))


def voted_poses(samples: Samples, blobs: Blobs, count: int) -> list[Pose]:
    """Each sample votes for the origins that would put it in a blob of like direction and thickness."""
    may_vote = samples.log_radii < np.log(_THICKEST_VOTER_MM)
    # In a CTA the neck and the veins can outnumber the circle's trunks many times.
    trunk_sized = int(np.count_nonzero(may_vote & (samples.log_radii > np.log(1.2))))
    rows = samples.thickest(may_vote, max(_VOTERS, trunk_sized))
    if not len(rows):
        return []
    spread, axes = np.linalg.eigh(blobs.directions)
    straight = spread[:, 2] > 0.6
    blobs, axes = blobs[straight], axes[straight, :, 2]
    points = samples.points[rows]
    alike = np.exp(-((samples.log_radii[rows, None] - blobs.log_radii) ** 2) / (2 * 0.35**2))
    margin = np.linalg.norm(blobs.centres, axis=1).max() + _BIN_MM
    low = points.min(axis=0) - margin
    shape = tuple(((points.max(axis=0) + margin - low) / _BIN_MM).astype(int) + 1)
    best, turns = np.zeros(shape, np.float32), np.zeros(shape, np.int8)
    for turn, angles in enumerate(_ANGLES):
        rotation = Pose.at(low, angles).rotation
        sample, blob = np.nonzero((np.abs(samples.tangents[rows] @ (axes @ rotation).T) > 0.8) & (alike > 0.15))
        bins = ((points[sample] - (blobs.centres @ rotation)[blob] - low) / _BIN_MM).astype(int)
        # A blob that half the tree resembles says little.
        votes = _tally(bins, alike[sample, blob] / np.sqrt(np.bincount(blob)[blob] + 10), shape)
        turns[votes > best] = turn
        best = np.maximum(best, votes)
    poses = []
    for _ in range(count):
        peak = np.unravel_index(best.argmax(), shape)
        poses.append(Pose.at(low + (np.array(peak) + 0.5) * _BIN_MM, _ANGLES[turns[peak]]))
        best[tuple(slice(max(int(index) - 2, 0), index + 3) for index in peak)] = 0
    return poses


def _tally(bins: Array, weights: Array, shape: tuple[int, ...]) -> Array:
    """Each vote also counts in the neighbouring bins. The outermost bins are empty, so nothing wraps around."""
    votes = np.bincount(np.ravel_multi_index(tuple(bins.T), shape), weights, np.prod(shape)).astype(np.float32)
    for stride in (1, shape[2], shape[1] * shape[2]):
        votes[stride:-stride] += 0.6 * (votes[: -2 * stride] + votes[2 * stride :])
    return votes.reshape(shape)
