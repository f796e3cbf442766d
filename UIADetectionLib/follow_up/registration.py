"""Rigid registration of two scans by their arteries, which look alike in every modality."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import SimpleITK as sitk
from scipy import fft, ndimage
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from ..errors import InputError
from ..itk_images import to_image
from ..volume import Array, Grid
from ..voxel_set import VoxelSet

FAILED = "The arteries of the two scans could not be aligned: they may be of different patients or different regions."
SEARCH_STEP_MM = 4.0
SEARCH_DEGREES = ((0, -15, 15, -30, 30), (0, -15, 15), (0, -15, 15))
"""Nodding, which varies most between scans, then the two other turns."""
STARTS = 4
COARSE_STEP_MM = 2.5
FINE_STEPS_MM = (1.5, 1.0)
SAMPLES = 6000
SAC_MARGIN_MM = 1.5
CELL_MM = 3.0
MATCH_MM = 1.0
LEAST_MATCH = 0.65
SURE_MATCH = 0.8
LEAST_SHARED = 0.15


@dataclass(frozen=True, eq=False)
class Registration:
    matrix: Array
    """4 x 4, from LPS points of the earlier scan to those of the later."""
    match: float
    """Where both scans reach, the share of the sparser one's arteries within `MATCH_MM` of the other's."""


def moved(points: Array, matrix: Array) -> Array:
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


def covers(grid: Grid, points: Array) -> Array:
    return grid.contains(np.rint(grid.to_index(points)))


def register(
    earlier: VoxelSet, later: VoxelSet, sacs: tuple[Sequence[VoxelSet], Sequence[VoxelSet]] = ((), ())
) -> Registration:
    """Of two artery masks, which may lie anywhere and be turned by up to about 35 degrees.

    `sacs` are those of each scan. They may have changed, so the fine alignment leaves them out.
    """
    tried = []
    for matrix in _starts(earlier.points, later.points):
        try:
            matrix = _refined(earlier.points, later.points, matrix, COARSE_STEP_MM)
            for step in FINE_STEPS_MM:
                fixed = _comparable(earlier, later.grid, matrix, *sacs)
                moving = _comparable(later, earlier.grid, np.linalg.inv(matrix), *sacs[::-1])
                if len(fixed) and len(moving):
                    matrix = _refined(fixed, moving, matrix, step)
        except RuntimeError:  # ITK's way to say that the images no longer overlap.
            continue
        tried.append(Registration(matrix, _match(earlier, later, matrix)))
        if tried[-1].match >= SURE_MATCH:
            break
    best = max(tried, key=lambda each: each.match, default=None)
    if best is None or best.match < LEAST_MATCH:
        raise InputError(FAILED)
    return best


def _comparable(
    own: VoxelSet, other: Grid, to_other: Array, own_sacs: Sequence[VoxelSet], other_sacs: Sequence[VoxelSet]
) -> Array:
    """The points that both scans cover, since cut ends would pull towards whole arteries, and that are off the sacs."""
    points = own.points[covers(other, moved(own.points, to_other))]
    changing = [sac.points for sac in own_sacs] + [moved(sac.points, np.linalg.inv(to_other)) for sac in other_sacs]
    if not changing:
        return points
    sacs = KDTree(np.vstack(changing), balanced_tree=False)
    steady = np.isinf(sacs.query(points, distance_upper_bound=SAC_MARGIN_MM)[0])
    return points[steady] if steady.sum() >= LEAST_SHARED * len(points) else points


def _density(points: Array, step: float, margin: int = 5) -> tuple[Array, Grid]:
    """A blurred picture of the points, brightest 1."""
    low = points.min(axis=0) - margin * step
    grid = Grid.aligned(np.ceil((points.max(axis=0) - low) / step)[::-1] + margin, step, low)
    index = grid.to_index(points)
    corner = np.floor(index).astype(int)
    counts = np.zeros(grid.shape, np.float32)
    for offset in product((0, 1), repeat=3):
        np.add.at(counts, tuple((corner + offset).T), (1 - np.abs(index - corner - offset)).prod(axis=1, dtype="f4"))
    blurred = ndimage.gaussian_filter(counts, 0.8, truncate=3)
    return blurred / blurred.max(), grid


def _starts(earlier: Array, later: Array) -> list[Array]:
    """For a set of turns, the best shift by cross-correlation; the most promising first."""
    earlier, later = (points[:: len(points) // SAMPLES + 1] for points in (earlier, later))
    target, target_grid = _density(later, SEARCH_STEP_MM, 2)
    span = np.linalg.norm(np.ptp(earlier, axis=0)) / SEARCH_STEP_MM
    shape = [fft.next_fast_len(int(max(size, span) + min(size, span) / 2) + 6, real=True) for size in target.shape]
    # Square roots keep the carotids, or one giant sac, from outweighing the rest of the tree.
    spectrum = fft.rfftn(np.sqrt(target), shape)
    found = []
    for degrees in product(*SEARCH_DEGREES):
        matrix = np.eye(4)
        matrix[:3, :3] = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix()
        source, grid = _density(moved(earlier, matrix), SEARCH_STEP_MM, 2)
        scores = fft.irfftn(spectrum * fft.rfftn(np.sqrt(source), shape).conj(), shape)
        shift = np.array(np.unravel_index(scores.argmax(), scores.shape))
        shift -= shape * (shift > (np.array(shape) + target.shape - grid.shape) / 2)
        matrix[:3, 3] = target_grid.to_lps(shift) - grid.affine[:3, 3]
        found.append((scores.max() / np.sqrt(source.sum()), matrix))
    return [matrix for _, matrix in sorted(found, key=lambda each: -each[0])[:STARTS]]


def _refined(earlier: Array, later: Array, matrix: Array, step: float) -> Array:
    fixed, moving = to_image(*_density(earlier, step)), to_image(*_density(later, step))
    centre = earlier.mean(axis=0)
    transform = sitk.Euler3DTransform(centre.tolist())
    transform.SetMatrix(matrix[:3, :3].ravel().tolist(), 1e-6)
    transform.SetTranslation((moved(centre, matrix) - centre).tolist())
    near = fixed > 0.04
    method = sitk.ImageRegistrationMethod()
    method.SetMetricAsCorrelation()
    method.SetMetricFixedMask(near)
    method.SetMetricSamplingStrategy(method.REGULAR)
    method.SetMetricSamplingPercentage(min(SAMPLES / int(sitk.GetArrayViewFromImage(near).sum()), 1.0), 1)
    method.SetMetricUseFixedImageGradientFilter(False)
    method.SetMetricUseMovingImageGradientFilter(False)
    method.SetInterpolator(sitk.sitkLinear)
    method.SetOptimizerAsRegularStepGradientDescent(step / 2, step / 200, 100, 0.6, 1e-12)
    method.SetOptimizerScales([30.0**2] * 3 + [1.0] * 3)  # A radian moves an artery by some 30 mm.
    method.SetInitialTransform(transform)
    method.SetNumberOfWorkUnits(1)  # Sums in a fixed order give the same answer every time.
    method.Execute(fixed, moving)
    result = np.eye(4)
    result[:3, :3] = np.reshape(transform.GetMatrix(), (3, 3))
    result[:3, 3] = transform.TransformPoint((0.0, 0.0, 0.0))
    return result


def _match(earlier: VoxelSet, later: VoxelSet, matrix: Array) -> float:
    shares = []
    for source, target, across in ((earlier, later, matrix), (later, earlier, np.linalg.inv(matrix))):
        # One point from each cell, since a thick artery overlaps a stranger's far more easily than a thin one does.
        cells = np.floor(source.points / CELL_MM).astype(np.int64) @ (2**40, 2**20, 1)
        points = moved(source.points[np.unique(cells, return_index=True)[1]], across)
        covered = covers(target.grid, points)
        if covered.mean() >= LEAST_SHARED:
            distances = KDTree(target.points, balanced_tree=False).query(points[covered], distance_upper_bound=MATCH_MM)
            shares.append(float(np.isfinite(distances[0]).mean()))
    return max(shares, default=0.0)
