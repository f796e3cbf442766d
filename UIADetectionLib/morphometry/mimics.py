"""The geometric rules that tell a sac from a bend, a bifurcation, touching vessels, a stump or a cut end."""

from __future__ import annotations

import numpy as np

from ..parameters import Sensitivity
from ..vessels.centrelines.lumen import WIDEST_ARTERY_MM
from ..volume import Array
from .fit import outlier_limit
from .shapes import Shape

FRAGMENT_MM = 30.0
BULBOUS_END = 1.4
"""An artery that just stops is no sac, unless it first widens this much."""
FULL_EXPOSURE = 3.0
FULL_VOLUME_MM3 = 30.0
BALLS_IN_A_SAC = 2.0
LEAST_WIDENING = 0.8
"""A sac may well be narrower than a carotid."""
REMOTE_MM = (30.0, 50.0)
LOWEST_BAR, HIGHEST_BAR = 0.06, 0.25
CLUTTER_RANK, BAR_OVER_CLUTTER = 8, 8.0
GIANT_WIDENING = 1.4
GIANT_VOLUME_MM3, GIANT_ROUNDNESS = 900.0, 0.5


def is_beyond_doubt(shape: Shape) -> bool:
    """Wider than any artery and much wider than its own; or, as a hollow sac may be, larger than any siphon."""
    is_huge = shape.volume >= GIANT_VOLUME_MM3 and shape.roundness >= GIANT_ROUNDNESS and not shape.is_cut
    return is_huge or shape.radius >= max(WIDEST_ARTERY_MM, GIANT_WIDENING * shape.parent_radius)


def sac_likeness(shape: Shape) -> float:
    """The product of what a sac has and each mimic lacks."""
    is_plain_end = shape.on_tip > 0.5 and shape.radius < BULBOUS_END * shape.parent_radius
    if shape.is_cut or is_plain_end or shape.piece_mm < FRAGMENT_MM:
        return 0.0
    ball = 4 / 3 * np.pi * shape.radius**3
    factors = (
        max(shape.dome, 0),  # Touching vessels are a ridge.
        shape.roundness,  # So is the outside of a bend.
        max(shape.radius / max(shape.parent_radius, shape.cut_radius), LEAST_WIDENING),  # A siphon is no wider.
        min(shape.exposure / FULL_EXPOSURE, 1),  # A bifurcation's swelling has no neck.
        min(BALLS_IN_A_SAC * ball / shape.volume, 1) ** 0.5,  # A tangle of stumps is far larger than its ball.
        min(shape.volume / FULL_VOLUME_MM3, 1) ** 0.5,  # A few voxels take any shape by chance.
        np.interp(shape.remoteness, REMOTE_MM, (1, 0.5)),  # Far out, mimics abound and sacs are rare.
    )
    return float(np.prod(factors))


def scan_bar(likeness: Array) -> float:
    """The likeness needed in this scan. Few people have more than a few sacs, so the lesser bulges are clutter."""
    clutter = np.sort(likeness)[-CLUTTER_RANK] if len(likeness) >= CLUTTER_RANK else 0
    return float(np.clip(BAR_OVER_CLUTTER * clutter, LOWEST_BAR, HIGHEST_BAR))


def strictness(sensitivity: Sensitivity) -> float:
    """How the sliders scale the bar; otherwise the rules would veto all that loosening them adds."""
    usual = Sensitivity()
    return float(
        outlier_limit(sensitivity.e_out) / outlier_limit(usual.e_out) * (sensitivity.v_min / usual.v_min) ** 0.5
    )
