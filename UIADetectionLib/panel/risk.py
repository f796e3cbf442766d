"""PHASES and ELAPSS for the selected finding, from the reader's answers."""

from __future__ import annotations

from functools import partial
from typing import Any

import qt

from ..review.record import ANEURYSM_QUESTIONS, PATIENT_QUESTIONS
from ..sacs.risk import OLDEST_AGE, POPULATIONS, QUESTIONS
from ..scene.workspace import Workspace
from .section import NEUTRAL, Section

UNANSWERED = "not answered"
_YES_OR_NO: dict[str, Any] = {UNANSWERED: None, "no": False, "yes": True}
_CHOICES = {"population": {UNANSWERED: None} | {name: name for name in POPULATIONS}}


class Risk(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Risk scores")
        self._form = qt.QWidget()
        form = qt.QFormLayout(self._form)
        form.setContentsMargins(0, 0, 0, 0)
        self.layout.addWidget(self._form)
        tip = "A score counts only a site that you have confirmed."
        self.site = self.button("", tip, lambda: self.case.set_site(self.finding.id, self.finding.site))
        form.addRow(QUESTIONS["site"], self.site)
        self.age = qt.QSpinBox()
        self.age.minimum, self.age.maximum, self.age.specialValueText = -1, OLDEST_AGE, UNANSWERED
        self.age.keyboardTracking = False
        self.on(
            self.age, "valueChanged(int)", lambda: self._answer("age", None if self.age.value < 0 else self.age.value)
        )
        form.addRow(QUESTIONS["age"], self.age)
        self.choices = {key: qt.QComboBox() for key in (*PATIENT_QUESTIONS, *ANEURYSM_QUESTIONS) if key != "age"}
        for key, box in self.choices.items():
            box.addItems(list(_CHOICES.get(key, _YES_OR_NO)))
            self.on(box, "currentIndexChanged(int)", partial(self._choose, key))
            form.addRow(QUESTIONS[key], box)
        self.scores = self.label(NEUTRAL)

    def refresh(self) -> None:
        finding = self.display.selected
        self._form.visible = bool(finding)
        self.scores.text = (
            "\n".join(score.text for score in self.case.risk(finding.id)) if finding else "Select a finding."
        )
        if finding:
            answers = self.case.answers(finding.id)
            self.site.text, self.site.enabled = answers.site or f"Confirm {finding.site}", not answers.site
            self.age.value = -1 if answers.age is None else answers.age
            for key, box in self.choices.items():
                box.currentIndex = list(_CHOICES.get(key, _YES_OR_NO).values()).index(getattr(answers, key))

    def _choose(self, key: str) -> None:
        self._answer(key, _CHOICES.get(key, _YES_OR_NO)[self.choices[key].currentText])

    def _answer(self, key: str, value: Any) -> None:
        self.case.answer(self.finding.id, key, value)
