"""Slow, circling blood is dark on TOF, so a sac's mask is often a shell or a cup. This finds its hollow."""

from functools import cache
from itertools import product

import numpy as np
from scipy import ndimage

from ..volume import Array

RAYS = [ray for ray in product((-1, 0, 1), repeat=3) if any(ray)]
RAY_STRIDES = (1, 1, 2, 4, 8)
LEAST_HITS = 18
WIDEST_MOUTH = 0.35


def voids(inside: Array) -> Array:
    """Tissue with blood in nearly all directions. Clefts between vessels are open on more sides, and are left."""
    hits = np.zeros(inside.shape, np.uint8)
    for ray in RAYS:
        seen = inside.copy()
        for stride in RAY_STRIDES:
            near, far = _shifted(ray, stride)
            seen[near] |= seen[far]
        hits += seen
    pockets = (hits >= LEAST_HITS) & ~inside
    if not pockets.any():
        return pockets
    labels, count = ndimage.label(pockets)
    outside = ~(inside | pockets)
    wall, mouth = np.zeros((2, count + 1))
    for ray in RAYS:
        if np.count_nonzero(ray) == 1:
            near, far = _shifted(ray, 1)
            wall += np.bincount(labels[near][pockets[near] & inside[far]], minlength=count + 1)
            mouth += np.bincount(labels[near][pockets[near] & outside[far]], minlength=count + 1)
    return np.asarray((mouth < WIDEST_MOUTH * wall)[labels])


@cache
def _shifted(ray: tuple[int, ...], stride: int) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """Slices of the voxels that have one `stride` further along the ray, and of those."""
    parts = {1: slice(None, -stride), 0: slice(None), -1: slice(stride, None)}
    return tuple(parts[step] for step in ray), tuple(parts[-step] for step in ray)
