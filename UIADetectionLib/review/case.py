"""One scan under review: every decision that the panel shows, with no Qt and no MRML. Points are LPS mm."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..analysis import Analysis
from ..anatomy.sites import SITES
from ..errors import InputError
from ..findings import UNDETERMINED, Finding, NeckPlane
from ..parameters import Sensitivity
from ..sacs.risk import Answers, Score, elapss, phases
from ..volume import Volume
from ..voxel_set import VoxelSet
from . import edits
from .listing import detected_list, reviewed_list
from .places import new_place
from .record import ANEURYSM_QUESTIONS, PATIENT_QUESTIONS, REASONS, Annotation, Review, SignOff, Verdict


class Case:
    """An analysis and its review.

    Read `findings`, `annotation(id)`, `sensitivity`, `pending` and `sign_off`; change them through the methods. A
    method that refuses raises InputError and changes nothing. Any annotation freezes its finding, so that sliders and
    later detections leave it alone, and any change withdraws the sign-off.
    """

    findings: list[Finding]
    """Candidates, then the low-confidence tier, each by falling score, with the reader's corrections applied."""

    def __init__(self, analysis: Analysis, review: Review | None = None) -> None:
        self.review = review or Review(analysis.fingerprint)
        self.on_change: list[Callable[[], None]] = []
        """Called after every change that is worth saving, which a step of a drag is not."""
        self._history: list[Review] = []
        self._attach(analysis)

    @property
    def sensitivity(self) -> Sensitivity:
        return self.review.sensitivity or self.analysis.parameters.sensitivity

    @property
    def pending(self) -> list[Finding]:
        """The first-tier findings that still need a verdict."""
        return [each for each in self.judged(None) if each.tier == "candidate"]

    @property
    def sign_off(self) -> SignOff | None:
        """None until signed, and again once a later detection has brought a candidate that nobody has judged."""
        return None if self.pending else self.review.sign_off

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    def finding(self, id: str) -> Finding:
        for finding in self.findings:
            if finding.id == id:
                return finding
        raise InputError(f"{id} is not in the list of findings.")

    def annotation(self, id: str) -> Annotation:
        """What the reader has said of a finding; blank if nothing."""
        return self.review.annotations.get(id) or Annotation(self.finding(id))

    def judged(self, verdict: Verdict | None) -> list[Finding]:
        verdicts = {id: annotation.verdict for id, annotation in self.review.annotations.items()}
        return [finding for finding in self.findings if verdicts.get(finding.id) == verdict]

    def step(self, id: str | None, by: int = 1) -> Finding | None:
        """The finding after (or, with -1, before) `id`, going round; the first if `id` is not listed."""
        ids = [finding.id for finding in self.findings]
        return self.findings[(ids.index(id) + by) % len(ids) if id in ids else 0] if ids else None

    def detected(self) -> list[Finding]:
        """What the detection reported at its own settings, untouched by the reader but under this case's ids."""
        return self._detected

    def check_scan(self, volume: Volume) -> None:
        if volume.fingerprint != self.review.fingerprint:
            raise InputError("This scan is not the one that was analysed: its voxels or its geometry differ.")

    def tune(self, sensitivity: Sensitivity, *, dragging: bool = False) -> None:
        """List the findings for other settings. While `dragging`, new ones are not measured and nothing is saved."""
        if sensitivity != self.sensitivity:
            self.review = replace(self.review, sensitivity=sensitivity, sign_off=None)
        self._found = self.analysis.candidates(sensitivity, measure=not dragging)
        self._measured = not dragging
        self._list()
        if not dragging:
            self._notify()

    def redetect(self, analysis: Analysis) -> None:
        """Take a new analysis of the same scan. Ids, annotations and the reader's settings stay."""
        self._attach(analysis)
        self.review = replace(self.review, sign_off=None)
        self._notify()

    def judge(self, id: str, verdict: Verdict | None, reason: str | None = None) -> None:
        """Give a verdict, with one of its `record.REASONS` if it has any, or take it back with None."""
        if verdict is not None and verdict not in REASONS:
            raise InputError(f"A verdict is one of {', '.join(REASONS)}, not {verdict}.")
        reasons = REASONS[verdict] if verdict else ()
        if reason not in (reasons or (None,)):
            needed = f"one of these reasons: {', '.join(reasons)}" if reasons else "no reason"
            raise InputError(f"The verdict {verdict} takes {needed}.")
        if (verdict, reason) != (self.annotation(id).verdict, self.annotation(id).reason):
            self._annotate(id, verdict=verdict, reason=reason)

    def set_note(self, id: str, note: str) -> None:
        if note != self.annotation(id).note:
            self._annotate(id, note=note)

    def set_site(self, id: str, site: str) -> None:
        """Correct the site, or confirm it by giving the one shown."""
        if site not in (*SITES, UNDETERMINED, self.finding(id).site):
            raise InputError(f"There is no site called {site}.")
        if site != self.annotation(id).site:
            self._annotate(id, site=site)

    def add(self, point: ArrayLike, volume: Volume | None = None) -> Finding:
        """Add a missed aneurysm, as accepted. With the scan's `volume`, a sac too dim for the artery mask is found too.

        A click on a listed finding accepts that one. Where no sac can be isolated the finding is a small marker whose
        `sac` is None, to be outlined by the reader.
        """
        point, grid = np.asarray(point, float), self.analysis.grid
        if not grid.contains(np.rint(grid.to_index(point))):
            raise InputError("The point lies outside the scan.")
        if volume:
            self.check_scan(volume)
        self._measure()
        if not (listed := self._listed_at(point)):
            added = edits.clicked_finding(self.analysis.arteries, point, volume)
            if not (listed := self._listed_at(added.position)):
                place = new_place(added.marked, self.review.places)
                base = added.sac.neck.centre if added.sac and added.sac.neck else added.position
                added = replace(added, id=place.id, site=self.analysis.site_at(base))
                annotations = self.review.annotations | {added.id: Annotation(added, "accepted")}
                self._change(annotations=annotations, places=(*self.review.places, place))
                return self.finding(added.id)
        self.judge(listed.id, "accepted")
        return self.finding(listed.id)

    def remove(self, id: str) -> None:
        """Delete a finding that the reader added. A detector's finding is rejected instead."""
        if self.finding(id).detectors != ("reader",):
            raise InputError(f"{id} was found by the detector, so it can be rejected but not deleted.")
        self._change(annotations={key: kept for key, kept in self.review.annotations.items() if key != id})

    def set_neck(self, id: str, centre: ArrayLike, normal: ArrayLike) -> None:
        """Cut the sac at another plane and measure it again, dropping calliper overrides. The normal faces the dome."""
        neck = NeckPlane(np.asarray(centre, float), np.asarray(normal, float))
        before = self._frozen(id)
        finding = edits.with_neck(self.analysis.arteries, before.finding, neck, before.drawn)
        self._annotate(id, finding=finding, edit="outline and neck" if before.drawn else "neck", callipers={})

    def set_outline(self, id: str, outline: VoxelSet) -> None:
        """Take the reader's own outline, on any grid, and measure it, dropping calliper overrides."""
        finding = edits.with_outline(self.analysis.arteries, self._frozen(id).finding, outline)
        self._annotate(id, finding=finding, edit="outline", drawn=outline, callipers={})

    def set_calliper(self, id: str, key: str, end_points: ArrayLike | None) -> None:
        """Override one of the lengths in `sac.end_points` by two points, or go back to the computed one with None."""
        annotation = self._frozen(id)
        if not annotation.finding.sac or key not in annotation.finding.sac.end_points:
            raise InputError(f"{id} has no length called {key}.")
        callipers = {other: ends for other, ends in annotation.callipers.items() if other != key}
        if end_points is not None:
            callipers[key] = np.array(end_points, float).reshape(2, 3)
            if not np.linalg.norm(callipers[key][1] - callipers[key][0]) > 0:
                raise InputError("The two ends of a calliper must lie apart.")
        self._annotate(id, callipers=callipers)

    def answer(self, id: str, question: str, value: Any) -> None:
        """Answer one of `sacs.risk.QUESTIONS`, or unanswer it with None. Those about the patient hold for all findings.

        "site" is answered by `set_site`, and "treated" by the verdict.
        """
        if question not in (*PATIENT_QUESTIONS, *ANEURYSM_QUESTIONS):
            raise InputError(f"There is no risk question called {question} to answer.")
        if replace(self.answers(id), **{question: value}) == self.answers(id):
            return
        if question in PATIENT_QUESTIONS:
            self._change(answers=self.review.answers | {question: value})
        else:
            self._annotate(id, answers=self.annotation(id).answers | {question: value})

    def answers(self, id: str) -> Answers:
        """The site counts only once the reader has confirmed it."""
        annotation = self.annotation(id)
        treated = annotation.verdict == "treated"
        return Answers(site=annotation.site, treated=treated, **self.review.answers, **annotation.answers)

    def risk(self, id: str) -> tuple[Score, ...]:
        """PHASES and ELAPSS, each with its `text`, which says why where it is withheld."""
        scores = tuple(score(self.finding(id).sac, self.answers(id)) for score in (phases, elapss))
        if self.annotation(id).verdict == "rejected":
            return tuple(Score(score.name, withheld="the finding was rejected") for score in scores)
        return scores

    def sign(self, reader: str) -> None:
        self._measure()
        if not reader.strip():
            raise InputError("Signing off needs the reader's name.")
        if self.pending:
            raise InputError(f"Give a verdict on {', '.join(each.id for each in self.pending)} before signing off.")
        self._change(sign_off=SignOff(reader.strip(), datetime.now().astimezone().isoformat(timespec="seconds")))

    def undo(self) -> None:
        """Take back the last annotation, edit or sign-off. The sliders stay where they are."""
        if self._history:
            earlier = self._history.pop()
            self.review = replace(self.review, annotations=earlier.annotations, answers=earlier.answers, sign_off=None)
            self._list()
            self._notify()

    def _attach(self, analysis: Analysis) -> None:
        if analysis.fingerprint != self.review.fingerprint:
            raise InputError("This review was made on another scan.")
        self.analysis = analysis
        # The detection's own list is named first, so that its ids are the same here as in findings.json.
        self._detected, self.review = detected_list(analysis.candidates(analysis.parameters.sensitivity), self.review)
        self._measured = False
        self._measure()

    def _measure(self) -> None:
        if not self._measured:
            self._found, self._measured = self.analysis.candidates(self.sensitivity), True
            self._list()

    def _list(self) -> None:
        self.findings, self.review = reviewed_list(self._found, self.review)

    def _listed_at(self, point: ArrayLike) -> Finding | None:
        return next((finding for finding in self.findings if finding.outline.holds(point)), None)

    def _frozen(self, id: str) -> Annotation:
        """The annotation to build on. A key pressed during a drag must not freeze a finding without its numbers."""
        self._measure()
        return self.annotation(id)

    def _annotate(self, id: str, **values: Any) -> None:
        annotation = replace(self._frozen(id), **values)
        self._change(annotations=self.review.annotations | {id: annotation})

    def _change(self, sign_off: SignOff | None = None, **values: Any) -> None:
        self._history.append(self.review)
        self.review = replace(self.review, sign_off=sign_off, **values)
        self._list()
        self._notify()

    def _notify(self) -> None:
        for observer in self.on_change:
            observer()
