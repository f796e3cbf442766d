"""review.json: a Review as text. It holds the frozen outlines too, so it stands without the analysis it was made on."""

from __future__ import annotations

import json
import zlib
from base64 import b64decode, b64encode
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..findings import Finding, NeckPlane, Sac
from ..parameters import Sensitivity
from ..review.record import REASONS, Annotation, Place, Review, SignOff
from ..volume import Array, Grid
from ..voxel_set import VoxelSet
from . import atomic
from .versions import check_version, refusing_damage

NAME = "review.json"
FORMAT_VERSION = 1


def read_review(folder: Path) -> Review | None:
    """The review in a case's folder, of whichever scan; None if there is none."""
    path = folder / NAME
    return review_from_text(path.read_bytes()) if path.exists() else None


def write_review(folder: Path, review: Review) -> None:
    """Save atomically. A file there that is not a readable review of this scan is kept under another name."""
    path = folder / NAME
    try:
        foreign = (earlier := read_review(folder)) is not None and earlier.fingerprint != review.fingerprint
    except InputError:
        foreign = True
    if foreign:
        content = path.read_bytes()
        atomic.write_bytes(folder / f"review.earlier-{zlib.crc32(content):08x}.json", content, durable=True)
    atomic.write_bytes(path, review_to_text(review).encode(errors="replace"), durable=True)


def review_to_text(review: Review) -> str:
    content = {
        "format_version": FORMAT_VERSION,
        "fingerprint": review.fingerprint,
        "sign_off": review.sign_off and asdict(review.sign_off),
        "sensitivity": review.sensitivity and asdict(review.sensitivity),
        "answers": review.answers,
        "annotations": [_annotation_json(annotation) for annotation in review.annotations.values()],
        "places": [vars(place) for place in review.places],
    }
    return json.dumps(content, indent=1, ensure_ascii=False, default=lambda array: array.tolist()) + "\n"


def review_from_text(text: str | bytes) -> Review:
    with refusing_damage(NAME, "restore it from a backup, or move it away to review the case afresh"):
        content = json.loads(text)
        check_version(content, FORMAT_VERSION, NAME)
        annotations = [_annotation(each) for each in content["annotations"]]
        return Review(
            content["fingerprint"],
            content["sensitivity"] and Sensitivity(**content["sensitivity"]),
            {annotation.finding.id: annotation for annotation in annotations},
            content["answers"],
            tuple(Place(each["id"], np.array(each["anchor"]), each["reach_mm"]) for each in content["places"]),
            content["sign_off"] and SignOff(**content["sign_off"]),
        )


def _annotation_json(annotation: Annotation) -> dict[str, Any]:
    drawn = annotation.drawn and _voxels_json(annotation.drawn)
    return vars(annotation) | {"finding": _finding_json(annotation.finding), "drawn": drawn}


def _annotation(content: dict[str, Any]) -> Annotation:
    if content["verdict"] is not None and content["reason"] not in (REASONS[content["verdict"]] or (None,)):
        raise ValueError("a verdict with a reason that it cannot have")
    members: dict[str, Any] = {
        "finding": _finding(content["finding"]),
        "drawn": content["drawn"] and _voxels(content["drawn"]),
        "callipers": _arrays(content["callipers"]),
    }
    return Annotation(**content | members)


def _finding_json(finding: Finding) -> dict[str, Any]:
    sac = finding.sac
    sac_json = sac and vars(sac) | {"voxels": _voxels_json(sac.voxels), "neck": sac.neck and vars(sac.neck)}
    return vars(finding) | {"marked": _voxels_json(finding.marked), "sac": sac_json}


def _finding(content: dict[str, Any]) -> Finding:
    if sac := content["sac"]:
        arrays = {"centre": np.array(sac["centre"]), "end_points": _arrays(sac["end_points"])}
        neck = sac["neck"] and NeckPlane(**_arrays(sac["neck"]))
        sac = Sac(**sac | arrays | {"voxels": _voxels(sac["voxels"]), "neck": neck})
    members: dict[str, Any] = {"marked": _voxels(content["marked"]), "detectors": tuple(content["detectors"])}
    return Finding(**content | members | {"sac": sac})


def _arrays(content: dict[str, Any]) -> dict[str, Array]:
    return {key: np.array(values, float) for key, values in content.items()}


def _voxels_json(voxels: VoxelSet) -> dict[str, Any]:
    steps = np.diff(voxels.flat, prepend=0).astype("<i8")
    return {
        "shape": voxels.grid.shape,
        "index_to_lps": voxels.grid.affine,
        "steps": b64encode(zlib.compress(steps.tobytes(), 3)).decode(),
    }


def _voxels(content: dict[str, Any]) -> VoxelSet:
    steps = np.frombuffer(zlib.decompress(b64decode(content["steps"])), "<i8")
    return VoxelSet(Grid(tuple(content["shape"]), np.array(content["index_to_lps"], float)), np.cumsum(steps))
