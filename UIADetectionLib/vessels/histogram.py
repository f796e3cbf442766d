"""The paper's threshold: lognormal curves fitted to the logarithm of a histogram's counts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..volume import Array

# For each curve, tissue first: the bounds of its mode as a share of the histogram's range, then of its sigma.
TISSUE, BLOOD = (0.02, 1 / 3, 0.1, 1.5), (0.5, 0.92, 0.01, 0.5)
CT_CURVES = ((0.02, 0.25, 0.1, 1.5), (0.15, 0.5, 0.05, 0.6), (0.5, 0.95, 0.05, 1.0))
VESSEL = 1
"""Blood is the second curve in CTA too: in Hounsfield units bone is the brighter."""


def lognormal(x: Array | float, height: float, mode: float, sigma: float) -> Array:
    """The paper's f_i, written with its mode and its value there."""
    return np.asarray(height * np.exp(-(np.log(x / mode) ** 2) / (2 * sigma**2)))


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
    def of(cls, values: Array, span: tuple[float, float], n_bin: int, e_bin: float, classes: int = 2) -> Histogram:
        counts, edges = np.histogram(values, n_bin, span)
        return cls((edges[1:] + edges[:-1]) / 2.0, counts, float("nan"), classes, round(n_bin * e_bin / 100))

    @property
    def _shares(self) -> Array:
        return (np.arange(len(self.centres)) + 0.5) / len(self.centres)

    def _intensity(self, share: float) -> float:
        width = float(self.centres[1] - self.centres[0])
        return float(self.centres[0] + width * (share * len(self.centres) - 0.5))

    @cached_property
    def fit(self) -> Array:
        """Height, mode and sigma of each curve, by least absolute error from fixed starts."""
        from scipy.optimize import least_squares  # Slow to import, and the default detection never fits.

        used = slice(self.skipped, len(self.centres) - self.skipped)
        x, y = self._shares[used], np.log(np.maximum(self.counts[used], 1))
        bounds = np.array(CT_CURVES if self.classes == 3 else (TISSUE, BLOOD))
        low = np.column_stack([np.zeros(len(bounds)), bounds[:, 0], bounds[:, 2]]).ravel()
        high = np.column_stack([np.full(len(bounds), y.max() * 1.5 + 1), bounds[:, 1], bounds[:, 3]]).ravel()

        def error(values: Array) -> Array:
            return np.asarray(sum(lognormal(x, *curve) for curve in values.reshape(-1, 3)) - y)

        fits = [
            least_squares(error, low + start * (high - low), bounds=(low, high), loss="soft_l1", f_scale=0.1)
            for start in (0.25, 0.5, 0.75)
        ]
        return np.asarray(min(fits, key=lambda fit: fit.cost).x.reshape(-1, 3))

    @property
    def curves(self) -> Array:
        """One row for each class, to be summed and plotted against the natural logarithm of `counts`."""
        return np.array([lognormal(self._shares, *curve) for curve in self.fit])

    @property
    def vessel_mode(self) -> float:
        return self._intensity(self.fit[VESSEL, 1])

    def _first_zero(self, order: int, falling: bool) -> float:
        """Where a derivative of the tissue and vessel curves' sum first changes sign between their modes."""
        tissue, vessel = self.fit[: VESSEL + 1]
        x = np.linspace(tissue[1], vessel[1], 1000)
        positive = np.diff(lognormal(x, *tissue) + lognormal(x, *vessel), order) > 0
        crossings = np.flatnonzero((positive[:-1] == falling) & (positive[1:] != falling))
        return float(x[crossings[0] if len(crossings) else len(x) // 2])

    @property
    def inflection(self) -> float:
        return self._intensity(self._first_zero(2, falling=False))

    def fitted_threshold(self, k_t: float) -> float:
        """T_v: from the knee x_3 towards the vessel mode, the further the higher the vessel curve is."""
        tissue, vessel = self.fit[: VESSEL + 1]
        knee = self._first_zero(3, falling=True)
        ratio = vessel[0] / max(tissue[0] + vessel[0], 1e-9)
        return self._intensity(knee + (vessel[1] - knee) * ratio**k_t)
