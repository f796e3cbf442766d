"""Sites, measurements and text in DICOM's terms."""

from __future__ import annotations

import re
import uuid

from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from ...anatomy import sites
from ...findings import Finding
from ...sacs.definitions import MEASUREMENTS
from .. import terminology

PRIVATE_SCHEME = "99UIADETECT"
"""For what no public scheme has, such as an aneurysm's neck."""

UNITS = {
    "mm": Code("mm", "UCUM", "millimeter"),
    "mm²": Code("mm2", "UCUM", "square millimeter"),
    "mm³": Code("mm3", "UCUM", "cubic millimeter"),
    "": Code("1", "UCUM", "no units"),
}
_ARTERIES = {
    sites.INFRACLINOID_ICA: codes.SCT.InternalCarotidArtery,
    sites.SUPRACLINOID_ICA: codes.SCT.InternalCarotidArtery,
    sites.MCA: codes.SCT.MiddleCerebralArtery,
    sites.ACA: codes.SCT.AnteriorCerebralArtery,
    sites.PCOM: codes.SCT.PosteriorCommunicatingArtery,
    sites.ACOM: codes.SCT.AnteriorCommunicatingArtery,
    sites.BASILAR_TIP: codes.SCT.BasilarArtery,
}


def coded(code: terminology.Code) -> Code:
    scheme, value, meaning = code
    return Code(value, scheme, meaning)


def artery_code(site: str) -> Code:
    return _ARTERIES.get(sites.artery_of(site) or "", codes.SCT.Artery)


def side_code(site: str) -> Code | None:
    return {"left": codes.SCT.Left, "right": codes.SCT.Right, None: None}[sites.side_of(site)]


def measurement_code(key: str) -> Code:
    if key == "volume_mm3":
        return codes.SCT.Volume
    return Code(re.sub(r"_mm\d?$", "", key), PRIVATE_SCHEME, MEASUREMENTS[key].label)


def tracking_uid(series_uid: str, finding: Finding) -> str:
    """The same for one finding of one series in every export."""
    return f"2.25.{uuid.uuid5(uuid.NAMESPACE_OID, f'{series_uid}/{finding.id}').int}"


def person_name(name: str) -> str:
    """A typed name as one family name, without the characters that DICOM takes for separators, in 64 bytes."""
    plain = " ".join(re.sub(r"[\\^=\x00-\x1f\x7f]", " ", name).split())
    return plain.encode(errors="replace")[:63].decode(errors="ignore") + "^"


def free_text(text: str) -> str:
    """A report's text may hold no control characters but its CR LF line ends."""
    return "\r\n".join(re.sub(r"[\x00-\x1f\x7f]", " ", line) for line in text.splitlines())
