"""The codes and colours of segments, the same in Slicer, in .seg.nrrd and in DICOM."""

from ..findings import Finding
from ..review.record import Annotation

Code = tuple[str, str, str]
"""Scheme, value and meaning."""

RESOURCE = "UIADetectionTerminology.json"
CONTEXT = "UIADetection aneurysms"

ABNORMAL_STRUCTURE: Code = ("SCT", "49755003", "Morphologically Abnormal Structure")
ANEURYSM: Code = ("SCT", "85659009", "Aneurysm")
SHAPES: dict[str, Code] = {
    "saccular": ("SCT", "54002007", "Saccular aneurysm"),
    "fusiform": ("SCT", "85431000", "Fusiform aneurysm"),
}
TISSUE: Code = ("SCT", "85756007", "Tissue")
ARTERY: Code = ("SCT", "51114001", "Artery")

ARTERY_COLOUR = (216, 101, 79)
COLOURS = {
    "candidate": (255, 214, 0),
    "low_confidence": (130, 180, 230),
    "accepted": (60, 210, 110),
    "rejected": (150, 150, 150),
    "uncertain": (255, 150, 40),
    "treated": (190, 130, 255),
}
"""By verdict, and by tier until there is one."""


def colour_of(annotation: Annotation) -> tuple[int, int, int]:
    return COLOURS[annotation.verdict or annotation.finding.tier]


def type_of(finding: Finding) -> Code:
    return SHAPES[finding.sac.shape] if finding.sac else ANEURYSM


def terminology_entry(finding: Finding | None) -> str:
    """The value of a Slicer segment's TerminologyEntry tag: for a finding, or with None for the arteries."""
    category, kind = (ABNORMAL_STRUCTURE, type_of(finding)) if finding else (TISSUE, ARTERY)
    return f"{CONTEXT}~{'^'.join(category)}~{'^'.join(kind)}~^^~Anatomic codes - DICOM master list~^^~^^"
