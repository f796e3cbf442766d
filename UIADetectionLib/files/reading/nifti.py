"""The header of a NIfTI-1 or NIfTI-2 file."""

from __future__ import annotations

import gzip
import zlib
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...volume import Array
from .limits import DAMAGED_HEADER, NO_SPACING, checked_shape
from .stored_voxels import CORRUPTED, CUT_SHORT, GZIP_MAGIC, StoredVoxels, lps_affine

# Each field's type and offset in the header of 348 bytes (NIfTI-1) and in that of 540 (NIfTI-2).
FIELDS = {
    "dim": {348: ("8i2", 40), 540: ("8i8", 16)},
    "datatype": {348: ("i2", 70), 540: ("i2", 12)},
    "pixdim": {348: ("8f4", 76), 540: ("8f8", 104)},
    "vox_offset": {348: ("f4", 108), 540: ("i8", 168)},
    "scaling": {348: ("2f4", 112), 540: ("2f8", 176)},
    "xyzt_units": {348: ("u1", 123), 540: ("i4", 500)},
    "form_codes": {348: ("2i2", 252), 540: ("2i4", 344)},
    "quatern": {348: ("3f4", 256), 540: ("3f8", 352)},
    "qoffset": {348: ("3f4", 268), 540: ("3f8", 376)},
    "srow": {348: ("(3,4)f4", 280), 540: ("(3,4)f8", 400)},
    "magic": {348: ("S3", 344), 540: ("S3", 4)},
}
TYPES = {2: "u1", 4: "i2", 8: "i4", 16: "f4", 64: "f8", 256: "i1", 512: "u2", 768: "u4", 1024: "i8", 1280: "u8"}
MM_PER_UNIT = {1: 1000.0, 3: 0.001}
SCANNER_FRAME = 1
RAS_TO_LPS = np.array([-1.0, -1.0, 1.0])


def read_header(path: Path) -> StoredVoxels:
    start, compressed = _first_bytes(path)
    header, byte_order = _parsed(start)
    if header["magic"] not in (b"n+1", b"ni1", b"n+2", b"ni2"):
        raise InputError("The header is Analyze 7.5 or damaged NIfTI, so left and right would be a guess.")
    detached = header["magic"].startswith(b"ni")
    if not (1 <= header["dim"][0] <= 7 and header["vox_offset"] >= (0 if detached else header.nbytes)):
        raise InputError(DAMAGED_HEADER)
    shape = checked_shape(header["dim"][1 : header["dim"][0] + 1])
    if header["datatype"] not in TYPES:
        raise InputError("The voxels are colours, complex numbers or of an unknown type, not grey values.")
    form = _world_form(header) * MM_PER_UNIT.get(header["xyzt_units"] & 7, 1.0) * RAS_TO_LPS[:, None]
    slope, intercept = np.nan_to_num(header["scaling"], posinf=0, neginf=0).tolist()
    return StoredVoxels(
        path.with_suffix(".IMG" if path.suffix.isupper() else ".img") if detached else path,
        shape,
        np.dtype(byte_order + TYPES[header["datatype"]]),
        lps_affine(form[:, :3].T, form[:, 3]),
        compressed,
        skip=int(min(header["vox_offset"], 1 << 30)),
        slope=slope or 1.0,
        intercept=intercept if slope else 0.0,
    )


def _first_bytes(path: Path) -> tuple[bytes, bool]:
    """Goes by content, since browsers unpack downloads and leave their names."""
    with path.open("rb") as file:
        start = file.read(540)
    if not start.startswith(GZIP_MAGIC):
        return start, False
    try:
        with gzip.open(path) as unpacked:
            return unpacked.read(540), True
    except EOFError as error:
        raise InputError(CUT_SHORT) from error
    except (zlib.error, gzip.BadGzipFile) as error:
        raise InputError(CORRUPTED) from error


def _parsed(start: bytes) -> tuple[np.void, str]:
    """The first field is the header's size, which gives away both the version and the byte order."""
    for byte_order, size in (("<", int.from_bytes(start[:4], "little")), (">", int.from_bytes(start[:4], "big"))):
        if size in (348, 540):
            if len(start) < size:
                raise InputError(CUT_SHORT)
            formats, offsets = zip(*(places[size] for places in FIELDS.values()), strict=True)
            ordered = [byte_order + form for form in formats]
            layout = np.dtype({"names": list(FIELDS), "formats": ordered, "offsets": offsets, "itemsize": size})
            return np.frombuffer(start, layout, 1)[0], byte_order
    raise InputError(DAMAGED_HEADER)


def _world_form(header: np.void) -> Array:
    """The 3 x 4 matrix from [i, j, k] to RAS. Of two that differ it takes the scanner's, as Slicer does."""
    qform_code, sform_code = header["form_codes"]
    if qform_code <= 0 and sform_code <= 0:
        raise InputError("The NIfTI header has neither a qform nor an sform, so left and right would be a guess.")
    if sform_code <= 0:
        return _qform(header)
    sform, pixdim = header["srow"].astype(float), header["pixdim"][1:4]
    spacing = np.linalg.norm(sform[:, :3], axis=0)
    if not (np.isfinite(spacing).all() and spacing.all()):
        raise InputError(NO_SPACING)
    directions = sform[:, :3] / spacing
    if qform_code > 0:
        qform = _qform(header)
        if ((qform[:, :3] / pixdim * directions).sum(axis=0) < 0.5).any():
            raise InputError(
                "The NIfTI header's qform and sform point different ways, so left and right would be a guess."
            )
        if sform_code != SCANNER_FRAME and not np.allclose(qform, sform, atol=1e-4):
            return qform
    elif not (pixdim > 0).all() or (pixdim == 1).all():
        return sform
    # A tilted stack's pixdim may be either its step or the shorter distance between its slices.
    ratio = pixdim / spacing
    if not (0.98 * abs(np.linalg.det(directions)) < ratio.min() and ratio.max() < 1.02):
        raise InputError(
            "The NIfTI header's pixdim and sform give different voxel spacings, so sizes would be a guess."
        )
    return sform


def _qform(header: np.void) -> Array:
    spacing = header["pixdim"][1:4].astype(float)
    if not (np.isfinite(spacing).all() and (spacing > 0).all()):
        raise InputError(NO_SPACING)
    vector = header["quatern"].astype(float)
    if not vector @ vector < 1.001:
        raise InputError(DAMAGED_HEADER)
    # Near a half turn the scalar part is lost in rounding; the standard's library then takes it as zero.
    scalar = np.sqrt(1 - vector @ vector) if 1 - vector @ vector > 1e-7 else 0.0
    turn = np.cross(np.eye(3), vector / np.sqrt(scalar**2 + vector @ vector))
    rotation = np.eye(3) + 2 * scalar * turn + 2 * turn @ turn
    handedness = -1 if header["pixdim"][0] < 0 else 1
    return np.column_stack([rotation * spacing * [1, 1, handedness], header["qoffset"]])
