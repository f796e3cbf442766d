"""Signed cases as a data set for `uiadetect train` and `evaluate`: images/, labels/ and lesions.csv."""

from __future__ import annotations

import csv
import re
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk

from ..errors import InputError
from ..findings import Finding
from ..itk_images import to_image
from ..review.case import Case
from ..volume import Volume, reordered
from . import atomic
from .findings_file import finding_json
from .findings_table import POSITION
from .label_map import label_map
from .tables import FORMULA_STARTS, csv_text
from .versions import refusing_damage

TABLE = "lesions.csv"
SIZES = ("volume_mm3", "max_diameter_mm", "neck_max_mm", "neck_mean_mm", "parent_diameter_mm")
COLUMNS = ("case", "patient", "lesion", *POSITION, "radius_mm", *SIZES, "site", "ignore", "note", "fingerprint")


def export_labels(folder: Path, name: str, case: Case, volume: Volume) -> None:
    """Add a signed case to the data set in `folder`, or bring it up to date. No header or note is carried over.

    Accepted findings are numbered in the label map. Uncertain and treated ones are neither lesion nor background, so
    they are only listed, to be ignored.
    """
    if not case.sign_off:
        raise InputError("Only a case that has been signed off is exported as labels.")
    case.check_scan(volume)
    name = _file_name(name)
    columns, rows = _read_table(folder / TABLE)
    earlier = [row for row in rows if row["case"].casefold() == name.casefold()]
    if any(row.get("fingerprint") != volume.fingerprint for row in earlier) or (
        not earlier and (folder / "images" / f"{name}.nii.gz").exists()
    ):
        raise InputError(f"The data set already holds another scan called {name}.")

    accepted = case.judged("accepted")
    lesions = [_row(each) | {"lesion": number} for number, each in enumerate(accepted, 1)]
    for verdict in ("uncertain", "treated"):
        lesions += [_row(each) | {"lesion": each.id, "ignore": "yes", "note": verdict} for each in case.judged(verdict)]
    # A patient that the user typed into the table stays. BIDS names say who the patient is.
    patient = (earlier and earlier[0].get("patient")) or re.sub(r"^(sub-[^_]+)_.*", r"\1", name)
    added = {column: earlier[0][column] for column in columns if earlier and column not in COLUMNS}
    shared = added | {"case": name, "patient": patient, "fingerprint": volume.fingerprint}
    rows = [row for row in rows if row not in earlier] + [shared | lesion for lesion in lesions or [{}]]

    grid = volume.source_grid
    labels = label_map([finding.outline for finding in accepted], volume.grid, grid)
    voxels, _ = reordered(volume.voxels, volume.grid, grid)
    with (
        atomic.replacing(folder / "images" / f"{name}.nii.gz") as image_path,
        atomic.replacing(folder / "labels" / f"{name}.nii.gz") as labels_path,
    ):
        sitk.WriteImage(to_image(voxels, grid), image_path)
        sitk.WriteImage(to_image(labels, grid), labels_path)
        # Before the image appears, since an image that the table does not list reads as a normal case.
        atomic.write_text(folder / TABLE, csv_text(columns, sorted(rows, key=lambda row: row["case"])))


def _file_name(name: str) -> str:
    """The name as one visible file's, which a spreadsheet also leaves as text."""
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name.strip())
    return f"_{name}" if not name or name.startswith((".", *FORMULA_STARTS)) else name


def _read_table(path: Path) -> tuple[list[str], list[dict[str, Any]]]:
    """Columns that the user added are kept."""
    if not path.exists():
        return list(COLUMNS), []
    remedy = "it must be comma-separated UTF-8 with a column called case"
    with refusing_damage(TABLE, remedy), path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file)
        rows = [row | {"case": row["case"].strip()} for row in reader]
        return list(dict.fromkeys([*(reader.fieldnames or ()), *COLUMNS])), rows


def _row(finding: Finding) -> dict[str, Any]:
    values, outline = finding_json(finding), finding.outline
    radius = np.linalg.norm(outline.points - finding.position, axis=1).max() + outline.grid.spacing.min() / 2
    return {
        **dict(zip(POSITION, values["position_lps_mm"], strict=True)),
        "radius_mm": round(float(radius), 3),
        **{key: values[key] for key in (*SIZES, "site")},
        "note": finding.sac.shape if finding.sac else "marked, not outlined",
    }
