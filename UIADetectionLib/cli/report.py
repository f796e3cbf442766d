"""uiadetect report: write report.html and findings.csv again, with the review as it now stands."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError
from ..files.reading import Identity
from ..files.report import page
from ..files.results import read_case, read_source, write_report
from .opened_cases import SCAN_MOVED, add_case_arguments, chosen_folders, for_each_case, scan_of


def add_arguments(parser: ArgumentParser) -> None:
    add_case_arguments(parser)
    parser.add_argument(
        "--identify", action="store_true", help="Put the patient's name, ID and study date from DICOM in the report."
    )


def run(options: Namespace) -> int:
    def report(folder: Path) -> str:
        case = read_case(folder)
        written = f"wrote {folder / page.NAME} ({'signed off' if case.sign_off else 'unreviewed'})."
        if not (options.scan or options.identify or read_source(folder)):
            write_report(folder, case, None)
            return f"{written} Its pictures show only the artery mask. {SCAN_MOVED}"
        scan = scan_of(folder, case, options)
        write_report(folder, case, scan.volume, patient=_patient(scan.identity) if options.identify else "")
        return written

    return for_each_case(chosen_folders(options), report)


def _patient(identity: Identity) -> str:
    if not (identity.patient_name or identity.patient_id):
        raise InputError("The scan's header names no patient, so --identify has nothing to add.")
    date = identity.date and f"{identity.date[:4]}-{identity.date[4:6]}-{identity.date[6:]}"
    name = (identity.patient_name or "").replace("^", " ").strip()
    return " · ".join(filter(None, (name, identity.patient_id, date, identity.series_description)))
