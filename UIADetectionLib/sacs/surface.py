"""Triangle meshes, and cutting them between their points."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull

from ..volume import Array


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


@dataclass(frozen=True, eq=False)
class Surface:
    points: Array
    """N x 3, LPS."""
    faces: Array
    """M x 3 rows of `points`, anticlockwise when seen from outside."""

    @cached_property
    def face_vectors(self) -> Array:
        """Each face's outward normal times its area."""
        first, second, third = self.points[self.faces.T]
        return np.cross(second - first, third - first) / 2

    @cached_property
    def sides(self) -> Array:
        """The three directed edges of every face."""
        return self.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)

    def _summed_at_points(self, face_values: Array) -> Array:
        return np.bincount(self.faces.ravel(), np.repeat(face_values, 3), len(self.points))

    @cached_property
    def areas(self) -> Array:
        """Each point's share of the area."""
        return self._summed_at_points(np.linalg.norm(self.face_vectors, axis=1) / 3)

    @cached_property
    def normals(self) -> Array:
        return unit(np.column_stack([self._summed_at_points(along) for along in self.face_vectors.T]))

    def graph(self, side_values: Array) -> sparse.csr_array:
        return sparse.csr_array((side_values, tuple(self.sides.T.astype(np.int32))), shape=(len(self.points),) * 2)

    @cached_property
    def lengths(self) -> sparse.csr_array:
        """The edges as a graph."""
        start, end = self.points[self.sides.T]
        return self.graph(np.linalg.norm(end - start, axis=1) + 1e-9)

    @cached_property
    def _neighbours(self) -> sparse.csr_array:
        return self.graph(np.ones(len(self.sides)))

    def smoothed(self, values: Array, steps: int) -> Array:
        """Values of the points, averaged again and again with their neighbours'."""
        counts = (self._neighbours.sum(axis=1) + 1).reshape(-1, *[1] * (values.ndim - 1))
        for _ in range(steps):
            values = (self._neighbours @ values + values) / counts
        return values

    def pieces(self, chosen: Array) -> Array:
        """A number for each connected piece of the chosen points, and -1 for the others."""
        labels = np.full(len(self.points), -1)
        labels[chosen] = connected_components(self._neighbours[chosen][:, chosen], directed=False)[1]
        return labels

    def part(self, faces: Array) -> Surface:
        """Only these faces, and only the points that they use."""
        used = np.zeros(len(self.points), bool)
        used[faces] = True
        return Surface(self.points[used], (np.cumsum(used) - 1)[faces])

    def above(self, level: Array) -> Surface:
        """The part where `level`, given at the points and linear between them, is positive."""
        inside = (level > 0)[self.faces]
        count = inside.sum(axis=1)
        split = (count == 1) | (count == 2)
        tip_inside = count[split] == 1
        # Turn each split face so that the corner that is alone on its side comes first.
        turn = (inside[split] == tip_inside[:, None]).argmax(axis=1)
        tip, left, right = np.take_along_axis(self.faces[split], (turn[:, None] + range(3)) % 3, axis=1).T
        size = len(self.points)
        ends = np.sort([np.r_[tip, tip], np.r_[left, right]], axis=0).astype(np.int64)
        crossed, rows = np.unique(ends[0] * size + ends[1], return_inverse=True)
        start, end = np.divmod(crossed, size)
        share = (level[start] / (level[start] - level[end]))[:, None]
        points = np.vstack([self.points, self.points[start] * (1 - share) + self.points[end] * share])
        on_left, on_right = (size + rows).reshape(2, -1)
        faces = [
            self.faces[count == 3],
            np.column_stack([tip, on_left, on_right])[tip_inside],
            np.column_stack([on_left, left, right])[~tip_inside],
            np.column_stack([on_left, right, on_right])[~tip_inside],
        ]
        return Surface(points, self.faces).part(np.vstack(faces))

    @cached_property
    def border(self) -> Array:
        """The directed edges that have a face on one side only."""
        lone = (self._neighbours - self._neighbours.T).tocoo()
        return np.column_stack(lone.coords)[lone.data > 0]

    @cached_property
    def openings(self) -> list[Opening]:
        """The holes, largest first."""
        edges = sparse.coo_array((np.ones(len(self.border)), tuple(self.border.T)), shape=self._neighbours.shape)
        loops = connected_components(edges, directed=False)[1][self.border[:, 0]]
        found = [Opening(self.points, self.border[loops == loop]) for loop in np.unique(loops)]
        return sorted(found, key=lambda opening: -opening.area)

    @cached_property
    def closed(self) -> Surface:
        """With each opening covered by a fan from its centre."""
        fans = [
            np.column_stack([opening.edges[:, ::-1], np.full(len(opening.edges), row)])
            for row, opening in enumerate(self.openings, len(self.points))
        ]
        points = np.vstack([self.points, *(opening.centre for opening in self.openings)])
        return Surface(points, np.vstack([self.faces, *fans]))

    @cached_property
    def solid(self) -> tuple[float, Array]:
        """The volume and the centre of mass of what a closed surface holds."""
        apex = self.points.mean(axis=0)
        middles = self.points[self.faces].mean(axis=1) - apex
        cones = (middles * self.face_vectors).sum(axis=1) / 3
        return float(cones.sum()), apex + 0.75 * cones @ middles / (cones.sum() or 1.0)


class Opening:
    """One hole in a sac's wall: its neck, or where another vessel leaves or touches it."""

    def __init__(self, points: Array, edges: Array) -> None:
        self.edges = edges
        self.rim, following = points[edges.T]
        steps = following - self.rim
        self.centre = np.average(self.rim + steps / 2, axis=0, weights=np.linalg.norm(steps, axis=1) + 1e-12)
        vector = np.cross(self.rim - self.centre, steps).sum(axis=0) / 2
        self.normal = unit(vector)
        """Points into the sac."""
        self.area = float(np.linalg.norm(vector))

    @cached_property
    def diameter(self) -> float:
        """The hydraulic diameter, seen along the normal, of a thread pulled tight around the rim.

        Following the rim itself would count every ripple that the voxels leave in it as perimeter.
        """
        if self.area < 1e-6:
            return 0.0
        thread = ConvexHull((self.rim - self.centre) @ np.linalg.svd(self.normal[None])[2][1:].T)
        return float(4 * thread.volume / thread.area)  # In two dimensions, these are the area and the perimeter.
