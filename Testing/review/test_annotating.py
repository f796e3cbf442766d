from dataclasses import replace

import numpy as np
import pytest

from Testing.review.cases import (
    BASILAR,
    ICA,
    LOOSE,
    MCA,
    TISSUE,
    USUAL,
    ball,
    ids,
    phantom,
    scripted_analysis,
    scripted_case,
    signed,
)
from UIADetectionLib.errors import InputError
from UIADetectionLib.review.case import Case
from UIADetectionLib.review.sentences import case_summary, finding_sentence
from UIADetectionLib.vessels.arteries import Arteries
from UIADetectionLib.volume import Volume

CHANGES = {
    "verdict": lambda case: case.judge("A1", "accepted"),
    "note": lambda case: case.set_note("A1", "new"),
    "site": lambda case: case.set_site("A1", "ACom"),
    "miss": lambda case: case.add(BASILAR),
    "outline": lambda case: case.set_outline("A1", ball(MCA, 2.5)),
    "calliper": lambda case: case.set_calliper("A1", "max_diameter_mm", [MCA, MCA + 1]),
    "answer": lambda case: case.answer("A1", "age", 50),
    "slider": lambda case: case.tune(replace(USUAL, v_min=5), dragging=True),
    "detection": lambda case: case.redetect(scripted_analysis()),
    "undo": lambda case: case.undo(),
}
REFUSED = {
    "no reason": lambda case: case.judge("A1", "rejected"),
    "wrong reason": lambda case: case.judge("A1", "treated", "vein"),
    "needless reason": lambda case: case.judge("A1", "accepted", "coil"),
    "unknown verdict": lambda case: case.judge("A1", "maybe"),
    "unknown id": lambda case: case.set_note("A9", "x"),
    "unknown site": lambda case: case.set_site("A1", "knee"),
    "outside": lambda case: case.add((900, 0, 0)),
    "no point": lambda case: case.add((np.nan, 0, 0)),
    "other scan": lambda case: case.add(BASILAR, Volume.standard(np.ones((4, 4, 4)), np.eye(4))),
    "erased": lambda case: case.set_outline("A1", ball(TISSUE, 1)),
    "plane beyond the dome": lambda case: case.set_neck("A1", MCA + (0, 0, 90), (0, 0, 1)),
    "plane with no direction": lambda case: case.set_neck("A1", MCA, (0, 0, 0)),
    "not a length": lambda case: case.set_calliper("A1", "volume_mm3", [MCA, ICA]),
    "no length": lambda case: case.set_calliper("A1", "max_diameter_mm", [MCA, MCA]),
    "impossible age": lambda case: case.answer("A1", "age", 300),
    "deleting a detection": lambda case: case.remove("A1"),
    "signing early": lambda case: case.sign("A. Reader"),
}


def size(case, key="max_diameter_mm", id="A1"):
    return case.finding(id).sac.measurements[key]


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_withdraws_the_sign_off(change):
    case = signed(scripted_case())
    assert case.sign_off.reader == "A. Reader"
    CHANGES[change](case)
    assert case.sign_off is None


def test_repeating_what_is_already_so_keeps_the_sign_off():
    case = signed(scripted_case())
    case.judge("A1", "rejected", "loop")
    case.set_note("A1", "")
    case.answer("A1", "age", None)
    case.tune(case.sensitivity)
    assert case.sign_off


@pytest.mark.parametrize("attempt", REFUSED)
def test_a_refusal_changes_nothing(attempt):
    case = scripted_case()
    before = case.review
    with pytest.raises(InputError):
        REFUSED[attempt](case)
    assert case.review is before and not case.can_undo


def test_a_sign_off_does_not_cover_what_a_later_detection_finds():
    review = signed(scripted_case()).review
    assert Case(scripted_analysis(), review).sign_off
    assert Case(scripted_analysis({USUAL.e_out: [(BASILAR, 1.5, 0.9)]}), review).sign_off is None


def test_undo_goes_back_step_by_step_and_leaves_the_sliders():
    case = scripted_case()
    case.judge("A1", "treated", "coil")
    case.judge("A1", "accepted")
    case.tune(LOOSE)
    case.undo()
    assert case.annotation("A1").verdict_text == "treated (coil)" and case.sensitivity == LOOSE
    case.undo()
    assert not case.review.annotations and not case.can_undo and ids(case) == ["A3", "A2", "A1"]


def test_a_miss_is_measured_accepted_and_absorbs_a_later_cluster():
    case = scripted_case()
    added = case.add(BASILAR + 0.5, phantom().volume)
    assert added.id == "A3" and size(case, id="A3") == pytest.approx(5, abs=1.2)
    assert case.annotation("A3").verdict == "accepted"
    case.tune(LOOSE)
    assert sorted(ids(case)) == ["A1", "A2", "A3"]


def test_a_miss_outside_the_artery_mask_is_found_in_the_scan():
    analysis = scripted_analysis({USUAL.e_out: []})
    band, fill = analysis.arteries.band, analysis.arteries.fill
    lost = (np.linalg.norm(band.points - MCA, axis=1) < 4.5) & (band.points[:, 0] > 36.3)
    case = Case(replace(analysis, arteries=Arteries(band.subset(~lost), fill[~lost])))
    case.add(MCA + (1, 0, 0), phantom().volume)
    assert size(case) == pytest.approx(7, abs=1.2)
    neck, height = case.finding("A1").sac.neck, size(case, "height_mm")
    case.set_neck("A1", neck.centre + 2 * neck.normal, neck.normal)
    assert size(case, "height_mm") == pytest.approx(height - 2, abs=0.6)


def test_a_click_on_a_listed_finding_accepts_it():
    case = scripted_case()
    assert case.add(ICA).id == "A2"
    assert ids(case) == ["A1", "A2"] and case.annotation("A2").verdict == "accepted"


def test_a_click_where_there_is_no_sac_leaves_a_marker_that_can_be_deleted():
    case = scripted_case()
    marker = case.add(TISSUE)
    assert marker.sac is None and np.allclose(marker.position, TISSUE, atol=0.3)
    case.remove(marker.id)
    assert ids(case) == ["A1", "A2"]
    assert case.add(BASILAR).id == "A4"


def test_the_numbers_follow_the_neck_and_the_outline():
    case = scripted_case()
    neck, height, volume = case.finding("A1").sac.neck, size(case, "height_mm"), size(case, "volume_mm3")
    case.set_neck("A1", neck.centre + 2 * neck.normal, 5 * neck.normal)
    assert size(case, "height_mm") == pytest.approx(height - 2, abs=0.3) and size(case, "volume_mm3") < volume
    case.set_outline("A1", ball(MCA, 2))
    assert size(case) == pytest.approx(4, abs=0.7)
    assert ids(case) == ["A1", "A2"]


def test_a_neck_plane_cuts_the_readers_own_outline_and_can_be_moved_back():
    case = scripted_case()
    case.set_outline("A1", ball(MCA, 2.5))
    volumes = []
    for height in (-1.2, 0.8, -1.2):
        case.set_neck("A1", MCA + (height, 0, 0), (1, 0, 0))
        volumes.append(size(case, "volume_mm3"))
    assert volumes[1] < volumes[0] == volumes[2] < ball(MCA, 2.5).volume_mm3


def test_a_calliper_overrides_a_length_and_its_ratios_until_the_outline_changes():
    case = scripted_case()
    computed = size(case, "neck_max_mm")
    case.set_calliper("A1", "neck_max_mm", [(0, 0, 0), (0, 1.2, 1.6)])
    assert size(case, "neck_max_mm") == pytest.approx(2)
    assert size(case, "dome_to_neck") == pytest.approx(size(case, "width_mm") / 2, abs=0.01)
    assert size(case, "wide_neck") is False
    case.set_calliper("A1", "neck_max_mm", None)
    assert size(case, "neck_max_mm") == computed
    case.set_calliper("A1", "neck_max_mm", [MCA, ICA])
    case.set_outline("A1", ball(MCA, 3))
    assert not case.annotation("A1").callipers


def answered_case():
    case = scripted_case()
    for question, value in {"population": "Japan", "age": 71, "hypertension": True}.items():
        case.answer("A2", question, value)
    case.answer("A1", "earlier_haemorrhage", False)
    case.answer("A1", "irregular", False)
    return case


def test_scores_wait_for_the_site_and_follow_the_calliper():
    case = answered_case()
    assert all("site" in score.withheld for score in case.risk("A1"))
    case.set_site("A1", "left MCA")
    case.set_calliper("A1", "max_diameter_mm", [(0, 0, 0), (12, 0, 0)])
    assert [score.points for score in case.risk("A1")] == [3 + 1 + 1 + 6 + 2, 1 + 3 + 22 + 1 + 3]
    assert case.answers("A2").age == 71 and case.answers("A2").irregular is None


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda case: case.judge("A1", "treated", "clip"), "treated"),
        (lambda case: case.judge("A1", "rejected", "vein"), "rejected"),
        (lambda case: case.set_site("A1", "left infraclinoid ICA"), "extradural"),
    ],
)
def test_scores_are_withheld_where_they_do_not_apply(change, reason):
    case = answered_case()
    case.set_site("A1", "left MCA")
    change(case)
    assert all(score.points is None and reason in score.text for score in case.risk("A1"))


def test_sentences_say_only_what_was_decided():
    case = scripted_case()
    case.set_site("A1", "left MCA")
    case.set_calliper("A1", "max_diameter_mm", [(0, 0, 0), (0, 3, 4)])
    assert finding_sentence(case, "A1").startswith("Unreviewed candidate of the left MCA")
    case.judge("A1", "accepted")
    neck = size(case, "neck_max_mm")
    assert case_summary(case).splitlines() == [
        f"Saccular aneurysm of the left MCA: maximum diameter 5.0 mm (calliper), neck {neck:.1f} mm.",
        "1 candidate has not been reviewed.",
    ]
    case.judge("A1", "treated", "coil")
    assert finding_sentence(case, "A1") == "Coiled aneurysm of the left MCA."


def test_an_empty_list_does_not_read_as_no_aneurysm():
    case = Case(scripted_analysis({USUAL.e_out: []}))
    assert "does not rule out" in case_summary(case)
    with pytest.raises(InputError, match="name"):
        case.sign(" ")
    assert case_summary(signed(case)) == "The reader recorded no aneurysm."
