"""The ADAM challenge's hit rule, over plain marks and lesions. Needs numpy only.

scores = [score_case(positions, confidences, lesions) for ... in cases]
totals(scores, threshold=0.5).sensitivity
sensitivity_at(froc(scores), false_marks_per_case=0.3)
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..volume import Array
from ..voxel_set import VoxelSet

LARGEST_RADIUS_MM = 60
"""Of any aneurysm. Truth with a larger one is in other units, or labels something else."""


@dataclass(frozen=True, eq=False)
class Lesion:
    """A known aneurysm."""

    centre: Array
    """Centre of mass, LPS."""
    radius_mm: float
    """From the centre to the farthest part: a mark within this distance hits."""
    max_diameter_mm: float | None = None
    volume_mm3: float | None = None
    site: str | None = None
    voxels: VoxelSet | None = None
    name: str = "1"

    @property
    def size_mm(self) -> float:
        return self.max_diameter_mm or 2 * self.radius_mm


@dataclass(frozen=True, eq=False)
class CaseScore:
    """Which marks of one case hit which of its lesions."""

    hits: Array
    """Marks x lesions, boolean."""
    scores: Array
    """Of the marks."""
    failed: bool = False

    @property
    def lesion_scores(self) -> Array:
        """The best score that hit each lesion, or minus infinity."""
        return np.asarray(np.where(self.hits, self.scores[:, None], -np.inf).max(axis=0, initial=-np.inf))

    @property
    def found(self) -> Array:
        return np.asarray(self.hits.any(axis=0))

    @property
    def false(self) -> Array:
        """Which marks hit nothing. A second mark on a lesion is not false."""
        return ~np.asarray(self.hits.any(axis=1))

    @property
    def is_normal(self) -> bool:
        return self.hits.shape[1] == 0

    @property
    def is_unmarked_normal(self) -> bool:
        return self.is_normal and not self.failed and not len(self.scores)

    def above(self, threshold: float) -> CaseScore:
        kept = self.scores >= threshold
        return CaseScore(self.hits[kept], self.scores[kept], self.failed)


def score_case(positions: ArrayLike, scores: ArrayLike, lesions: Sequence[Lesion], failed: bool = False) -> CaseScore:
    """Match N x 3 LPS marks to lesions. A failed case has no marks: its lesions are missed, and it is not clean."""
    centres = np.reshape([lesion.centre for lesion in lesions], (1, -1, 3))
    distances = np.linalg.norm(np.asarray(positions, float).reshape(-1, 1, 3) - centres, axis=2)
    return CaseScore(distances <= [lesion.radius_mm for lesion in lesions], np.asarray(scores, float), failed)


@dataclass(frozen=True)
class Totals:
    """Counts over cases. A share with nothing to divide by is NaN."""

    cases: int
    lesions: int
    found: int
    false_marks: int
    normals: int
    unmarked_normals: int

    @property
    def sensitivity(self) -> float:
        return self.found / self.lesions if self.lesions else np.nan

    @property
    def false_marks_per_case(self) -> float:
        return self.false_marks / self.cases if self.cases else np.nan

    @property
    def unmarked_share(self) -> float:
        return self.unmarked_normals / self.normals if self.normals else np.nan


def totals(cases: Sequence[CaseScore], threshold: float = -np.inf) -> Totals:
    """Count the marks that score `threshold` or more."""
    cases = [case.above(threshold) for case in cases]
    return Totals(
        cases=len(cases),
        lesions=sum(len(case.found) for case in cases),
        found=sum(int(case.found.sum()) for case in cases),
        false_marks=sum(int(case.false.sum()) for case in cases),
        normals=sum(case.is_normal for case in cases),
        unmarked_normals=sum(case.is_unmarked_normal for case in cases),
    )


@dataclass(frozen=True, eq=False)
class Froc:
    """One operating point for each distinct score, strictest first."""

    thresholds: Array
    sensitivity: Array
    false_marks_per_case: Array


def froc(cases: Sequence[CaseScore]) -> Froc:
    lesion_scores = np.sort(np.concatenate([case.lesion_scores for case in cases]))
    false_scores = np.sort(np.concatenate([case.scores[case.false] for case in cases]))
    thresholds = np.unique(np.concatenate([lesion_scores[np.isfinite(lesion_scores)], false_scores]))[::-1]
    found, false = (len(scores) - np.searchsorted(scores, thresholds) for scores in (lesion_scores, false_scores))
    return Froc(thresholds, found / (len(lesion_scores) or np.nan), false / len(cases))


def sensitivity_at(curve: Froc, false_marks_per_case: float) -> float:
    """The best sensitivity that some threshold reaches within the allowance. Never interpolated."""
    return float(curve.sensitivity[curve.false_marks_per_case <= false_marks_per_case].max(initial=0))
