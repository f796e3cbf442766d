"""Makes voxel values plain: real units, a common type, and nothing that only marks the absence of data."""

import numpy as np

from ...errors import InputError
from ...volume import Array

KEPT_TYPES = tuple(map(np.dtype, ("u1", "i1", "u2", "i2", "i4", "f4")))
# Padding lies at least this share of the real values' range outside it.
PADDING_GAP = 0.1
NEIGHBOURS = np.vstack([np.eye(3, dtype=int), -np.eye(3, dtype=int)])


def rescaled(stored: Array, slope: float | Array, intercept: float | Array) -> Array:
    """Stored values in real units. Whole numbers stay 16-bit where they fit, which halves a CT's memory."""
    if np.all(slope == 1) and np.all(intercept == 0):
        return stored
    if stored.dtype.kind in "iu" and np.all(slope == 1) and np.all(intercept % 1 == 0):
        extremes = int(stored.min()) + np.min(intercept), int(stored.max()) + np.max(intercept)
        if extremes[0] >= -(2**15) and extremes[1] < 2**15:
            return np.asarray(np.add(stored, np.asarray(intercept).astype(np.int64), dtype=np.int16, casting="unsafe"))
    with np.errstate(over="ignore", invalid="ignore"):
        values = np.multiply(stored, slope, dtype=np.float32)
        values += intercept
    return np.asarray(values)


def cleaned(voxels: Array, mask: bool) -> Array:
    """Finite values without padding. The array that is passed in is left as it is."""
    if voxels.dtype not in KEPT_TYPES:
        with np.errstate(over="ignore", invalid="ignore"):
            voxels = voxels.astype(np.uint8 if voxels.dtype == bool else np.float32)
    low, high = voxels.min(), voxels.max()
    if not np.isfinite([low, high]).all():
        voxels = _without_gaps(voxels, mask)
        low, high = voxels.min(), voxels.max()
    if low == high and not (mask and low):
        raise InputError("The volume is empty: every voxel has the same value.")
    corners = voxels[np.ix_([0, -1], [0, -1], [0, -1])]
    for extreme in (low, high):
        if not mask and extreme in corners and (extreme < 0 or extreme == high):
            voxels = _without_padding(voxels, extreme)
    return voxels


def _without_gaps(voxels: Array, mask: bool) -> Array:
    """A lone NaN takes its neighbours' median, so that it makes no hole in an artery. The rest become background."""
    known = np.isfinite(voxels)
    filled = np.where(known, voxels, 0 if mask else voxels.min(where=known, initial=0))
    for k in np.flatnonzero(~known.all(axis=(1, 2))):
        gaps = np.insert(np.argwhere(~known[k]), 0, k, axis=1)
        around = np.clip(gaps[:, None] + NEIGHBOURS, 0, np.array(voxels.shape) - 1).T
        lone = known[tuple(around)].sum(axis=0) >= 5
        filled[tuple(gaps[lone].T)] = np.sort(filled[tuple(around[..., lone])], axis=0)[3]
    return filled


def _without_padding(voxels: Array, extreme: float) -> Array:
    """If the value is far from all others, as -2000 is around a CT's field of view, it becomes the lowest of them."""
    real = voxels != extreme
    sample = voxels[::3, ::3, ::3][real[::3, ::3, ::3]]
    if not len(sample):
        return voxels
    low, high = voxels.min(where=real, initial=sample[0]), voxels.max(where=real, initial=sample[0])
    gap = max(float(low) - float(extreme), float(extreme) - float(high))
    # A quantile, so that neither metal nor a hot voxel makes the gap look small.
    usual_range = float(np.quantile(sample, 0.999, method="lower")) - float(low)
    return np.where(real, voxels, low) if gap > PADDING_GAP * usual_range > 0 else voxels
