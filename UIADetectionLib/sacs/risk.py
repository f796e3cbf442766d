"""PHASES (Greving 2014) and ELAPSS (Backes 2017). The tables come from secondary sources that agree."""

from __future__ import annotations

import math
from bisect import bisect_right
from dataclasses import dataclass, field

from ..anatomy import sites
from ..errors import InputError
from ..findings import Sac

POPULATIONS = ("North America", "Europe", "China", "Japan", "Finland")
"""Europe is without Finland. PHASES has no figure for China."""
OLDEST_AGE = 120

QUESTIONS = {
    "site": "Site",
    "population": "Population",
    "age": "Age",
    "hypertension": "Hypertension",
    "earlier_haemorrhage": "Earlier subarachnoid haemorrhage",
    "irregular": "Irregular shape",
    "extradural": "Extradural",
    "treated": "Treated",
}

_PHASES_POPULATION = {"North America": 0, "Europe": 0, "Japan": 3, "Finland": 5}
_ELAPSS_POPULATION = {"North America": 0, "Europe": 0, "China": 0, "Japan": 1, "Finland": 7}
_SITE_POINTS = {  # PHASES, ELAPSS
    sites.INFRACLINOID_ICA: (0, 0),
    sites.SUPRACLINOID_ICA: (0, 0),
    sites.MCA: (2, 3),
    sites.ACA: (4, 0),
    sites.ACOM: (4, 0),
    sites.PCOM: (4, 5),
    sites.BASILAR_TIP: (4, 5),
    sites.OTHER_POSTERIOR: (4, 5),
}
_RUPTURE_PERCENT = (0.4, 0.4, 0.4, 0.7, 0.9, 1.3, 1.7, 2.4, 3.2, 4.3, 5.3, 7.2, 17.8)
_GROWTH_PERCENT = ((5.0, 8.4), (7.8, 13.0), (11.7, 19.3), (17.5, 28.1), (25.8, 39.9), (42.7, 60.8))


@dataclass(frozen=True)
class Answers:
    """What the reader confirms, by the keys of `QUESTIONS`. None is unanswered, which never counts as zero."""

    site: str | None = None
    """One of `anatomy.sites.SITES`."""
    population: str | None = None
    age: int | None = None
    hypertension: bool | None = None
    earlier_haemorrhage: bool | None = None
    irregular: bool | None = None
    extradural: bool | None = None
    """An infraclinoid carotid sac counts as extradural until this says otherwise."""
    treated: bool | None = None

    def __post_init__(self) -> None:
        if self.population not in (None, *POPULATIONS):
            raise InputError(f"The population must be one of {', '.join(POPULATIONS)}.")
        if self.age is not None and not 0 <= self.age <= OLDEST_AGE:
            raise InputError(f"The age must be from 0 to {OLDEST_AGE} years.")


@dataclass(frozen=True)
class Score:
    name: str
    points: int | None = None
    """None when the score is withheld."""
    risks_percent: dict[str, float] = field(default_factory=dict)
    """Such as {"5-year rupture": 0.9}."""
    factors: dict[str, int] = field(default_factory=dict)
    withheld: str | None = None
    """Why there is no score."""

    @property
    def text(self) -> str:
        if self.withheld:
            return f"{self.name} withheld: {self.withheld}"
        risks = ", ".join(f"{name} risk {percent:.1f}%" for name, percent in self.risks_percent.items())
        return f"{self.name} {self.points}: {risks}"


def phases(sac: Sac | None, answers: Answers) -> Score:
    """The five-year risk of rupture."""
    if reason := _reason_to_withhold(sac, answers, "hypertension"):
        return Score("PHASES", withheld=reason)
    if answers.population not in _PHASES_POPULATION:
        return Score("PHASES", withheld=f"it has no figure for {answers.population}")
    factors = {
        "population": _PHASES_POPULATION[answers.population],
        "hypertension": int(bool(answers.hypertension)),
        "age": int((answers.age or 0) >= 70),
        "size": (0, 3, 6, 10)[bisect_right((7, 10, 20), _size(sac))],
        "earlier_haemorrhage": int(bool(answers.earlier_haemorrhage)),
        "site": _SITE_POINTS[_artery(answers)][0],
    }
    points = sum(factors.values())
    return Score("PHASES", points, {"5-year rupture": _RUPTURE_PERCENT[min(points, 12)]}, factors)


def elapss(sac: Sac | None, answers: Answers) -> Score:
    """The three- and five-year risks of growth."""
    if reason := _reason_to_withhold(sac, answers, "irregular"):
        return Score("ELAPSS", withheld=reason)
    factors = {
        "earlier_haemorrhage": int(not answers.earlier_haemorrhage),
        "site": _SITE_POINTS[_artery(answers)][1],
        "age": max(math.ceil((int(answers.age or 0) - 60) / 5), 0),
        "population": _ELAPSS_POPULATION[answers.population or ""],
        "size": (0, 4, 10, 13, 22)[bisect_right((3, 5, 7, 10), _size(sac))],
        "irregular": 4 * bool(answers.irregular),
    }
    points = sum(factors.values())
    three, five = _GROWTH_PERCENT[min(points // 5, 5)]
    return Score("ELAPSS", points, {"3-year growth": three, "5-year growth": five}, factors)


def _size(sac: Sac | None) -> float:
    """As it is shown, so that a sac listed at 7.0 mm is scored as one."""
    return round(sac.measurements["max_diameter_mm"] or 0.0, 1) if sac else 0.0


def _artery(answers: Answers) -> str:
    return sites.artery_of(answers.site or "") or ""


def _reason_to_withhold(sac: Sac | None, answers: Answers, own_question: str) -> str | None:
    if sac is None:
        return "the sac is not measured"
    if sac.shape == "fusiform":
        return "it does not apply to a fusiform aneurysm"
    if answers.treated:
        return "it does not apply to a treated aneurysm"
    if answers.extradural or (answers.extradural is None and _artery(answers) == sites.INFRACLINOID_ICA):
        return "it does not apply to an extradural aneurysm"
    missing = [] if _artery(answers) else ["site"]
    missing += [
        key for key in ("population", "age", own_question, "earlier_haemorrhage") if getattr(answers, key) is None
    ]
    return f"not answered: {', '.join(QUESTIONS[key].lower() for key in missing)}" if missing else None
