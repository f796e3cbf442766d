"""From a scan, or a mask that a user supplies, to `Arteries`."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..parameters import Segmentation
from ..volume import Array, Modality, Volume
from .adaptive import adaptive_mask, adaptive_walls
from .arteries import WALL, Arteries
from .connectivity import grown, holes, members, united
from .dim_sac import include_around
from .histogram import Histogram
from .intensities import content_of, levels_of, sampled
from .published import global_threshold, published_mask
from .supplied import supplied_arteries

__all__ = ["Segmented", "include_around", "segment_arteries", "supplied_arteries"]

NO_TREE = "No artery tree was found: the scan does not look like an angiogram of the head."


@dataclass(frozen=True, eq=False)
class Segmented:
    arteries: Arteries
    histogram: Histogram
    background: float
    blood: float
    """Typical tissue and large-artery intensities, in the scan's units."""
    warnings: tuple[str, ...] = ()


def segment_arteries(volume: Volume, modality: Modality, settings: Segmentation) -> Segmented:
    content = content_of(volume)
    levels = levels_of(sampled(content.voxels), content.grid)
    walls = adaptive_walls(content, levels, modality, settings)
    if settings.thresholding == "lognormal":
        histogram = Histogram.of(content.voxels, levels, modality, settings)
        histogram = replace(histogram, threshold=global_threshold(content, histogram, settings))
        mask = published_mask(content, histogram, settings)
    else:
        histogram = Histogram.of(sampled(content.voxels), levels, modality, settings)
        histogram = replace(histogram, threshold=levels.tissue + walls.blood.lowest_wall)
        mask = adaptive_mask(walls, modality, settings)
    if not len(mask):
        raise InputError(NO_TREE)
    if settings.thresholding == "lognormal":
        arteries = Arteries.from_mask(content.placed(mask, volume.grid))
    else:
        mask = united(mask, holes(mask).flat)
        band = grown(mask)
        fill = _stored(walls.measure(band)[0], members(mask, band.flat))
        arteries = Arteries(content.placed(band, volume.grid), fill)
    return Segmented(arteries, histogram, levels.tissue, levels.tissue + walls.blood.contrast)


def _stored(fill: Array, inside: Array) -> Array:
    stored = np.rint(fill * 255).astype(np.uint8)
    return np.where(inside, np.maximum(stored, WALL), np.minimum(stored, WALL - 1))
