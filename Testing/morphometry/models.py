"""Artery masks made of tapering tubes and balls, in LPS mm."""

import numpy as np

from UIADetectionLib.morphometry.residuals import fit_residuals
from UIADetectionLib.parameters import Morphometry, Sensitivity
from UIADetectionLib.simulation.shapes import cone_distance
from UIADetectionLib.vessels.arteries import Arteries
from UIADetectionLib.vessels.centrelines import trace_centrelines
from UIADetectionLib.volume import Grid
from UIADetectionLib.voxel_set import VoxelSet

DEFAULT = Morphometry()


def tube(start, end, radius, end_radius=None):
    return np.array(start, float), np.array(end, float), radius, end_radius or radius


def ball(centre, radius):
    return tube(centre, np.add(centre, 1e-3), radius)


FORK = [tube((0, 0, -40), (0, 0, 0), 1.8), tube((0, 0, 0), (30, 4, 12), 1.3), tube((0, 0, 0), (-30, -3, 10), 1.2)]


def model(parts, spacing=0.5, without=(), keep=None):
    """`without` are parts to carve out, and `keep` says which points may stay."""
    low = np.min([np.minimum(start, end) - max(radii) for start, end, *radii in parts], axis=0) - 3.1
    high = np.max([np.maximum(start, end) + max(radii) for start, end, *radii in parts], axis=0) + 3
    grid = Grid.aligned(np.ceil((high - low)[::-1] / spacing), spacing, low)
    mask = np.zeros(grid.shape, bool)
    for value, group in ((True, parts), (False, without)):
        for start, end, *radii in group:
            ends = grid.to_index([start, end])
            box = grid.box(ends.min(axis=0) - max(radii) / grid.spacing, ends.max(axis=0) + max(radii) / grid.spacing)
            crop = grid.cropped(box)
            points = crop.to_lps(np.indices(crop.shape).reshape(3, -1).T).T
            mask[box][cone_distance(points, start[:, None], end[:, None], *radii).reshape(crop.shape) < 0] = value
    voxels = VoxelSet.from_dense(mask, grid)
    return Arteries.from_mask(voxels.subset(keep(voxels.points)) if keep else voxels)


def residuals_of(arteries, settings=DEFAULT):
    return fit_residuals(arteries, trace_centrelines(arteries, settings), settings)


def marks_of(arteries, settings=DEFAULT, **sensitivity):
    return residuals_of(arteries, settings).clusters(Sensitivity(**sensitivity))


def is_at(mark, centre, radius):
    return np.linalg.norm(mark.voxels.centre - centre) <= radius
