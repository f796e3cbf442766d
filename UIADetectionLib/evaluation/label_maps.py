"""Known aneurysms from a label map."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from scipy import ndimage
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ..errors import InputError
from ..files.reading.formats import READERS, check_present, extension_of
from ..files.reading.limits import check_geometry
from ..files.reading.stored_voxels import read_voxels
from ..volume import Array, Grid
from ..voxel_set import VoxelSet
from .matching import LARGEST_RADIUS_MM, Lesion

_JOINED_WITHIN_MM = 2.0
_MOST_PIECES = 100


def read_label_map(path: Path) -> tuple[Array, Grid]:
    """A file with an extension in `READERS`. Unlike a scan or a vessel mask, it may be all zeros."""
    check_present(path)
    stored = READERS[extension_of(path)](path)
    check_geometry(stored.affine)
    labels = read_voxels(stored)
    return labels, Grid(labels.shape, stored.affine)


def lesions_in(labels: Array, grid: Grid) -> tuple[Lesion, ...]:
    """One lesion for each label value, or for each of its parts where they lie over 2 mm apart.

    So binary and numbered maps both work, and a stray voxel beside a sac is not a second aneurysm.
    """
    labelled = VoxelSet.from_dense(labels != 0, grid)
    values = labels[tuple(labelled.index.T)]
    distinct = np.unique(values)
    if len(distinct) > _MOST_PIECES or (distinct != np.round(distinct)).any():
        raise InputError("This is not a label map: it should hold a few whole numbers.")
    return tuple(
        _lesion(part, str(int(value))) for value in distinct for part in _parts(labelled.subset(values == value))
    )


def _parts(voxels: VoxelSet) -> list[VoxelSet]:
    box = voxels.bounds()
    mask = voxels.dense(box)
    pieces, count = ndimage.label(mask, np.ones((3, 3, 3)))
    if count > _MOST_PIECES:
        raise InputError(f"This is not a map of aneurysms: one label has {count} pieces.")
    piece = pieces[mask] - 1
    trees = [KDTree(voxels.points[piece == number]) for number in range(count)]
    near = [[one is other or one.count_neighbors(other, _JOINED_WITHIN_MM) > 0 for one in trees] for other in trees]
    part_count, part = connected_components(np.array(near), directed=False)
    return [voxels.subset(part[piece] == number) for number in range(part_count)]


def wall_points(voxels: VoxelSet) -> Array:
    """Centres of the voxels that have a face to the outside."""
    mask = voxels.dense(voxels.bounds())
    return np.asarray(voxels.points[~ndimage.binary_erosion(mask)[mask]])


def _lesion(voxels: VoxelSet, name: str) -> Lesion:
    # Voxel centres stop short of the wall.
    margin = float(voxels.grid.spacing.min()) / 2
    wall = wall_points(voxels)
    reach = np.linalg.norm(wall - voxels.centre, axis=1)
    if reach.max() > LARGEST_RADIUS_MM:
        raise InputError(f"This is not a map of aneurysms: label {name} is {2 * reach.max():.0f} mm across.")
    chord = cdist(wall[np.argsort(reach)[-500:]], wall).max()
    return Lesion(
        voxels.centre, float(reach.max()) + margin, float(chord) + margin, voxels.volume_mm3, None, voxels, name
    )
