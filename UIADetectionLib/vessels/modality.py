"""Which kind of angiogram a scan is."""

from __future__ import annotations

import numpy as np

from ..volume import Grid, Modality, Volume
from .intensities import Levels, content_box, levels_of, sampled, without_padding


def recognise(volume: Volume) -> Modality:
    """The header's word, or else what the intensities suggest; TOF when in doubt.

    Only an empty scan is refused here. A T1 has the histogram of a clipped TOF, and a plain CT that of a CTA, so it
    falls to `segment_arteries` to refuse them, when it finds no artery tree.
    """
    if volume.modality:
        return volume.modality
    box = content_box(volume)
    levels = levels_of(without_padding(sampled(volume.voxels[box], 60_000)), volume.grid.cropped(box))
    if _is_ct(levels):
        return "cta"
    return "dsa" if _is_rotational(levels, volume.grid) else "mra"


def _is_ct(levels: Levels) -> bool:
    # An MR magnitude is never negative; fat, air and the noise around water are in Hounsfield units.
    is_hounsfield = 10 < levels.tissue < 110 and levels.darkest < -0.25 * levels.tissue and levels.contrast > 150
    # On any scale, CT's soft tissue is a narrow peak far above air.
    is_narrow = levels.signal > 22 * levels.spread > 0 and levels.contrast < 2 * levels.signal
    return is_narrow or (is_hounsfield and levels.spread < 60)


def _is_rotational(levels: Levels, grid: Grid) -> bool:
    """A C-arm reconstructs a cube of equal-sided voxels, in which the background is subtracted or windowed away."""
    shape = np.array(grid.shape)
    is_cube = grid.spacing.max() < 1.02 * grid.spacing.min() and shape.max() < 1.35 * shape.min()
    return bool(is_cube and (levels.darkest < 0 or levels.signal < 0.08 * levels.contrast))
