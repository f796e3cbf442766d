"""index.html: a cohort on one page, with what needs attention first."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from html import escape
from typing import Any
from urllib.parse import quote

from .. import RESEARCH_NOTICE
from ..files.report import page

Row = dict[str, Any]

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 75rem; margin: 2rem auto;
       padding: 0 1rem }
h1 { margin-bottom: .2rem } h2 { margin: 2rem 0 .4rem; font-size: 1.15rem } a { color: #0b57b0 }
table { border-collapse: collapse; width: 100% }
th, td { padding: .35rem .7rem; border-bottom: 1px solid #dde2e8; text-align: left; vertical-align: top }
thead th { position: sticky; top: 0; background: #f1f4f7; white-space: nowrap }
tbody th { font-weight: 500; width: 22%; overflow-wrap: anywhere }
.number { text-align: right; font-variant-numeric: tabular-nums } .site { white-space: nowrap }
.quiet { color: #566170 } td.quiet { font-size: .87rem }
#failed h2, #failed td { color: #a3231b } #pending h2 { color: #8a5a00 }
"""
# Heading, key, format and class.
ANALYSED_COLUMNS = (
    ("Candidates", "candidates", "d", "number"),
    ("Low confidence", "low_confidence", "d", "number"),
    ("Top score", "top_score", ".2f", "number"),
    ("Top site", "top_site", "", "site"),
    ("Largest, mm", "largest_mm", ".1f", "number"),
    ("Warnings", "warnings", "", "quiet"),
)
SECTIONS = {
    "failed": ("Failed, and so not searched", (("Reason", "error", "", ""),)),
    "pending": ("Not analysed yet", (("Input", "input", "", "quiet"),)),
    "ok": ("Analysed, by top score", ANALYSED_COLUMNS),
}


def index_html(cases: Sequence[Row], tables: Sequence[str]) -> str:
    """`cases` are the rows of summary.csv; `tables` are file names to link to."""
    counts = Counter(case["status"] for case in cases)
    marked = sum(bool(case["candidates"]) for case in cases)
    overview = (
        f"Cases: {len(cases)}. Analysed: {counts['ok']}, of which {marked} with candidates. "
        f"Failed: {counts['failed']}." + (f" Not analysed yet: {counts['pending']}." if counts["pending"] else "")
    )
    links = ", ".join(f'<a href="{name}">{name}</a>' for name in tables)
    ranked = sorted(cases, key=lambda case: (-(case["top_score"] or 0), -(case["low_confidence"] or 0)))
    sections = (_section(status, [case for case in ranked if case["status"] == status]) for status in SECTIONS)
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">\n'
        f"<title>UIADetection cohort</title><style>{STYLE}</style>\n<h1>UIADetection cohort</h1>\n"
        f'<p class="quiet">{RESEARCH_NOTICE} These are the detector\'s findings, before review.</p>\n'
        f"<p><strong>{overview}</strong> Tables: {links}.</p>\n{''.join(sections)}</html>\n"
    )


def _section(status: str, cases: list[Row]) -> str:
    if not cases:
        return ""
    title, columns = SECTIONS[status]
    headings = "".join(f'<th class="{style}">{heading}</th>' for heading, _, _, style in columns)
    rows = "".join(
        f"<tr><th>{_name(case)}</th>{''.join(_cell(case[key], form, style) for _, key, form, style in columns)}</tr>\n"
        for case in cases
    )
    table = f"<table><thead><tr><th>Case</th>{headings}</tr></thead><tbody>\n{rows}</tbody></table>"
    return f'<section id="{status}"><h2>{title} ({len(cases)})</h2>{table}</section>\n'


def _name(case: Row) -> str:
    name = escape(case["case"])
    if case["status"] == "ok":
        name = f'<a href="./{quote(os.fsencode(case["case"]))}/{page.NAME}">{name}</a>'
    return name + (' <span class="quiet">(earlier run)</span>' if case["run"] == "earlier" else "")


def _cell(value: Any, form: str, style: str) -> str:
    return f'<td class="{style}">{"" if value is None else escape(format(value, form))}</td>'
