"""Each case's result set against its truth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..voxel_set import VoxelSet
from .matching import CaseScore, Lesion, score_case
from .overlap import dice, hausdorff_mm
from .results import ReportedMark, case_folders, read_outlines, read_result
from .truth import KnownCase, Truth


@dataclass(frozen=True, eq=False)
class LesionOutcome:
    lesion: Lesion
    mark: ReportedMark | None
    """The best-scoring mark that hit it."""
    dice: float | None = None
    hausdorff_mm: float | None = None


@dataclass(frozen=True, eq=False)
class ScoredCase:
    name: str
    patient: str
    status: str
    score: CaseScore
    outcomes: tuple[LesionOutcome, ...]
    false_marks: tuple[ReportedMark, ...]


def cases_to_score(truth: Truth, results: Sequence[Path]) -> tuple[dict[str, KnownCase], list[str]]:
    """The one list of cases that every results folder is scored on, and notes on names that only one side has."""
    analysed: set[str] = set()
    for folder in results:
        names = case_folders(folder).keys()
        if truth.cases and not names & truth.cases.keys():
            raise InputError(
                f"No case in {folder} is named in the truth (such as {min(names)!r} against {min(truth.cases)!r}); "
                "rename them to match, or use --normal if none has an aneurysm."
            )
        analysed |= names
    unlisted = sorted(analysed - truth.cases.keys())
    if truth.lists_every_case:
        return truth.cases, _note("Not scored, since the data set does not hold them", unlisted)
    notes = _note("Taken as normal, since the truth does not list them", unlisted) if truth.cases else []
    return dict(sorted((truth.cases | {name: KnownCase(name) for name in unlisted}).items())), notes


def _note(what: str, names: list[str]) -> list[str]:
    more = f" and {len(names) - 5} more" if len(names) > 5 else ""
    return [f"{what}: {', '.join(names[:5])}{more}."] if names else []


def score_results(results: Path, known: dict[str, KnownCase], low_confidence: bool = False) -> list[ScoredCase]:
    folders = case_folders(results)
    return [_scored(name, case, folders.get(name), low_confidence) for name, case in known.items()]


def _scored(name: str, known: KnownCase, folder: Path | None, low_confidence: bool) -> ScoredCase:
    result = read_result(folder, low_confidence)

    def against(marks: Sequence[ReportedMark], lesions: Sequence[Lesion]) -> CaseScore:
        positions, scores = [mark.position for mark in marks], [mark.score for mark in marks]
        return score_case(positions, scores, lesions, failed=result.status != "ok")

    counted = ~against(result.marks, known.lesions).false | against(result.marks, known.ignored).false
    marks = [mark for mark, counts in zip(result.marks, counted, strict=True) if counts]
    score = against(marks, known.lesions)
    hit_by = [[marks[row] for row in np.flatnonzero(column)] for column in score.hits.T]
    wanted = {mark.id for lesion, hits in zip(known.lesions, hit_by, strict=True) if lesion.voxels for mark in hits}
    outlines = read_outlines(folder, wanted) if folder and wanted else {}
    outcomes = tuple(_outcome(lesion, hits, outlines) for lesion, hits in zip(known.lesions, hit_by, strict=True))
    false_marks = tuple(marks[row] for row in np.flatnonzero(score.false))
    return ScoredCase(name, known.patient, result.status, score, outcomes, false_marks)


def _outcome(lesion: Lesion, hits: list[ReportedMark], outlines: dict[str, VoxelSet]) -> LesionOutcome:
    best = max(hits, key=lambda mark: mark.score, default=None)
    parts = [outlines[mark.id] for mark in hits if outlines.get(mark.id)]
    if not (lesion.voxels and parts):
        return LesionOutcome(lesion, best)
    outline = VoxelSet(parts[0].grid, reduce(np.union1d, [part.flat for part in parts]))
    known = lesion.voxels.on(outline.grid)
    if not known:
        return LesionOutcome(lesion, best)
    return LesionOutcome(lesion, best, dice(known, outline), hausdorff_mm(known, outline))
