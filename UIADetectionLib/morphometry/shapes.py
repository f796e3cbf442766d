"""The shape of an outlier cluster and of the artery that it sits on."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from ..vessels.centrelines.graph import Graph
from ..vessels.centrelines.lattice import FACES
from ..vessels.centrelines.lumen import Lumen, point_finder
from ..volume import Array
from .calibre import trunk_radius
from .fit import Fit

TOWARDS_THE_TIP = np.array([0.05, 0.3, 0.7, 1.5])
"""Domes are sought at the voxels with most d_e plus each of these times the residual."""
DOME_SCALES = np.array([0.7, 1.0, 1.4])
LARGE_ARTERY = 0.75
"""As a share of the trunk radius."""


@dataclass(frozen=True)
class Shape:
    dome: float
    """How much the lumen curves away in its flattest direction: 1 for a ball, 0 for a tube or a sheet."""
    roundness: float
    """The cluster's shortest axis over its longest."""
    radius: float
    """Of the largest ball in the lumen that is centred in the cluster."""
    parent_radius: float
    trunk_radius: float
    exposure: float
    """The cluster's free wall over the area by which it joins the rest of the lumen."""
    remoteness: float
    """mm to the nearest large artery."""
    piece_share: float
    """The length of its piece of the tree over that of the longest piece."""
    piece_mm: float
    is_cut: bool
    """By the field of view."""
    extra: dict


@dataclass(frozen=True, eq=False)
class ShapeGauge:
    lumen: Lumen
    normal: Graph
    fit: Fit

    @cached_property
    def _voxel_finder(self) -> cKDTree:
        return point_finder(self.lumen.voxels.points)

    @cached_property
    def _trunk_radius(self) -> float:
        return trunk_radius(self.normal)

    @cached_property
    def _large_arteries(self) -> cKDTree:
        return point_finder(self.normal.points[self.normal.radii >= LARGE_ARTERY * self._trunk_radius])

    @cached_property
    def _piece_lengths(self) -> Array:
        return np.bincount(self.normal.piece, self.normal.point_lengths) + 1e-6

    def measure(self, rows: Array) -> Shape:
        lumen, grid = self.lumen, self.lumen.voxels.grid
        points, nearest = lumen.voxels.points[rows], self.fit.nearest[rows]
        residual = self.fit.centre_distance[rows] - self.fit.predicted[rows]
        centres = points[np.unique((lumen.depth[rows] + np.outer(TOWARDS_THE_TIP, residual)).argmax(axis=1))]
        radii = lumen.radii_at(centres)
        middle = points.mean(axis=0)
        axes = np.sqrt(np.linalg.eigvalsh((points - middle).T @ (points - middle)) / len(rows) + 0.02)
        piece_mm = self._piece_lengths[self.normal.piece[nearest]].max()
        index = lumen.voxels.index[rows]
        domes = np.array([self._dome(centre, radius) for centre, radius in zip(centres, radii, strict=True)])
        return Shape(
            dome=domes.max(),
            roundness=axes[0] / axes[2],
            radius=radii.max(),
            parent_radius=self.normal.radii[nearest].mean(),
            trunk_radius=self._trunk_radius,
            exposure=self._exposure(rows),
            remoteness=self._large_arteries.query(middle)[0],
            piece_share=piece_mm / self._piece_lengths.max(),
            piece_mm=piece_mm,
            is_cut=bool((index.min(axis=0) == 0).any() or (index.max(axis=0) + 1 == grid.shape).any()),
            extra=dict(
                domes=domes,
                radii=radii,
                axes=axes,
                res=residual.max(),
                resm=residual.mean(),
                Rmax=self.normal.radii[nearest].max(),
            ),
        )

    def _dome(self, centre: Array, radius: float) -> float:
        """The weakest curvature of the blurred lumen, at the blur that gives most."""
        blurs = DOME_SCALES * max(radius, 1.2)
        around = self._voxel_finder.query_ball_point(centre, 3.3 * blurs[-1], return_sorted=False)
        offsets = self.lumen.voxels.points[around] - centre
        weights = np.exp(np.outer(-0.5 / blurs**2, (offsets**2).sum(axis=1)))
        weights *= self.lumen.voxels.grid.voxel_volume / (2 * np.pi * blurs[:, None] ** 2) ** 1.5
        moments = (weights[:, None] * offsets.T) @ offsets / blurs[:, None, None] ** 2
        return (weights.sum(axis=1) - np.linalg.eigvalsh(moments)[:, -1]) / 0.308

    def _exposure(self, rows: Array) -> float:
        beside = self.lumen.neighbours[np.ravel(FACES)[:, None], rows]
        area = np.repeat(self.lumen.voxels.grid.voxel_volume / self.lumen.voxels.grid.spacing, 2)
        wall = (beside == len(self.lumen.voxels)).sum(axis=1) @ area
        surface = (rows.take(np.searchsorted(rows, beside), mode="clip") != beside).sum(axis=1) @ area
        return float(wall / (surface - wall + 1))
