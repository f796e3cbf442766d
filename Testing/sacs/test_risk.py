from dataclasses import replace

import pytest

from UIADetectionLib.errors import InputError
from UIADetectionLib.findings import Sac
from UIADetectionLib.sacs.risk import Answers, elapss, phases

LOWEST = Answers("left supraclinoid ICA", "Europe", 40, hypertension=False, earlier_haemorrhage=False, irregular=False)


def sac(size, shape="saccular"):
    return Sac(None, None, shape, None, {"max_diameter_mm": size})


@pytest.mark.parametrize(
    ("size", "rupture", "growth"),
    [(2.9, 0, 1), (3, 0, 5), (4.9, 0, 5), (5, 0, 11), (6.94, 0, 11), (6.96, 3, 14), (10, 6, 23), (20, 10, 23)],
)
def test_size(size, rupture, growth):
    assert (phases(sac(size), LOWEST).points, elapss(sac(size), LOWEST).points) == (rupture, growth)


@pytest.mark.parametrize(
    ("answer", "rupture", "growth"),
    [
        ({"age": 60}, 0, 1),
        ({"age": 61}, 0, 2),
        ({"age": 69}, 0, 3),
        ({"age": 70}, 1, 3),
        ({"age": 71}, 1, 4),
        ({"population": "Japan"}, 3, 2),
        ({"population": "Finland"}, 5, 8),
        ({"population": "China"}, None, 1),
        ({"hypertension": True}, 1, 1),
        ({"earlier_haemorrhage": True}, 1, 0),
        ({"irregular": True}, 0, 5),
        ({"site": "right MCA"}, 2, 4),
        ({"site": "ACom"}, 4, 1),
        ({"site": "left PCom"}, 4, 6),
        ({"site": "basilar tip"}, 4, 6),
        ({"site": "left infraclinoid ICA", "extradural": False}, 0, 1),
        ({"hypertension": None}, None, 1),
        ({"irregular": None}, 0, None),
    ],
)
def test_factors(answer, rupture, growth):
    answers = replace(LOWEST, **answer)
    assert (phases(sac(2), answers).points, elapss(sac(2), answers).points) == (rupture, growth)


def test_risks():
    answers = replace(LOWEST, site="left MCA", hypertension=True)
    assert phases(sac(8), answers).text == "PHASES 6: 5-year rupture risk 1.7%"
    assert elapss(sac(8), answers).risks_percent == {"3-year growth": 17.5, "5-year growth": 28.1}
    assert phases(sac(25), answers).risks_percent == {"5-year rupture": 17.8}


@pytest.mark.parametrize(
    ("lesion", "answer", "reason"),
    [
        (None, {}, "not measured"),
        (sac(5, "fusiform"), {}, "fusiform"),
        (sac(5), {"treated": True}, "treated"),
        (sac(5), {"extradural": True}, "extradural"),
        (sac(5), {"site": "right infraclinoid ICA"}, "extradural"),
        (sac(5), {"site": "undetermined", "age": None}, "not answered: site, age"),
    ],
)
def test_withheld(lesion, answer, reason):
    for score in (phases(lesion, replace(LOWEST, **answer)), elapss(lesion, replace(LOWEST, **answer))):
        assert (score.points, score.risks_percent) == (None, {})
        assert reason in score.text


@pytest.mark.parametrize("answer", [{"age": -1}, {"age": 300}, {"population": "Mars"}])
def test_impossible_answers_are_refused(answer):
    with pytest.raises(InputError):
        Answers(**answer)
