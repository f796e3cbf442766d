"""The shape of an outlier cluster and of the artery that it sits on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..vessels.centrelines.graph import Graph
from ..vessels.centrelines.lattice import FACES
from ..vessels.centrelines.lumen import Lumen, point_finder
from ..volume import Array
from ..voxel_set import VoxelSet
from .calibre import trunk_radius
from .fit import Fit
from .sawn_ends import is_sawn_off, narrowest_sawn_end

TOWARDS_THE_TIP = np.array([0.05, 0.3, 0.7, 1.5])
"""Domes are sought at the voxels with most d_e plus each of these times the residual."""
DOME_BLURS = np.array([0.7, 1.0])
"""In radii of the dome, which counts as at least `SMALLEST_DOME_MM`."""
SMALLEST_DOME_MM = 1.2
DOME_OF_A_BALL = 0.308
VOXEL_VARIANCE = 0.02
"""mm² that a voxel's own extent adds along each axis."""
LARGE_ARTERY = 0.75
"""As a share of the trunk radius."""
ON_A_CUT_MM, NEAR_A_CUT_MM = 0.3, 12.0


@dataclass(frozen=True)
class Shape:
    volume: float
    radius: float
    """Of the largest ball in the lumen that is centred in the cluster."""
    dome: float
    """How much the lumen curves away in its flattest direction: near 1 for a ball, 0 for a tube or a sheet."""
    roundness: float
    """The cluster's shortest axis over its longest."""
    exposure: float
    """The cluster's free wall over the area by which it joins the rest of the lumen."""
    parent_radius: float
    """The widest normal radius under it."""
    cut_radius: float
    """The radius of the widest artery that is cut off nearby, or 0."""
    is_cut: bool
    on_tip: float
    """The share of it that lies beyond the end of a centreline."""
    remoteness: float
    """mm to the nearest large artery."""
    piece_mm: float
    """The length of its piece of the tree, or infinity on the longest piece."""


class ShapeGauge:
    """Measures clusters of one lumen. `mask` has the scan's own voxels; `normal` is refined and has normal radii."""

    def __init__(self, mask: VoxelSet, lumen: Lumen, normal: Graph, fit: Fit) -> None:
        self.mask, self.lumen, self.normal, self.fit = mask, lumen, normal, fit
        self._residual = fit.centre_distance - fit.predicted
        self._finest_cut = narrowest_sawn_end(mask)
        self._voxel_volume = lumen.voxels.grid.voxel_volume
        self._voxel_finder = point_finder(lumen.voxels.points)
        self._large_arteries = point_finder(normal.points[normal.radii >= LARGE_ARTERY * trunk_radius(normal)])
        self._cut_ends = normal.subset(lumen.is_cut(normal.points, normal.radii))
        self._is_tip = normal.distance_from(np.flatnonzero(normal.degree < 2), 1.0) <= 1.0
        self._piece_lengths = np.bincount(normal.piece, normal.point_lengths)
        self._piece_lengths[np.bincount(normal.piece[fit.nearest]).argmax()] = np.inf

    def measure(self, clusters: list[Array]) -> list[Shape]:
        """Each cluster is its rows in the lumen, ascending."""
        lumen = self.lumen
        scores = (lumen.depth[rows] + np.outer(TOWARDS_THE_TIP, self._residual[rows]) for rows in clusters)
        peaks = [rows[np.unique(score.argmax(axis=1))] for rows, score in zip(clusters, scores, strict=True)]
        every_peak = np.concatenate([np.empty(0, int), *peaks])
        radii = np.zeros(len(lumen.voxels))
        radii[every_peak] = lumen.radii_at(lumen.voxels.points[every_peak])
        return [
            self._shape(rows, lumen.voxels.points[own], radii[own]) for rows, own in zip(clusters, peaks, strict=True)
        ]

    def _shape(self, rows: Array, centres: Array, radii: Array) -> Shape:
        points, nearest = self.lumen.voxels.points[rows], self.fit.nearest[rows]
        middle = points.mean(axis=0)
        axes = np.sqrt(np.linalg.eigvalsh((points - middle).T @ (points - middle)) / len(rows) + VOXEL_VARIANCE)
        is_near = np.linalg.norm(self._cut_ends.points - middle, axis=1) < radii.max() + NEAR_A_CUT_MM
        return Shape(
            volume=len(rows) * self._voxel_volume,
            radius=radii.max(),
            dome=max(map(self._dome, centres, radii)),
            roundness=axes[0] / axes[2],
            exposure=self._exposure(rows),
            parent_radius=self.normal.radii[nearest].max(),
            cut_radius=self._cut_ends.radii[is_near].max(initial=0),
            is_cut=bool(self.lumen.is_cut(points, ON_A_CUT_MM).any())
            or (radii.max() >= self._finest_cut and self._is_sawn_off(rows)),
            on_tip=self._is_tip[nearest].mean(),
            remoteness=self._large_arteries.query(middle)[0],
            piece_mm=self._piece_lengths[self.normal.piece[nearest]].max(),
        )

    def _is_sawn_off(self, rows: Array) -> bool:
        """Judged at the outermost ball of nearly full width."""
        depth = self.lumen.depth[rows]
        row = rows[np.argmax(np.where(depth >= 0.8 * depth.max(), self._residual[rows], -np.inf))]
        centre = self.lumen.voxels.points[row]
        outwards = centre - self.normal.points[self.fit.nearest[row]]
        return is_sawn_off(self.mask, centre, self.lumen.radii_at(centre[None])[0], outwards)

    def _dome(self, centre: Array, radius: float) -> float:
        """The weakest eigenvalue of the blurred lumen's scaled Hessian, at the blur that gives most."""
        blurs = DOME_BLURS * max(radius, SMALLEST_DOME_MM)
        around = self._voxel_finder.query_ball_point(centre, 3.7 * blurs[-1], return_sorted=True)
        offsets = self.lumen.voxels.points[around] - centre
        weights = np.exp(np.outer(-0.5 / blurs**2, (offsets**2).sum(axis=1)))
        weights *= self._voxel_volume / (2 * np.pi * blurs[:, None] ** 2) ** 1.5
        moments = (weights[:, None] * offsets.T) @ offsets / blurs[:, None, None] ** 2
        return float((weights.sum(axis=1) - np.linalg.eigvalsh(moments)[:, -1]).max() / DOME_OF_A_BALL)

    def _exposure(self, rows: Array) -> float:
        beside = self.lumen.neighbours[np.ravel(FACES)[:, None], rows]
        area = np.repeat(self._voxel_volume / self.lumen.voxels.grid.spacing, 2)
        wall = (beside == len(self.lumen.voxels)).sum(axis=1) @ area
        surface = (rows.take(np.searchsorted(rows, beside), mode="clip") != beside).sum(axis=1) @ area
        return float(wall / (surface - wall + 1))
