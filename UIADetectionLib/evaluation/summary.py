"""All the figures of one results folder, and the tests between two, as plain values ready for JSON."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import stats

from ..volume import Array
from .cases import LesionOutcome, ScoredCase
from .intervals import Estimate, bootstrapped, rate, share
from .matching import froc, sensitivity_at, totals
from .strata import SITE_GROUPS, SIZE_GROUPS, site_group, size_group

FORMAT_VERSION = 1
FALSE_MARK_ALLOWANCES = (0.125, 0.25, 0.5, 1, 2, 4)
OVERLAPS = ("dice", "hausdorff_mm")
Outcomes = list[tuple[ScoredCase, LesionOutcome]]


def summarise(cases: Sequence[ScoredCase]) -> dict[str, Any]:
    scores, patients = [case.score for case in cases], [case.patient for case in cases]
    found = np.array([score.found.sum() for score in scores])
    false = np.array([score.false.sum() for score in scores])
    outcomes = _outcomes(cases)
    return {
        "counts": {"patients": len(set(patients)), **vars(totals(scores))},
        "failed_cases": [case.name for case in cases if case.status == "failed"],
        "missing_cases": [case.name for case in cases if case.status == "missing"],
        **_lesion_figures(outcomes),
        "false_marks_per_case": rate(false, patients),
        "positive_predictive_value": share(found, found + false, patients),
        "normals_unmarked": share(
            [score.is_unmarked_normal for score in scores], [score.is_normal for score in scores], patients
        ),
        "volume_spearman": _volume_correlation(outcomes),
        "by_size": _by_group(outcomes, SIZE_GROUPS, lambda outcome: size_group(outcome.lesion.size_mm)),
        "by_site": _by_group(outcomes, SITE_GROUPS, lambda outcome: site_group(outcome.lesion.site)),
        "froc": _froc(cases) if outcomes else None,
        "lesions": [_lesion_row(case, outcome) for case, outcome in outcomes],
        "false_marks": [
            {"case": case.name, "id": mark.id, "position_lps_mm": mark.position.tolist(), "score": mark.score}
            | {"site": mark.site}
            for case in cases
            for mark in case.false_marks
        ],
    }


def compare(first: Sequence[ScoredCase], second: Sequence[ScoredCase]) -> dict[str, Any]:
    """Paired tests between two results on the same cases."""
    pairs = [(one, other) for (_, one), (_, other) in zip(_outcomes(first), _outcomes(second), strict=True)]
    both = list(zip(first, second, strict=True))
    tests = {
        "lesions_found": _mcnemar([(one.mark is not None, other.mark is not None) for one, other in pairs]),
        "normals_unmarked": _mcnemar(
            [(a.score.is_unmarked_normal, b.score.is_unmarked_normal) for a, b in both if a.score.is_normal]
        ),
        # A failed case has no marks, which must not count in its favour.
        "false_marks_per_case": _wilcoxon(
            [(len(a.false_marks), len(b.false_marks)) for a, b in both if a.status == b.status == "ok"]
        ),
    }
    return tests | {key: _wilcoxon([(getattr(a, key), getattr(b, key)) for a, b in pairs]) for key in OVERLAPS}


def _outcomes(cases: Sequence[ScoredCase]) -> Outcomes:
    return [(case, outcome) for case in cases for outcome in case.outcomes]


def _lesion_figures(outcomes: Outcomes) -> dict[str, Estimate]:
    found = [outcome.mark is not None for _, outcome in outcomes]
    figures = {"sensitivity": share(found, np.ones(len(found)), [case.patient for case, _ in outcomes])}
    for key in OVERLAPS:
        known = [(case, outcome) for case, outcome in outcomes if getattr(outcome, key) is not None]
        values = [getattr(outcome, key) for _, outcome in known]
        figures[key] = bootstrapped(np.mean, values, [case.patient for case, _ in known])
    return figures


def _by_group(outcomes: Outcomes, groups: Sequence[str], group_of: Callable[[LesionOutcome], str]) -> dict[str, Any]:
    members = {group: [pair for pair in outcomes if group_of(pair[1]) == group] for group in groups}
    return {group: _lesion_figures(pairs) for group, pairs in members.items() if pairs}


def _volume_correlation(outcomes: Outcomes) -> Estimate:
    volumes, patients = [], []
    for case, outcome in outcomes:
        if outcome.mark and outcome.mark.volume_mm3 and outcome.lesion.volume_mm3:
            volumes.append((outcome.lesion.volume_mm3, outcome.mark.volume_mm3))
            patients.append(case.patient)
    return bootstrapped(_spearman, volumes, patients)


def _spearman(pairs: Array) -> float:
    if len(pairs) < 3 or not np.ptp(pairs, axis=0).all():
        return np.nan
    return float(np.corrcoef(stats.rankdata(pairs, axis=0).T)[0, 1])


def _froc(cases: Sequence[ScoredCase]) -> dict[str, Any]:
    curve = froc([case.score for case in cases])
    at = {str(allowance): sensitivity_at(curve, allowance) for allowance in FALSE_MARK_ALLOWANCES}
    return {name: values.tolist() for name, values in vars(curve).items()} | {"sensitivity_at": at}


def _lesion_row(case: ScoredCase, outcome: LesionOutcome) -> dict[str, Any]:
    lesion, mark = outcome.lesion, outcome.mark
    return {
        "case": case.name,
        "lesion": lesion.name,
        "size_mm": lesion.size_mm,
        "site": lesion.site,
        "found_as": mark.id if mark else None,
        "score": mark.score if mark else None,
        "reported_site": mark.site if mark else None,
        **{key: getattr(outcome, key) for key in OVERLAPS},
    }


def _mcnemar(pairs: list[tuple[bool, bool]]) -> dict[str, Any]:
    """The exact test, since discordant pairs are usually few."""
    first, second = pairs.count((True, False)), pairs.count((False, True))
    p = float(stats.binomtest(first, first + second).pvalue) if first + second else 1.0
    return {"test": "McNemar", "n": len(pairs), "only_first": first, "only_second": second, "p": p if pairs else None}


def _wilcoxon(pairs: Sequence[tuple[float | None, float | None]]) -> dict[str, Any]:
    differences = np.array([first - second for first, second in pairs if first is not None and second is not None])
    if not len(differences):
        return {"test": "Wilcoxon", "n": 0, "mean_difference": None, "p": None}
    p = float(stats.wilcoxon(differences[differences != 0]).pvalue) if differences.any() else 1.0
    return {"test": "Wilcoxon", "n": len(differences), "mean_difference": float(differences.mean()), "p": p}
