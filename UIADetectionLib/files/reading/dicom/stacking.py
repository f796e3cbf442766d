"""Orders slices and finds their geometry, from their positions alone.

SpacingBetweenSlices, SliceThickness, GantryDetectorTilt, instance numbers and file names are all wrong in some scans.
"""

from __future__ import annotations

import numpy as np

from ....errors import InputError
from ....volume import Array
from ..limits import NO_ORIENTATION, NO_SPACING
from ..stored_voxels import lps_affine
from .frames import Frame

SAME_PLACE_MM = 0.02
# How far a slice may lie from its place in an even stack, as a share of the step.
POSITION_TOLERANCE = 0.2


def stacked(frames: list[Frame]) -> tuple[list[Frame], Array, tuple[str, ...]]:
    """The slices in order, their affine (sheared if the gantry was tilted), and warnings."""
    spacings = _known([frame.pixel_spacing for frame in frames], NO_SPACING)
    positions = _known(
        [frame.position for frame in frames],
        "The DICOM header gives no slice positions, so the slice spacing would be a guess.",
    )
    directions = _known([frame.orientation for frame in frames], NO_ORIENTATION)[0].reshape(2, 3)
    if not (spacings > 0).all():
        raise InputError(NO_SPACING)
    if not np.allclose(spacings, spacings[0], rtol=1e-3):
        raise InputError("The slices differ in pixel spacing, so they do not form one volume.")
    if not np.allclose(directions @ directions.T, np.eye(2), atol=0.01):
        raise InputError(NO_ORIENTATION)
    heights = positions @ np.cross(*directions)
    order = np.argsort(heights, kind="stable")
    order = order[np.diff(heights[order], prepend=-np.inf) > SAME_PLACE_MM]
    if len(order) == 1:
        raise InputError("The DICOM header gives all slices one position, so the slice spacing would be a guess.")
    repeated = len(frames) - len(order)
    if repeated > 0.25 * len(frames):
        raise InputError("The series has several images at each position and does not say how they differ.")
    step = _even_step(positions[order], heights[order])
    affine = lps_affine(np.vstack([directions * spacings[0, ::-1, None], step]), positions[order[0]])
    warning = f"{repeated} of the slices repeat the position of another and were left out."
    return [frames[row] for row in order], affine, (warning,) if repeated else ()


def _known(values: list[Array | None], refusal: str) -> Array:
    if any(value is None for value in values):
        raise InputError(refusal)
    return np.array(values)


def _even_step(positions: Array, heights: Array) -> Array:
    gaps = np.diff(heights)
    usual = np.quantile(gaps, 0.5, method="lower")
    step = (positions[-1] - positions[0]) / len(gaps)
    if gaps.max() > 1.5 * usual:
        missing = int(np.maximum(np.rint(gaps / usual) - 1, 0).sum())
        raise InputError(
            f"Slices are missing (about {missing}): they lie {usual:.3g} mm apart, "
            f"but there is a gap of {gaps.max():.3g} mm after slice {gaps.argmax() + 1}."
        )
    drift = positions - positions[0] - np.arange(len(positions))[:, None] * step
    if np.linalg.norm(drift, axis=1).max() > POSITION_TOLERANCE * usual:
        raise InputError(
            f"The slices are unevenly spaced or shifted ({gaps.min():.3g} to {gaps.max():.3g} mm apart), "
            "so some may be missing and they do not form one volume."
        )
    return np.asarray(step)
