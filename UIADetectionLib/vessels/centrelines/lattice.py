"""Neighbourhoods and binary morphology on a sparse set of voxels."""

from __future__ import annotations

from itertools import product

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ...volume import Array, Grid
from ...voxel_set import VoxelSet

STEPS = np.array(list(product((-1, 0, 1), repeat=3)))
"""The 3 x 3 x 3 neighbourhood. Step `n` and step `26 - n` are opposite, and step 13 stays put."""
FACES = ((4, 22), (10, 16), (12, 14))
"""For each axis, the steps backwards and forwards along it."""


def components(count: int, pairs: Array) -> Array:
    """A label for each of `count` things, shared by those that the pairs connect."""
    links = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])


def spans(starts: Array, stops: Array) -> tuple[Array, Array]:
    """Every whole number in each half-open span, and which span it came from."""
    owner = np.repeat(np.arange(len(starts)), stops - starts)
    return np.arange(len(owner)) + (stops - np.cumsum(stops - starts))[owner], owner


def _padded(voxels: VoxelSet) -> tuple[Array, Array]:
    """Flat indices and strides on a grid one voxel wider all round, where no step wraps into another row."""
    _, height, width = voxels.grid.shape
    strides = np.array([(height + 2) * (width + 2), width + 2, 1])
    return (voxels.index + 1) @ strides, strides


def neighbour_table(voxels: VoxelSet) -> Array:
    """27 x (N + 1): the row one step away from each voxel. Row N stands for everything outside the set."""
    flat, strides = _padded(voxels)
    count = len(flat)
    ended = np.append(flat, [-1])
    table = np.full((27, count + 1), count, np.int32)
    table[13, :count] = np.arange(count)
    for step in range(14, 27):
        wanted = flat + STEPS[step] @ strides
        if step == 14:
            rows = np.arange(1, count + 1)
        elif STEPS[step, 2] == -1:  # The next two steps lead to the next voxels of the same row.
            rows = np.searchsorted(flat, wanted)
        found = ended[rows] == wanted
        origins, targets = np.flatnonzero(found), rows[found]
        table[step][origins], table[26 - step][targets] = targets, origins
        rows += found
    return table


def neighbour_pairs(table: Array, steps: Array | range | list[int]) -> Array:
    """M x 2 rows that lie one of the steps apart."""
    count = table.shape[1] - 1
    which, rows = np.nonzero(table[steps] < count)
    return np.column_stack([rows, table[np.asarray(steps)[which], rows]])


def without_holes(voxels: VoxelSet) -> VoxelSet:
    """The set with its closed cavities filled, found by joining up the runs of background between its voxels."""
    flat, strides = _padded(voxels)
    before = np.flatnonzero(np.diff(flat) > 1)
    starts, stops = (
        np.r_[0, flat[before] + 1, flat[-1] + 1],
        np.r_[flat[0], flat[before + 1], flat[-1] + strides[0] * 2],
    )
    is_open = starts // strides[1] != stops // strides[1]
    gaps = np.flatnonzero(~is_open)
    pairs = []
    for shift in (*strides[:2], *-strides[:2]):
        first = np.searchsorted(stops, starts[gaps] + shift, side="right")
        touched, gap = spans(first, np.searchsorted(starts, stops[gaps] + shift))
        pairs.append(np.column_stack([gaps[gap], touched]))
    label = components(len(starts), np.concatenate(pairs))
    closed = ~np.isin(label, label[is_open])
    cavities = spans(starts[closed], stops[closed])[0]
    if not len(cavities):
        return voxels
    index = np.column_stack(np.unravel_index(cavities, np.add(voxels.grid.shape, 2))) - 1
    return VoxelSet(voxels.grid, np.union1d(voxels.flat, np.ravel_multi_index(tuple(index.T), voxels.grid.shape)))


def _ball(grid: Grid, radius_mm: float) -> Array:
    reach = (radius_mm / grid.spacing).astype(int)
    steps = np.array(list(product(*(range(-far, far + 1) for far in reach))))
    return np.asarray(steps[np.linalg.norm(steps * grid.spacing, axis=1) <= radius_mm])


def dilated(voxels: VoxelSet, radius_mm: float) -> VoxelSet:
    index = (voxels.index[:, None] + _ball(voxels.grid, radius_mm)).reshape(-1, 3)
    return VoxelSet(voxels.grid, np.unique(np.ravel_multi_index(tuple(index.T), voxels.grid.shape, mode="clip")))


def closed(voxels: VoxelSet, radius_mm: float) -> VoxelSet:
    grown = dilated(voxels, radius_mm)
    kept = np.arange(len(grown))
    for step in _ball(voxels.grid, radius_mm):
        kept = kept[grown.rows_at(np.clip(grown.index[kept] + step, 0, np.array(voxels.grid.shape) - 1)) >= 0]
    return grown.subset(kept)
