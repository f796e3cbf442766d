"""Gets voxels out of a file in one pass, and proves that all of them were there."""

from __future__ import annotations

import math
import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ...errors import InputError
from ...volume import Array, Modality
from .intensities import rescaled
from .limits import DAMAGED_HEADER, check_geometry

CHUNK = 1 << 18
GZIP_MAGIC = b"\x1f\x8b"
GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
CUT_SHORT = "The file is cut short (truncated), so part of the scan is missing; copy it again."
CORRUPTED = "The file's compressed data is corrupted; copy it again."


@dataclass(frozen=True, eq=False)
class StoredVoxels:
    """What a header says about its voxels."""

    file: Path
    shape: tuple[int, ...]
    dtype: np.dtype
    affine: Array
    """From an index [k, j, i] to LPS mm."""
    compressed: bool
    start: int = 0
    """Bytes of the file before the data."""
    skip: int = 0
    """Bytes of the data, once decompressed, before the voxels; -1 if the voxels end an uncompressed file."""
    slope: float = 1.0
    intercept: float = 0.0
    modality: Modality | None = None

    def __post_init__(self) -> None:
        check_geometry(self.affine)
        if self.start < 0 or not (0 if self.compressed else -1) <= self.skip < 1 << 30:
            raise InputError(DAMAGED_HEADER)
        if not self.file.is_file():
            raise InputError("The data file that belongs to this header is missing.")


def lps_affine(axes: Array, origin: Array) -> Array:
    """The affine for an index [k, j, i], from one row a step along i, j and k."""
    affine = np.eye(4)
    affine[:3, :3], affine[:3, 3] = axes[::-1].T, origin
    return affine


def read_voxels(stored: StoredVoxels) -> Array:
    size = math.prod(stored.shape) * stored.dtype.itemsize
    with stored.file.open("rb") as file:
        if stored.compressed:
            file.seek(stored.start)
            data = _decompressed(file, stored.skip + size)[stored.skip :]
        else:
            spare = file.seek(0, os.SEEK_END) - stored.start - size
            skip = spare if stored.skip == -1 else stored.skip
            if not 0 <= skip <= spare:
                raise InputError(CUT_SHORT)
            _check_surplus(spare - skip, size // stored.shape[0])
            file.seek(stored.start + skip)
            data = np.fromfile(file, np.uint8, size)
    voxels = np.require(data.view(stored.dtype), stored.dtype.newbyteorder("="), "A").reshape(stored.shape)
    return rescaled(voxels, stored.slope, stored.intercept)


def _check_surplus(surplus: int, allowed: int) -> None:
    """A header that understates a size or the voxel type would give a scrambled scan."""
    if surplus >= allowed:
        raise InputError("The file holds more data than its header describes, so one of them is damaged.")


def _decompressed(file: BinaryIO, size: int) -> Array:
    data, filled = np.empty(size, np.uint8), 0
    for piece in _inflated_pieces(file):
        room = data[filled : filled + len(piece)]
        room[:] = np.frombuffer(piece, np.uint8, len(room))
        filled += len(piece)
        _check_surplus(filled - size, 512)
    if filled < size:
        raise InputError(CUT_SHORT)
    return data


def _inflated_pieces(file: BinaryIO) -> Iterator[bytes]:
    """Runs to the end of the stream, where its checksum is. A gzip file may be several streams in a row."""
    pending = b""
    while True:
        stream = zlib.decompressobj(GZIP_OR_ZLIB)
        while not stream.eof:
            pending = pending or file.read(CHUNK)
            try:
                piece = stream.decompress(pending, 4 * CHUNK)
            except zlib.error as error:
                raise InputError(CORRUPTED) from error
            if not (piece or pending):
                raise InputError(CUT_SHORT)
            pending = stream.unconsumed_tail
            yield piece
        pending = stream.unused_data + file.read(len(GZIP_MAGIC))
        if not pending.startswith(GZIP_MAGIC):
            return
