"""Where each vessel runs, in which direction and how thick: a mixture of blobs, mirrored about the midline.

The atlas's frame is LPS-like, in mm, with x = 0 on the midline and its origin between the carotids.
"""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..resources import resource
from ..volume import Array
from .labels import MIRRORED, labels_of

FILE_NAME = "UIADetectionAtlas.npz"
FORMAT_VERSION = 1
CORE_MM = 42.0
FLIP = np.array([-1.0, 1.0, 1.0])
# Columns of `features`.
ONE, POSITION, POSITION_SQUARED, DIRECTION, RADIUS, RADIUS_SQUARED = 0, slice(1, 4), slice(4, 13), slice(13, 22), 22, 23


def features(points: Array, tangents: Array, log_radii: Array) -> Array:
    """The terms in which a blob's log density is linear, so that one product scores every sample in every blob."""
    squares = [(vectors[:, :, None] * vectors[:, None, :]).reshape(-1, 9) for vectors in (points, tangents)]
    return np.column_stack([np.ones(len(points)), points, *squares, log_radii, log_radii**2])


@dataclass(frozen=True, eq=False)
class Blobs:
    """Each is Gaussian in position and in log radius, and Bingham in direction."""

    labels: Array
    lengths: Array
    """mm of centreline in an average head."""
    centres: Array
    covariances: Array
    directions: Array
    """The mean outer product of the tangents."""
    log_radii: Array
    log_radius_variances: Array

    def __getitem__(self, keep: Array) -> Blobs:
        return Blobs(*(getattr(self, field.name)[keep] for field in fields(self)))

    def with_mirror_images(self) -> Blobs:
        """These blobs, then their mirror images in the same order."""
        both = self[np.tile(np.arange(len(self.labels)), 2)]
        images = slice(len(self.labels), None)
        both.labels[images] = MIRRORED[self.labels]
        both.centres[images] *= FLIP
        both.covariances[images] *= np.outer(FLIP, FLIP)
        both.directions[images] *= np.outer(FLIP, FLIP)
        return both

    @cached_property
    def sharp(self) -> Array:
        return self.coefficients()

    def coefficients(self, blur_mm: float = 0.0) -> Array:
        """Times `features`: log mm of centreline for each mm³ and unit of log radius, relative to any direction."""
        covariances = self.covariances + blur_mm**2 * np.eye(3)
        precisions = np.linalg.inv(covariances)
        pulls = np.einsum("kij,kj->ki", precisions, self.centres)
        turning = np.linalg.inv(self.directions).reshape(-1, 9) / -2
        constants = (
            np.log(self.lengths)
            - np.linalg.slogdet(2 * np.pi * covariances)[1] / 2
            - (pulls * self.centres).sum(axis=1) / 2
            - np.log(np.exp(turning @ _SPHERE.T).mean(axis=1))
            - (np.log(2 * np.pi * self.log_radius_variances) + self.log_radii**2 / self.log_radius_variances) / 2
        )
        thickness = self.log_radii / self.log_radius_variances, -0.5 / self.log_radius_variances
        return np.column_stack([constants, pulls, precisions.reshape(-1, 9) / -2, turning, *thickness]).T


def _hemisphere(count: int) -> Array:
    height, turn = (np.arange(count) + 0.5) / count, np.arange(count) * np.pi * (3 - np.sqrt(5))
    vectors = np.column_stack([np.sqrt(1 - height**2) * np.cos(turn), np.sqrt(1 - height**2) * np.sin(turn), height])
    return features(vectors, vectors, height)[:, DIRECTION]


_SPHERE = _hemisphere(100)


def densities(terms: Array, coefficients: Array) -> Array:
    """Samples x blobs. The floor keeps clear of denormal numbers, which are slow."""
    return np.asarray(np.exp(np.maximum((terms @ coefficients).astype(np.float32), -40)))


@dataclass(frozen=True, eq=False)
class Atlas:
    half: Blobs
    neighbours: Array
    """2 x labels x labels: how readily two labels adjoin along a branch, and at a junction."""

    @cached_property
    def blobs(self) -> Blobs:
        return self.half.with_mirror_images()

    @cached_property
    def core(self) -> Blobs:
        """The trunks near the circle of Willis, which every head has."""
        trunk = np.isin(self.blobs.labels, labels_of("ICA", "MCA", "ACA", "PCA", "basilar artery"))
        return self.blobs[trunk & (np.linalg.norm(self.blobs.centres, axis=1) < CORE_MM)]

    def save(self, path: Path) -> None:
        arrays = {field.name: getattr(self.half, field.name) for field in fields(Blobs)}
        np.savez_compressed(path, format_version=FORMAT_VERSION, neighbours=self.neighbours, **arrays)


@cache
def shipped_atlas() -> Atlas:
    with np.load(resource(FILE_NAME)) as file:
        if file["format_version"] != FORMAT_VERSION:
            raise InputError(f"{FILE_NAME} belongs to another version of UIADetection; install it again.")
        return Atlas(Blobs(*(file[field.name] for field in fields(Blobs))), file["neighbours"])
