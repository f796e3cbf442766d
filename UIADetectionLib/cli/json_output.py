"""The -o option of the commands whose result is one JSON file."""

import argparse
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import atomic, findings_file, review_file


def json_path(text: str) -> Path:
    """Refuses names that could be a scan's or a case's own files, since the file is replaced."""
    path = Path(text)
    if path.suffix.lower() != ".json" or path.name.lower() in (findings_file.NAME, review_file.NAME):
        raise argparse.ArgumentTypeError(f"must end in .json, and not be {findings_file.NAME} or {review_file.NAME}")
    return path


def write_output(path: Path, content: dict[str, Any]) -> None:
    try:
        atomic.write_json(path, content)
    except OSError as error:
        raise InputError(f"The output file cannot be written: {error.strerror}.") from error
