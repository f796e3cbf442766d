"""From a scan, or a mask that a user supplies, to `Arteries`."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..parameters import Segmentation
from ..volume import Array, Modality, Volume
from .adaptive import adaptive_mask, blood_levels
from .arteries import WALL, Arteries
from .connectivity import grown, holes, members, united
from .dim_sac import include_around
from .head import survey_head
from .histogram import Histogram
from .intensities import content_of, levels_of, sampled
from .supplied import supplied_arteries
from .walls import Walls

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
    sample = sampled(content.voxels)
    levels = levels_of(sample, content.grid)
    head = survey_head(content, levels, modality == "cta")
    walls = Walls(content, head, blood_levels(content, head, levels, modality, settings))
    mask = adaptive_mask(walls, settings)
    if not len(mask):
        raise InputError(NO_TREE)
    mask = united(mask, holes(mask).flat)
    band = grown(mask)
    arteries = Arteries(content.placed(band, volume.grid), _stored(walls.measure(band)[0], members(mask, band.flat)))
    blood = levels.tissue + walls.blood.contrast
    histogram = Histogram.of(sample, (levels.darkest, blood), settings.n_bin, settings.e_bin)
    return Segmented(
        arteries, replace(histogram, threshold=levels.tissue + walls.blood.lowest_wall), levels.tissue, blood
    )


def _stored(fill: Array, inside: Array) -> Array:
    stored = np.rint(fill * 255).astype(np.uint8)
    return np.where(inside, np.maximum(stored, WALL), np.minimum(stored, WALL - 1))
