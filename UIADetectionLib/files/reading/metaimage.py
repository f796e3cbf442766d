"""The header of a MetaImage file, attached (.mha) or detached (.mhd)."""

from pathlib import Path

import numpy as np

from ...errors import InputError
from .limits import NO_ORIENTATION, NO_SPACING, checked_shape
from .stored_voxels import StoredVoxels, lps_affine
from .text_header import data_file, numbers, read_fields, refusing_damage

TYPES = {
    "MET_CHAR": "i1",
    "MET_UCHAR": "u1",
    "MET_SHORT": "i2",
    "MET_USHORT": "u2",
    "MET_INT": "i4",
    "MET_UINT": "u4",
    "MET_LONG": "i4",
    "MET_ULONG": "u4",
    "MET_LONG_LONG": "i8",
    "MET_ULONG_LONG": "u8",
    "MET_FLOAT": "f4",
    "MET_DOUBLE": "f8",
}
MM_PER_UNIT = {"?": 1.0, "mm": 1.0, "cm": 10.0, "m": 1000.0, "um": 0.001}


def read_header(path: Path) -> StoredVoxels:
    fields, length = read_fields(path, "=", is_last=lambda line: line.startswith("ElementDataFile"))

    def first_of(*synonyms: str) -> str:
        return next((fields[key] for key in synonyms if key in fields), "")

    def is_set(*synonyms: str) -> bool:
        return first_of(*synonyms).lower().startswith(("t", "1"))

    with refusing_damage():
        attached = fields["elementdatafile"].upper() == "LOCAL"
        sizes = [int(size) for size in fields["dimsize"].split()]
        channels = int(fields.get("elementnumberofchannels", 1))
        shape = checked_shape([*sizes, channels] if channels != 1 and len(sizes) > 2 else sizes)
        spacing = numbers(first_of("elementspacing", "elementsize"))[:3]
        if not len(spacing):
            raise InputError(NO_SPACING)
        if not (matrix := first_of("transformmatrix", "rotation", "orientation")):
            raise InputError(NO_ORIENTATION)
        if "binarydata" in fields and not is_set("binarydata"):
            raise InputError("Only binary MetaImage data can be read; save the scan again from Slicer.")
        axes = numbers(matrix).reshape(len(sizes), len(sizes))[:3, :3] * spacing.reshape(3, 1)
        origin = numbers(first_of("offset", "position", "origin") or "0 0 0")[:3].reshape(3)
        scale = MM_PER_UNIT[fields.get("distanceunits", "mm")]
        header_size = int(fields.get("headersize", 0))
        byte_order = ">" if is_set("binarydatabyteordermsb", "elementbyteordermsb") else "<"
        return StoredVoxels(
            path if attached else data_file(path, fields["elementdatafile"]),
            shape,
            np.dtype(byte_order + TYPES[fields["elementtype"]]),
            lps_affine(axes * scale, origin * scale),
            compressed=is_set("compresseddata"),
            start=max(header_size, length if attached else 0),
            skip=min(header_size, 0),
        )
