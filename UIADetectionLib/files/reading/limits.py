"""What a header must say before any voxel is allocated."""

import math
from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from ...volume import Array

MAX_VOXELS = 1024**3
VOXEL_SIZES_MM = (0.02, 12.0)

DAMAGED_HEADER = "The file's header is damaged, or is not of the format that its name says."
NO_SPACING = "The header gives no voxel spacing, so sizes in millimetres would be a guess."
NO_ORIENTATION = "The header gives no anatomical orientation, so left and right would be a guess."


def checked_shape(sizes: Sequence[int]) -> tuple[int, ...]:
    """The array shape for a header's sizes, which run from the fastest axis. Further axes of length one are dropped."""
    sizes = [int(size) for size in sizes]
    described = " x ".join(map(str, sizes))
    if not sizes or min(sizes) < 1:
        raise InputError(DAMAGED_HEADER)
    if len(sizes) < 3 or min(sizes[:3]) == 1:
        raise InputError(f"The image is 2D ({described}), and a 3D scan is needed.")
    if math.prod(sizes[3:]) > 1:
        raise InputError(f"The file holds several volumes or channels ({described}); save the angiogram on its own.")
    if math.prod(sizes) > MAX_VOXELS:
        raise InputError(
            f"The scan is too large ({described}): the limit is as many voxels as 1024 x 1024 x 1024, "
            "so crop it to the head."
        )
    return tuple(sizes[2::-1])


def check_geometry(affine: Array) -> None:
    spacing = np.linalg.norm(affine[:3, :3], axis=0)
    if not (np.isfinite(spacing).all() and spacing.all()):
        raise InputError(NO_SPACING)
    if spacing.min() < VOXEL_SIZES_MM[0] or spacing.max() > VOXEL_SIZES_MM[1]:
        described = " x ".join(f"{size:.3g}" for size in spacing[::-1])
        cause = "its lengths may be in metres" if spacing.max() < VOXEL_SIZES_MM[0] else "check its spacing and units"
        raise InputError(f"The header gives voxels of {described} mm, which no angiogram has; {cause}.")
    if abs(np.linalg.det(affine[:3, :3] / spacing)) < 0.5 or not (np.abs(affine[:3, 3]) < 1e5).all():
        raise InputError("The header's axes or origin are damaged, so positions would be wrong.")
