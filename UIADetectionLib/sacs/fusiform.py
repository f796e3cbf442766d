"""Tells a dilatation that the artery runs through from a sac that sits on it."""

import numpy as np

from ..volume import Array
from .surface import Surface, unit

LEAST_OPENING_RATIO = 0.6
LEAST_STRAIGHTNESS = 0.4


def fusiform_axis(wall: Surface) -> Array | None:
    """The direction from inlet to outlet, where the wall has two like openings at opposite ends."""
    if len(wall.openings) < 2:
        return None
    inlet, outlet = wall.openings[:2]
    axis = unit(outlet.centre - inlet.centre)
    alike = outlet.diameter >= LEAST_OPENING_RATIO * inlet.diameter
    opposed = np.min([inlet.normal @ axis, -outlet.normal @ axis]) >= LEAST_STRAIGHTNESS
    return axis if alike and opposed else None
