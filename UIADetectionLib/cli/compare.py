"""uiadetect compare: what became of each aneurysm between two scans."""

from __future__ import annotations

import argparse
import io
import sys
from pathlib import Path

from ..errors import InputError
from ..follow_up.comparison_file import comparison_json, describe, failure_json
from ..follow_up.opening import compare_paths
from .json_output import json_path, write_output
from .options import add_parameters, parameters_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    kinds = "an image file, a DICOM folder, or a case's folder of results, whose review is then used"
    add("earlier", type=Path, metavar="EARLIER", help=f"The first scan: {kinds}.")
    add("later", type=Path, metavar="LATER", help="The second scan, likewise.")
    add("-o", "--output", type=json_path, metavar="FILE", help="Also write the pairs and the transform as JSON.")
    for which in ("earlier", "later"):
        add(f"--{which}-series", metavar="SERIES", help=f"The {which} scan's DICOM series, by number or UID.")
    add("--progress-lines", action="store_true", help="Print 'stage: NAME' as each stage starts.")
    add_parameters(parser)


def run(options: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")

    def save_failure(message: str) -> None:
        if options.output:
            write_output(options.output, failure_json(message))

    def announce(stage: str) -> None:
        if options.progress_lines:
            print(f"stage: {stage}", flush=True)

    save_failure("The comparison has not finished: it is still running, or it was stopped or crashed.")
    try:
        series = (options.earlier_series, options.later_series)
        comparison = compare_paths(options.earlier, options.later, parameters_from(options), series, announce)
    except InputError as error:
        save_failure(str(error))
        raise
    if options.output:
        write_output(options.output, comparison_json(comparison))
    for warning in comparison.warnings:
        print(f"Warning: {warning}")
    for pair in comparison.pairs:
        print(describe(pair, comparison.error_mm))
    if not comparison.pairs:
        print("Neither scan has a candidate to compare. That does not rule out an aneurysm.")
    return 0
