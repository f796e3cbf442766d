"""The bulges of one scan, outlined and judged once, so that a slider can only add them or remove them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..parameters import Sensitivity
from ..vessels.centrelines.lattice import FACES
from ..vessels.centrelines.lumen import Lumen
from ..volume import Array
from .clustering import connected
from .fit import Fit, outlier_limit
from .mimics import is_beyond_doubt, sac_likeness, scan_bar
from .shapes import ShapeGauge

SMALLEST_BULGE_MM3 = 0.7
SKIRT_VOXELS = 2


@dataclass(frozen=True, eq=False)
class Places:
    of_voxel: Array
    """The place of each vessel voxel, or -1."""
    h: Array
    """For V_min: a third of the normal radius of the artery that the place sits on."""
    prominence: Array
    """Each place's likeness to a sac, over the scan's bar."""
    beyond_doubt: Array


def find_places(gauge: ShapeGauge) -> Places:
    """The clusters at the default E_out, each with a skirt of lesser outliers into which it grows at a lower one."""
    lumen, fit = gauge.lumen, gauge.fit
    rows = np.flatnonzero(fit.departure > outlier_limit(Sensitivity().e_out))
    label = connected(lumen.voxels.subset(rows))
    is_bulge = np.bincount(label)[label] * lumen.voxels.grid.voxel_volume >= SMALLEST_BULGE_MM3
    rows = rows[is_bulge]
    numbers, label = np.unique(label[is_bulge], return_inverse=True)
    members = [rows[label == place] for place in range(len(numbers))]
    shapes = gauge.measure(members)
    likeness = np.array([sac_likeness(shape) for shape in shapes])
    return Places(
        _with_skirts(lumen, fit, rows, label),
        np.array([gauge.normal.radii[fit.nearest[own]].mean() / 3 for own in members]),
        likeness / scan_bar(likeness),
        np.array([is_beyond_doubt(shape) for shape in shapes], bool),
    )


def _with_skirts(lumen: Lumen, fit: Fit, rows: Array, label: Array) -> Array:
    place = np.full(len(lumen.voxels) + 1, -1, np.int32)
    place[rows] = label
    free = np.flatnonzero(fit.departure > outlier_limit(50))
    for _ in range(SKIRT_VOXELS):
        free = free[place[free] < 0]
        place[free] = place[lumen.neighbours[np.ravel(FACES)[:, None], free]].max(axis=0)
    return place[:-1]
