"""Cases on the phantom whose clusters are scripted, so that tests do not move when the detector is tuned."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from UIADetectionLib.findings import Mark
from UIADetectionLib.measured_marks import MeasuredMarks
from UIADetectionLib.parameters import Parameters, Sensitivity
from UIADetectionLib.pipeline import analyse
from UIADetectionLib.review.case import Case
from UIADetectionLib.simulation.phantom import head_phantom

MCA, ICA, BASILAR = np.array([39.0, -8.6, 3.6]), np.array([-15.1, -9.6, -4.4]), np.array([0.0, 8.8, 5.4])
TISSUE = np.array([-30.0, 50, -20])
TIGHT, USUAL, LOOSE = (Sensitivity(e_out=e_out) for e_out in (99.5, 96, 80))
AWKWARD = '=1+1 <b>动脉瘤</b> "Über", ش\nsecond line'


@cache
def phantom():
    return head_phantom()


@cache
def _analysis():
    return analyse(phantom().volume, Parameters().changed(method="morphometry", e_out=USUAL.e_out))


def real_analysis():
    return replace(_analysis(), measured=MeasuredMarks())


def ball(centre, radius):
    mask = _analysis().arteries.mask
    return mask.subset(np.linalg.norm(mask.points - centre, axis=1) <= radius)


@dataclass
class ScriptedResiduals:
    script: dict

    def clusters(self, sensitivity):
        return [Mark(ball(at, radius), score, "morphometry") for at, radius, score in self.script[sensitivity.e_out]]


SCRIPT = {
    TIGHT.e_out: [(ICA + 0.4, 0.8, 0.6)],
    USUAL.e_out: [(MCA, 2, 0.9), (ICA, 1.5, 0.7)],
    LOOSE.e_out: [(BASILAR, 1.5, 0.99), (ICA, 2.5, 0.95), (MCA + 0.5, 3, 0.8)],
}


def scripted_analysis(script=SCRIPT):
    return replace(real_analysis(), residuals=ScriptedResiduals(script))


def scripted_case():
    """A1 is on the left MCA and A2 on the right carotid. The basilar tip shows only at `LOOSE`."""
    return Case(scripted_analysis())


def ids(case):
    return [finding.id for finding in case.findings]


def at(findings, point):
    (finding,) = (each for each in findings if np.linalg.norm(each.position - point) < 2)
    return finding


def signed(case, reader="A. Reader"):
    for finding in case.pending:
        case.judge(finding.id, "rejected", "loop")
    case.sign(reader)
    return case
