"""uiadetect export: hand reviewed cases on, as DICOM or as labels."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from ..errors import InputError
from ..files.dicom_export.writing import REPORT, SEGMENTATION, export_dicom
from ..files.labels import export_labels
from ..files.results import read_case
from .opened_cases import add_case_arguments, chosen_folders, for_each_case, scan_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "format",
        choices=("dicom", "labels"),
        help="dicom: a segmentation and a measurement report of the accepted findings, with the patient's identifiers. "
        "labels: the signed cases as a data set for train and evaluate.",
    )
    add_case_arguments(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help="The folder to write to.")


def run(options: Namespace) -> int:
    folders = chosen_folders(options)
    name, count = Counter(folder.name.casefold() for folder in folders).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} cases are called {name}; export them to different folders.")
    exported = []

    def export(folder: Path) -> str:
        case = read_case(folder)
        accepted = len(case.judged("accepted"))
        if options.format == "labels":
            if not case.sign_off:
                return "skipped, as it is not signed off."
            export_labels(options.output, folder.name, case, scan_of(folder, case, options).volume)
        elif accepted:
            export_dicom(options.output / folder.name, case, scan_of(folder, case, options))
        elif any((options.output / folder.name / name).exists() for name in (SEGMENTATION, REPORT)):
            raise InputError("No finding is accepted now, so the earlier export in the output folder is out of date.")
        else:
            return "skipped, as no finding is accepted."
        exported.append(folder)
        return f"exported with {accepted} accepted {'finding' if accepted == 1 else 'findings'}."

    status = for_each_case(folders, export)
    if not (exported or status):
        raise InputError("No case was ready to be exported.")
    return status
