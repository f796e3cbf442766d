"""The tables that sum up an output folder, kept true while a run goes on and after it is killed."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..files import atomic
from ..files.findings_table import POSITION
from ..files.tables import write_csv
from ..sacs.definitions import MEASUREMENTS
from .index_page import index_html
from .job import Job, Outcome, Record, origin_of, stored_record

FILES = CASES, CANDIDATES, INDEX = "summary.csv", "candidates.csv", "index.html"
CASE_COLUMNS = (
    *("case", "status", "error", "candidates", "low_confidence", "top_score", "top_site", "largest_mm"),
    *("modality", "series", "warnings", "seconds", "run", "input"),
)
CANDIDATE_COLUMNS = ("case", "id", "tier", "site", "score", *POSITION, "shape", *MEASUREMENTS, "detectors")
TIERS = {"candidate": "candidates", "low_confidence": "low_confidence"}
REWRITE_INTERVAL_S = 5.0


class Summary:
    """Every case of this run is "pending" until it ends. Cases that only earlier runs had keep their rows."""

    def __init__(self, output: Path, jobs: list[Job]) -> None:
        self._output, self._next_write = output, 0.0
        self._inputs = {job.folder.name: job.path for job in jobs}
        earlier = (entry for entry in output.iterdir() if entry.name not in self._inputs)
        self._records = {entry.name: record for entry in earlier if origin_of(record := stored_record(entry))}
        self._records |= {name: {"status": "pending"} for name in self._inputs}

    def __enter__(self) -> Summary:
        self._write()
        return self

    def __exit__(self, *exception: object) -> None:
        self._write()

    def add(self, outcome: Outcome) -> None:
        self._records[outcome.name] = outcome.record
        if time.monotonic() > self._next_write:
            try:
                self._write()
            except PermissionError:  # Excel locks a table that it shows, which should not end a long run.
                self._next_write = time.monotonic() + REWRITE_INTERVAL_S

    def _write(self) -> None:
        start = time.monotonic()
        records = sorted(self._records.items())
        cases = [self._case_row(name, record) for name, record in records]
        findings = [row for name, record in records for row in _finding_rows(name, record)]
        atomic.write_text(self._output / INDEX, index_html(cases, tables=(CASES, CANDIDATES)))
        write_csv(self._output / CANDIDATES, CANDIDATE_COLUMNS, findings)
        write_csv(self._output / CASES, CASE_COLUMNS, cases)
        # However large the cohort, the tables take a small share of the time.
        self._next_write = time.monotonic() + max(REWRITE_INTERVAL_S, 50 * (time.monotonic() - start))

    def _case_row(self, name: str, record: Record) -> dict[str, Any]:
        """Counts stay empty unless the case was analysed, since a zero would read as a clean scan."""
        row = dict.fromkeys(CASE_COLUMNS) | {
            "case": name,
            "status": record["status"],
            "error": record.get("error"),
            "run": "latest" if name in self._inputs else "earlier",
            "input": str(self._inputs.get(name) or (record.get("source") or {}).get("path", "")),
        }
        if record["status"] != "ok":
            return row
        candidates = record["candidates"]
        top = candidates[0] if candidates else {}
        return row | {
            **{key: len(record[key]) for key in TIERS.values()},
            "top_score": top.get("score"),
            "top_site": top.get("site"),
            "largest_mm": max(filter(None, (each["max_diameter_mm"] for each in candidates)), default=None),
            "modality": record.get("modality") or "mask",
            "series": origin_of(record).get("series"),
            "warnings": " ".join(record["warnings"]),
            "seconds": round(sum(record["timings_s"].values()), 1),
        }


def _finding_rows(name: str, record: Record) -> Iterator[dict[str, Any]]:
    for tier, key in TIERS.items():
        for finding in record.get(key) or []:
            position = dict(zip(POSITION, finding["position_lps_mm"], strict=True))
            yield finding | position | {"case": name, "tier": tier, "detectors": " ".join(finding["detectors"])}
