"""Writes the two DICOM objects of a case into the patient's own study."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ... import __version__
from ...errors import InputError
from ...review.case import Case
from ..atomic import replacing
from ..reading import Scan

if TYPE_CHECKING:
    from pydicom import Dataset

SEGMENTATION = "aneurysms.seg.dcm"
REPORT = "aneurysms.sr.dcm"
NOT_DICOM = (
    "DICOM export needs a scan that was read from DICOM: the objects must name its patient, study and images, "
    "which other formats do not hold."
)
NOTHING_ACCEPTED = "Only accepted findings are exported as DICOM, and this case has none."
# Anonymisers delete these, though the standard asks for them to be left empty, and highdicom copies them.
MAY_BE_EMPTY = "PatientID PatientName PatientBirthDate PatientSex AccessionNumber StudyID StudyDate StudyTime"
REFERENCES = "SOPClassUID SOPInstanceUID SeriesInstanceUID StudyInstanceUID FrameOfReferenceUID Modality"


def why_unavailable(case: Case, from_dicom: bool) -> str | None:
    """The sentence for a disabled button, or None if the case can be exported."""
    return NOT_DICOM if not from_dicom else None if case.judged("accepted") else NOTHING_ACCEPTED


def export_dicom(folder: Path, case: Case, scan: Scan) -> tuple[Path, Path]:
    """Write the accepted findings as a Segmentation and a TID 1500 report. Both carry the patient's identifiers."""
    if reason := why_unavailable(case, bool(scan.dicom_files)):
        raise InputError(reason)
    case.check_scan(scan.volume)
    # These take a second to import, which a panel that only asks `why_unavailable` should not wait for.
    from ..reading.dicom.frames import quietly
    from .measurement_report import measurement_report
    from .segmentation import segmentation

    findings = case.judged("accepted")
    with quietly():
        sources = [_source_header(file) for file in scan.dicom_files]
        try:
            outlines = segmentation(case, findings, sources, **_header(case, "Aneurysm outlines", 900))
        except (ValueError, AttributeError) as error:
            raise InputError("The headers of the DICOM series lack what a segmentation must refer to.") from error
        report = measurement_report(case, findings, sources, outlines, **_header(case, "Aneurysm measurements", 901))
        with replacing(folder / SEGMENTATION) as first, replacing(folder / REPORT) as second:
            for dataset, path in ((outlines, first), (report, second)):
                dataset.SpecificCharacterSet = "ISO_IR 192"  # UTF-8, for notes and names in any script.
                dataset.save_as(path, enforce_file_format=True)
    return folder / SEGMENTATION, folder / REPORT


def _source_header(file: Path) -> Dataset:
    from pydicom import dcmread

    header = dcmread(file, stop_before_pixels=True, force=True)
    header.remove_private_tags()
    header.decode()
    if missing := [tag for tag in REFERENCES.split() if not header.get(tag)]:
        raise InputError(f"The DICOM series has no {missing[0]}, so an export could not refer to it.")
    for tag in MAY_BE_EMPTY.split():
        header.setdefault(tag, "")
    return header


def _header(case: Case, description: str, series_number: int) -> dict[str, Any]:
    from pydicom.uid import generate_uid

    return {
        "series_instance_uid": generate_uid(None),
        "series_number": series_number,
        "series_description": f"{description} (research use{'' if case.sign_off else ', not signed off'})",
        "sop_instance_uid": generate_uid(None),
        "instance_number": 1,
        "manufacturer": "UIADetection",
        "manufacturer_model_name": "UIADetection",
        "software_versions": __version__,
        "device_serial_number": "0",
    }
