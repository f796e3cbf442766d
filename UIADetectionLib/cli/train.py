"""`uiadetect train`. Its imports wait until they are needed, so that help and preparation work without PyTorch."""

from __future__ import annotations

import argparse
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..network.preprocessing import VARIANTS, Preprocessing
from ..training.corpus import load_cases
from ..training.recipes import RECIPES, fine_tuning

if TYPE_CHECKING:
    from ..training.preparation import LabelledScan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="OUT", help="The run's folder. A rerun resumes there.")
    add("--scans", type=Path, nargs="+", default=[], metavar="DIR", help="Folders of angiograms: images/, labels/.")
    add("--masks", type=Path, nargs="+", default=[], metavar="DIR", help="Likewise, of vessel masks to simulate from.")
    add("--prepare-only", action="store_true", help="Stop once OUT/cases is written.")
    add("--prepared", type=Path, metavar="DIR", help="Train on cases that were prepared elsewhere.")
    add("--leave-out", type=Path, metavar="FILE", help="Patients not to train on, one a line.")
    add("--variant", choices=VARIANTS, default="arteries", help="Preprocessing; A to D are the published ones.")
    add("--architecture", choices=("cascade", "deepmedic"), default="cascade")
    add("--width", type=float, default=1.0, help="A factor on every layer's channels (default 1).")
    add("--recipe", choices=RECIPES, default="default")
    add("--start", type=Path, metavar="ONNX", help="Begin from this model, with its architecture and preprocessing.")
    add("--fine-tune", action="store_true", help="The published fine-tuning of --start, or of the shipped model.")
    add("--steps", type=int, default=10_000, help="Default 10000.")
    add("--batch", type=int, default=16, help="Patches a step (default 16).")
    add("--seed", type=int, default=0)
    add("--operating-logit", type=float, help="The output to report as a score of 0.5. Default: the start's, or 0.")
    add("--cross-validate", action="store_true", help="Five folds by patient, with results in OUT/results.")


def run(options: argparse.Namespace) -> int:
    _check(options)
    try:
        return _train(options)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be used: {error.strerror}.") from None


def _check(options: argparse.Namespace) -> None:
    if bool(options.scans or options.masks) == bool(options.prepared):
        raise InputError("Give --scans or --masks (or both), or else --prepared.")
    if options.prepared and (options.cross_validate or options.prepare_only):
        raise InputError("--cross-validate and --prepare-only need the scans themselves, not --prepared.")
    if options.steps < 1 or options.batch < 2 or not 0.1 <= options.width <= 4 or not 0 <= options.seed < 2**32:
        raise InputError("Training needs 1 or more steps, a batch of 2 or more, a width of 0.1 to 4 and a seed from 0.")
    if not options.prepare_only and not (find_spec("torch") and find_spec("onnx")):
        raise InputError('Training needs PyTorch and onnx: in a clone of the project, run pip install ".[train]".')


def _train(options: argparse.Namespace) -> int:
    left_out = (
        set(map(str.strip, options.leave_out.read_text("utf-8-sig").splitlines())) if options.leave_out else set()
    )
    if options.prepare_only:
        print(f"Prepared {len(_prepared(options, VARIANTS[options.variant], left_out)[1])} cases.")
        return 0

    from ..network.model import SHIPPED_MODEL
    from ..resources import resource
    from ..training.export import read_weights
    from ..training.run import train
    from ..training.trainer import Plan

    architecture, width, preprocessing, start = options.architecture, options.width, VARIANTS[options.variant], None
    operating_logit = options.operating_logit
    if options.start or options.fine_tune:
        facts, start = read_weights(options.start or resource(SHIPPED_MODEL))
        architecture, width, preprocessing = facts.architecture, facts.width, facts.preprocessing
        operating_logit = facts.operating_logit if operating_logit is None else operating_logit
    recipe = fine_tuning(RECIPES[options.recipe]) if options.fine_tune else RECIPES[options.recipe]
    plan = Plan(architecture, width, recipe, options.steps, options.batch, options.seed)
    if options.prepared:
        scans: list[LabelledScan] = []
        paths = sorted(options.prepared.glob("*.npz"))
    else:
        scans, paths = _prepared(options, preprocessing, left_out)
    cases = [case for case in load_cases(paths) if case.patient not in left_out]
    if start and any(case.preprocessing != preprocessing for case in cases):
        raise InputError("The cases were prepared with another preprocessing variant than the starting model's.")

    if not options.cross_validate:
        print(f"Wrote {train(cases, plan, start, options.output, operating_logit or 0)}")
        return 0

    from ..evaluation.matching import totals
    from ..training.cross_validation import cross_validate

    for limit, scores in cross_validate(scans, cases, plan, start, options.output).items():
        counts = totals(scores)
        print(
            f"Volume limit {limit:g} mm3: found {counts.found} of {counts.lesions} aneurysms,"
            f" with {counts.false_marks_per_case:.2f} false marks a case."
        )
    print(f"For the full figures, run uiadetect evaluate on each folder in {options.output / 'results'}.")
    return 0


def _prepared(
    options: argparse.Namespace, preprocessing: Preprocessing, left_out: set[str]
) -> tuple[list[LabelledScan], list[Path]]:
    from ..training.preparation import labelled_scans, prepare_cases

    folders = [(folder, False) for folder in options.scans] + [(folder, True) for folder in options.masks]
    scans = [scan for folder, is_mask in folders for scan in labelled_scans(folder, is_mask)]
    scans = [scan for scan in scans if scan.known.patient not in left_out]
    sacs = sum(len(scan.known.lesions) for scan in scans)
    print(f"{len(scans)} cases of {len({scan.known.patient for scan in scans})} patients, with {sacs} labelled sacs.")
    return scans, prepare_cases(scans, preprocessing, options.output / "cases")
