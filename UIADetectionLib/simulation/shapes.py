"""Signed distances in mm, negative inside, to the shapes that arteries and sacs are made of.

Only operators that numpy and PyTorch share are used, so the phantom and the training simulator run the same code.
Vectors lie along the first axis.
"""

from typing import Any

Values = Any
"""A numpy array or a PyTorch tensor."""


def dot(first: Values, second: Values) -> Values:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


def cone_distance(points: Values, start: Values, end: Values, start_radius: Values, end_radius: Values) -> Values:
    """A straight piece of tube with round ends, whose radius changes evenly."""
    axis, offset = end - start, points - start
    along = (dot(offset, axis) / (dot(axis, axis) + 1e-9)).clip(0, 1)
    across = offset - along * axis
    return dot(across, across) ** 0.5 - (start_radius + along * (end_radius - start_radius))


def dome_distance(points: Values, centre: Values, axis: Values, radius: Values, elongation: Values) -> Values:
    """A ball stretched along a unit axis."""
    offset = points - centre
    squared = dot(offset, offset) + dot(offset, axis) ** 2 * (elongation**-2 - 1)
    return squared.clip(0, None) ** 0.5 - radius


def blended(first: Values, second: Values, fillet: Values) -> Values:
    """The union of two shapes, with the crease between them rounded over `fillet` mm."""
    gap = abs(first - second)
    return (first + second - gap) / 2 - (fillet - gap).clip(0, None) ** 2 / (4 * fillet)


def occupancy(distance: Values, voxel_mm: float) -> Values:
    """The share of a voxel that lies inside."""
    return (0.5 - distance / voxel_mm).clip(0, 1)


def inflow_brightness(radius: Values, dimmest: Values) -> Values:
    """TOF signal against that of a carotid: blood in thin arteries is slower, and so more saturated."""
    return dimmest + (1 - dimmest) * ((radius - 0.4) / 1.4).clip(0, 1)
