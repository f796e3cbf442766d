"""The header of a NRRD file, attached or detached."""

import re
from pathlib import Path
from typing import get_args

import numpy as np

from ...errors import InputError
from ...volume import Array, Modality
from .limits import DAMAGED_HEADER, NO_ORIENTATION, NO_SPACING, checked_shape
from .stored_voxels import StoredVoxels, lps_affine
from .text_header import data_file, numbers, read_fields, refusing_damage

TYPE_NAMES = {
    "i1": "signed char, int8",
    "u1": "uchar, unsigned char, uint8",
    "i2": "short, signed short, int16",
    "u2": "ushort, unsigned short, uint16",
    "i4": "int, signed int, int32",
    "u4": "uint, unsigned int, uint32",
    "i8": "longlong, long long, signed long long, int64",
    "u8": "ulonglong, unsigned long long, uint64",
    "f4": "float",
    "f8": "double",
}
TYPES = {name: code for code, names in TYPE_NAMES.items() for name in names.split(", ")}
SIGNS_TO_LPS = {"lps": (1, 1, 1), "ras": (-1, -1, 1), "las": (1, -1, 1)}
MM_PER_UNIT = {"": 1.0, "mm": 1.0, "cm": 10.0, "m": 1000.0, "um": 0.001, "µm": 0.001, "microns": 0.001}


def read_header(path: Path) -> StoredVoxels:
    fields, length = read_fields(path, ":[ =]", is_last=lambda line: not line)
    if not next(iter(fields)).startswith("nrrd000"):
        raise InputError(DAMAGED_HEADER)
    with refusing_damage():
        sizes = [int(size) for size in fields["sizes"].split()]
        steps = re.findall(r"none|\(.*?\)", fields.get("spacedirections", ""))
        # A list of channels may come before the axes in space.
        axes = sorted(range(len(sizes)), key=lambda axis: steps[axis : axis + 1] == ["none"])
        shape = checked_shape([sizes[axis] for axis in axes])
        if not steps:
            raise InputError(NO_ORIENTATION if "spacings" in fields else NO_SPACING)
        if fields["encoding"] not in ("raw", "gzip", "gz") or int(fields.get("lineskip", 0)):
            raise InputError("Only raw and gzip NRRD data can be read; save the scan again from Slicer.")
        code = TYPES[re.sub(r"_t$|(?<=short) int|(?<=long) int", "", fields["type"])]
        byte_order = "|" if code.endswith("1") else {"little": "<", "big": ">"}[fields["endian"]]
        detached = "datafile" in fields
        return StoredVoxels(
            data_file(path, fields["datafile"]) if detached else path,
            shape,
            np.dtype(byte_order + code),
            _affine(fields, [steps[axis] for axis in axes[:3]]),
            compressed=fields["encoding"] != "raw",
            start=0 if detached else length,
            skip=int(fields.get("byteskip", 0)),
            # The panel's note of what the DICOM header said.
            modality=next((each for each in get_args(Modality) if each == fields.get("uiadetection.modality")), None),
        )


def _affine(fields: dict[str, str], steps: list[str]) -> Array:
    if "none" in steps:
        raise InputError("The file has fewer than three axes in space, and a 3D scan is needed.")
    # ITK names no space in a file with four axes, and means its own.
    words = fields.get("space", "lps" if fields.get("spacedimension") == "4" else "").lower().split("-")
    space = "".join(word[:1] for word in words) if len(words) >= 3 else words[0]
    if space[:3] not in SIGNS_TO_LPS:
        raise InputError(NO_ORIENTATION)
    units = re.findall(r'"(.*?)"', fields.get("spaceunits", '""'))[:3]
    if not MM_PER_UNIT.keys() >= set(units):
        raise InputError("The header's unit of length is unknown, so sizes in millimetres would be a guess.")
    to_lps = np.multiply(SIGNS_TO_LPS[space[:3]], [MM_PER_UNIT[unit] for unit in units])
    axes = np.array([numbers(step)[:3] for step in steps])
    return lps_affine(axes * to_lps, numbers(fields.get("spaceorigin", "0 0 0"))[:3] * to_lps)
