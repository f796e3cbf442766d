"""A scan's histogram, with the threshold that was used and the paper's curves."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..parameters import Segmentation
from ..volume import Array, Modality
from .intensities import Levels, sampled
from .lognormal import bin_shares, evaluate, fit_curves


@dataclass(frozen=True, eq=False)
class Histogram:
    centres: Array
    counts: Array
    threshold: float
    """The threshold used; with adaptive walls, the lowest."""
    classes: int = 2
    skipped: int = 2
    """Bins left out of the fit at each end."""

    @classmethod
    def of(cls, voxels: Array, levels: Levels, modality: Modality, settings: Segmentation) -> Histogram:
        """The threshold is not yet set. The range leaves out hot voxels and, in CT, air and fat."""
        low = levels.tissue - 3 * levels.spread if modality == "cta" else levels.darkest
        high = max(float(np.quantile(sampled(voxels), 0.9999, method="lower")), levels.brightest)
        counts, edges = np.histogram(voxels, settings.n_bin, (np.float64(low), np.float64(high)))
        skipped = round(settings.n_bin * settings.e_bin / 100)
        return cls((edges[1:] + edges[:-1]) / 2, counts, 0.0, 3 if modality == "cta" else 2, skipped)

    def intensity(self, share: float) -> float:
        """The intensity this far along the histogram's range."""
        return float(self.centres[0] + (self.centres[1] - self.centres[0]) * (share * len(self.centres) - 0.5))

    @cached_property
    def fit(self) -> Array:
        """The lognormal curves, as a batch of one. Adaptive walls do not need them, so they are fitted on demand."""
        return fit_curves(self.counts[None], self.classes, self.skipped)

    @property
    def curves(self) -> Array:
        """One row for each class at `centres`, to be summed and plotted against the natural logarithm of `counts`."""
        return np.asarray(evaluate(self.fit, bin_shares(len(self.centres)))[0])
