"""Reads a scan with the right millimetres and sides, or refuses it and names the cause."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ...errors import InputError
from .formats import check_present, is_dicom, reader_of
from .preparation import prepared_volume
from .scan import Identity, Scan
from .stored_voxels import read_voxels

__all__ = ["Identity", "Scan", "prepared_volume", "read_scan"]


@np.errstate(all="ignore")  # A damaged header overflows on its way to being refused.
def read_scan(path: Path | str, series: str | int | None = None, *, mask: bool = False) -> Scan:
    """Read a NIfTI, NRRD, MetaImage or multi-frame DICOM file, or a folder of DICOM files.

    `series` picks a DICOM series by number or UID. `mask` says that the voxels are labels, not intensities.
    """
    path = Path(path)
    try:
        check_present(path)
        if path.is_file() and (read_header := reader_of(path)):
            stored = read_header(path)
            return Scan(prepared_volume(read_voxels(stored), stored.affine, stored.modality, mask=mask))
        if path.is_dir() or is_dicom(path):
            from .dicom import read_dicom  # Importing pydicom takes longer than reading most scans.

            return read_dicom(path, None if series is None else str(series), mask)
    except OSError as error:
        raise InputError(f"The input cannot be read: {error.strerror or 'its contents are damaged'}.") from error
    raise InputError("The file is not NIfTI, NRRD, MetaImage or DICOM.")
