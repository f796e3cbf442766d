"""Voxels and smoothing fill the crease between a sac and its artery, which would widen every neck.

Each side of the crease is continued as a quadric surface, and the rim is moved to where the two meet. A crease that
is rounder than the blur can explain is real, and is left alone.
"""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ..vessels.arteries import Arteries
from ..volume import Array
from .surface import Opening, Surface

ANCHORS = 24
WINDOW_BLURS = 3.0
WINDOW_NECKS = 0.22
OPEN_SHARE = (0.6, 0.85)
"""With up to the first share of the crease's voxels empty the rim stays, and from the second it moves in full."""
MOST_TRUST = 0.9
"""The smoothing dents both walls a little beside the crease, so their continuations meet slightly too deep."""
_PAIRS = np.triu_indices(3)


def sharpened(arteries: Arteries, sac: Surface, artery: Surface, opening: Opening, blur: float) -> Surface:
    """The sac's wall, with this opening's rim in the crease. `blur` is the wall's, in mm."""
    window = max(WINDOW_BLURS * blur, WINDOW_NECKS * opening.diameter)
    rim = (opening.rim - opening.centre) / window
    anchors = _spread_out(rim)
    sides = [_Side(surface, opening.centre, window, anchors) for surface in (sac, artery)]
    if min(len(side.points) for side in sides) < 20:
        return sac
    blur /= window
    for side in sides:
        side.fit(cdist(side.points, rim).min(axis=1) / blur)
    for side, other in (sides, sides[::-1]):
        side.fit(other.distances(side.points)[0] / blur)

    box = arteries.grid.box_around(opening.centre, window * (np.linalg.norm(rim, axis=1).max() + blur))
    voxels = arteries.grid.to_lps(np.mgrid[box].reshape(3, -1).T)
    voxels = voxels[KDTree(opening.rim).query(voxels, distance_upper_bound=2 * blur * window)[0] < np.inf]
    gaps = np.array([side.distances((voxels - opening.centre) / window)[0] for side in sides]) / blur
    in_crease = voxels[(gaps.min(axis=0) > 0.1) & (gaps.sum(axis=0) < 1.2)]
    empty = np.count_nonzero(~arteries.mask.holds(in_crease)) / max(len(in_crease), 1)
    trust = np.interp(empty, OPEN_SHARE, (0, MOST_TRUST))
    if not trust > 0:
        return sac

    own = sides[0]
    distance, slope = own.distances(own.points)
    from_rim = cdist(own.points, rim).min(axis=1)
    shifts = np.zeros_like(sac.points)
    shifts[own.rows] = -slope * (distance * np.interp(from_rim / blur, (2, 4), (1, 0)))[:, None]
    crease = rim
    for _ in range(5):
        both = [side.distances(crease) for side in sides]
        distances, slopes = (np.stack(each, axis=1) for each in zip(*both, strict=True))
        steps = np.linalg.solve(slopes @ slopes.transpose(0, 2, 1) + 0.02 * np.eye(2), distances[..., None])
        crease = crease - (steps * slopes).sum(axis=1)
    shifts[opening.edges[:, 0]] = crease - rim
    shifts *= np.minimum(1, 4 * blur / (np.linalg.norm(shifts, axis=1, keepdims=True) + 1e-9))
    return Surface(sac.points + trust * window * shifts, sac.faces)


def _spread_out(points: Array) -> Array:
    rows, distances = [0], np.full(len(points), np.inf)
    while len(rows) < ANCHORS:
        distances = np.minimum(distances, np.linalg.norm(points - points[rows[-1]], axis=1))
        rows.append(int(distances.argmax()))
    return points[rows]


def _terms(points: Array) -> Array:
    """N x 4 x 10: a quadric's terms at each point, and their three derivatives."""
    terms = np.zeros((len(points), 4, 10))
    terms[:, 0] = np.column_stack([np.ones(len(points)), points, points[:, _PAIRS[0]] * points[:, _PAIRS[1]]])
    terms[:, 1:, 1:4] = np.eye(3)
    for column, (first, second) in enumerate(zip(*_PAIRS, strict=True), 4):
        terms[:, 1 + first, column] += points[:, second]
        terms[:, 1 + second, column] += points[:, first]
    return terms


class _Side:
    """The wall on one side of a rim, as a quadric around each anchor. Lengths are in windows."""

    def __init__(self, surface: Surface, origin: Array, window: float, anchors: Array) -> None:
        points = (surface.points - origin) / window
        self.rows = np.flatnonzero(cdist(points, anchors).min(axis=1, initial=np.inf) < 2.5)
        self.points, self._anchors = points[self.rows], anchors
        self._nearness = np.exp(-cdist(anchors, self.points, "sqeuclidean") / 2) * surface.areas[self.rows]
        design = _terms(self.points) * np.array([1, 0.1, 0.1, 0.1])[:, None]
        self._squares = (design.transpose(0, 2, 1) @ design).reshape(-1, 100)
        self._targets = np.einsum("nij,ni->nj", design[:, 1:], 0.1 * surface.normals[self.rows])

    def fit(self, clearance: Array) -> None:
        """To the points that are clear of the blurred crease, by their distance from it in blurs."""
        weights = self._nearness * (np.interp(clearance, (1.2, 2.6), (0.03, 1)) ** 2)
        weights /= weights.sum(axis=1, keepdims=True) + 1e-30
        squares = (weights @ self._squares).reshape(-1, 10, 10) + 1e-9 * np.eye(10)
        self._quadrics = np.linalg.solve(squares, (weights @ self._targets)[..., None])[..., 0]

    def distances(self, points: Array) -> tuple[Array, Array]:
        """About how far outside this side the points lie, and the direction in which that grows."""
        squares = cdist(points, self._anchors, "sqeuclidean")
        shares = np.exp(-4 * (squares - squares.min(axis=1, keepdims=True)))
        values = np.einsum("nij,nj->ni", _terms(points), shares @ self._quadrics / shares.sum(axis=1, keepdims=True))
        steepness = np.maximum(np.linalg.norm(values[:, 1:], axis=1), 0.5)
        return values[:, 0] / steepness, values[:, 1:] / steepness[:, None]
