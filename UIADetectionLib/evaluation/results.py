"""The marks in a results folder, read through the public files only, so that any tool's results can be scored."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..files.findings_file import FORMAT_VERSION
from ..files.findings_file import NAME as FINDINGS
from ..files.reading.text_header import read_fields
from ..files.segmentation_file import NAME as SEGMENTATION
from ..files.versions import check_version
from ..volume import Array
from ..voxel_set import VoxelSet
from .label_maps import read_label_map


@dataclass(frozen=True, eq=False)
class ReportedMark:
    id: str
    position: Array
    score: float
    volume_mm3: float | None
    site: str | None


@dataclass(frozen=True, eq=False)
class CaseResult:
    status: str
    """One of ok, failed and missing."""
    marks: tuple[ReportedMark, ...] = ()


def case_folders(results: Path) -> dict[str, Path]:
    """Every subfolder is a case: one with no findings.json is a run that died."""
    if (results / FINDINGS).is_file():
        return {results.resolve().name: results}
    if not any(results.glob(f"*/{FINDINGS}")):
        raise InputError(f"{results} is not a results folder: no subfolder holds a {FINDINGS}.")
    return {folder.name: folder for folder in sorted(results.glob("[!.]*")) if _is_case(folder)}


def _is_case(folder: Path) -> bool:
    return folder.is_dir() and not (folder / "evaluation.json").exists()


def read_result(folder: Path | None, low_confidence: bool = False) -> CaseResult:
    """A damaged findings.json is a failed case, not a reason to lose the other cases' figures."""
    if folder is None or not (folder / FINDINGS).is_file():
        return CaseResult("missing")
    try:
        findings = json.loads((folder / FINDINGS).read_text(encoding="utf-8-sig"))
        check_version(findings, FORMAT_VERSION, FINDINGS)
        if findings["status"] != "ok":
            return CaseResult("failed")
        entries = findings["candidates"] + (findings["low_confidence"] if low_confidence else [])
        return CaseResult("ok", tuple(map(_mark, entries)))
    except (ValueError, KeyError, TypeError):
        return CaseResult("failed")


def _mark(entry: dict[str, Any]) -> ReportedMark:
    position, score = np.array(entry["position_lps_mm"], float).reshape(3), float(entry["score"])
    if not np.isfinite([*position, score]).all():
        raise ValueError("not a number")
    volume = entry.get("volume_mm3")
    return ReportedMark(str(entry["id"]), position, score, None if volume is None else float(volume), entry.get("site"))


def read_outlines(folder: Path, ids: set[str]) -> dict[str, VoxelSet]:
    """The segments whose names begin with these ids. Empty where there is no readable segmentation."""
    try:
        labels, grid = read_label_map(folder / SEGMENTATION)
    except InputError:
        return {}
    header, _ = read_fields(folder / SEGMENTATION, ":[ =]", is_last=lambda line: not line)
    outlines = {}
    for key, name in header.items():
        segment, mark_id = re.fullmatch(r"(segment\d+)_name", key), re.split(r"\W", name)[0]
        if segment and mark_id in ids:
            outlines[mark_id] = VoxelSet.from_dense(labels == int(header.get(f"{segment[1]}_labelvalue", 1)), grid)
    return outlines
