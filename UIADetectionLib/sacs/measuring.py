"""Takes the measurements of `definitions` on a sac's wall."""

from __future__ import annotations

import numpy as np
from scipy.spatial import ConvexHull

from ..findings import NeckPlane
from ..volume import Array
from .definitions import MEASUREMENTS, ratios
from .surface import Opening, Surface

EXTENT_KEYS = ("extent_tr_mm", "extent_ap_mm", "extent_cc_mm")
SECTIONS = 24


def _directions(count: int) -> Array:
    """Evenly spread over half a sphere."""
    height, turn = (np.arange(count) + 0.5) / count, np.arange(count) * np.pi * (3 - 5**0.5)
    return np.array([np.cos(turn) * np.sqrt(1 - height**2), np.sin(turn) * np.sqrt(1 - height**2), height])


DIRECTIONS = _directions(200)


def longest_chord(points: Array) -> Array:
    """The two points farthest apart."""
    if len(points) > 2 * DIRECTIONS.shape[1]:
        heights = DIRECTIONS.T @ points.T
        points = points[np.union1d(heights.argmin(axis=1), heights.argmax(axis=1))]
    offsets = points - points[0]
    squares = (offsets**2).sum(axis=1)
    distances = squares[:, None] + squares - 2 * offsets @ offsets.T
    return points[list(np.unravel_index(distances.argmax(), distances.shape))]


def length(ends: Array) -> float:
    return float(np.linalg.norm(ends[1] - ends[0]))


def widest_section(solid: Surface, normal: Array, lowest: float = -np.inf) -> Array:
    """The longest chord that lies at right angles to the normal, no lower along it than `lowest`."""
    start, end = solid.points[solid.sides.T]
    low, high = start @ normal, end @ normal
    chords = [start[[0, 0]]]
    for level in np.linspace(max(low.min(), lowest), high.max(), SECTIONS + 1)[:-1] + 1e-6:
        cut = (low < level) & (high >= level)
        share = (level - low[cut]) / (high[cut] - low[cut])
        if cut.any():  # An outline may be in several pieces.
            chords.append(longest_chord(start[cut] + share[:, None] * (end[cut] - start[cut])))
    return max(chords, key=length)


def measure(
    wall: Surface, solid: Surface, neck: Opening | None, axis: Array | None, parent: Array | None
) -> tuple[dict[str, float | bool | None], dict[str, Array], NeckPlane | None]:
    """The measurements, the end points of those that are lengths, and the neck's plane.

    `solid` is the wall with its openings closed. `axis` is the neck's normal, or runs along a fusiform dilatation.
    `parent` holds the end points of the parent artery's diameter.
    """
    volume, centre = solid.solid
    area = float(wall.areas.sum())
    ends = {"max_diameter_mm": longest_chord(solid.points)}
    for along, key in enumerate(EXTENT_KEYS):
        ends[key] = np.array([centre, centre])
        ends[key][:, along] = solid.points[:, along].min(), solid.points[:, along].max()
    if axis is not None:
        ends["width_mm"] = widest_section(solid, axis, float(neck.centre @ axis) if neck else -np.inf)
    if parent is not None:
        ends["parent_diameter_mm"] = parent
    if neck:
        ends |= _neck_lengths(wall, neck)

    sizes = {key: length(pair) for key, pair in ends.items()}
    sizes["volume_mm3"], sizes["surface_mm2"] = volume, area
    sizes["undulation"] = max(1 - volume / ConvexHull(solid.points).volume, 0.0)
    values: dict[str, float | bool | None] = dict.fromkeys(MEASUREMENTS)
    if neck:
        sizes["non_sphericity"] = 1 - (18 * np.pi) ** (1 / 3) * volume ** (2 / 3) / area
    values |= {key: round(float(size), 3) for key, size in sizes.items()}
    values |= ratios(values)
    return values, ends, NeckPlane(neck.centre, neck.normal) if neck else None


def _neck_lengths(wall: Surface, neck: Opening) -> dict[str, Array]:
    offsets = wall.points - neck.centre
    heights = offsets @ neck.normal
    top = wall.points[heights.argmax()]
    widest = longest_chord(neck.rim)
    across = np.cross(widest[1] - widest[0], neck.normal)
    across *= neck.diameter / 2 / np.linalg.norm(across)
    return {
        "neck_max_mm": widest,
        "neck_mean_mm": np.array([neck.centre - across, neck.centre + across]),
        "height_mm": np.array([top - heights.max() * neck.normal, top]),
        "dome_distance_mm": np.array([neck.centre, wall.points[np.linalg.norm(offsets, axis=1).argmax()]]),
    }
