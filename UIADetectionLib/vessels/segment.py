"""From a scan, or a mask that a user supplies, to `Arteries`."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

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

NO_PUBLISHED_TREE = (
    "The lognormal threshold gave no artery tree, so the published method would exclude this scan; "
    "adaptive thresholding was used instead."
)


@dataclass(frozen=True, eq=False)
class Segmented:
    arteries: Arteries
    histogram: Histogram
    background: float
    blood: float
    """Typical tissue and large-artery intensities, in the scan's units."""
    warnings: tuple[str, ...] = ()


def segment_arteries(volume: Volume, modality: Modality, settings: Segmentation) -> Segmented:
    """Raises `InputError` for noise, and for scans that are not angiograms."""
    content = content_of(volume)
    levels = levels_of(sampled(content.voxels), content.grid)
    walls = adaptive_walls(content, levels, modality, settings)
    # The paper has no test of whether a scan is an angiogram, so this runs for its method too.
    mask, warnings = adaptive_mask(walls, levels, modality, settings)
    blood = levels.tissue + walls.blood.contrast
    # Around vessels that stand alone, the blank is background and not the end of the scan.
    padding = content.padding(volume.grid) * (not levels.is_blanked)
    if settings.thresholding == "lognormal":
        histogram = Histogram.of(content.voxels, levels, modality, settings)
        histogram = replace(histogram, threshold=global_threshold(content, histogram, settings))
        if published := published_mask(content, histogram, settings):
            arteries = replace(Arteries.from_mask(content.placed(published, volume.grid)), padding=padding)
            return Segmented(arteries, histogram, levels.tissue, blood, warnings)
        warnings += (NO_PUBLISHED_TREE,)
    mask = united(mask, holes(mask).flat)
    band = grown(mask)
    fill = _stored(walls.measure(band)[0], members(mask, band.flat))
    arteries = Arteries(content.placed(band, volume.grid), fill, padding)
    histogram = Histogram.of(sampled(content.voxels), levels, modality, settings)
    histogram = replace(histogram, threshold=levels.tissue + walls.blood.lowest_wall)
    return Segmented(arteries, histogram, levels.tissue, blood, warnings)


def _stored(fill: Array, inside: Array) -> Array:
    stored = np.rint(fill * 255).astype(np.uint8)
    # Bright voxels that were left out are bone or fat, and must not draw the wall towards them.
    return np.where(inside, np.maximum(stored, WALL), np.where(stored < WALL, stored, WALL // 2))
