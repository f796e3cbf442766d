"""index.html: a cohort on one page, with what needs attention first."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from .. import RESEARCH_NOTICE
from ..files.report import page
from ..files.report.markup import Html, document, element, table

Row = dict[str, Any]

TITLE = "UIADetection cohort"
# For each status, a title, and each column's heading, key and number format.
SECTIONS = {
    "failed": ("Failed, and so not searched", [("Reason", "error", "")]),
    "pending": ("Not analysed yet", [("Input", "input", "")]),
    "ok": (
        "Analysed, by top score",
        [
            ("Candidates", "candidates", "d"),
            ("Low confidence", "low_confidence", "d"),
            ("Top score", "top_score", ".2f"),
            ("Top site", "top_site", ""),
            ("Largest, mm", "largest_mm", ".1f"),
            ("Warnings", "warnings", ""),
        ],
    ),
}


def index_html(cases: Sequence[Row], tables: Sequence[str]) -> str:
    """`cases` are the rows of summary.csv; `tables` are file names to link to."""
    counts = Counter(case["status"] for case in cases)
    marked = sum(bool(case["candidates"]) for case in cases)
    overview = (
        f"Cases: {len(cases)}. Analysed: {counts['ok']}, of which {marked} with candidates. "
        f"Failed: {counts['failed']}." + (f" Not analysed yet: {counts['pending']}." if counts["pending"] else "")
    )
    ranked = sorted(cases, key=lambda case: (-(case["top_score"] or 0), -(case["low_confidence"] or 0)))
    links = (part for name in tables for part in (" ", element("a", name, href=name)))
    return document(
        TITLE,
        element("h1", TITLE),
        element("p", overview, class_="banner" if counts["ok"] < len(cases) else ""),
        element("p", RESEARCH_NOTICE, " These are the detector's findings, before review.", class_="small"),
        element("p", "Tables:", *links),
        *(part for status in SECTIONS if counts[status] for part in _section(status, ranked)),
    )


def _section(status: str, cases: list[Row]) -> tuple[Html, Html]:
    title, columns = SECTIONS[status]
    rows = [
        [_name(case), *(_cell(case, key, form) for _, key, form in columns)]
        for case in cases
        if case["status"] == status
    ]
    return element("h2", f"{title} ({len(rows)})"), table(["Case", *(heading for heading, _, _ in columns)], rows)


def _name(case: Row) -> Html:
    name = case["case"]
    if case["status"] == "ok":
        name = element("a", name, href=f"./{quote(os.fsencode(name))}/{page.NAME}")
    return element("span", name, element("span", " (earlier run)" if case["run"] == "earlier" else "", class_="small"))


def _cell(case: Row, key: str, form: str) -> str:
    text = "" if case[key] is None else format(case[key], form)
    return element("span", text, class_="small") if key == "warnings" else text
