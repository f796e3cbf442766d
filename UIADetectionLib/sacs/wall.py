"""Finds which part of the arteries' wall is the sac's.

A small fitted model gives each point of the wall its odds of belonging to the sac, and a minimum cut draws the
shortest rim that agrees with them. Repeating that from the sac just found forgets where the seed lay.
"""

from functools import cache

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from ..errors import InputError
from ..resources import resource
from ..vessels.arteries import Arteries
from ..volume import Array
from .crease import sharpened
from .estimate import NO_SAC, Estimate
from .lumen import Lumen
from .surface import Surface
from .wall_features import wall_features

MODEL_FILE = resource("UIADetectionSacWall.npz")
MOST_PASSES = 5
SETTLED_RADII = 0.03
RIM_COST_RADII = 0.15
CERTAIN_LOG_ODDS = 5.0
RIM_SMOOTHING_STEPS = 3
SPECK_SHARE = 0.03
LEAST_STOUTNESS = 0.085
"""Volume / area^1.5, which is 0.094 for a ball and 0.078 for a tube three times as long as it is wide."""


def find_wall(arteries: Arteries, seed: Array) -> Surface:
    """The wall of the sac that holds the seed, open at its neck."""
    estimate = Estimate.from_seed(arteries, seed)
    for _ in range(MOST_PASSES):
        lumen = estimate.lumen(arteries)
        level = sac_level(lumen, estimate)
        wall = lumen.wall.above(level)
        before, estimate = estimate, Estimate.from_wall(wall)
        moved = np.linalg.norm(estimate.centre - before.centre) + abs(estimate.radius - before.radius)
        if moved < SETTLED_RADII * estimate.radius and not before.is_first:
            break
    artery = lumen.wall.above(-level)
    for opening in wall.openings[:2]:
        wall = sharpened(arteries, wall, artery, opening, lumen.blur)
    return wall


def sac_level(lumen: Lumen, estimate: Estimate) -> Array:
    """One pass: a value for each point of the lumen's wall, which is positive on the sac."""
    wall = lumen.wall
    if not len(wall.faces):
        raise InputError(NO_SAC)
    odds = log_odds(wall_features(lumen, estimate))
    chosen = _minimum_cut(wall, odds, RIM_COST_RADII * estimate.radius)
    if not chosen.any():
        raise InputError(NO_SAC)
    pieces = wall.pieces(chosen)
    aim = estimate.centre + estimate.lean * estimate.radius
    nearness = np.exp(-((wall.points - aim) ** 2).sum(axis=1) / estimate.radius**2)
    chosen = pieces == np.bincount(pieces[chosen], (wall.areas * nearness)[chosen]).argmax()
    level = wall.smoothed(_with_lobes(wall, chosen) - 0.5, RIM_SMOOTHING_STEPS)
    if level.max() <= 0:
        raise InputError(NO_SAC)
    return level


def _with_lobes(wall: Surface, chosen: Array) -> Array:
    """Adds what leads nowhere and is stout, as a bleb is and the stump of a branch is not."""
    pieces = wall.pieces(~chosen)
    areas = np.bincount(pieces[~chosen], wall.areas[~chosen])
    arteries = pieces[wall.border] if len(wall.border) else np.argsort(areas)[-1:]
    for piece in np.setdiff1d(np.arange(len(areas)), arteries):
        lobe = wall.part(wall.faces[(pieces == piece)[wall.faces].any(axis=1)])
        is_speck = areas[piece] < SPECK_SHARE * wall.areas[chosen].sum()
        if is_speck or lobe.closed.solid[0] > LEAST_STOUTNESS * lobe.areas.sum() ** 1.5:
            chosen = chosen | (pieces == piece)
    return chosen


@cache
def model_layers() -> list[Array]:
    with np.load(MODEL_FILE) as stored:
        return [stored[name] for name in sorted(stored.files)]


def log_odds(features: Array) -> Array:
    """A perceptron, whose layers each hold their offsets in a last row."""
    *hidden, last = model_layers()
    for layer in hidden:
        features = np.maximum(features @ layer[:-1] + layer[-1], 0)
    return np.asarray(features @ last[:-1] + last[-1])[:, 0]


def _minimum_cut(wall: Surface, odds: Array, rim_cost_mm: float) -> Array:
    """The points that give the most odds times area, less the cost of their rim's length."""
    free = np.abs(odds) < CERTAIN_LOG_ODDS
    # A rim between two points is about 0.58 of their edge long, as in a mesh of equal triangles.
    links = (wall.lengths * (0.58 * rim_cost_mm))[free]
    gain = (odds * wall.areas)[free] + links @ np.where(free, 0, np.sign(odds))
    source, sink = len(gain), len(gain) + 1
    inner, rows = links[:, free].tocoo(), np.arange(len(gain))
    starts = np.r_[inner.row, np.where(gain > 0, source, rows)].astype(np.int32)
    ends = np.r_[inner.col, np.where(gain > 0, rows, sink)].astype(np.int32)
    amounts = np.rint(np.r_[inner.data, np.abs(gain)] * (50 / wall.areas.mean())).astype(np.int32)
    capacity = sparse.csr_array((amounts, (starts, ends)), shape=(sink + 1, sink + 1))
    spare = (capacity - maximum_flow(capacity, source, sink).flow) > 0
    chosen = odds > 0
    chosen[free] = np.isin(rows, breadth_first_order(spare, source, return_predecessors=False))
    return chosen
