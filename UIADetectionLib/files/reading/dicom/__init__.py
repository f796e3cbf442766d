"""Reads the angiogram out of a DICOM folder or multi-frame file."""

from __future__ import annotations

from pathlib import Path

from ....errors import InputError
from ..formats import check_present, files_under, is_dicom
from ..limits import check_geometry, checked_shape
from ..preparation import prepared_volume
from ..scan import Identity, Scan
from .choice import choose_series
from .frames import Frame, frames_of, quietly, text
from .pixels import read_pixels
from .series import MODALITIES, group_into_series
from .stacking import stacked


def read_dicom(path: Path, wanted: str | None, mask: bool) -> Scan:
    with quietly():
        frames, warnings = _read_headers(path)
        series = choose_series(group_into_series(frames), wanted)
        ordered, affine, stack_warnings = stacked(series.frames)
        checked_shape([*ordered[0].shape[::-1], len(ordered)])
        check_geometry(affine)
        voxels = read_pixels(ordered)
        tags = ("PatientID", "PatientName", "StudyDate", "SeriesDescription")
        identity = Identity(*(text(series.header, tag) or None for tag in tags))
        modality = MODALITIES.get(text(series.header, "Modality"))
        volume = prepared_volume(voxels, affine, modality, warnings + stack_warnings, mask)
        return Scan(volume, identity, tuple(dict.fromkeys(frame.file for frame in ordered)), str(series))


def _read_headers(path: Path) -> tuple[list[Frame], tuple[str, ...]]:
    frames, refusals = [], []
    for file in filter(is_dicom, files_under(path) if path.is_dir() else [path]):
        try:
            check_present(file)
            frames += frames_of(file)
        except (InputError, OSError) as refusal:
            refusals.append(refusal)
    if not frames:
        raise refusals[0] if refusals else InputError("No scan was found: there are no DICOM images here.")
    skipped = f"{len(refusals)} of the DICOM files could not be read, so the scan may lack its first or last slices."
    return frames, (skipped,) if refusals else ()
