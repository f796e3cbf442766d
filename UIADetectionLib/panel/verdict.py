"""The selected finding: its site and sizes, the verdict, and a note."""

from __future__ import annotations

from functools import partial

import qt

from ..anatomy.sites import SITES
from ..findings import UNDETERMINED
from ..review.case import Case
from ..review.record import REASONS, Verdict
from ..review.sentences import finding_sentence
from ..sacs.definitions import MEASUREMENTS
from ..scene.markups import CALLIPERS
from ..scene.workspace import Workspace
from .section import Section, Widget

NOTE_DELAY_MS = 700


class Judging(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.name = qt.QLabel()
        self.name.styleSheet = "font-weight: bold"
        # A menu, because the mouse wheel would change a combo box on its way past.
        self.site, self._sites = qt.QPushButton(), qt.QMenu()
        self.site.toolTip = "Confirm or correct the site."
        for site in (*SITES, UNDETERMINED):
            self.on(self._sites.addAction(site), "triggered()", partial(self._set_site, site))
        self.site.setMenu(self._sites)
        self.copy = self.button("Copy sentence", "A sentence on this finding, for your report.", self._copy, "C")
        self.row(self.name, self.site, self.copy, stretch=self.site)
        self.sizes = qt.QLabel()
        self.sizes.minimumWidth = 1
        self.layout.addWidget(self.sizes)

        self.verdicts: dict[tuple[Verdict, str | None], Widget] = {}
        treated = [self._verdict("treated", reason, str(key)) for key, reason in enumerate(REASONS["treated"], 6)]
        self.row(
            self._verdict("accepted", None, "A", "Accept"), self._verdict("uncertain", None, "U"), " Treated", *treated
        )
        self.row(
            "Reject", *(self._verdict("rejected", why, str(key)) for key, why in enumerate(REASONS["rejected"], 1))
        )

        self.note, self._typing = qt.QLineEdit(), qt.QTimer()
        self.note.placeholderText = "Note"
        self._typing.setSingleShot(True)
        self._typing.interval = NOTE_DELAY_MS
        self._unsaved: tuple[Case, str, str] | None = None
        self.note.connect("textEdited(QString)", self._type)
        self.note.connect("returnPressed()", lambda: self.note.clearFocus())  # The keys work again.
        self.note.connect("editingFinished()", self._finish_typing)
        self._typing.connect("timeout()", self._finish_typing)
        self.layout.addWidget(self.note)
        workspace.before_action.append(self._save_note)

    def refresh(self) -> None:
        finding = self.display.selected
        self.widget.enabled = bool(finding)
        annotation = finding and self.case.annotation(finding.id)
        self.name.text = f"{finding.id} " if finding else ""
        self.site.text = finding.site if finding else "No finding is selected"
        self.sizes.text = self._sizes() if finding else ""
        for key, button in self.verdicts.items():
            button.checked = bool(annotation and key == (annotation.verdict, annotation.reason))
        if not self._unsaved and self.note.text != (note := annotation.note if annotation else ""):
            self.note.text = note

    def _sizes(self) -> str:
        """The lengths that the callipers show, in their colours."""
        if not (sac := self.finding.sac):
            return "Not measured. Edit the outline to measure it."
        overridden = self.case.annotation(self.finding.id).callipers
        parts = [
            f'<span style="color: {qt.QColor.fromRgbF(*colour).name()}">■</span> {name} '
            f"<b>{MEASUREMENTS[key].text(sac.measurements[key])}</b>{' (yours)' * (key in overridden)}"
            for key, (name, colour) in CALLIPERS.items()
            if sac.measurements.get(key) is not None
        ]
        remarks = ["fusiform"] * (sac.shape == "fusiform") + ["wide neck"] * bool(sac.measurements.get("wide_neck"))
        return " &nbsp; ".join(parts + remarks)

    def _verdict(self, verdict: Verdict, reason: str | None, key: str, text: str = "") -> Widget:
        tip = f"Mark as {verdict}{f' ({reason})' if reason else ''}, and go to the next finding without a verdict."
        action = partial(self._judge, verdict, reason)
        self.verdicts[verdict, reason] = self.button(text or (reason or verdict).capitalize(), tip, action, key, True)
        return self.verdicts[verdict, reason]

    def _judge(self, verdict: Verdict, reason: str | None) -> None:
        order = [finding.id for finding in self.case.findings]
        place = order.index(self.finding.id)
        self.case.judge(self.finding.id, verdict, reason)
        waiting = {finding.id for finding in self.case.pending or self.case.judged(None)}
        if following := [id for id in order[place:] + order[:place] if id in waiting]:
            self.display.select(following[0])

    def _set_site(self, site: str) -> None:
        self.case.set_site(self.finding.id, site)

    def _copy(self) -> None:
        qt.QApplication.clipboard().setText(finding_sentence(self.case, self.finding.id))

    def _type(self, text: str) -> None:
        self._unsaved = self.case, self.finding.id, text
        self._typing.start()

    def _finish_typing(self) -> None:
        if self._unsaved:
            self.workspace.attempt(self._save_note)

    def _save_note(self) -> None:
        """To the finding that it was typed for, whatever is selected by now."""
        unsaved, self._unsaved = self._unsaved, None
        if unsaved:
            unsaved[0].set_note(*unsaved[1:])
