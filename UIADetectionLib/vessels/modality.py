"""Which kind of angiogram a scan is."""

from __future__ import annotations

import numpy as np

from ..volume import Modality, Volume
from .intensities import content_box, levels_of, sampled, without_padding


def recognise(volume: Volume) -> Modality:
    """The header's word, or else what the intensities suggest."""
    if volume.modality:
        return volume.modality
    box = content_box(volume.voxels)
    sample = without_padding(sampled(volume.voxels[box], 60_000))
    levels = levels_of(sample, volume.grid.cropped(box))
    signal = levels.tissue - levels.darkest
    if signal > 14 * levels.spread and levels.contrast < 2.5 * signal:
        return "cta"
    spacing, shape = volume.grid.spacing, np.array(volume.grid.shape)
    is_cube = spacing.max() < 1.02 * spacing.min() and shape.max() < 1.35 * shape.min()
    return "dsa" if is_cube and levels.is_blanked else "mra"
