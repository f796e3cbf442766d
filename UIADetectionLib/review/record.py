"""What a reader has decided about one scan. These are values: `case.Case` makes the changes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from ..findings import Finding
from ..parameters import Sensitivity
from ..sacs.definitions import ratios
from ..volume import Array
from ..voxel_set import VoxelSet

Verdict = Literal["accepted", "rejected", "uncertain", "treated"]
Edit = Literal["neck", "outline", "outline and neck"]

REASONS: dict[Verdict, tuple[str, ...]] = {
    "accepted": (),
    "rejected": ("infundibulum", "loop", "vein", "artefact", "other"),
    "uncertain": (),
    "treated": ("coil", "clip"),
}
"""Each verdict, and the reasons of which it needs one."""

PATIENT_QUESTIONS = ("population", "age", "hypertension", "earlier_haemorrhage")
ANEURYSM_QUESTIONS = ("irregular", "extradural")


@dataclass(frozen=True, eq=False)
class Annotation:
    """A finding, frozen as it was when the reader first touched it or last edited it, and what they said of it."""

    finding: Finding
    verdict: Verdict | None = None
    reason: str | None = None
    note: str = ""
    site: str | None = None
    """The site as the reader confirmed or corrected it."""
    edit: Edit | None = None
    drawn: VoxelSet | None = None
    """The reader's own outline, kept whole so that a neck plane can cut it at one place and then another."""
    callipers: dict[str, Array] = field(default_factory=dict)
    """For each length that the reader overrode, its 2 x 3 end points."""
    answers: dict[str, Any] = field(default_factory=dict)
    """Risk factors of this aneurysm."""

    @property
    def verdict_text(self) -> str:
        return f"{self.verdict} ({self.reason})" if self.reason else self.verdict or "unreviewed"

    def shown(self) -> Finding:
        """The finding with the reader's site and lengths in place of the computed ones."""
        sac = self.finding.sac
        if sac and self.callipers:
            lengths = {key: float(np.linalg.norm(ends[1] - ends[0])) for key, ends in self.callipers.items()}
            measured = sac.measurements | lengths
            sac = replace(sac, measurements=measured | ratios(measured), end_points=sac.end_points | self.callipers)
        return replace(self.finding, sac=sac, site=self.site or self.finding.site)


@dataclass(frozen=True, eq=False)
class Place:
    """Where an id was first given."""

    id: str
    anchor: Array
    """An LPS point in the middle of the marked voxels."""
    reach_mm: float


@dataclass(frozen=True)
class SignOff:
    reader: str
    time: str
    """ISO 8601, with the reader's offset from UTC."""


@dataclass(frozen=True, eq=False)
class Review:
    fingerprint: str
    """Of the scan, which is the only one that this review applies to."""
    sensitivity: Sensitivity | None = None
    """None until the reader moves a slider; the detection's own settings apply."""
    annotations: dict[str, Annotation] = field(default_factory=dict)
    answers: dict[str, Any] = field(default_factory=dict)
    """Risk factors of the patient."""
    places: tuple[Place, ...] = ()
    sign_off: SignOff | None = None
