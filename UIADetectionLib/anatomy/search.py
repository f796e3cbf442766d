"""Fitting the atlas to a tree, and deciding whether to believe the fit."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..volume import Array, Grid
from .atlas import CORE_MM, Atlas, densities
from .pose import INDEPENDENT_MM, STRAY_DENSITY, Pose, refined
from .samples import Samples
from .voting import voted_poses

LEAST_SCORE = 23.0
"""Chosen on flipped heads and crops, and on rotated one-territory trees, nearly all of which score less."""
_SURE_SCORE = 45.0
_LEAST_LEAD = 8.0
_STARTS = 6
_FITTED_SAMPLES = 250
_CENTRAL_MM = 28.0
_CHANCE_DENSITY = 2e-3
# A left-right flip needs no test of its own, and could pass none: the arteries are symmetric.
_FLIPS = np.array([(1, 1, -1), (1, -1, 1), (1, -1, -1)])


@dataclass(frozen=True, eq=False)
class Match:
    pose: Pose
    score: float
    """Roughly a log likelihood ratio against vessels that run at random."""


@dataclass(frozen=True, eq=False)
class Placement:
    pose: Pose | None
    """None where the atlas cannot be placed with confidence."""
    looks_flipped: bool = False


def place_atlas(samples: Samples, atlas: Atlas, grid: Grid) -> Placement:
    """A middling fit must beat both the fits elsewhere in the scan and those to the scan turned over."""
    found = matches(samples, atlas, grid)
    if not found:
        return Placement(None)
    best = found[0]
    if best.score >= _SURE_SCORE:
        return Placement(best.pose)
    flipped = max(_flipped_score(samples, atlas, grid, flip) for flip in _FLIPS)
    elsewhere = [match.score for match in found if np.linalg.norm(match.pose.origin - best.pose.origin) > 15]
    if best.score >= max(LEAST_SCORE, max([flipped, *elsewhere]) + _LEAST_LEAD):
        return Placement(best.pose)
    return Placement(None, flipped >= max(_SURE_SCORE, best.score + _LEAST_LEAD))


def _flipped_score(samples: Samples, atlas: Atlas, grid: Grid, flip: Array) -> float:
    flipped = replace(samples, points=samples.points * flip, tangents=samples.tangents * flip)
    return matches(flipped, atlas, Grid(grid.shape, np.diag([*flip, 1]) @ grid.affine))[0].score


def matches(samples: Samples, atlas: Atlas, grid: Grid) -> list[Match]:
    """The ways in which the atlas fits, best first."""
    blurred, sharp = atlas.core.coefficients(2.5), atlas.core.sharp

    def fitted(pose: Pose, schedule: list[Array]) -> Match:
        rows = samples.thickest(_within(CORE_MM + 5, pose, samples), _FITTED_SAMPLES)
        for coefficients in schedule:
            pose = refined(pose, samples, rows, coefficients)
        return Match(pose, _score(pose, samples, atlas, grid))

    found = [fitted(pose, [blurred] * 3 + [sharp] * 2) for pose in voted_poses(samples, atlas.core, _STARTS)]
    found.sort(key=lambda match: -match.score)
    found[:2] = [fitted(match.pose, [sharp] * 6) for match in found[:2]]
    return sorted(found, key=lambda match: -match.score)


def _within(reach_mm: float, pose: Pose, samples: Samples) -> Array:
    return np.asarray(np.linalg.norm(samples.points - pose.origin, axis=1) < reach_mm)


def _score(pose: Pose, samples: Samples, atlas: Atlas, grid: Grid) -> float:
    """Credit for trunks where they belong, less the trunks expected in view and the thick vessels left unexplained."""
    core, rows = atlas.core, np.flatnonzero(_within(CORE_MM + 5, pose, samples))
    density = densities(pose.features(samples, rows), core.sharp)
    total = density.sum(axis=1) + _CHANCE_DENSITY
    shares = density * (samples.lengths[rows] / total)[:, None]
    # Capped, so that a tangle of small vessels cannot pass for a trunk many times over.
    credit = np.log(total / _CHANCE_DENSITY) @ shares @ np.minimum(1, 1.5 * core.lengths / (shares.sum(axis=0) + 1e-9))
    expected = core.lengths[pose.in_view(core.centres, grid)].sum()

    rows = np.flatnonzero(_within(_CENTRAL_MM, pose, samples))
    stray = 1 / (1 + densities(pose.features(samples, rows), atlas.blobs.sharp).sum(axis=1) / STRAY_DENSITY)
    unexplained = (stray * samples.lengths[rows]) @ np.minimum(
        np.exp(2 * (samples.log_radii[rows] - pose.thickness)), 3
    )
    return float((credit - expected - unexplained) / INDEPENDENT_MM + pose.log_prior)
