"""A case's folder of results: writing it after a detection, and opening it for review."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..analysis import Analysis
from ..anatomy.curves import main_curves
from ..errors import InputError
from ..review.case import Case
from ..volume import Volume
from . import analysis_file, atomic, findings_file, findings_table, markups, segmentation_file
from .findings_file import read_findings, write_findings
from .report import page
from .review_file import read_review, write_review

ReadStatus = Literal["failed", "unread", "in progress", "signed"]

UNFINISHED = "The run stopped before its results were written."
DETECTION_FILES = (
    analysis_file.NAME,
    segmentation_file.NAME,
    markups.CENTRELINES,
    markups.CANDIDATES,
    findings_table.NAME,
    page.NAME,
)
"""What a detection writes or deletes besides findings.json, which vouches for them by saying "ok" last of all."""


@dataclass(frozen=True)
class Source:
    """Where a case's scan is: the arguments of `reading.read_scan`."""

    path: Path
    series: str | None = None


def write_results(
    folder: Path,
    volume: Volume,
    analysis: Analysis,
    timings: Mapping[str, float],
    *,
    source: Source | None = None,
    extra: Mapping[str, Any] | None = None,
    analysis_only: bool = False,
) -> dict[str, Any]:
    """Write every file of a detection and return the content of findings.json, to which `extra` adds keys.

    The time taken is added to `timings` as "write". A review of this scan in the folder lends its ids, and shows in
    the report and the CSV; it is never written. `analysis_only` is for the panel's child process: it writes only
    analysis.npz and findings.json, and measures no sacs.
    """
    start = time.perf_counter()
    write_failure(folder, UNFINISHED, source=source, extra=extra)
    warnings = list(analysis.warnings)
    details = {
        "fingerprint": analysis.fingerprint,
        "modality": analysis.modality,
        "parameters": analysis.parameters.values(),
        "source": _source_json(source, folder),
    }
    if analysis_only:
        findings = analysis.candidates(analysis.parameters.sensitivity, measure=False)
    else:
        try:
            case = Case(analysis, read_review(folder))
        except InputError as error:
            warnings.append(f"The review in this folder was not applied. {error}")
            case = Case(analysis)
        if case.review.sign_off and not case.sign_off:
            warnings.append("This detection found candidates that the signed review has not judged.")
            details["outdated_sign_off"] = case.review.sign_off.time
        findings = case.detected()
        atomic.write_bytes(folder / segmentation_file.NAME, segmentation_file.segmentation_bytes(analysis, findings))
        curves = main_curves(analysis.tree, analysis.names)
        atomic.write_text(folder / markups.CENTRELINES, markups.centrelines_text(curves))
        atomic.write_text(folder / markups.CANDIDATES, markups.candidates_text(findings))
        write_report(folder, case, volume, warnings=warnings)
    atomic.write_bytes(folder / analysis_file.NAME, analysis_file.analysis_to_bytes(analysis))
    timings = {**timings, "write": time.perf_counter() - start}
    return write_findings(folder, findings, None, warnings, timings, {**details, **(extra or {})})


def write_failure(
    folder: Path,
    message: str,
    *,
    timings: Mapping[str, float] | None = None,
    source: Source | None = None,
    extra: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Write a findings.json that says why, and delete an earlier run's files. The review stays."""
    details = {"source": _source_json(source, folder), **(extra or {})}
    content = write_findings(folder, None, message, (), timings or {}, details)
    for name in DETECTION_FILES:
        (folder / name).unlink(missing_ok=True)
    for name in (findings_file.NAME, *DETECTION_FILES):
        atomic.remove_leftovers(folder / name)
    return content


def write_report(
    folder: Path, case: Case, volume: Volume | None, *, patient: str = "", warnings: Sequence[str] | None = None
) -> None:
    """report.html and findings.csv, with the review as it stands. Without the volume, pictures show the mask alone."""
    html = page.report_html(case, volume, title=folder.resolve().name, patient=patient, warnings=warnings)
    atomic.write_text(folder / page.NAME, html)
    findings_table.write_findings_table(folder / findings_table.NAME, case)


def read_analysis(folder: Path) -> Analysis:
    """InputError, with the recorded reason, if the detection failed."""
    findings = read_findings(folder)
    if findings["status"] != "ok":
        raise InputError(f"The detection of this case failed: {findings.get('error')}")
    if not (folder / analysis_file.NAME).is_file():
        raise InputError(f"The folder holds no {analysis_file.NAME}; run the detection again.")
    return analysis_file.analysis_from_bytes((folder / analysis_file.NAME).read_bytes())


def read_case(folder: Path) -> Case:
    """The analysis with the folder's review. A review of another scan is left out, and kept by the next save."""
    analysis, review = read_analysis(folder), read_review(folder)
    return Case(analysis, review if review and review.fingerprint == analysis.fingerprint else None)


def save_as_made(folder: Path, case: Case) -> None:
    """From now on, write review.json after each change to the case."""
    case.on_change.append(lambda: write_review(folder, case.review))


def read_source(folder: Path) -> Source | None:
    """Where the case's scan is now: as it lay relative to the results, else where it was. None if neither exists."""
    if recorded := read_findings(folder).get("source"):
        for path in (recorded["relative_path"], recorded["path"]):
            if path and (folder / path).exists():
                return Source((folder / path).resolve(), recorded["series"])
    return None


def read_status(folder: Path) -> ReadStatus:
    """For a worklist; loads no analysis. A case that cannot be opened counts as failed."""
    try:
        findings, review = read_findings(folder), read_review(folder)
    except InputError:
        return "failed"
    if findings["status"] != "ok":
        return "failed"
    if not review or review.fingerprint != findings.get("fingerprint"):
        return "unread"
    if review.sign_off and review.sign_off.time != findings.get("outdated_sign_off"):
        return "signed"
    return "in progress" if review.annotations or review.sign_off else "unread"


def case_folders(folder: Path) -> list[Path]:
    """The folder itself if it is a case's, else the cases inside it, by name."""
    if (folder / findings_file.NAME).is_file():
        return [folder]
    if not (cases := sorted(path.parent for path in folder.glob(f"*/{findings_file.NAME}"))):
        raise InputError(f"Neither {folder} nor a folder in it holds results of uiadetect detect.")
    return cases


def _source_json(source: Source | None, folder: Path) -> dict[str, Any] | None:
    if source is None:
        return None
    path, relative = source.path.resolve(), None
    with suppress(ValueError):  # On Windows, no relative path leads to another drive.
        relative = Path(os.path.relpath(path, folder.resolve())).as_posix()
    return {"path": str(path), "relative_path": relative, "series": source.series}
