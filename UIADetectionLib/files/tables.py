"""CSV that a spreadsheet opens as it was meant: in any script, and with text never taken for a formula."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Mapping, Sequence
from io import StringIO
from pathlib import Path
from typing import Any

from . import atomic

FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """For people. It starts with a byte order mark, without which Excel reads UTF-8 as a legacy code page."""
    safe_rows = ({key: _as_text(value) for key, value in row.items()} for row in rows)
    atomic.write_text(path, "\ufeff" + csv_text(columns, safe_rows))


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    """For programs: the values as they are. None is an empty cell, and keys that are not columns are left out."""
    text = StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _as_text(value: Any) -> Any:
    risky = isinstance(value, str) and (value.lstrip().startswith(FORMULA_STARTS) or value.startswith(("\t", "\r")))
    return f"'{value}" if risky else value
