"""What the text headers of NRRD and MetaImage share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...volume import Array
from .limits import DAMAGED_HEADER

LONGEST_HEADER = 1 << 22


def read_fields(path: Path, separator: str, is_last: Callable[[str], bool]) -> tuple[dict[str, str], int]:
    """A header's values by their keys, in lower case and without spaces, and its length. `separator` is a pattern."""
    fields = {}
    with path.open("rb") as file:
        while file.tell() < LONGEST_HEADER and (raw := file.readline(LONGEST_HEADER)):
            line = raw.decode(errors="replace").strip()
            key, value, *_ = (*re.split(separator, line, maxsplit=1), "")
            fields[key.lower().replace(" ", "")] = value.strip()
            if is_last(line):
                break
        return fields, file.tell()


def numbers(text: str) -> Array:
    return np.array([float(word) for word in re.findall(r"[^\s(),]+", text)])


def data_file(header: Path, name: str) -> Path:
    if name.upper().split()[0] == "LIST" or re.search(r"%\d*d", name):
        raise InputError("The header spreads the scan over many data files; save it as one file.")
    return header.parent / name


@contextmanager
def refusing_damage() -> Iterator[None]:
    """Turns a field that is absent or does not parse into a refusal."""
    try:
        yield
    except (LookupError, ValueError) as error:
        raise InputError(DAMAGED_HEADER) from error
