"""The geometric rules that tell a sac from a bend, a bifurcation, touching vessels, a stump or a cut end."""

from __future__ import annotations

import numpy as np

from ..parameters import Sensitivity
from ..volume import Array
from .fit import outlier_limit
from .shapes import Shape

FRAGMENT_MM = 30.0
FULLY_EXPOSED = 3.0
REMOTE_MM = (30.0, 50.0)
LOWEST_BAR, HIGHEST_BAR = 0.12, 0.3
BAR_OVER_CLUTTER = 5.0
CLUTTER_RANK = 8
GIANT_RADIUS_MM, GIANT_WIDENING = 4.0, 1.6


def is_beyond_doubt(shape: Shape) -> bool:
    """Wider than any healthy artery, and much wider than its own."""
    return shape.radius >= max(GIANT_RADIUS_MM, GIANT_WIDENING * shape.parent_radius)


def sac_likeness(shape: Shape) -> float:
    """The product of what a sac has and each mimic lacks."""
    is_fragment = shape.piece_mm < FRAGMENT_MM and shape.piece_share < 1
    if shape.is_cut or is_fragment:
        return 0.0
    widening = shape.radius / shape.parent_radius
    nearness = float(np.interp(shape.remoteness, REMOTE_MM, (1, 0.5)))
    return max(shape.dome, 0) * shape.roundness * widening * min(shape.exposure / FULLY_EXPOSED, 1) * nearness


def scan_bar(likeness: Array) -> float:
    """The likeness needed in this scan. Few people have more than a few sacs, so the lesser bulges are clutter."""
    clutter = np.sort(likeness)[-CLUTTER_RANK] if len(likeness) >= CLUTTER_RANK else 0
    return float(np.clip(BAR_OVER_CLUTTER * clutter, LOWEST_BAR, HIGHEST_BAR))


def strictness(sensitivity: Sensitivity) -> float:
    """How the sliders scale the bar; otherwise the rules would veto all that loosening them adds."""
    usual = Sensitivity()
    return float(
        outlier_limit(sensitivity.e_out) / outlier_limit(usual.e_out) * (sensitivity.v_min / usual.v_min) ** 0.25
    )
