"""The slices that a DICOM file holds, whether it is classic or enhanced multi-frame."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom.multival import MultiValue

from ....errors import InputError
from ....volume import Array

DAMAGED = "A DICOM file is damaged or cut short; copy the scan again."
PROJECTION = re.compile(r"PROJECTION|COLLAPSE|PJN|(?<![A-Z])M(IN)?IP|MAXIMUM|LOCALI[SZ]ER|SCOUT|SCREEN|\bVRT?\b")
FRAME_TYPE_GROUPS = ("MRImageFrameTypeSequence", "CTImageFrameTypeSequence", "XRay3DFrameTypeSequence")
MOST_FRAMES = 100_000
# Read once here, so that damage to them is found while the file can still be set aside.
DESCRIPTIVE_TAGS = (
    "SOPInstanceUID SeriesInstanceUID SeriesNumber SeriesDescription ProtocolName Modality PatientID PatientName "
    "StudyDate ScanningSequence AngioFlag TimeOfFlightContrast ContrastBolusAgent"
)


@dataclass(frozen=True, eq=False)
class Frame:
    """One slice. Geometry that its header lacks is None."""

    file: Path
    index: int
    header: pydicom.Dataset
    shape: tuple[int, int]
    position: Array | None
    orientation: Array | None
    """The LPS directions along a row and down a column, as six numbers."""
    pixel_spacing: Array | None
    """Between rows, then between columns."""
    thickness: float
    slope: float
    intercept: float
    image_type: str
    repeat: tuple[str, ...]
    """What tells apart slices at one position: echo, time point, acquisition."""

    @property
    def is_projection(self) -> bool:
        """True also for localisers and screen captures."""
        return bool(PROJECTION.search(self.image_type)) or "MONO" not in text(self.header, "PhotometricInterpretation")


@contextmanager
def quietly() -> Iterator[None]:
    """pydicom's warnings quote the values that they are about, which may identify the patient."""
    with warnings.catch_warnings(action="ignore"):
        yield


def text(header: pydicom.Dataset, tag: str) -> str:
    return _as_text(header.get(tag))


def frames_of(file: Path) -> list[Frame]:
    """No frames for a DICOM file that is no image, such as a report."""
    try:
        header = pydicom.dcmread(file, stop_before_pixels=True, force=True)
        if not (header.get("Rows") and text(header, "PhotometricInterpretation")):
            if "SeriesInstanceUID" not in header or "Image Storage" in header.SOPClassUID.name:
                raise ValueError("An image's header ends early.")
            return []
        for tag in DESCRIPTIVE_TAGS.split():
            header.get(tag)
        return [_frame(file, header, index) for index in range(MOST_FRAMES)[: int(header.get("NumberOfFrames") or 1)]]
    except Exception as error:  # pydicom has no one exception for a malformed file.
        raise InputError(DAMAGED) from error


def _frame(file: Path, header: pydicom.Dataset, index: int) -> Frame:
    groups = [
        *(header.get("PerFrameFunctionalGroupsSequence") or [])[index : index + 1],
        *(header.get("SharedFunctionalGroupsSequence") or []),
    ]

    def value(tag: str, *group_names: str) -> Any:
        """From this frame's functional group, else the shared one, else the file's top level."""
        items = [item for group in groups for name in group_names for item in group.get(name) or []]
        return next((found for item in (*items, header) if (found := item.get(tag)) not in (None, "")), None)

    return Frame(
        file,
        index,
        header,
        (int(header.Rows), int(header.Columns)),
        _vector(value("ImagePositionPatient", "PlanePositionSequence"), 3),
        _vector(value("ImageOrientationPatient", "PlaneOrientationSequence"), 6),
        _vector(value("PixelSpacing", "PixelMeasuresSequence"), 2),
        float(value("SliceThickness", "PixelMeasuresSequence") or 0),
        float(value("RescaleSlope", "PixelValueTransformationSequence") or 1),
        float(value("RescaleIntercept", "PixelValueTransformationSequence") or 0),
        _as_text(value("FrameType", *FRAME_TYPE_GROUPS) or header.get("ImageType")).upper(),
        (
            _as_text(value("EffectiveEchoTime", "MREchoSequence") or header.get("EchoNumbers")),
            _as_text(
                value("TemporalPositionIndex", "FrameContentSequence") or header.get("TemporalPositionIdentifier")
            ),
            text(header, "AcquisitionNumber"),
        ),
    )


def _vector(value: Any, length: int) -> Array | None:
    if not isinstance(value, MultiValue) or len(value) != length:
        return None
    vector = np.array(value, float)
    return vector if np.isfinite(vector).all() else None


def _as_text(value: Any) -> str:
    if isinstance(value, MultiValue):
        return " ".join(map(str, value))
    return "" if value is None else str(value).strip()
