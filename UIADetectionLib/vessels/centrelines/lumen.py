"""The inside of the arteries on a working grid: neighbours, depth and wall."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.spatial import cKDTree

from ...errors import InputError
from ...parameters import Morphometry
from ...volume import Array, Grid
from ...voxel_set import VoxelSet
from ..arteries import WALL, Arteries
from .cuts import view_limits
from .lattice import FACES, STEPS, neighbour_table, without_holes
from .voids import with_voids_filled

WALL_SAMPLES = (10, 24)
"""A radius is the mean distance to this many wall points, on thin arteries and on wide ones. The nearest point alone
is a staircase's inner corner."""
THIN_AND_WIDE_MM = (1.3, 2.3)
WIDEST_ARTERY_MM = 3.8
"""No artery inside the skull has such a radius."""


@dataclass(frozen=True, eq=False)
class Lumen:
    arteries: Arteries
    voxels: VoxelSet
    view: Array
    """The `view_limits` of the arteries, as indices of this grid."""

    @cached_property
    def neighbours(self) -> Array:
        return neighbour_table(self.voxels)

    @cached_property
    def depth(self) -> Array:
        """d_e: mm from each voxel to the nearest one outside. An exact transform, taken one axis at a time."""
        count = len(self.voxels)
        squared = np.append(np.full(count, np.inf, np.float32), np.float32(0))
        for spacing, steps in zip(self.voxels.grid.spacing, FACES, strict=True):
            earlier = squared.copy()
            for step in steps:
                rows = reached = np.arange(count)
                distance = spacing
                while len(rows):
                    reached = self.neighbours[step][reached]
                    best = np.minimum(squared[rows], earlier[reached] + np.float32(distance**2))
                    squared[rows] = best
                    distance += spacing
                    going = best > distance**2
                    rows, reached = rows[going], reached[going]
        return np.sqrt(squared[:count])

    def smoothed(self, values: Array) -> Array:
        """Values of the voxels after a 1-2-1 filter along each axis, with zeros outside."""
        values = np.append(values, values.dtype.type(0))
        for back, forth in FACES:
            values = (values[self.neighbours[back]] + 2 * values + values[self.neighbours[forth]]) / 4
        return values[:-1]

    @cached_property
    def wall(self) -> cKDTree:
        """Points where the fill crosses the wall's level between two voxels. A cut is no wall."""
        grid, band, count = self.voxels.grid, self.arteries.band, len(self.voxels)
        fill = np.pad(self.arteries.fill, (0, 1)).astype(np.float32)
        crossings, in_view = [], []
        for step in np.ravel(FACES):
            inner = self.voxels.index[self.neighbours[step, :count] == count]
            outer = inner + STEPS[step]
            share = np.full(len(inner), 0.5)
            if not self.arteries.is_binary:
                high, low = fill[band.rows_at(inner)], fill[band.rows_at(outer)]
                share = np.clip((high - WALL + 0.5) / np.maximum(high - low, 1), 0, 1)
            crossings.append(inner + share[:, None] * STEPS[step])
            in_view.append(((outer >= self.view[0] - 0.5) & (outer <= self.view[1] + 0.5)).all(axis=1))
        index, seen = np.concatenate(crossings), np.concatenate(in_view)
        return point_finder(grid.to_lps(index[seen] if seen.sum() >= WALL_SAMPLES[0] else index))

    def radii_at(self, points: Array) -> Array:
        """The radius of the largest ball that fits around each point."""
        thin = self._mean_wall_distance(points, WALL_SAMPLES[0])
        share = np.interp(thin, THIN_AND_WIDE_MM, (0, 1))
        wide = share > 0
        thin[wide] += share[wide] * (self._mean_wall_distance(points[wide], WALL_SAMPLES[1]) - thin[wide])
        return thin

    def _mean_wall_distance(self, points: Array, samples: int) -> Array:
        return np.asarray(self.wall.query(points, min(samples, self.wall.n))[0].mean(axis=1))

    def is_cut(self, points: Array, radii: Array | float) -> Array:
        """Which balls reach a cut and could be an artery that goes on beyond it."""
        grid = self.voxels.grid
        index = grid.to_index(points)
        clearance = (np.minimum(index - self.view[0], self.view[1] - index) * grid.spacing).min(axis=1)
        return np.asarray((clearance < radii) & (radii < WIDEST_ARTERY_MM))


def point_finder(points: Array) -> cKDTree:
    """A k-d tree that is quick to build."""
    return cKDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)


@lru_cache(maxsize=1)  # Tracing and fitting ask for the same lumen in turn.
def lumen_of(arteries: Arteries, settings: Morphometry) -> Lumen:
    if not len(arteries.mask):
        raise InputError("No arteries were found, so no centrelines can be drawn.")
    view = view_limits(arteries.mask)
    factors = np.maximum((settings.working_spacing / arteries.grid.spacing).astype(int), 1)
    if (factors > 1).any():
        # Blocks are counted from the arteries' corner, so that blank borders do not move them.
        lead = -arteries.mask.index.min(axis=0) % factors
        pooled = _pooled(arteries, factors, lead)
        if len(pooled.mask):
            arteries, view = pooled, (view + lead - (factors - 1) / 2) / factors
    voxels = with_voids_filled(arteries.mask) if settings.fill_voids else arteries.mask
    return Lumen(arteries, without_holes(voxels), view)


def _pooled(arteries: Arteries, factors: Array, lead: Array) -> Arteries:
    """The mean fill of blocks of voxels, the first of which begins `lead` voxels before the grid."""
    affine = arteries.grid.affine.copy()
    affine[:3, 3] = arteries.grid.to_lps((factors - 1) / 2 - lead)
    affine[:3, :3] *= factors
    grid = Grid(tuple((-(-(arteries.grid.shape + lead) // factors)).tolist()), affine)
    blocks = np.ravel_multi_index(tuple(((arteries.band.index + lead) // factors).T), grid.shape)
    order = np.argsort(blocks, kind="stable")
    starts = np.flatnonzero(np.diff(blocks[order], prepend=-1))
    fill = np.add.reduceat(arteries.fill[order], starts, dtype=np.int64) / factors.prod()
    return Arteries(VoxelSet(grid, blocks[order[starts]]), np.rint(fill).astype(np.uint8))
