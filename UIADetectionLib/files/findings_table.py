"""findings.csv: a row for each finding of a case, with its review."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..review.case import Case
from ..sacs.definitions import MEASUREMENTS
from .findings_file import finding_json
from .tables import write_csv

NAME = "findings.csv"
POSITION = ("l_mm", "p_mm", "s_mm")
COLUMNS = (
    *("id", "tier", "verdict", "reason", "site", "score", *POSITION, "shape", *MEASUREMENTS),
    *("detectors", "edited", "overridden", "note", "signed_by", "signed_at"),
)


def write_findings_table(path: Path, case: Case) -> None:
    write_csv(path, COLUMNS, finding_rows(case))


def finding_rows(case: Case) -> list[dict[str, Any]]:
    signed = {"signed_by": case.sign_off.reader, "signed_at": case.sign_off.time} if case.sign_off else {}
    rows = []
    for finding in case.findings:
        annotation, values = case.annotation(finding.id), finding_json(finding)
        review = {
            "tier": finding.tier,
            "verdict": annotation.verdict or "unreviewed",
            "reason": annotation.reason,
            "detectors": " ".join(finding.detectors),
            "edited": annotation.edit,
            "overridden": " ".join(annotation.callipers),
            "note": annotation.note,
        }
        rows.append(values | dict(zip(POSITION, values["position_lps_mm"], strict=True)) | review | signed)
    return rows
