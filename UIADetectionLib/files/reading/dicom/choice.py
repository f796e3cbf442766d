"""Picks the angiographic source series of a study, from headers alone."""

from __future__ import annotations

import re

from ....errors import InputError
from .frames import text
from .series import MODALITIES, Series


def _words(pattern: str) -> re.Pattern[str]:
    """Matches between anything but letters, since protocol names run words together with digits and underscores."""
    return re.compile(rf"(?<![a-z])(?:{pattern})(?![a-z])")


ANGIOGRAPHIC = _words(r"[a-z]*tof[a-z]*|(?:ce)?mra|cta|dsa|3d ?ra|[a-z]*angio[a-z]*|arteri[a-z]*|cow|willis|inflow")
VENOUS = _words(r"mrv|ctv|veno[a-z]*")
PROJECTED = _words(r"mips?|pjn")
OTHER_MR = _words(r"t[12]w?|flair|dwi|dti|adc|swi|swan|mprage|bravo|bold|asl|ciss|fiesta")
UNENHANCED = _words(r"non[-_ ]?con(?:trast)?|(?:w/?o|without|no)[-_ ]contrast|unenhanced|nativ?e?|plain|ncct|nect")
THIN_SLICE_MM = 2.0


def choose_series(study: list[Series], wanted: str | None) -> Series:
    """The series that was asked for, whatever its header says, or else the one that is most clearly the angiogram."""
    if wanted is not None:
        fitting = [
            series
            for series in study
            if wanted in (series.number, text(series.header, "SeriesNumber"), text(series.header, "SeriesInstanceUID"))
        ]
        if not fitting:
            raise InputError(f"There is no 3D series {wanted}; choose with --series from {_listed(study)}.")
    else:
        if len({(text(series.header, "PatientID"), text(series.header, "PatientName")) for series in study}) > 1:
            raise InputError(f"The folder mixes patients; separate them or choose with --series from {_listed(study)}.")
        possible = [series for series in study if not _objection(series)]
        if not possible:
            objections = "; ".join(f"series {series} is {_objection(series)}" for series in study)
            raise InputError(f"There is no angiogram: {objections} (--series overrides the header).")
        best = max(map(_merit, possible))
        fitting = [series for series in possible if _merit(series) == best]
    if len(fitting) > 1:
        raise InputError(f"Several series could be the angiogram; choose with --series from {_listed(fitting)}.")
    return fitting[0]


def _listed(study: list[Series]) -> str:
    return ", ".join(map(str, study))


def _name(series: Series) -> str:
    """The protocol's name may be that of the whole examination, so it only stands in for a missing description."""
    return (text(series.header, "SeriesDescription") or text(series.header, "ProtocolName")).lower()


def _objection(series: Series) -> str | None:
    """What the series is, if its header says clearly that it is no arteriogram."""
    modality, name = text(series.header, "Modality"), _name(series)
    if modality not in (*MODALITIES, "OT", ""):
        return "not MR, CT or X-ray angiography"
    if VENOUS.search(name) and not re.search("mra|cta|arteri", name):
        return "a venogram"
    if modality == "CT" and UNENHANCED.search(name):
        return "a CT without contrast"
    if modality == "MR" and not _says_angiogram(series):
        sequence = set(text(series.header, "ScanningSequence").split())
        if OTHER_MR.search(name) or sequence & {"SE", "IR", "EP"}:
            return "another kind of MR sequence"
    return None


def _says_angiogram(series: Series) -> bool:
    header = series.header
    return bool(
        ANGIOGRAPHIC.search(f"{_name(series)} {series.frames[0].image_type.lower()}")
        or text(header, "AngioFlag") == "Y"
        or text(header, "TimeOfFlightContrast") == "YES"
        or text(header, "Modality") == "XA"
        or (text(header, "Modality") == "CT" and text(header, "ContrastBolusAgent").upper() not in ("", "NO", "NONE"))
    )


def _merit(series: Series) -> tuple[bool, ...]:
    first = series.frames[0]
    return (
        _says_angiogram(series),
        not PROJECTED.search(_name(series)),
        first.thickness <= THIN_SLICE_MM,
        not first.image_type.startswith("DERIVED"),
    )
