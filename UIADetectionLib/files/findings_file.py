"""findings.json: what a detection reported, or why it failed. Users' scripts rely on these keys."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .. import RESEARCH_NOTICE, __version__
from ..errors import InputError
from ..findings import Finding
from ..sacs.definitions import MEASUREMENTS
from ..volume import Array
from . import atomic
from .versions import check_version, refusing_damage

NAME = "findings.json"
FORMAT_VERSION = 1


def write_findings(
    folder: Path,
    findings: Sequence[Finding] | None,
    error: str | None,
    warnings: Sequence[str],
    timings: Mapping[str, float],
    extra: Mapping[str, Any],
) -> dict[str, Any]:
    """With no list of findings the two tiers are null, since an empty list would read as a clean scan."""

    def tier(name: str) -> list[dict[str, Any]] | None:
        return None if findings is None else [finding_json(each) for each in findings if each.tier == name]

    content = {
        "format_version": FORMAT_VERSION,
        "status": "ok" if error is None else "failed",
        "error": error,
        "warnings": list(warnings),
        "candidates": tier("candidate"),
        "low_confidence": tier("low_confidence"),
        "timings_s": {stage: round(seconds, 3) for stage, seconds in timings.items()},
        "version": __version__,
        "notice": RESEARCH_NOTICE,
        **extra,
    }
    atomic.write_json(folder / NAME, content)
    return content


def read_findings(folder: Path) -> dict[str, Any]:
    if not (folder / NAME).is_file():
        raise InputError(f"The folder holds no {NAME}, so it is not a finished case of uiadetect detect.")
    with refusing_damage(NAME, "run the detection again"):
        content: dict[str, Any] = json.loads((folder / NAME).read_bytes())
        check_version(content, FORMAT_VERSION, NAME)
        if content["status"] not in ("ok", "failed"):
            raise ValueError("unknown status")
    return content


def finding_json(finding: Finding) -> dict[str, Any]:
    sac = finding.sac
    measured, neck = sac.measurements if sac else {}, sac and sac.neck
    return {
        "id": finding.id,
        "position_lps_mm": _rounded(finding.position),
        "score": _plain(finding.score),
        "site": finding.site,
        "shape": sac.shape if sac else None,
        "detectors": list(finding.detectors),
        **{key: _plain(measured.get(key)) for key in MEASUREMENTS},
        "neck_plane": neck and {"centre_lps_mm": _rounded(neck.centre), "normal": _rounded(neck.normal, 5)},
        "end_points_lps_mm": sac and {key: _rounded(ends) for key, ends in sac.end_points.items()},
    }


def _rounded(points: Array, digits: int = 3) -> list[Any]:
    return list(points.astype(float).round(digits).tolist())


def _plain(value: float | bool | None) -> float | bool | None:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    return round(float(value), 3) if value is not None and math.isfinite(value) else None
