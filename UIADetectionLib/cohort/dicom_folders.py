"""Tells a study whose series lie in subfolders from a folder of studies."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pydicom

from ..files.reading.dicom.frames import quietly, text

TAGS = ["PatientID", "PatientName", "StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID"]


class _Label(NamedTuple):
    study: tuple[str, ...]
    series: str
    instance: str


def study_folders(root: Path, dicom_files: list[Path], images: list[Path]) -> list[Path]:
    """The outermost folders that each hold one study. Two headers a folder are read, unless folders share a series."""
    files_in = defaultdict(list)
    for file in dicom_files:
        files_in[file.parent].append(file)
    with quietly():
        labels = {folder: next(_labels(files), None) for folder, files in files_in.items()}

        def split(folder: Path, inside: list[Path]) -> list[Path]:
            loose = files_in.get(folder, [])
            whole_studies = _each_a_study(loose)
            beside_images = not loose and any(image.is_relative_to(folder) for image in images)
            if not (whole_studies or beside_images) and _one_study({each: labels[each] for each in inside}, files_in):
                return [folder]
            branches = defaultdict(list)
            for each in inside:
                if each != folder:
                    branches[folder / each.relative_to(folder).parts[0]].append(each)
            own = loose if whole_studies or len(loose) < 2 else [folder]
            return [*own, *(case for branch in branches.items() for case in split(*branch))]

        return split(root, list(files_in))


def _one_study(labels: dict[Path, _Label | None], files_in: dict[Path, list[Path]]) -> bool:
    if len(labels) == 1:
        return True
    folders_of = defaultdict(list)
    for folder, label in labels.items():
        if label is None:
            return False
        folders_of[label.study, label.series].append(folder)
    if len({study for study, _ in folders_of}) > 1:
        return False
    # Folders that share a series are either its parts, or copies that are meant as separate cases.
    for folders in filter(lambda folders: len(folders) > 1, folders_of.values()):
        seen: set[str] = set()
        for folder in folders:
            instances = {label.instance for label in _labels(files_in[folder])}
            if seen & instances:
                return False
            seen |= instances
    return True


def _each_a_study(files: list[Path]) -> bool:
    """True for a folder with one multi-frame file for each of several studies."""
    studies = set()
    for label in _labels(files):
        if label.study in studies:
            return False
        studies.add(label.study)
    return len(studies) > 1


def _labels(files: list[Path]) -> Iterator[_Label]:
    for file in files:
        try:
            header = pydicom.dcmread(file, stop_before_pixels=True, force=True, specific_tags=TAGS)
            *study, series, instance = (text(header, tag) for tag in TAGS)
        except Exception:  # The reader reports a damaged file, when its case is run.
            continue
        if instance:
            yield _Label(tuple(study), series, instance)
