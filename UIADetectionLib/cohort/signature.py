"""Digests that tell whether stored results still belong to an input."""

import hashlib
import os
from functools import cache
from pathlib import Path

from ..errors import InputError
from ..files.reading.formats import check_present, data_files
from ..resources import resource


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def location_of(path: Path) -> str:
    """Stands for where an input is. It survives JSON, which a name in a legacy encoding does not."""
    return digest(os.fsencode(os.path.normcase(path)))


def content_of(path: Path) -> str | None:
    """Stands for an input's bytes, since dates and sizes can stay the same when they change. None if unreadable."""
    try:
        check_present(path)
        return _combined(data_files(path))
    except (InputError, OSError):
        return None


@cache
def software() -> str:
    """Stands for this code and its shipped models, which an install from git changes without a new version number."""
    models = (path for pattern in ("*.onnx", "*.npz") for path in resource("").rglob(pattern))
    return _combined([*Path(__file__).parents[1].rglob("*.py"), *models])


def _combined(files: list[Path]) -> str:
    return digest(b"".join(sorted(map(file_digest, files))))


def file_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
