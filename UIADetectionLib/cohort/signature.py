"""Digests that tell whether stored results still belong to an input."""

import hashlib
import os
from pathlib import Path

from ..errors import InputError
from ..files.reading.formats import check_present, data_files


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def location_of(path: Path) -> str:
    """Stands for where an input is. It survives JSON, which a name in a legacy encoding does not."""
    return digest(os.fsencode(os.path.normcase(path)))


def content_of(path: Path) -> str | None:
    """Stands for an input's bytes, since dates and sizes can stay the same when they change. None if unreadable."""
    try:
        check_present(path)
        return digest(b"".join(sorted(map(file_digest, data_files(path)))))
    except (InputError, OSError):
        return None


def file_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
