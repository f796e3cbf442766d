"""uiadetect detect: analyse one scan or a cohort."""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path

from ..cohort import summary
from ..cohort.discovery import find_inputs
from ..cohort.job import Job, Outcome, Settings, run_job
from ..cohort.naming import case_names
from ..errors import InputError
from .options import add_parameters, parameters_from

INTERRUPTED = 130


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="An image file, a DICOM folder or a folder of cases.")
    add("-o", "--output", required=True, type=Path, metavar="OUT", help="Each case gets a folder in this one.")
    add("--series", help="The DICOM series to analyse, by number or UID, where several could be the angiogram.")
    add("--redo", action="store_true", help="Analyse again even the cases whose results are up to date.")
    add_parameters(parser)
    add = parser.add_argument_group("cohorts").add_argument
    add("--jobs", type=_positive, default=1, metavar="N", help="Cases to analyse at once. Default 1.")
    add("--time-limit", type=_positive, default=1800, metavar="SECONDS", help="For a case of a cohort. Default 1800.")
    add("--scheduler", metavar="ADDRESS", help="Send the cases to this Dask scheduler in place of local workers.")
    add = parser.add_argument_group("for programs that run this command").add_argument
    add("--progress-lines", action="store_true", help="Print 'stage: NAME' as each stage of a single case starts.")
    add("--analysis-only", action="store_true", help="Write only findings.json and analysis.npz; measure no sacs.")


def run(options: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A Windows pipe cannot encode every case's name.
    parameters = parameters_from(options)
    if model := parameters.detection.model:  # A cluster's workers start in other folders.
        parameters = parameters.changed(model=str(Path(model).absolute()))
    settings = Settings(parameters, options.series, options.analysis_only)
    output = options.output.absolute()
    try:
        output.mkdir(parents=True, exist_ok=True)
        found = find_inputs(options.inputs, masks=settings.parameters.detection.vessel_mask)
        for note in found.notes:
            print(f"uiadetect: {note}", file=sys.stderr)
        names = case_names(found.paths, output)
        jobs = [Job(path, output / name, settings, options.redo) for path, name in names.items()]
        is_cohort = found.is_cohort or (output / summary.CASES).exists()
        with closing(_outcomes(jobs, options)) as outcomes:
            return int(not all(_cohort(jobs, outcomes, output, options) if is_cohort else _single(outcomes)))
    except OSError as error:
        raise InputError(f"The output folder cannot be written: {error.strerror}.") from error
    except KeyboardInterrupt:
        print("uiadetect: Interrupted; the same command resumes.", file=sys.stderr)
        return INTERRUPTED


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number of 1 or more")
    return int(text)


def _outcomes(jobs: list[Job], options: argparse.Namespace) -> Generator[Outcome, None, None]:
    if options.scheduler:
        from ..cohort.cluster import run_on_cluster

        yield from run_on_cluster(jobs, options.scheduler)
    elif len(jobs) > 1:
        from ..cohort.workers import run_in_workers

        yield from run_in_workers(jobs, options.jobs, options.time_limit)
    else:
        yield run_job(jobs[0], _print_stage if options.progress_lines else None)


def _print_stage(stage: str) -> None:
    print(f"stage: {stage}", flush=True)


def _single(outcomes: Iterable[Outcome]) -> list[bool]:
    (outcome,) = outcomes
    record = outcome.record
    if not outcome.ok:
        print(f"uiadetect: {outcome.name}: {record['error']}", file=sys.stderr)
        return [False]
    if series := record["input"]["series"]:
        print(f"Read series {series}.")
    for warning in record["warnings"]:
        print(f"Warning: {warning}")
    counts = f"candidates {len(record['candidates'])}, low confidence {len(record['low_confidence'])}"
    print(f"{outcome.name}: {counts}{' (already up to date)' if outcome.resumed else ''}.")
    for finding in record["candidates"]:
        size = f"{finding['max_diameter_mm']:.1f} mm" if finding["max_diameter_mm"] else "not measured"
        print(f"  {finding['id']}  {finding['site']}, {size}, score {finding['score']:.2f}")
    print(f"Results are in {outcome.folder}")
    return [True]


def _cohort(jobs: list[Job], outcomes: Iterable[Outcome], output: Path, options: argparse.Namespace) -> list[bool]:
    from tqdm import tqdm

    done = []
    hidden = options.progress_lines or len(jobs) == 1
    with summary.Summary(output, jobs) as tables, tqdm(total=len(jobs), unit="case", disable=hidden) as bar:
        for outcome in outcomes:
            tables.add(outcome)
            done.append(outcome)
            if not outcome.ok:
                bar.write(f"uiadetect: {outcome.name}: {outcome.record['error']}", file=sys.stderr)
            bar.update()
    analysed, resumed = sum(each.ok for each in done), sum(each.resumed for each in done)
    print(f"Cases {len(jobs)}: analysed {analysed} (already up to date {resumed}), failed {len(jobs) - analysed}.")
    print(f"The list is in {output / summary.INDEX}")
    return [outcome.ok for outcome in done]
