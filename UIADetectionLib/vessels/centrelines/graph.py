"""Points joined by edges: what the centrelines are while they are being edited."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ...volume import Array
from .lattice import components


@dataclass(frozen=True, eq=False)
class Graph:
    points: Array
    radii: Array
    edges: Array

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def lengths(self) -> Array:
        return np.maximum(np.linalg.norm(self.points[self.edges[:, 0]] - self.points[self.edges[:, 1]], axis=1), 1e-6)

    @cached_property
    def matrix(self) -> csr_array:
        """Edge lengths, both ways."""
        both = np.concatenate([self.edges, self.edges[:, ::-1]]).astype(np.int32)
        return csr_array((np.tile(self.lengths, 2), tuple(both.T)), shape=(len(self), len(self)))

    @cached_property
    def degree(self) -> Array:
        return np.bincount(self.edges.ravel(), minlength=len(self))

    @cached_property
    def piece(self) -> Array:
        return components(len(self), self.edges)

    @cached_property
    def point_lengths(self) -> Array:
        """The mm of centreline that each point stands for."""
        return np.bincount(self.edges.ravel(), np.repeat(self.lengths / 2, 2), len(self))

    @cached_property
    def branches(self) -> list[Array]:
        """Runs of points from junction or end to junction or end. A lone point is in none."""
        walked, branches = np.zeros(len(self), bool), []
        starts, linked, _ = self._as_lists
        for first in np.flatnonzero(self.degree != 2).tolist():
            walked[first] = True
            for second in linked[starts[first] : starts[first + 1]]:
                if not walked[second]:
                    branches.append(self._walk(first, second))
                    walked[branches[-1][:-1]] = True
        while not walked.all():  # Rings with no junction.
            first = int(walked.argmin())
            branches.append(self._walk(first, linked[starts[first]]))
            walked[branches[-1]] = True
        return branches

    def dead_ends(self) -> list[Array]:
        """The branches that run from a tip to a junction, in that order."""
        starts, linked, degree = self._as_lists
        from_tips = (self._walk(tip, linked[starts[tip]]) for tip in np.flatnonzero(self.degree == 1).tolist())
        return [branch for branch in from_tips if degree[branch[-1]] > 2]

    @cached_property
    def _as_lists(self) -> tuple[list[int], list[int], list[int]]:
        return self.matrix.indptr.tolist(), self.matrix.indices.tolist(), self.degree.tolist()

    def _walk(self, first: int, point: int) -> Array:
        starts, linked, degree = self._as_lists
        path = [first, point]
        while degree[point] == 2 and point != first:
            point = linked[starts[point]] + linked[starts[point] + 1] - path[-2]
            path.append(point)
        return np.array(path)

    def distances_along(self, path: Array) -> Array:
        """mm from the path's first point to each of its points."""
        points = self.points[path]
        return np.append([0], np.sqrt(((points[1:] - points[:-1]) ** 2).sum(axis=1)).cumsum())

    def distance_from(self, sources: Array, limit: float = np.inf) -> Array:
        """mm along the edges to the nearest of the sources."""
        return np.asarray(dijkstra(self.matrix, indices=sources, min_only=True, limit=limit))

    def subset(self, keep: Array) -> Graph:
        edges = (np.cumsum(keep) - 1)[self.edges[keep[self.edges].all(axis=1)]]
        return Graph(self.points[keep], self.radii[keep], edges)

    def neighbour_mean(self, values: Array) -> Array:
        """For each point, the mean of its neighbours' values; a tip or a lone point keeps its own."""
        matrix = self.matrix
        weights = np.repeat((self.degree > 1) / np.maximum(self.degree, 1), self.degree)
        mean = csr_array((weights, matrix.indices, matrix.indptr), shape=matrix.shape) @ values
        mean[self.degree < 2] = values[self.degree < 2]
        return np.asarray(mean)
