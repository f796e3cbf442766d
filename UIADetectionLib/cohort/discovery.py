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
    images = [file for file in files if reader_of(file)]
    if (root / "dataset_description.json").exists() or any(_bids_suffix(image) == "angio" for image in images):
        return _bids_cases(root, images, masks, notes)
    dicom = [file for file in files if not reader_of(file) and is_dicom(file)]
    studies = []
    if dicom:
        from .dicom_folders import study_folders

        studies = study_folders(root, dicom, images)
    cases = sorted([*images, *studies])
    if cases != [root]:
        notes += _without_cases(root, cases)
    return cases


def _without_cases(root: Path, cases: list[Path]) -> list[str]:
    """A patient's folder that holds only an archive, say, should not vanish without a word."""
    used = {case.relative_to(root).parts[0] for case in cases if case != root}
    unused = [
        entry.name
        for entry in root.iterdir()
        if (entry.is_dir() or entry.name.lower().endswith(ARCHIVES))
        and not (entry.name in used or entry.name.startswith(".") or _holds_results(entry))
    ]
    return [f"No scan was found in {_some(unused)}."] if cases and unused and root not in cases else []


def _holds_results(folder: Path) -> bool:
    return any(folder.rglob(findings_file.NAME))


def _is_result(file: Path) -> bool:
    return file.name in results.DETECTION_FILES and file.with_name(findings_file.NAME).exists()


def _bids_suffix(image: Path) -> str | None:
    match = BIDS_NAME.fullmatch(image.name)
    return match["suffix"] if match else None


def _bids_cases(root: Path, images: list[Path], masks: bool, notes: list[str]) -> list[Path]:
    def is_raw(image: Path) -> bool:
        return not {"derivatives", "sourcedata"} & set(image.relative_to(root).parts)

    raw = list(filter(is_raw, images))
    angiograms = [image for image in raw if _bids_suffix(image) in ("angio", None)]
    cases = [image for image in raw if masks and _bids_suffix(image) in BIDS_MASKS] or angiograms
    if others := Counter(_bids_suffix(image) or "other" for image in set(raw) - set(cases)):
        counts = ", ".join(f"{count} {suffix}" for suffix, count in sorted(others.items()))
        notes.append(f"BIDS images of other kinds were passed over: {counts}.")
    with_case = {part for case in cases for part in case.relative_to(root).parts}
    if without := [folder.name for folder in root.glob("sub-*/") if folder.name not in with_case]:
        notes.append(f"There is no angiogram for {_some(without)}.")
    return cases


def _some(names: list[str], shown: int = 10) -> str:
    return ", ".join(sorted(names)[:shown]) + (f" and {len(names) - shown} more" if len(names) > shown else "")
