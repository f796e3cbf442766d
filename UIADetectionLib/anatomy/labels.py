"""The vessels that the atlas tells apart. They are finer than the sites, and include what is not an artery."""

import numpy as np

from .sites import SIDES, Side

PAIRED = ("ICA", "MCA", "PCom", "PCA", "vertebral artery", "cerebellar artery", "carotid twig")
# The two ACAs touch and cross, so their sides come from the tree's connections, not from the atlas.
UNPAIRED = ("ACA", "ACom", "basilar artery", "vein", "unknown")
LABELS: tuple[tuple[str, Side | None], ...] = (
    *((vessel, side) for vessel in PAIRED for side in SIDES),
    *((vessel, None) for vessel in UNPAIRED),
)


def label(vessel: str, side: Side | None = None) -> int:
    return LABELS.index((vessel, side))


def labels_of(*vessels: str, side: Side | None = None) -> list[int]:
    """The labels of these vessels, on both sides unless one is given."""
    return [number for number, (name, on) in enumerate(LABELS) if name in vessels and side in (None, on)]


UNKNOWN = label("unknown")
MIRRORED = np.array([label(vessel, side and SIDES[side == "left"]) for vessel, side in LABELS])
"""For each label, that of its mirror image."""
