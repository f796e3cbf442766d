"""centrelines.mrk.json and candidates.mrk.json, in Slicer's markups schema."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from ..anatomy.curves import Curve
from ..findings import Finding
from .terminology import ARTERY_COLOUR, COLOURS

CENTRELINES = "centrelines.mrk.json"
CANDIDATES = "candidates.mrk.json"
SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/Schema/"
    "markups-schema-v1.0.3.json#"
)


def centrelines_text(curves: Sequence[Curve]) -> str:
    """One locked curve an artery, with a Radius measurement at each control point, as SlicerVMTK has it."""
    return _document([_curve(curve) for curve in curves])


def candidates_text(findings: Sequence[Finding]) -> str:
    points = [
        {
            "id": finding.id,
            "label": finding.id,
            "description": f"{finding.site}, {finding.tier.replace('_', ' ')}, score {finding.score:.2f}",
            "position": finding.position.round(3).tolist(),
            "selected": finding.tier == "candidate",
        }
        for finding in findings
    ]
    display = {"selectedColor": _colour(COLOURS["candidate"]), "color": _colour(COLOURS["low_confidence"])}
    return _document([_markup("Fiducial", "Candidates", points, display)])


def _curve(curve: Curve) -> dict[str, Any]:
    points = [{"position": point, "visibility": False} for point in curve.points.astype(float).round(3).tolist()]
    display = {"selectedColor": _colour(ARTERY_COLOUR), "propertiesLabelVisibility": False}
    radii = curve.radii.astype(float).round(3).tolist()
    radius = {"name": "Radius", "enabled": True, "units": "mm", "controlPointValues": radii}
    return _markup("Curve", curve.name, points, display) | {"measurements": [radius]}


def _markup(kind: str, name: str, points: list[dict[str, Any]], display: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": kind,
        "name": name,
        "coordinateSystem": "LPS",
        "coordinateUnits": "mm",
        "locked": True,
        "controlPoints": points,
        "display": display,
    }


def _colour(colour: tuple[int, int, int]) -> list[float]:
    return [round(part / 255, 4) for part in colour]


def _document(markups: list[dict[str, Any]]) -> str:
    return json.dumps({"@schema": SCHEMA, "markups": markups}) + "\n"
