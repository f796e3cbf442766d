"""`uiadetect evaluate`."""

import argparse
import json
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..evaluation.cases import cases_to_score, score_results
from ..evaluation.folds import is_held_out
from ..evaluation.froc_plot import froc_plot
from ..evaluation.summary import FORMAT_VERSION, compare, summarise
from ..evaluation.text import as_text
from ..evaluation.truth import Truth, read_truth
from ..files.atomic import replacing, write_json, write_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="RESULTS", help="An output folder of `uiadetect detect`.")
    truth = parser.add_mutually_exclusive_group(required=True)
    truth.add_argument(
        "--truth",
        type=Path,
        metavar="PATH",
        help="A lesion table (CSV), a folder of label maps, or a data set with lesions.csv, labels/ or images/.",
    )
    truth.add_argument("--normal", action="store_true", help="No case has an aneurysm.")
    parser.add_argument("--against", type=Path, metavar="RESULTS", help="Test these results against the first.")
    parser.add_argument("--low-confidence", action="store_true", help="Count the low-confidence tier as marks too.")
    parser.add_argument("--held-out", action="store_true", help="Score only the held-out third of patients.")
    parser.add_argument(
        "--ignore-label",
        type=int,
        action="append",
        default=[],
        metavar="N",
        help="A label value, such as treated aneurysms, that need not be found and on which a mark is not false.",
    )
    parser.add_argument("--json", action="store_true", help="Print JSON instead of text.")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FOLDER", help="Also write evaluation.json, evaluation.txt and froc.png."
    )


def run(options: argparse.Namespace) -> int:
    try:
        evaluation = _evaluate(options)
        if options.output:
            _write(options.output, evaluation)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be used: {error.strerror}.") from None
    print(json.dumps(evaluation, indent=2) if options.json else as_text(evaluation))
    return 0


def _evaluate(options: argparse.Namespace) -> dict[str, Any]:
    folders = [options.results, *([options.against] if options.against else [])]
    truth = Truth({}) if options.normal else read_truth(options.truth, ignored_labels=tuple(options.ignore_label))
    known, notes = cases_to_score(truth, folders)
    if options.held_out:
        known = {name: case for name, case in known.items() if is_held_out(case.patient)}
        if not known:
            raise InputError("None of these cases belongs to a held-out patient.")
        notes.append("Only the held-out third of patients is scored.")
    if options.truth and not any(case.lesions for case in known.values()):
        notes.append("The truth holds no aneurysm for these cases, so all are scored as normal.")
    scored = [score_results(folder, known, options.low_confidence) for folder in folders]
    summaries = [{"results": str(folder), **summarise(cases)} for folder, cases in zip(folders, scored, strict=True)]
    return {
        "format_version": FORMAT_VERSION,
        "tiers": ["candidates", "low_confidence"] if options.low_confidence else ["candidates"],
        "notes": notes,
        **summaries[0],
        "against": summaries[1] if options.against else None,
        "tests": compare(*scored) if options.against else None,
    }


def _write(folder: Path, evaluation: dict[str, Any]) -> None:
    write_json(folder / "evaluation.json", evaluation)
    write_text(folder / "evaluation.txt", as_text(evaluation) + "\n")
    if evaluation["froc"]:
        with replacing(folder / "froc.png") as path:
            froc_plot([summary for summary in (evaluation, evaluation["against"]) if summary]).save(path)
    else:  # An earlier run's curve would pass for this one's.
        (folder / "froc.png").unlink(missing_ok=True)
