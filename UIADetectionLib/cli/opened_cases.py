"""What `report` and `export` share: going through folders of results, each with its scan."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from ..errors import InputError
from ..files.reading import Scan, read_scan
from ..files.results import Source, case_folders, read_source
from ..review.case import Case

SCAN_MOVED = "The scan is no longer where it was analysed; give its place with --scan."


def add_case_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("results", nargs="+", type=Path, help="A case's folder of results, or a folder of those.")
    parser.add_argument("--scan", type=Path, help="The scan of a single case, if it has moved since the detection.")
    parser.add_argument("--series", help="With --scan, the number or UID of its DICOM series.")


def chosen_folders(options: Namespace) -> list[Path]:
    folders = list(dict.fromkeys(case.resolve() for folder in options.results for case in case_folders(folder)))
    if options.scan and len(folders) > 1:
        raise InputError(f"--scan belongs to a single case, and there are {len(folders)} here.")
    if options.series and not options.scan:
        raise InputError("--series goes with --scan.")
    return folders


def scan_of(folder: Path, case: Case, options: Namespace) -> Scan:
    """The scan that was analysed, and no other."""
    source = Source(options.scan, options.series) if options.scan else read_source(folder)
    if source is None:
        raise InputError(SCAN_MOVED)
    scan = read_scan(source.path, source.series, mask=case.analysis.parameters.detection.vessel_mask)
    case.check_scan(scan.volume)
    return scan


def for_each_case(folders: list[Path], work: Callable[[Path], str]) -> int:
    """Print what `work` says of each case. One that is refused does not stop the rest, but sets the exit status."""
    status = 0
    for folder in folders:
        try:
            print(f"{folder.name}: {work(folder)}")
        except (InputError, OSError) as error:
            print(f"{folder.name}: {error}", file=sys.stderr)
            status = 1
    return status
