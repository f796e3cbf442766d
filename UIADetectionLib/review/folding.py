"""Telling which of a detector's findings are reviewed ones over again."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..findings import Finding
from ..volume import Array
from ..voxel_set import VoxelSet

# Merely touching is not enough, or judging one of two neighbouring sacs would take the other off the list.
OVERLAP = 0.25


def folded(found: Sequence[Finding], frozen: Sequence[Finding]) -> list[str | None]:
    """For each finding, the id of the frozen one that it folds into, or None."""
    if not (found and frozen):
        return [None] * len(found)
    boxes, frozen_boxes = (np.array([_bounds(each) for each in group]) for group in (found, frozen))
    meeting = (boxes[:, None, 0] <= frozen_boxes[:, 1]) & (boxes[:, None, 1] >= frozen_boxes[:, 0])
    return [
        next(
            (frozen[row].id for row in np.flatnonzero(rows.all(axis=1)).tolist() if _is_same(finding, frozen[row])),
            None,
        )
        for finding, rows in zip(found, meeting, strict=True)
    ]


def _is_same(finding: Finding, frozen: Finding) -> bool:
    points = finding.marked.points
    if (frozen.marked.holds(points) | frozen.outline.holds(points)).mean() > 0.5:
        return True
    # A cluster that has grown over the frozen finding may have been isolated as another sac, which must stay listed.
    return max(_overlap(finding.outline, region) for region in (frozen.outline, frozen.marked)) >= OVERLAP


def _overlap(one: VoxelSet, other: VoxelSet) -> float:
    smaller, larger = sorted((one, other), key=lambda region: region.volume_mm3)
    return float(larger.holds(smaller.points).mean())


def _bounds(finding: Finding) -> Array:
    points = np.vstack([finding.marked.points, finding.outline.points]).T.copy()
    return np.array([points.min(axis=1), points.max(axis=1)]) + [[-0.5], [0.5]]
