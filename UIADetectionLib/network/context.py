"""What one tile cannot show: where in the tree and the scan a mark lies, and what it was drawn on."""

import numpy as np
from scipy import ndimage

from ..vessels.tree import Tree
from ..voxel_set import VoxelSet
from .model_format import VOXEL_MM
from .preprocessing import NetworkInput
from .tiles import Tile

_AT_SCAN_EDGE = 2.0
_CALIBRE_REACH_MM = 8.0
_ON_THIN_ARTERY = ([0.9, 1.2], [1.5, 0.0])
_ON_A_MASK = ([3.0, 10.0], [2.5, 0.2])
_PARENT_SHELL_MM = (1.0, 2.5)
_WITHOUT_PARENT = ([0.15, 0.35, 0.6], [7.0, 3.0, 0.0])


def discount(voxels: VoxelSet, tree: Tree, scan: NetworkInput) -> float:
    """What to take off the logit of a mark on the network's lattice."""
    grid, total = voxels.grid, 0.0
    # Where the scan ends, the stump of any branch looks like a sac.
    if not (grid.contains(voxels.index - 1) & grid.contains(voxels.index + 1)).all():
        total += _AT_SCAN_EDGE
    # Aneurysms are rare on twigs, and twigs that fade or touch are many.
    near = np.linalg.norm(tree.points - voxels.centre, axis=1) < max(_CALIBRE_REACH_MM, voxels.reach_mm + 2)
    calibre = max(tree.radii[near].max(initial=0), (voxels.volume_mm3 / 20) ** (1 / 3))
    total += np.interp(calibre, *_ON_THIN_ARTERY)
    # A bump on a mask may be its maker's doing, and the smaller it is the likelier that is.
    if scan.is_mask:
        return float(total + np.interp(voxels.volume_mm3, *_ON_A_MASK))
    # Marrow, fat and the posterior pituitary can be as round and bright as a sac, but no artery feeds them.
    return float(total + np.interp(_brightest_beside(voxels, scan), *_WITHOUT_PARENT))


def _brightest_beside(voxels: VoxelSet, scan: NetworkInput) -> float:
    nearest, furthest = _PARENT_SHELL_MM
    box = voxels.bounds(furthest / VOXEL_MM)
    distance = ndimage.distance_transform_edt(~voxels.dense(box), VOXEL_MM)
    tile = Tile(voxels.grid, np.array([part.start for part in box]), np.array(distance.shape))
    values = ndimage.gaussian_filter(tile.read(scan), 0.4 / VOXEL_MM)
    return float(values[(distance > nearest) & (distance <= furthest)].max(initial=0))
