"""Five-fold cross-validation by patient, as published: about 68% train, 12% validate and 20% test."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import logit
from torch import Tensor

from ..analysis import Analysis
from ..errors import InputError
from ..evaluation.matching import CaseScore, score_case, totals
from ..files.results import Source, write_failure, write_results
from ..pipeline import analyse
from ..volume import Volume
from .corpus import TrainingCase
from .preparation import LabelledScan
from .run import train
from .trainer import Plan

FOLDS = 5
PUBLISHED_VOLUME_LIMITS = (0.0, 5.0, 6.0, 7.0)
_VALIDATION_SHARE = 0.12
_THRESHOLDS = sorted(np.linspace(0.05, 0.95, 19), key=lambda threshold: abs(threshold - 0.5))


def split_patients(patients: set[str], seed: int) -> list[tuple[set[str], set[str]]]:
    """The validation and the test patients of each fold."""
    if len(patients) < FOLDS:
        raise InputError(f"Cross-validation needs at least {FOLDS} patients.")
    order = np.random.default_rng(seed).permutation(sorted(patients))
    parts = [part.tolist() for part in np.array_split(order, FOLDS)]
    validating = max(round(_VALIDATION_SHARE * len(patients)), 1)
    return [(set(parts[fold - 1][:validating]), set(parts[fold])) for fold in range(FOLDS)]


def cross_validate(
    scans: Sequence[LabelledScan], cases: Sequence[TrainingCase], plan: Plan, start: dict[str, Tensor] | None, out: Path
) -> dict[float, list[CaseScore]]:
    """Write each case's results, from the fold that never saw it, and score them at each published volume limit."""
    scores: dict[float, list[CaseScore]] = {limit: [] for limit in PUBLISHED_VOLUME_LIMITS}
    for fold, (validation, test) in enumerate(split_patients({scan.known.patient for scan in scans}, plan.seed), 1):
        fitted = [case for case in cases if case.patient not in validation | test]
        folder = out / f"fold-{fold}"
        model = train(fitted, plan, start, folder)
        trials = [_scored(scan, _analysed(scan, model)[1], 0, 0) for scan in scans if scan.known.patient in validation]
        best = max(_THRESHOLDS, key=lambda level: (counts := totals(trials, level)).found - counts.false_marks)
        model = train(fitted, plan, start, folder, float(logit(best)))

        for scan in (scan for scan in scans if scan.known.patient in test):
            results = out / "results" / scan.folder.resolve().name / scan.name
            try:
                volume, analysis = _analysed(scan, model)
            except InputError as error:
                write_failure(results, str(error))
                for limit in scores:
                    scores[limit].append(score_case([], [], scan.known.lesions, failed=True))
            else:
                write_results(results, volume, analysis, {}, source=Source(scan.image))
                for limit in scores:
                    scores[limit].append(_scored(scan, analysis, limit, analysis.parameters.sensitivity.min_confidence))
    return scores


def _analysed(scan: LabelledScan, model: Path) -> tuple[Volume, Analysis]:
    volume = scan.read()
    return volume, analyse(volume, scan.parameters.changed(method="network", model=str(model)))


def _scored(scan: LabelledScan, analysis: Analysis, volume_limit: float, confidence: float) -> CaseScore:
    sensitivity = analysis.parameters.changed(network_v_min=volume_limit, min_confidence=confidence).sensitivity
    found = [finding for finding in analysis.candidates(sensitivity) if finding.tier == "candidate"]
    return score_case([each.position for each in found], [each.score for each in found], scan.known.lesions)
