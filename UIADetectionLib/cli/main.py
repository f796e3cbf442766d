"""Picks the subcommand and imports only that one, since imports are much of a short run."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import RESEARCH_NOTICE, __version__
from ..errors import InputError

COMMANDS = {
    "detect": "Find aneurysms in scans.",
    "demo": "Analyse a synthetic head and leave a picture.",
    "measure": "Isolate and measure the aneurysm at a point.",
    "compare": "Report growth between two scans of one patient.",
    "report": "Write a case's report and table of findings, with its review.",
    "export": "Export reviewed cases as DICOM or as training labels.",
    "evaluate": "Score results against known aneurysms.",
    "train": "Train or fine-tune a detector.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    # The matrices here are small, and idle BLAS threads spin on the cores that the network needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(prog="uiadetect", epilog=RESEARCH_NOTICE)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, epilog=RESEARCH_NOTICE)
        if name in arguments[:1]:
            module = import_module(f"{__package__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except InputError as error:
        print(f"uiadetect: {error}", file=sys.stderr)
        return 1
