"""Thinning to a curve skeleton with the same pieces and loops, shallowest voxels first.

A voxel's neighbourhood is 27 bits, one for each of `lattice.STEPS`, so that whole batches are tested with shifts.
"""

from __future__ import annotations

import numpy as np

from ...volume import Array
from .lattice import STEPS
from .lumen import Lumen

BITS = (1 << np.arange(27)).astype(np.int32)


def _bits(chosen: Array) -> np.int32:
    return np.int32(BITS[chosen].sum())


_ORDER = np.abs(STEPS).sum(axis=1)
AROUND, EDGES, FACES_AND_CORNERS = _bits(_ORDER > 0), _bits(_ORDER == 2), _bits(_ORDER % 2 == 1)
AXES = [(np.int32(shift), *(_bits(STEPS[:, axis] == at) for at in (-1, 0, 1))) for axis, shift in enumerate((9, 3, 1))]
"""For each axis, the shift that moves a bit along it, and the bits of the three planes across it."""


def _touch_without_holes(around: Array) -> Array:
    """Whether the faces, edges and corners at which neighbours touch the voxel have an Euler number of 1."""
    for shift, _, middle, _ in AXES:
        shared = around & middle
        around = around | shared << shift | shared >> shift
    return np.asarray(np.bitwise_count(around & FACES_AND_CORNERS) == np.bitwise_count(around & EDGES) + 1)


def _are_connected(around: Array) -> Array:
    reached: Array = around & -around
    while True:
        grown = reached
        for shift, first, _, last in AXES:
            grown = grown | (grown & ~last) << shift | (grown & ~first) >> shift
        grown &= around
        if (grown == reached).all():
            return np.asarray(reached == around)
        reached = grown


def _removable(rows: Array, code: Array) -> Array:
    """The voxels that end no curve and whose neighbours touch them in one patch with no hole."""
    around = code[rows] & AROUND
    possible = (np.bitwise_count(around) > 1) & _touch_without_holes(around)
    return np.asarray(rows[possible][_are_connected(around[possible])])


def skeleton_rows(lumen: Lumen) -> Array:
    """The rows of the lumen's voxels that thinning leaves."""
    count = len(lumen.voxels)
    code = np.zeros(count + 1, np.int32)
    for bit, rows in zip(BITS, lumen.neighbours, strict=True):
        code |= (rows < count) * bit
    # Voxels of one parity never touch, so they can go together.
    index = lumen.voxels.index
    parity = (((index - index[0]) & 1) @ (4, 2, 1)).astype(np.int8)
    level = (np.sqrt(lumen.smoothed(lumen.depth) / lumen.voxels.grid.spacing.min()) * 7).astype(np.int16)
    alive, tested = np.ones(count, bool), np.zeros(count, np.int32)
    waiting, current, last = np.empty(0, int), level.min(), level.max()
    while True:
        waiting = np.concatenate([waiting[alive[waiting]], np.flatnonzero(level == current)])
        removed, parities = 0, parity[waiting]
        for turn in (0, 7, 1, 6, 2, 5, 4, 3):
            rows = waiting[parities == turn]
            rows = rows[code[rows] != tested[rows]]
            tested[rows] = code[rows]
            rows = _removable(rows, code) if len(rows) else rows
            alive[rows] = False
            np.subtract.at(code, lumen.neighbours.take(rows, axis=1).ravel(), BITS[::-1].repeat(len(rows)))
            removed += len(rows)
        if current >= last and not removed:
            return np.flatnonzero(alive)
        current += 1
