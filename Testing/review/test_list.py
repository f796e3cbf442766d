from dataclasses import replace

import numpy as np
import pytest

from Testing.review.cases import (
    BASILAR,
    ICA,
    LOOSE,
    MCA,
    TIGHT,
    USUAL,
    at,
    ball,
    ids,
    scripted_analysis,
    scripted_case,
)
from UIADetectionLib.errors import InputError
from UIADetectionLib.findings import Finding
from UIADetectionLib.review.case import Case
from UIADetectionLib.review.listing import detected_list, reviewed_list
from UIADetectionLib.review.record import Annotation, Review


def marked(centre, radius, score=0.5, tier="candidate", id=""):
    return Finding(id, ball(centre, radius), score, tier, ("morphometry",))


def test_ids_stay_with_their_places_as_ranks_change():
    case = scripted_case()
    for setting, expected in [(LOOSE, ["A3", "A2", "A1"]), (TIGHT, ["A2"]), (USUAL, ["A1", "A2"])] * 2:
        case.tune(setting)
        assert ids(case) == expected
        assert at(case.findings, ICA).id == "A2"


def test_a_drag_measures_and_saves_nothing_until_release():
    case, saves = scripted_case(), []
    case.on_change.append(lambda: saves.append(case.review))
    case.tune(LOOSE, dragging=True)
    assert case.finding("A3").sac is None and not saves
    case.tune(LOOSE)
    assert case.finding("A3").sac and saves[-1].sensitivity == LOOSE


def test_a_verdict_given_during_a_drag_freezes_the_measured_finding():
    case = scripted_case()
    case.tune(LOOSE, dragging=True)
    case.judge("A3", "accepted")
    assert case.annotation("A3").finding.sac


def test_a_reviewed_finding_neither_vanishes_nor_doubles_nor_changes():
    case = scripted_case()
    case.set_note("A1", "look again")
    before = case.finding("A1")
    for setting, expected in [(TIGHT, ["A1", "A2"]), (LOOSE, ["A3", "A2", "A1"])]:
        case.tune(setting)
        after = case.finding("A1")
        assert ids(case) == expected
        assert (after.score, after.sac.measurements) == (before.score, before.sac.measurements)
        assert case.annotation("A1").note == "look again"


def test_another_detection_keeps_ids_and_verdicts():
    case = scripted_case()
    case.judge("A1", "accepted")
    case.redetect(scripted_analysis({USUAL.e_out: [(BASILAR, 1.5, 0.99), (ICA, 2, 0.98), (MCA, 2.5, 0.6)]}))
    for findings in (case.findings, case.detected()):
        assert [at(findings, point).id for point in (MCA, ICA, BASILAR)] == ["A1", "A2", "A3"]
    assert (case.finding("A1").score, at(case.detected(), MCA).score) == (0.9, 0.6)
    assert [finding.id for finding in case.pending] == ["A3", "A2"]


def test_a_review_is_refused_on_another_scan():
    case = scripted_case()
    other = replace(scripted_analysis(), fingerprint="another")
    with pytest.raises(InputError, match="another scan"):
        Case(other, case.review)
    with pytest.raises(InputError, match="another scan"):
        case.redetect(other)
    assert case.analysis is not other


def test_the_second_tier_follows_the_first_whatever_its_scores():
    findings, _ = reviewed_list([marked(MCA, 2, 0.9, "low_confidence"), marked(ICA, 2, 0.1)], Review(""))
    assert [finding.tier for finding in findings] == ["candidate", "low_confidence"]


def test_judging_a_finding_leaves_a_touching_neighbour_listed():
    one, other = marked(MCA - (1.2, 0, 0), 1.6, id="A1"), marked(MCA + (1.2, 0, 0), 1.6)
    assert one.marked.overlaps(other.marked)
    _, review = reviewed_list([one, other], Review(""))
    findings, _ = reviewed_list([one, other], replace(review, annotations={"A1": Annotation(one, "accepted")}))
    assert [finding.id for finding in findings] == ["A1", "A2"]


def test_a_cluster_that_splits_and_joins_again_has_its_old_id():
    whole, halves = [marked(MCA, 3)], [marked(MCA + (side, 0, 0), 1) for side in (-1.8, 1.8)]
    review, seen = Review(""), []
    for found in (whole, halves, whole, halves):
        findings, review = reviewed_list(found, review)
        seen.append([at([finding], finding.position).id for finding in findings])
    assert seen == [["A1"], ["A1", "A2"]] * 2


def test_two_clusters_on_one_reviewed_finding_get_different_ids_in_the_detected_list():
    frozen = marked(MCA, 3, id="A1")
    _, review = reviewed_list([frozen], Review(""))
    halves = [marked(MCA + (side, 0, 0), 1) for side in (-1.8, 1.8)]
    findings, _ = detected_list(halves, replace(review, annotations={"A1": Annotation(frozen)}))
    assert [finding.id for finding in findings] == ["A1", "A2"]


@pytest.mark.parametrize("seed", range(3))
def test_random_play_never_loses_a_verdict_or_repeats_an_id(seed):
    case, random, judged = scripted_case(), np.random.default_rng(seed), {}
    for _ in range(25):
        case.tune([TIGHT, USUAL, LOOSE][random.integers(3)], dragging=bool(random.integers(2)))
        if random.random() < 0.15:
            id = str(random.choice(ids(case)))
            case.judge(id, "uncertain")
            judged.setdefault(id, case.finding(id).position)
        assert len(set(ids(case))) == len(case.findings) <= 3
        assert all(at(case.judged("uncertain"), position).id == id for id, position in judged.items())


def test_stepping_goes_round():
    case = scripted_case()
    assert [case.step(id).id for id in (None, "A1", "A2", "A9")] == ["A1", "A2", "A1", "A1"]
    assert case.step("A1", -1).id == "A2"
    assert Case(scripted_analysis({USUAL.e_out: []})).step(None) is None
