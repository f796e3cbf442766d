"""Finds the cases in what the user names: files, DICOM folders, folders of cases and BIDS datasets."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from ..files import findings_file, results
from ..files.reading.formats import files_under, is_dicom, reader_of

BIDS_NAME = re.compile(r"sub-[^_]+_(?:.*_)?(?P<suffix>[A-Za-z0-9]+)\.nii(?:\.gz)?")
BIDS_MASKS = ("mask", "dseg")
BIDS_SIDE_FOLDERS = {"derivatives", "sourcedata"}
ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".7z", ".rar")


@dataclass
class Found:
    paths: list[Path] = field(default_factory=list)
    """Absolute, and each once. One that holds no scan is here too, so that it fails as a case."""
    notes: list[str] = field(default_factory=list)
    """What was passed over."""
    is_cohort: bool = False


def find_inputs(given: list[Path], *, masks: bool = False) -> Found:
    found = Found(is_cohort=len(given) > 1)
    for path in map(_absolute, given):
        cases = (_cases_in(path, masks, found.notes) if path.is_dir() else []) or [path]
        found.paths += cases
        found.is_cohort |= cases != [path]
    found.paths = list(dict.fromkeys(found.paths))
    return found


def _absolute(path: Path) -> Path:
    """A link keeps its own name: git-annex's lead to files that are named by their checksums."""
    return path.parent.resolve() / path.name if path.is_symlink() else path.resolve()


def _cases_in(root: Path, masks: bool, notes: list[str]) -> list[Path]:
    files = [file for file in files_under(root) if not _is_result(file)]
    is_bids = any(_bids_suffix(file) == "angio" or file == root / "dataset_description.json" for file in files)
    if is_bids:
        files = [file for file in files if BIDS_SIDE_FOLDERS.isdisjoint(file.relative_to(root).parts)]
    images = [file for file in files if reader_of(file)]
    cases = _bids_cases(images, masks, notes) if is_bids else list(images)
    if dicom := [file for file in files if not reader_of(file) and is_dicom(file)]:
        from .dicom_folders import study_folders

        cases += study_folders(root, dicom, images)
    notes += _without_cases(root, cases, is_bids)
    return sorted(cases)


def _without_cases(root: Path, cases: list[Path], is_bids: bool) -> list[str]:
    """A patient whose folder holds only an archive, or only other scans, should not vanish without a word."""
    if not cases or root in cases:
        return []
    used = {case.relative_to(root).parts[0] for case in cases}
    unused = [
        entry.name
        for entry in root.glob("sub-*" if is_bids else "[!.]*")
        if entry.name not in used and (entry.is_dir() or entry.name.lower().endswith(ARCHIVES))
        if not any(entry.rglob(findings_file.NAME))
    ]
    return [f"No angiogram was found in {_some(unused)}."] if unused else []


def _is_result(file: Path) -> bool:
    return file.name in results.DETECTION_FILES and file.with_name(findings_file.NAME).exists()


def _bids_suffix(image: Path) -> str | None:
    match = BIDS_NAME.fullmatch(image.name)
    return match["suffix"] if match else None


def _bids_cases(images: list[Path], masks: bool, notes: list[str]) -> list[Path]:
    angiograms = [image for image in images if _bids_suffix(image) in ("angio", None)]
    cases = [image for image in images if masks and _bids_suffix(image) in BIDS_MASKS] or angiograms
    if others := Counter(_bids_suffix(image) or "other" for image in set(images) - set(cases)):
        counts = ", ".join(f"{count} {suffix}" for suffix, count in sorted(others.items()))
        notes.append(f"BIDS images of other kinds were passed over: {counts}.")
    return cases


def _some(names: list[str], shown: int = 10) -> str:
    return ", ".join(sorted(names)[:shown]) + (f" and {len(names) - shown} more" if len(names) > shown else "")
