"""The atlas from trees named artery by artery, and from trees labelled only by territory."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...volume import Array
from ..atlas import CORE_MM, Atlas
from ..beliefs import at_junction, label_beliefs
from ..labels import LABELS, MIRRORED, UNKNOWN, label, labels_of
from ..pose import Pose, refined
from ..search import matches
from ..sites import SIDES
from .examples import Example
from .mixture import fit_blobs

_LEAST_AFFINITY = np.array([5e-5, 5e-4])
"""Along a branch and at a junction. Any two vessels may touch."""


def fit_atlas(named: Sequence[Example], by_territory: Sequence[Example]) -> Atlas:
    """The named trees give a first atlas. That names the others within their territories, and all are fitted again."""
    poses = [Pose.at(_between_carotids(example)) for example in named]
    labels = [np.where(example.allowed.sum(axis=1) == 1, example.allowed.argmax(axis=1), UNKNOWN) for example in named]
    weights = [1 / len(named)] * len(named)
    for _ in range(4):
        atlas = _atlas(named, poses, labels, weights)
        poses = _centred([_aligned(example, pose, atlas) for example, pose in zip(named, poses, strict=True)])
    atlas = _atlas(named, poses, labels, weights)

    examples = [*named, *by_territory]
    weights = [0.5 / len(group) for group in (named, by_territory) for _ in group]
    poses += [matches(example.samples, atlas, example.arteries.grid)[0].pose for example in by_territory]
    for _ in range(3):
        poses = [_aligned(example, pose, atlas) for example, pose in zip(examples, poses, strict=True)]
        labels = [
            label_beliefs(example.samples, atlas, pose, _plausible(example, pose)).argmax(axis=1)
            for example, pose in zip(examples, poses, strict=True)
        ]
        poses = _centred(poses)
        atlas = _atlas(examples, poses, labels, weights)
    return atlas


def _between_carotids(example: Example) -> Array:
    carotids = [example.samples.points[example.allowed[:, label("ICA", side)]].mean(axis=0) for side in SIDES]
    return np.asarray(np.mean(carotids, axis=0))


def _plausible(example: Example, pose: Pose) -> Array:
    """A territory allows its labels anywhere, and they would claim whatever no other blob covers yet."""
    allowed, points = example.allowed.copy(), pose.to_atlas(example.samples.points)
    is_open = allowed.sum(axis=1) > 1
    allowed[np.ix_(is_open & (np.linalg.norm(points, axis=1) > 22), labels_of("PCom"))] = False
    allowed[np.ix_(is_open & (example.samples.log_radii > np.log(1.3)), labels_of("carotid twig"))] = False
    below_brain = is_open & (points[:, 2] < -18)
    allowed[np.ix_(below_brain, labels_of("MCA", "ACA"))], allowed[below_brain, UNKNOWN] = False, True
    return allowed


def _aligned(example: Example, pose: Pose, atlas: Atlas) -> Pose:
    rows = np.flatnonzero(np.linalg.norm(example.samples.points - pose.origin, axis=1) < CORE_MM)
    near = atlas.blobs[np.linalg.norm(atlas.blobs.centres, axis=1) < CORE_MM + 15]
    coefficients, allowed = near.coefficients(), example.allowed[rows][:, near.labels]
    for _ in range(5):
        pose = refined(pose, example.samples, rows, coefficients, allowed)
    return pose


def _centred(poses: list[Pose]) -> list[Pose]:
    """Keeps the atlas at the examples' mean pitch, size and thickness."""
    level = Pose.at(np.zeros(3), (-np.mean([pose.angles[0] for pose in poses]), 0, 0)).rotation
    size, thickness = np.mean([pose.log_scales for pose in poses], axis=0), np.mean([pose.thickness for pose in poses])
    return [
        replace(
            pose,
            rotation=level @ pose.rotation,
            log_scales=pose.log_scales - size,
            thickness=pose.thickness - thickness,
        )
        for pose in poses
    ]


def _atlas(examples: Sequence[Example], poses: list[Pose], labels: list[Array], weights: list[float]) -> Atlas:
    terms = [pose.features(example.samples) for example, pose in zip(examples, poses, strict=True)]
    lengths = [example.samples.lengths * weight for example, weight in zip(examples, weights, strict=True)]
    blobs = fit_blobs(np.concatenate(terms), np.concatenate(labels), np.concatenate(lengths))
    return Atlas(blobs, _neighbours(examples, labels))


def _neighbours(examples: Sequence[Example], labels: list[Array]) -> Array:
    """How often two labels adjoin, relative to how common each is.

    Rows sum to one: otherwise a long vessel that the atlas knows nothing of would drift to the best-connected label.
    """
    counts = np.zeros((2, len(LABELS), len(LABELS)))
    for example, each in zip(examples, labels, strict=True):
        np.add.at(counts, (at_junction(example.samples).astype(int), *each[example.samples.edges].T), 1)
    counts = counts + counts.transpose(0, 2, 1)
    counts = counts + counts[:, MIRRORED][:, :, MIRRORED]
    common = counts.sum(axis=2) + 20
    affinity = np.maximum(counts / np.sqrt(common[:, :, None] * common[:, None, :]), _LEAST_AFFINITY[:, None, None])
    affinity *= 1 - np.eye(len(LABELS))
    return np.asarray(affinity + np.eye(len(LABELS)) * (1 - affinity.sum(axis=2, keepdims=True)))
