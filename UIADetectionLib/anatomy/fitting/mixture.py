"""Blobs from labelled samples in the atlas's frame."""

import numpy as np

from ...volume import Array
from ..atlas import DIRECTION, FLIP, ONE, POSITION, POSITION_SQUARED, RADIUS, RADIUS_SQUARED, Blobs, densities, features
from ..labels import labels_of

BLOB_COUNTS = {
    "ICA": 12,
    "MCA": 36,
    "ACA": 24,
    "PCom": 3,
    "PCA": 18,
    "vertebral artery": 6,
    "cerebellar artery": 12,
    "carotid twig": 4,
    "ACom": 1,
    "basilar artery": 4,
    "vein": 12,
}
# Added to what was observed, since other heads and other scanners vary more than the examples do.
_POSITION_SD_MM, _DIRECTION_VARIANCE, _LOG_RADIUS_SD = 1.2, 0.02, 0.18
_MIRROR = features(FLIP[None], FLIP[None], np.ones(1))[0]
_ROUNDS = 15
_LEAST_BLOB_MM = 0.25


def fit_blobs(terms: Array, labels: Array, weights: Array) -> Blobs:
    """One side's blobs. `terms` are the samples' features, and `weights` their mm in an average head."""
    moments, owners = [], []
    for vessel, count in BLOB_COUNTS.items():
        own, *opposite = labels_of(vessel)
        rows = np.flatnonzero(np.isin(labels, [own, *opposite]) & (weights > 0))
        flipped = labels[rows] != own if opposite else terms[rows, POSITION][:, 0] < 0
        folded = np.where(flipped[:, None], terms[rows] * _MIRROR, terms[rows])
        moments.append(_mixture(folded, weights[rows] / 2, count))
        owners += [own] * len(moments[-1])
    return _blobs(np.concatenate(moments), np.array(owners))


def _mixture(terms: Array, weights: Array, count: int) -> Array:
    """Each blob's weighted sum of features. Blobs start densest near the circle, where the boundaries are."""
    points = terms[:, POSITION]
    chance = weights / (np.linalg.norm(points, axis=1) + 10) ** 2
    distances = np.full((len(points), 1), 1e4)
    random = np.random.default_rng(0)
    for _ in range(count):
        odds = chance * np.sqrt(distances.min(axis=1))
        seed = points[random.choice(len(points), p=odds / odds.sum())]
        distances = np.column_stack([distances, ((points - seed) ** 2).sum(axis=1)])
    shares = np.eye(count)[distances[:, 1:].argmin(axis=1)]
    for _ in range(_ROUNDS):
        moments = (shares * (weights / shares.sum(axis=1))[:, None]).T @ terms
        moments = moments[moments[:, ONE] > _LEAST_BLOB_MM]
        shares = densities(terms, _blobs(moments, np.zeros(len(moments))).coefficients())
    return np.asarray(moments)


def _blobs(moments: Array, labels: Array) -> Blobs:
    means = moments / moments[:, [ONE]]
    centres = means[:, POSITION]
    covariances = means[:, POSITION_SQUARED].reshape(-1, 3, 3) - centres[:, :, None] * centres[:, None, :]
    return Blobs(
        labels,
        moments[:, ONE],
        centres,
        covariances + _POSITION_SD_MM**2 * np.eye(3),
        means[:, DIRECTION].reshape(-1, 3, 3) + _DIRECTION_VARIANCE * np.eye(3),
        means[:, RADIUS],
        means[:, RADIUS_SQUARED] - means[:, RADIUS] ** 2 + _LOG_RADIUS_SD**2,
    )
