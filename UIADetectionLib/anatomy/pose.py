"""How a head lies in the scanner, and the fitting of that to the atlas."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ..volume import Array, Grid
from .atlas import POSITION, POSITION_SQUARED, RADIUS, RADIUS_SQUARED, densities, features
from .samples import Samples

STRAY_DENSITY = 2e-4
"""Of centreline that the atlas does not explain, in the units of `Blobs.coefficients`."""
INDEPENDENT_MM = 8.0
"""About this much centreline counts as one observation."""
_ANGLE_SD = np.radians([20.0, 10.0, 10.0])
_LOG_SCALE_SD = 0.05
_THICKNESS_SD = 0.2


@dataclass(frozen=True, eq=False)
class Pose:
    origin: Array
    """The LPS point at the atlas's origin."""
    rotation: Array
    log_scales: Array
    """Along the atlas's axes."""
    thickness: float = 0.0
    """How much thicker than the atlas's, in log radius, this scan's arteries came out."""

    @classmethod
    def at(cls, origin: Array, angles: Array | tuple[float, float, float] = (0, 0, 0)) -> Pose:
        return cls(origin, Rotation.from_rotvec(angles).as_matrix(), np.zeros(3))

    @property
    def angles(self) -> Array:
        """Pitch, roll and yaw, as a rotation vector in radians."""
        return np.asarray(Rotation.from_matrix(self.rotation, assume_valid=True).as_rotvec())

    @property
    def log_prior(self) -> float:
        deviations = [*self.angles / _ANGLE_SD, *self.log_scales / _LOG_SCALE_SD, self.thickness / _THICKNESS_SD]
        return float(-np.square(deviations).sum() / 2)

    def to_atlas(self, points: Array) -> Array:
        return np.asarray((points - self.origin) @ self.rotation.T * np.exp(self.log_scales))

    def to_lps(self, points: Array) -> Array:
        return np.asarray(points * np.exp(-self.log_scales) @ self.rotation + self.origin)

    def in_view(self, points: Array, grid: Grid) -> Array:
        """Which points of the atlas the scan covers."""
        return grid.contains(np.rint(grid.to_index(self.to_lps(points))))

    def features(self, samples: Samples, rows: Array | slice = slice(None)) -> Array:
        tangents = samples.tangents[rows] @ self.rotation.T
        return features(self.to_atlas(samples.points[rows]), tangents, samples.log_radii[rows] - self.thickness)


def refined(pose: Pose, samples: Samples, rows: Array, coefficients: Array, allowed: Array | None = None) -> Pose:
    """One step of expectation-maximisation on some samples. `allowed` says which blobs each may belong to."""
    terms = pose.features(samples, rows)
    shares = densities(terms, coefficients) * (True if allowed is None else allowed)
    shares *= (samples.lengths[rows] / INDEPENDENT_MM / (shares.sum(axis=1) + STRAY_DENSITY))[:, None]
    expected = shares @ coefficients.T
    points, precisions = terms[:, POSITION], -2 * expected[:, POSITION_SQUARED].reshape(-1, 3, 3)
    forces = expected[:, POSITION] - np.einsum("nij,nj->ni", precisions, points)

    # How each point moves with a shift, a turn and a stretch along each axis.
    moves = np.zeros((len(points), 3, 9))
    for axis in range(3):
        following, last = (axis + 1) % 3, (axis + 2) % 3
        moves[:, axis, axis], moves[:, axis, 6 + axis] = 1, points[:, axis]
        moves[:, following, 3 + axis], moves[:, last, 3 + axis] = -points[:, last], points[:, following]
    stiffness = np.array([1e-6] * 3 + [*_ANGLE_SD**-2] + [_LOG_SCALE_SD**-2] * 3)
    flat = moves.reshape(-1, 9).T
    gradient = flat @ forces.ravel() - stiffness * [0, 0, 0, *pose.angles, *pose.log_scales]
    gradient[6:] += shares.sum()  # The Jacobian's term, without which every head would shrink.
    step = np.linalg.solve(flat @ (precisions @ moves).reshape(-1, 9) + np.diag(stiffness), gradient)

    curvature = -2 * expected[:, RADIUS_SQUARED]
    excess = curvature @ terms[:, RADIUS] - expected[:, RADIUS].sum() - pose.thickness / _THICKNESS_SD**2
    return Pose(
        pose.to_lps(-step[:3]),
        Rotation.from_rotvec(step[3:6]).as_matrix() @ pose.rotation,
        pose.log_scales + step[6:],
        pose.thickness + excess / (curvature.sum() + _THICKNESS_SD**-2),
    )
