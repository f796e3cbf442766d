"""Finding sacs with a model: a cheap sweep along the arteries, then a close, mirrored look at each suspect."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree
from scipy.special import expit

from ..cores import available_threads
from ..findings import Mark
from ..vessels.tree import Tree
from ..volume import Array
from ..voxel_set import VoxelSet
from .context import discount
from .model_format import SCOUT_POOLING, VOXEL_MM
from .preprocessing import NetworkInput
from .tiles import Tile, tile_at, tiles_along

if TYPE_CHECKING:
    from .model import Model

_SWEEP_CORE, _SWEEP_MARGIN = 128, 14
_WEAKEST_SUSPECT = -3.5
_MOST_SUSPECTS = 14
_MOST_THREADS = 4
_SUSPECT_SPACING_MM = 4.0
_FURTHEST_FROM_WALL_MM = 4.0
_CLOSE_TILE, _WIDE_TILE = 48, 80
# In pairs that balance each axis, so that the first two and the first four are fair samples of all eight.
_MIRRORS = ((), (0, 1, 2), (0, 1), (2,), (0, 2), (1,), (1, 2), (0,))
# After this many mirrors, a logit outside this range about the operating point will not cross it.
_SETTLED = {1: (-2.3, 4.5), 2: (-1.5, 3.5), 4: (-0.8, 2.0)}
_LOWEST_SCORE = 0.05


def find_marks(scan: NetworkInput, tree: Tree, model: Model) -> tuple[Mark, ...]:
    """Every place that the model thinks worth a score, best first."""
    lattice = scan.grid.respaced(VOXEL_MM)
    marks: list[Mark] = []
    with ThreadPoolExecutor(min(available_threads(), _MOST_THREADS)) as pool:
        tiles = tiles_along(lattice, tree.points, _SWEEP_CORE, _SWEEP_MARGIN, SCOUT_POOLING)
        suspects = list(_suspects(scan, tree, pool.map(lambda tile: _peaks(scan, tile, model), tiles)))
        looks = [pool.submit(_examine, scan, tree, point, model) for point in suspects]
        # Taken in order, so that the number of threads cannot change the result.
        for row, look in enumerate(looks):
            if not any(mark.voxels.holds(suspects[row]) for mark in marks) and (mark := look.result()):
                marks.append(mark)
                for later in np.flatnonzero(mark.voxels.holds(suspects)):
                    looks[later].cancel()
    marks.sort(key=lambda mark: -mark.score)
    return tuple(mark for row, mark in enumerate(marks) if not any(mark.voxels.overlaps(m.voxels) for m in marks[:row]))


def _suspects(scan: NetworkInput, tree: Tree, peaks: Iterable[tuple[Array, Array]]) -> Iterator[Array]:
    points, logits = (np.concatenate(part) for part in zip(*peaks, strict=True))
    distance, nearest = KDTree(tree.points).query(points)
    gap = distance - tree.radii[nearest]
    near = gap <= _FURTHEST_FROM_WALL_MM
    # The centre of a large sac is far from any centreline, but it is blood.
    for row in np.flatnonzero(~near & (gap <= 2 * _FURTHEST_FROM_WALL_MM)):
        near[row] = scan.crop(scan.grid.box_around(points[row], 0)).max(initial=0) > 0.5
    points = points[near][np.argsort(-logits[near], kind="stable")]
    for _ in range(_MOST_SUSPECTS):
        if len(points):
            yield points[0]
            points = points[np.linalg.norm(points - points[0], axis=1) > _SUSPECT_SPACING_MM]


def _peaks(scan: NetworkInput, tile: Tile, model: Model) -> tuple[Array, Array]:
    """The LPS points and logits of the sweep's local maxima."""
    logits = model.suspicion(tile.read(scan, SCOUT_POOLING)) if model.has_scout else model.outline(tile.read(scan))
    step = tile.shape[0] // len(logits)
    is_peak = (logits > _WEAKEST_SUSPECT) & (logits == ndimage.maximum_filter(logits, 3))
    return tile.grid.to_lps(np.argwhere(is_peak) * step + (step - 1) / 2), logits[is_peak]


def _examine(scan: NetworkInput, tree: Tree, point: Array, model: Model, size: int = _CLOSE_TILE) -> Mark | None:
    lattice = scan.grid.respaced(VOXEL_MM)
    tile = tile_at(lattice, point, size)
    values, total = tile.read(scan), np.zeros(tile.shape, np.float32)
    reach = round(_SUSPECT_SPACING_MM * 0.75 / VOXEL_MM)
    middle = (slice(size // 2 - reach, size // 2 + reach + 1),) * 3
    for count, axes in enumerate(_MIRRORS, 1):
        total += np.flip(model.outline(np.flip(values, axes)), axes)
        strength = float(total[middle].max()) / count - model.facts.operating_logit
        low, high = _SETTLED.get(count, (-np.inf, np.inf))
        if not low < strength < high:
            break
    if expit(strength) < _LOWEST_SCORE:
        return None

    logits = total / count
    peak = np.add(np.unravel_index(logits[middle].argmax(), logits[middle].shape), middle[0].start)
    # A doubtful sac never reaches a logit of zero, so its outline is taken a little under its own peak.
    pieces = ndimage.label(logits > min(0.0, logits[tuple(peak)] - 1.5))[0]
    index = np.argwhere(pieces == pieces[tuple(peak)])
    if size < _WIDE_TILE and strength > 0 and np.ptp(index, axis=0).max() > size * 0.55:
        wider = _examine(scan, tree, tile.grid.to_lps(index.mean(axis=0)), model, _WIDE_TILE)
        if wider and wider.score > 0.5:
            return wider
    index = index[lattice.contains(index + tile.start)] + tile.start
    if not len(index):
        return None
    voxels = VoxelSet.from_index(index, lattice)
    score = float(expit(strength - discount(voxels, tree, scan)))
    return Mark(voxels, score, "network") if score >= _LOWEST_SCORE else None
