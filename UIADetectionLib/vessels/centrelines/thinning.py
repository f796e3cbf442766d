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
AROUND, BY_FACE, BY_FACE_OR_EDGE = _bits(_ORDER > 0), _bits(_ORDER == 1), _bits((_ORDER == 1) | (_ORDER == 2))
MOVES = [(shift, _bits(STEPS[:, axis] < 1), _bits(STEPS[:, axis] > -1)) for axis, shift in enumerate((9, 3, 1))]


def _flood(within: Array, seed: Array, diagonally: bool) -> Array:
    """The bits of `within` that connect to the seed."""
    while True:
        grown = seed
        for shift, can_rise, can_fall in MOVES:
            source = grown if diagonally else seed
            grown = grown | ((source & can_rise) << shift) | ((source & can_fall) >> shift)
        grown &= within
        if (grown == seed).all():
            return seed
        seed = grown


def is_removable(code: Array) -> Array:
    """Whether a voxel ends no curve, and has one piece of artery and one of background around it."""
    artery, background = code & AROUND, ~code & BY_FACE_OR_EDGE
    faces = background & BY_FACE
    return np.asarray(
        (artery & (artery - 1) != 0)
        & (faces != 0)
        & (_flood(artery, artery & -artery, True) == artery)
        & (_flood(background, faces & -faces, False) & BY_FACE == faces)
    )


def skeleton_rows(lumen: Lumen) -> Array:
    """The rows of the lumen's voxels that thinning leaves."""
    count = len(lumen.voxels)
    around = np.ascontiguousarray(lumen.neighbours.T)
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
            rows = rows[is_removable(code[rows])]
            alive[rows] = False
            np.subtract.at(code, around[rows].ravel(), np.tile(BITS[::-1], len(rows)))
            removed += len(rows)
        if current >= last and not removed:
            return np.flatnonzero(alive)
        current += 1
