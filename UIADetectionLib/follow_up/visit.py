"""One scan of a patient, as far as a comparison needs it, and the checks on a pair's headers."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from ..errors import InputError
from ..files.reading import Identity
from ..findings import Finding
from ..vessels.arteries import Arteries
from ..vessels.intensities import content_of
from ..volume import Grid, Modality, Volume


@dataclass(frozen=True, eq=False)
class Visit:
    arteries: Arteries
    findings: tuple[Finding, ...]
    modality: Modality | None = None
    """None for a supplied vessel mask."""
    identity: Identity = Identity()
    volume: Volume | None = None
    """With it, a sac too dim for the artery mask can still be traced from the other scan."""
    warnings: tuple[str, ...] = ()

    @cached_property
    def field_of_view(self) -> Grid:
        """Without blank padding, in which every sac would look absent."""
        return content_of(self.volume).grid if self.volume else self.arteries.grid


def check_headers(earlier: Identity, later: Identity) -> tuple[str, ...]:
    """Refuses different patients and the wrong order. Returns warnings for what the headers cannot show."""
    ids = [(each.patient_id or "").strip().casefold() for each in (earlier, later)]
    names = [re.findall(r"\w+", (each.patient_name or "").casefold()) for each in (earlier, later)]
    # One header may add a middle name or a title.
    shorter, longer = sorted(map(set, names), key=len)
    if (all(ids) and ids[0] != ids[1]) or not shorter <= longer:
        raise InputError("The headers of the two scans name different patients.")
    warnings = []
    if not all(ids) and not all(names):
        warnings.append("The headers do not show that both scans are of one patient.")
    days = days_between(earlier, later)
    if days is None:
        warnings.append("The headers do not show which scan is the earlier; they were taken in the order given.")
    elif days < 0:
        raise InputError("The scan given as the earlier one has the later date; give them the other way round.")
    elif days == 0:
        warnings.append("Both scans are of the same day.")
    return tuple(warnings)


def days_between(earlier: Identity, later: Identity) -> int | None:
    try:
        return (date.fromisoformat(later.date or "") - date.fromisoformat(earlier.date or "")).days
    except ValueError:
        return None
