"""What either model of a normal artery says about each voxel of a lumen."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import NormalDist

from ..volume import Array


@dataclass(frozen=True, eq=False)
class Fit:
    nearest: Array
    """The centre point that the voxel belongs to."""
    centre_distance: Array
    """d_c, mm."""
    predicted: Array
    """h: the d_c of such a voxel in a normal artery."""
    departure: Array
    """d_c - h, in standard deviations."""


def outlier_limit(e_out: float) -> float:
    """The upper end, in standard deviations, of the two-sided interval that holds `e_out` percent."""
    return NormalDist().inv_cdf(0.5 + e_out / 200)
