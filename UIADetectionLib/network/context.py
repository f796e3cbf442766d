"""What one tile cannot show: where in the tree and the scan a mark lies, and what it was drawn on."""

import numpy as np

from ..vessels.tree import Tree
from ..voxel_set import VoxelSet

_AT_SCAN_EDGE = 2.0
_CALIBRE_REACH_MM = 8.0
_ON_THIN_ARTERY = ([0.9, 1.2], [1.5, 0.0])
_ON_A_MASK = ([3.0, 10.0], [2.5, 0.2])


def discount(voxels: VoxelSet, tree: Tree, on_mask: bool) -> float:
    """What to take off a mark's logit."""
    grid, total = voxels.grid, 0.0
    # Where the scan ends, the stump of any branch looks like a sac.
    if not (grid.contains(voxels.index - 1) & grid.contains(voxels.index + 1)).all():
        total += _AT_SCAN_EDGE
    # Aneurysms are rare on twigs, and twigs that fade or touch are many.
    near = np.linalg.norm(tree.points - voxels.centre, axis=1) < max(_CALIBRE_REACH_MM, voxels.reach_mm + 2)
    calibre = max(tree.radii[near].max(initial=0), (voxels.volume_mm3 / 20) ** (1 / 3))
    total += np.interp(calibre, *_ON_THIN_ARTERY)
    # A bump on a mask may be its maker's doing, and the smaller it is the likelier that is.
    if on_mask:
        total += np.interp(voxels.volume_mm3, *_ON_A_MASK)
    return float(total)
