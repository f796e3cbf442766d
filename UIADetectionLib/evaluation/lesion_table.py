"""Reading a user's table of known aneurysms."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import InputError
from .matching import LARGEST_RADIUS_MM, Lesion

CENTRE = ("l_mm", "p_mm", "s_mm")
SIZES = ("radius_mm", "max_diameter_mm", "volume_mm3")
COLUMNS = ("case", "patient", "lesion", "site", "ignore", *CENTRE, *SIZES)
_UNKNOWN = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_YES, _NO = {"yes", "y", "true", "1"}, {"no", "n", "false", "0", ""}
_SUMMARY_ROWS = {"total", "totals", "grand total", "sum", "mean", "average", "median"}


@dataclass(frozen=True)
class Row:
    case: str
    patient: str | None
    lesion: Lesion | None
    """None where the row only says that the case is normal."""
    ignored: bool = False


def read_lesion_table(path: Path) -> list[Row]:
    records = _records(path)
    decimal_comma = not any("." in cells.get(column, "") for _, cells in records for column in CENTRE + SIZES)
    rows: list[Row] = []
    seen: dict[tuple[object, ...], int] = {}
    patients: dict[str, str] = {}
    for line, cells in records:
        try:
            row = _row(cells, decimal_comma)
            if row.patient and patients.setdefault(row.case, row.patient) != row.patient:
                raise ValueError("an earlier line gives this case another patient")
            if row.lesion and seen.setdefault((row.case, *row.lesion.centre), line) != line:
                raise ValueError(f"it repeats the lesion on line {seen[row.case, *row.lesion.centre]}")
        except ValueError as error:
            raise InputError(f"Line {line} of the lesion table cannot be used: {error}.") from None
        rows.append(row)
    if not rows:
        raise InputError("The lesion table has no rows; if no case has an aneurysm, use --normal.")
    return rows


def _records(path: Path) -> list[tuple[int, dict[str, str]]]:
    """Each filled line below the header, by column name."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("The lesion table is not UTF-8 text: save it as 'CSV UTF-8'.") from None
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise InputError(f"Line {reader.line_num} of the lesion table is not CSV: {error}.") from None
        for position, (_, cells) in enumerate(lines):
            header = _column_names(cells)
            if {"case", *CENTRE} <= set(header):
                return _below_header(header, lines[position + 1 :])
    raise InputError("The lesion table needs a header with the columns case, l_mm, p_mm, s_mm and radius_mm.")


def _column_names(cells: list[str]) -> list[str]:
    return ["_".join(re.findall(r"[a-z0-9]+", cell.lower().replace("³", "3"))) for cell in cells]


def _below_header(header: list[str], lines: list[tuple[int, list[str]]]) -> list[tuple[int, dict[str, str]]]:
    for column in COLUMNS:
        if header.count(column) > 1:
            raise InputError(f"The lesion table has two columns named {column}.")
    records = []
    for line, cells in lines:
        if any(cells[len(header) :]):
            raise InputError(f"Line {line} of the lesion table has more cells than the header.")
        if any(cells) and _column_names(cells) != header:
            if len(cells) <= max(header.index(column) for column in CENTRE):
                raise InputError(f"Line {line} of the lesion table has too few cells to hold a lesion.")
            records.append((line, dict(zip(header, cells, strict=False))))
    return records


def _row(cells: dict[str, str], decimal_comma: bool) -> Row:
    if not cells.get("case"):
        raise ValueError("its case is empty")
    if cells["case"].lower() in _SUMMARY_ROWS:
        raise ValueError("it sums up other rows, so delete it")
    numbers = {column: _number(column, cells.get(column, ""), decimal_comma) for column in CENTRE + SIZES}
    case, patient = cells["case"], cells.get("patient") or None
    if all(number is None for number in numbers.values()):
        return Row(case, patient, None)
    for column, number in numbers.items():
        if column in CENTRE and number is None:
            raise ValueError(f"{column} is empty")
        if column in SIZES and number is not None and number <= 0:
            raise ValueError(f"{column} must be above zero")
    radius, diameter, volume = (numbers[column] for column in SIZES)
    radius = radius or (diameter or 0) / 2
    if not 0 < radius <= LARGEST_RADIUS_MM:
        raise ValueError(f"it needs a radius_mm of up to {LARGEST_RADIUS_MM}, or a max_diameter_mm")
    centre = np.array([numbers[column] for column in CENTRE])
    lesion = Lesion(centre, radius, diameter, volume, cells.get("site") or None, name=cells.get("lesion", ""))
    ignore = cells.get("ignore", "").lower()
    if ignore not in _YES | _NO:
        raise ValueError(f"ignore is {cells['ignore']!r}, not yes or no")
    return Row(case, patient, lesion, ignore in _YES)


def _number(column: str, cell: str, decimal_comma: bool) -> float | None:
    """A comma is a decimal mark only in a table where no number has a point."""
    if cell.lower() in _UNKNOWN:
        return None
    text = cell.replace("\N{MINUS SIGN}", "-")
    try:
        number = float(text.replace(",", ".") if decimal_comma else text)
    except ValueError:
        number = np.nan
    if not np.isfinite(number):
        raise ValueError(f"{column} is {cell!r}, not a plain number such as -12.5")
    return number
