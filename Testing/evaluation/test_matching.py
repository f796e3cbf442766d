import numpy as np
import pytest

from UIADetectionLib.evaluation.intervals import bootstrapped, rate, share
from UIADetectionLib.evaluation.matching import Lesion, froc, score_case, sensitivity_at, totals
from UIADetectionLib.evaluation.strata import site_group, size_group

LESIONS = [Lesion(np.zeros(3), 3.0), Lesion(np.array([20.0, 0, 0]), 2.0)]


def test_a_mark_hits_within_the_radius_and_a_second_one_is_not_false():
    score = score_case([[3, 0, 0], [0, 1, 0], [22.1, 0, 0]], [0.9, 0.4, 0.8], LESIONS)
    assert score.found.tolist() == [True, False]
    assert score.false.tolist() == [False, False, True]
    assert score.lesion_scores.tolist() == [0.9, -np.inf]


def test_failed_cases_miss_their_lesions_and_are_not_clean():
    counts = totals([score_case([], [], LESIONS, True), score_case([], [], [], True), score_case([], [], [])])
    assert (counts.cases, counts.sensitivity, counts.unmarked_share) == (3, 0, 0.5)


def test_froc_steps_through_the_scores_and_keeps_ties_together():
    cases = [score_case([[0, 0, 0], [20, 0, 0]], [0.9, 0.5], LESIONS), score_case(np.ones((2, 3)), [0.5, 0.7], [])]
    curve = froc(cases)
    assert curve.thresholds.tolist() == [0.9, 0.7, 0.5]
    assert curve.sensitivity.tolist() == [0.5, 0.5, 1]
    assert curve.false_marks_per_case.tolist() == [0, 0.5, 1]
    assert sensitivity_at(curve, 0.9) == 0.5
    assert totals(cases, threshold=0.7).false_marks == 1


def test_independent_patients_give_the_textbook_intervals():
    patients = list("abcdefghij")
    assert share([1] * 8 + [0] * 2, [1] * 10, patients)["ci95"] == pytest.approx([0.4902, 0.9433], abs=1e-4)
    assert share([1] * 10, [1] * 10, patients)["ci95"] == pytest.approx([0.7225, 1], abs=1e-4)
    assert rate([0] * 10, patients)["ci95"] == pytest.approx([0, 0.3689], abs=1e-4)
    assert rate([1] * 5 + [0] * 5, patients)["ci95"] == pytest.approx([0.1623, 1.1668], abs=1e-4)


def test_repeating_a_patient_does_not_narrow_an_interval():
    patients, found, false = list("abcdefghij"), [1] * 8 + [0] * 2, [4, 3] + [0] * 8
    assert share(found * 3, [1] * 30, patients * 3)["ci95"] == pytest.approx(share(found, [1] * 10, patients)["ci95"])
    assert rate(false * 3, patients * 3)["ci95"] == pytest.approx(rate(false, patients)["ci95"])
    assert bootstrapped(np.mean, false * 3, patients * 3)["ci95"] == bootstrapped(np.mean, false, patients)["ci95"]


def test_the_interval_covers_the_truth_when_lesions_share_a_fate():
    random = np.random.default_rng(1)
    covered = []
    for _ in range(400):
        lesions = random.integers(1, 5, 40)
        low, high = share(lesions * (random.random(40) < 0.8), lesions, list(map(str, range(40))))["ci95"]
        covered.append(low <= 0.8 <= high)
    assert 0.92 <= np.mean(covered) <= 0.985


def test_groups():
    assert [size_group(size) for size in (3, 3.1, 7, 7.1)] == ["up to 3 mm", *["over 3 to 7 mm"] * 2, "over 7 mm"]
    sites = {"left PCom": "posterior", "BAS": "posterior", "R-PICA": "posterior", "ACom": "anterior", "L_M1": "MCA"}
    sites |= {"right infraclinoid ICA": "ICA", "undetermined": "other", None: "not given"}
    assert {site: site_group(site) for site in sites} == sites
