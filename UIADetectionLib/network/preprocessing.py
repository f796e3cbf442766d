"""Putting any scan on the one intensity scale that a model was trained on."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..vessels.arteries import Arteries
from ..volume import Array, Box, Grid, Modality, Volume

DARKEST, BRIGHTEST = -0.75, 1.8
# Blood lies about this many standard deviations above a TOF scan's mean. Dividing by it keeps every variant in range.
_BLOOD_DEVIATIONS = 8.0
_TISSUE_OFFSET_MM = 4.0
_SAMPLE = 20_000


@dataclass(frozen=True)
class Preprocessing:
    normalisation: str = "arteries"
    """`arteries` puts nearby tissue at 0 and bright blood at 1; `standard` is zero mean and unit variance."""
    brain_mask: str = "none"
    """`none`, `automatic` or `supplied`. Where no mask is supplied, as in detection, the automatic one serves."""
    n4: bool = False


VARIANTS = {
    "arteries": Preprocessing(),
    "A": Preprocessing("standard"),
    "B": Preprocessing("standard", "automatic"),
    "C": Preprocessing("standard", "supplied"),
    "D": Preprocessing("standard", "supplied", n4=True),
}


@dataclass(frozen=True, eq=False)
class NetworkInput:
    """A scan that is normalised a crop at a time, so that no float copy of the whole is made."""

    source: Array | Arteries
    grid: Grid
    zero: float = 0.0
    unit: float = 1.0

    @property
    def is_mask(self) -> bool:
        return isinstance(self.source, Arteries)

    def crop(self, box: Box) -> Array:
        if isinstance(self.source, Arteries):
            return self.source.field(box)
        values = self.source[box].astype(np.float32)
        values -= self.zero
        values /= self.unit
        return np.clip(values, DARKEST, BRIGHTEST, out=values)


def prepare(
    volume: Volume,
    arteries: Arteries,
    modality: Modality | None,
    preprocessing: Preprocessing,
    brain: Array | None = None,
) -> NetworkInput:
    """What a model sees of a scan. Of a vessel mask, and of CTA with its bone, it sees the arteries alone."""
    if modality in (None, "cta"):
        return NetworkInput(arteries, volume.grid)
    voxels = volume.voxels
    if preprocessing.brain_mask != "none" or preprocessing.n4:
        from .brain import stripped  # Only the published variants need SimpleITK here.

        voxels = stripped(volume, arteries, preprocessing, brain)
    if preprocessing.normalisation == "standard":
        sample = voxels[::2, ::3, ::3]
        zero, unit = float(np.mean(sample)), _BLOOD_DEVIATIONS * float(np.std(sample))
    else:
        zero, unit = _tissue_and_contrast(voxels, arteries)
    if not unit > 0:
        raise InputError("The arteries are no brighter than the tissue around them, so the network cannot read them.")
    return NetworkInput(voxels, volume.grid, zero, unit)


def _tissue_and_contrast(voxels: Array, arteries: Arteries) -> tuple[float, float]:
    grid, mask = arteries.grid, arteries.mask
    inside = mask.index[:: len(mask) // _SAMPLE + 1]
    steps = np.diag(np.ceil(_TISSUE_OFFSET_MM / grid.spacing).astype(int))
    around = (inside[::4, None] + np.vstack([steps, -steps])).reshape(-1, 3)
    around = around[grid.contains(around) & (mask.rows_at(around) < 0)]
    tissue = float(np.median(voxels[tuple(around.T)]))
    return tissue, float(np.percentile(voxels[tuple(inside.T)], 90)) - tissue
