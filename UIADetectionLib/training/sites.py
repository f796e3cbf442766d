"""Where on a real tree, and in which direction, a simulated sac may grow."""

import numpy as np
from scipy.spatial import KDTree

from ..vessels.tree import Tree
from ..volume import Array
from ..voxel_set import VoxelSet

_TANGENT_REACH_MM = 2.5
_SIDEWALL_SPACING_MM = 2.5
_TRIES_AT_A_JUNCTION = 4
_MARCH_MM = np.arange(0, 5, 0.15)


def growth_sites(mask: VoxelSet, tree: Tree, random: np.random.Generator) -> Array:
    """Rows of wall point, outward direction, artery radius and relative likelihood."""
    rows, directions, likelihood = (
        np.concatenate(part) for part in zip(_junctions(tree, random), _sidewalls(tree, random), strict=True)
    )
    directions, radii = _unit(directions), tree.radii[rows]
    inside = mask.holds(tree.points[rows, None] + directions[:, None] * _MARCH_MM[:, None])
    depth = _MARCH_MM[inside.argmin(axis=1)]
    # A ray that runs far before it meets the wall runs along a branch.
    usable = inside[:, 0] & ~inside.all(axis=1) & (depth < 1.6 * radii + 0.6)
    likelihood = likelihood * np.interp(radii, [0.5, 0.8, 1.2, 2.0, 3.0], [0.02, 0.2, 1, 1, 0.3])
    walls = tree.points[rows] + directions * depth[:, None]
    return np.column_stack([walls, directions, radii, likelihood])[usable].astype(np.float32)


def lesion_rows(sacs: list[VoxelSet], arteries: VoxelSet) -> Array:
    """Rows of centre, neck centre and radius for each sac."""
    rows = []
    for sac in sacs:
        points, centre = sac.points, sac.centre
        radius = np.linalg.norm(points - centre, axis=1).max()
        nearby = arteries.points[np.linalg.norm(arteries.points - centre, axis=1) < radius + 2]
        gap = KDTree(points).query(nearby)[0]
        rim = nearby[(gap > 0.01) & (gap < 1.05 * arteries.grid.spacing.max())]
        rows.append([*centre, *(rim.mean(axis=0) if len(rim) else centre), radius])
    return np.array(rows, np.float32).reshape(-1, 7)


def _junctions(tree: Tree, random: np.random.Generator) -> tuple[Array, Array, Array]:
    """Sacs point where the parent's blood would have gone, or sit in the angle beyond a side branch."""
    arms: dict[int, list[tuple[float, Array]]] = {}
    for branch in tree.branches:
        for path in (branch, branch[::-1]):
            ahead = path[np.abs(_along(tree.points[path]) - 1.6 * _TANGENT_REACH_MM).argmin()]
            arms.setdefault(path[0], []).append((tree.radii[ahead], _unit(tree.points[ahead] - tree.points[path[0]])))
    rows, directions = [], []
    for row, own in arms.items():
        if len(own) >= 3:
            parent, larger, smaller = (direction for _, direction in sorted(own, key=lambda arm: -arm[0])[:3])
            for _ in range(_TRIES_AT_A_JUNCTION):
                apex = _unit(larger + smaller) * random.uniform(0.3, 1) - parent * random.uniform(0, 1)
                rows.append(row)
                directions.append(_unit(apex) + random.normal(0, 0.35, 3))
    return np.array(rows, int), np.reshape(directions, (-1, 3)), np.full(len(rows), 3.0)


def _sidewalls(tree: Tree, random: np.random.Generator) -> tuple[Array, Array, Array]:
    """Sacs favour the outside of a bend."""
    rows, directions, likelihood = [], [], []
    for branch in tree.branches:
        points = tree.points[branch]
        along = _along(points)
        stations = np.arange(random.uniform(0, _SIDEWALL_SPACING_MM), along[-1], _SIDEWALL_SPACING_MM)
        before, here, after = (
            np.searchsorted(along, stations + shift).clip(0, len(branch) - 1)
            for shift in (-_TANGENT_REACH_MM, 0, _TANGENT_REACH_MM)
        )
        back, onward = _unit(points[before] - points[here]), _unit(points[after] - points[here])
        tangent, outward = _unit(onward - back), -(back + onward)
        wish = 1.5 * outward + random.normal(0, 0.6, outward.shape)
        across = _unit(wish - tangent * (wish * tangent).sum(axis=1, keepdims=True))
        rows.append(branch[here])
        directions.append(across + random.normal(0, 0.2, across.shape))
        likelihood.append(0.4 + 1.5 * np.linalg.norm(outward, axis=1).clip(0, 0.8))
    return np.concatenate(rows), np.concatenate(directions), np.concatenate(likelihood)


def _along(points: Array) -> Array:
    return np.asarray(np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
