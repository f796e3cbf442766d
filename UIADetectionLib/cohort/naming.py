"""Gives each input a folder of its own, and the same one on every run."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from ..files.reading.formats import extension_of
from . import summary
from .job import Record, origin_of, stored_record
from .signature import content_of, location_of


def case_names(paths: list[Path], output: Path) -> dict[Path, str]:
    """Namesakes in one run take their parent folder's name in front; any that still collide take a number."""
    records = {entry.name: stored_record(entry) for entry in sorted(output.iterdir())}
    owned = {origin_of(record).get("location"): name for name, record in records.items()}
    names = {path: owned[location] for path in paths if (location := location_of(path)) in owned}
    taken = set(map(_key, [*names.values(), *summary.FILES, *(name for name in records if (output / name).is_file())]))
    existing = {_key(name): name for name in records}
    uses = Counter(_key(plain_name(path)) for path in paths)
    for path in (path for path in paths if path not in names):
        wish = plain_name(path) if uses[_key(plain_name(path))] == 1 else f"{path.parent.name}_{plain_name(path)}"
        for name in _numbered(wish):
            name = existing.get(_key(name), name)
            if _key(name) not in taken and _may_take_over(records.get(name, {}), path):
                break
        names[path] = name
        taken.add(_key(name))
    return {path: names[path] for path in paths}


def plain_name(path: Path) -> str:
    """The folder's name, or the file's without extensions."""
    extension = extension_of(path) or (path.suffix if path.suffix[1:].isalpha() else "")
    name = path.name if path.is_dir() else path.name[: len(path.name) - len(extension)]
    return name.strip(". ") or "case"  # Windows drops trailing dots and spaces.


def _key(name: str) -> str:
    """Windows and macOS take names that differ only in case or in accent encoding for the same."""
    return unicodedata.normalize("NFC", name).casefold()


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def _may_take_over(record: Record, path: Path) -> bool:
    """Another input's folder is free only if that input is this one, moved, or if it never had results and is gone."""
    origin = origin_of(record)
    if not origin:
        return True
    if origin["content"]:
        return bool(origin["content"] == content_of(path))
    return not Path(record["source"]["path"]).exists()
