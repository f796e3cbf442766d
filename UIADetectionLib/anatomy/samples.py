"""A tree reduced to short straight pieces, which is all that naming needs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..vessels.tree import Tree
from ..volume import Array

_STEP_MM = 2.0


@dataclass(frozen=True, eq=False)
class Samples:
    points: Array
    tangents: Array
    log_radii: Array
    lengths: Array
    """mm of centreline that each stands for. Zero at a junction, which has no direction of its own."""
    edges: Array
    of_point: Array
    """For each point of the tree, its sample."""

    def thickest(self, among: Array, count: int) -> Array:
        rows = np.flatnonzero(among & (self.lengths > 0))
        return rows[np.argsort(-self.log_radii[rows], kind="stable")[:count]]


def samples_of(tree: Tree) -> Samples:
    rows, counts = tree.branch_points, np.diff(tree.branch_starts)
    branch = np.repeat(np.arange(len(counts)), counts)
    steps = np.diff(tree.points[rows], axis=0, prepend=tree.points[rows[:1]])
    steps[tree.branch_starts[:-1]] = 0
    along = np.cumsum(np.linalg.norm(steps, axis=1))
    along -= along[tree.branch_starts[:-1]][branch]
    length = along[tree.branch_starts[1:] - 1]
    pieces = np.maximum(np.rint(length / _STEP_MM), 1).astype(int)
    piece = np.minimum(along / np.maximum(length / pieces, 1e-9)[branch], pieces[branch] - 1).astype(int)

    inside = np.bincount(tree.edges.ravel(), minlength=len(tree.points))[rows] <= 2
    keys = pieces.sum() + np.arange(len(tree.points))
    keys[rows[inside]] = ((np.cumsum(pieces) - pieces)[branch] + piece)[inside]
    _, of_point, members = np.unique(keys, return_inverse=True, return_counts=True)

    chords = np.zeros((len(members), 3))
    np.add.at(chords, of_point[rows[inside]], (steps + np.roll(steps, -1, axis=0))[inside] / 2)
    lengths = np.linalg.norm(chords, axis=1)
    values = np.column_stack([tree.points, np.log(np.maximum(tree.radii, 0.3))])
    means = np.column_stack([np.bincount(of_point, column) / members for column in values.T])
    edges = np.sort(of_point[tree.edges], axis=1)
    edges = np.unique(edges[edges[:, 0] != edges[:, 1]], axis=0)
    return Samples(means[:, :3], chords / np.maximum(lengths, 1e-9)[:, None], means[:, 3], lengths, edges, of_point)
