"""What is known about each case: from a lesion table, a folder of label maps, or a data set that holds both."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import InputError
from ..files.reading.formats import READERS
from .label_maps import lesions_in, read_label_map
from .lesion_table import read_lesion_table
from .matching import Lesion


@dataclass(frozen=True, eq=False)
class KnownCase:
    patient: str
    lesions: tuple[Lesion, ...] = ()
    """Empty for a normal case."""
    ignored: tuple[Lesion, ...] = ()
    """Such as treated aneurysms: not to be found, and a mark on one is not false."""


@dataclass(frozen=True, eq=False)
class Truth:
    cases: dict[str, KnownCase]
    lists_every_case: bool = False
    """True for a data set with `images/`. Otherwise a case that is not listed is a normal one."""


def read_truth(path: Path, outlines: bool = True, ignored_labels: tuple[int, ...] = ()) -> Truth:
    """Where there is a table it defines the lesions, and label maps only add outlines, unless `outlines` is off."""
    if not path.exists():
        raise InputError("The truth's path does not exist.")
    is_map = _case_name(path.name) != path.name and path.is_file()
    table = path if path.is_file() and not is_map else path / "lesions.csv"
    scans = images_in(path / "images")
    maps = {_case_name(path.name): path} if is_map else images_in(path / "labels") or images_in(path)
    if not (table.is_file() or maps or scans):
        raise InputError("The truth's folder holds no label maps, lesions.csv, labels folder or images folder.")
    if ignored_labels and table.is_file():
        raise InputError("With a lesion table, mark what to ignore in its ignore column, not by label.")
    cases = {name: KnownCase(name) for name in scans}
    if table.is_file():
        cases |= _tabled_cases(table)
        for name in maps if outlines else ():
            cases[name] = _with_outlines(cases.get(name, KnownCase(name)), maps[name])
    else:
        for name, file in maps.items():
            lesions = _lesions_of(file)
            ignored = tuple(lesion for lesion in lesions if int(lesion.name) in ignored_labels)
            cases[name] = KnownCase(name, tuple(lesion for lesion in lesions if lesion not in ignored), ignored)
    return Truth(dict(sorted(cases.items())), bool(scans))


def images_in(folder: Path) -> dict[str, Path]:
    images: dict[str, Path] = {}
    for file in sorted(folder.glob("[!.]*")):
        name = _case_name(file.name)
        if name != file.name and images.setdefault(name, file) != file:
            raise InputError(f"The truth holds both {images[name].name} and {file.name} for one case.")
    return images


def _case_name(file_name: str) -> str:
    return next((file_name[: -len(end)] for end in READERS if file_name.lower().endswith(end)), file_name)


def _tabled_cases(table: Path) -> dict[str, KnownCase]:
    cases: dict[str, KnownCase] = {}
    for row in read_lesion_table(table):
        name = _case_name(row.case)
        case = cases.get(name, KnownCase(name))
        if row.lesion and row.ignored:
            case = replace(case, ignored=(*case.ignored, row.lesion))
        elif row.lesion:
            lesion = replace(row.lesion, name=row.lesion.name or str(len(case.lesions) + 1))
            case = replace(case, lesions=(*case.lesions, lesion))
        cases[name] = replace(case, patient=row.patient or case.patient)
    return cases


def _lesions_of(file: Path) -> tuple[Lesion, ...]:
    try:
        return lesions_in(*read_label_map(file))
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None


def _with_outlines(case: KnownCase, file: Path) -> KnownCase:
    """Pairing by position also catches a table in RAS or in voxels, which would otherwise score as all missed."""
    mapped = _lesions_of(file)
    if mapped and not (case.lesions or case.ignored):
        raise InputError(f"{file.name} holds an aneurysm, but the lesion table lists none for that case.")
    lesions = []
    for lesion in case.lesions:
        distances = {other: float(((other.centre - lesion.centre) ** 2).sum() ** 0.5) for other in mapped}
        nearest = min(distances, key=distances.__getitem__, default=None)
        if nearest is None or distances[nearest] > max(lesion.radius_mm, nearest.radius_mm):
            raise InputError(f"{file.name} has no label where the table puts lesion {lesion.name}; is it in LPS mm?")
        lesions.append(replace(lesion, voxels=nearest.voxels, volume_mm3=lesion.volume_mm3 or nearest.volume_mm3))
    return replace(case, lesions=tuple(lesions))
