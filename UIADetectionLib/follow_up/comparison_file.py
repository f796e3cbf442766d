"""A comparison as JSON, which the panel and users' scripts read, and as lines for a terminal."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import RESEARCH_NOTICE, __version__
from ..errors import InputError
from ..files.findings_file import finding_json
from ..files.versions import check_version, refusing_damage
from ..findings import Finding
from .comparison import Comparison, Pair, Spot

FORMAT_VERSION = 1
VOLUME_ERROR_PERCENT = 10.0
VERDICT_WORDS = {"stable": "stable within error", "not covered": "not compared, as one scan does not cover it"}


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    return _heading(None) | {
        "warnings": list(comparison.warnings),
        "interval_days": comparison.interval_days,
        "error_mm": comparison.error_mm,
        "earlier_to_later_lps": comparison.registration.matrix.round(6).tolist(),
        "registration_match": round(comparison.registration.match, 3),
        "pairs": [_pair_json(pair, comparison.error_mm) for pair in comparison.pairs],
    }


def failure_json(message: str) -> dict[str, Any]:
    """The pairs are null, since an empty list would read as no change."""
    return _heading(message) | {"warnings": [], "pairs": None}


def read_comparison(path: Path) -> dict[str, Any]:
    """InputError, with the recorded reason, if the comparison failed."""
    with refusing_damage(path.name, "run the comparison again"):
        content: dict[str, Any] = json.loads(path.read_bytes())
        check_version(content, FORMAT_VERSION, path.name)
        if content["status"] != "ok":
            raise InputError(f"The comparison failed: {content['error']}")
    return content


def _heading(error: str | None) -> dict[str, Any]:
    status = "ok" if error is None else "failed"
    return {
        "format_version": FORMAT_VERSION,
        "status": status,
        "error": error,
        "version": __version__,
        "notice": RESEARCH_NOTICE,
    }


def _pair_json(pair: Pair, error_mm: float) -> dict[str, Any]:
    diameters, volumes = _both(pair, "max_diameter_mm"), _both(pair, "volume_mm3")
    percent = round(100 * (volumes[1] / volumes[0] - 1), 1) if volumes else None
    return {
        "verdict": pair.verdict,
        "text": describe(pair, error_mm),
        "growth_mm": pair.growth_mm,
        "max_diameter_change_mm": round(diameters[1] - diameters[0], 2) if diameters else None,
        "volume_change_percent": percent,
        "volume_within_error": None if percent is None else abs(percent) <= VOLUME_ERROR_PERCENT,
        "earlier": _spot_json(pair.earlier, _either(pair)),
        "later": _spot_json(pair.later, _either(pair)),
    }


def _spot_json(spot: Spot, partner: Finding) -> dict[str, Any]:
    """The keys of a candidate in findings.json. Without a mark, its id and score are null."""
    if spot.finding:
        return finding_json(spot.finding) | {"marked": True}
    unmarked = {"id": None, "score": None, "detectors": [], "position_lps_mm": spot.position.round(3).tolist()}
    return finding_json(replace(partner, sac=spot.sac)) | unmarked | {"marked": False}


def _either(pair: Pair) -> Finding:
    return next(spot.finding for spot in (pair.later, pair.earlier) if spot.finding)


def _both(pair: Pair, key: str) -> tuple[float, float] | None:
    before, after = (spot.sac.measurements[key] if spot.sac else None for spot in (pair.earlier, pair.later))
    return (before, after) if before and after else None


def describe(pair: Pair, error_mm: float) -> str:
    """One line, such as "left MCA: grown (+1.4 ± 0.4 mm); earlier unmarked 3.1 mm, later A1 4.4 mm"."""
    change = f" ({pair.growth_mm:+.1f} ± {error_mm:.1f} mm)" if pair.growth_mm is not None else ""
    sides = f"earlier {_side(pair.earlier)}, later {_side(pair.later)}"
    return f"{_either(pair).site}: {VERDICT_WORDS.get(pair.verdict, pair.verdict)}{change}; {sides}"


def _side(spot: Spot) -> str:
    if not spot.sac:
        return f"{spot.finding.id} not measured" if spot.finding else "no sac isolated"
    return f"{spot.finding.id if spot.finding else 'unmarked'} {spot.sac.measurements['max_diameter_mm']:.1f} mm"
