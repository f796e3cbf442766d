"""Pieces, neighbours and holes of sparse voxel sets, at a cost that follows the set and not the grid."""

from __future__ import annotations

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from ..volume import Array
from ..voxel_set import VoxelSet


def _runs(voxels: VoxelSet) -> tuple[Array, Array]:
    """The first flat index and the length of every unbroken run along the last axis."""
    flat = voxels.flat
    first = np.flatnonzero((np.diff(flat, prepend=-2) != 1) | (flat % voxels.grid.shape[2] == 0))
    return flat[first], np.diff(first, append=len(flat))


def _spelled_out(starts: Array, lengths: Array) -> Array:
    """Every whole number of the runs, in turn."""
    return np.asarray(np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum()))


def _label_runs(starts: Array, lengths: Array, shape: tuple[int, ...], corners: bool) -> Array:
    # A spare row and column keep the end of one line from meeting the start of the next.
    k, j, i = np.unravel_index(starts, shape)
    line, plane = shape[2] + 1, (shape[1] + 1) * (shape[2] + 1)
    first = k * plane + j * line + i
    last = first + lengths - 1
    here, there = [], []
    for step in (line, plane - line, plane, plane + line) if corners else (line, plane):
        low = np.searchsorted(last, first + step - corners)
        count = np.searchsorted(first, last + step + corners, side="right") - low
        here.append(np.repeat(np.arange(len(first)), count))
        there.append(_spelled_out(low, count))
    pairs = np.concatenate(here), np.concatenate(there)
    graph = coo_array((np.ones(len(pairs[0]), bool), pairs), shape=(len(first), len(first)))
    return np.asarray(connected_components(graph, directed=False)[1])


def label_pieces(voxels: VoxelSet, corners: bool = True) -> Array:
    """Each voxel's piece, numbered from 0: 26-connected, or 6-connected without `corners`."""
    if not len(voxels):
        return np.zeros(0, int)
    starts, lengths = _runs(voxels)
    return np.repeat(_label_runs(starts, lengths, voxels.grid.shape, corners), lengths)


def piece_spans(voxels: VoxelSet, pieces: Array) -> Array:
    """The size of each piece's bounding box, in voxels along each axis."""
    spans = np.zeros((pieces.max(initial=-1) + 1, 3), int)
    for axis, along in enumerate(voxels.index.T):
        low, high = np.full(len(spans), voxels.grid.shape[axis]), np.zeros(len(spans), int)
        np.minimum.at(low, pieces, along)
        np.maximum.at(high, pieces, along)
        spans[:, axis] = high - low + 1
    return spans


def within(reach_mm: float, mask: VoxelSet, of: Array, among: Array) -> Array:
    """Which of the voxels `among` lie within reach of the voxels `of`."""
    near = np.zeros(len(mask), bool)
    if of.any() and among.any():
        tree = cKDTree(mask.points[of], balanced_tree=False, compact_nodes=False)
        near[among] = np.isfinite(tree.query(mask.points[among], distance_upper_bound=reach_mm)[0])
    return near


def united(first: VoxelSet, *others: Array) -> VoxelSet:
    """The set with more flat indices. Merging ascending arrays is much quicker than `np.union1d`."""
    flat = np.sort(np.concatenate([first.flat, *others]), kind="stable")
    return VoxelSet(first.grid, flat[np.diff(flat, prepend=-1) > 0])


def members(voxels: VoxelSet, flat: Array) -> Array:
    """Which flat indices are in the set."""
    if not len(voxels):
        return np.zeros(len(flat), bool)
    return np.asarray(voxels.flat.take(np.searchsorted(voxels.flat, flat), mode="clip") == flat)


def grown(voxels: VoxelSet) -> VoxelSet:
    """The set with its face neighbours."""
    shape, shifted = voxels.grid.shape, []
    for along, size, step in zip(voxels.index.T, shape, (shape[1] * shape[2], shape[2], 1), strict=True):
        shifted += [voxels.flat[along > 0] - step, voxels.flat[along < size - 1] + step]
    return united(voxels, *shifted)


def holes(voxels: VoxelSet) -> VoxelSet:
    """The voxels outside the set that it closes in."""
    shape = voxels.grid.shape
    starts, lengths = _runs(voxels)
    stops = starts + lengths
    # Only the gaps between two runs of one line can be closed in.
    same_line = starts[1:] // shape[2] == starts[:-1] // shape[2]
    gap_starts, gap_lengths = stops[:-1][same_line], (starts[1:] - stops[:-1])[same_line]
    if not len(gap_starts):
        return VoxelSet(voxels.grid, gap_starts)
    # A gap is open if it reaches past the set's extent in a neighbouring line.
    lines = starts // shape[2]
    line_first, line_stop = np.full((2, shape[0] + 2, shape[1] + 2), [[[shape[2]]], [[0]]])
    where = lines // shape[1] + 1, lines % shape[1] + 1
    np.minimum.at(line_first, where, starts % shape[2])
    np.maximum.at(line_stop, where, starts % shape[2] + lengths)
    k, j, i = np.unravel_index(gap_starts, shape)
    is_open = np.zeros(len(gap_starts), bool)
    for beside in ((k, j + 1), (k + 2, j + 1), (k + 1, j), (k + 1, j + 2)):
        is_open |= (i < line_first[beside]) | (i + gap_lengths > line_stop[beside])
    cavities = _label_runs(gap_starts, gap_lengths, shape, corners=False)
    closed = np.bincount(cavities, is_open)[cavities] == 0
    return VoxelSet(voxels.grid, _spelled_out(gap_starts[closed], gap_lengths[closed]))
