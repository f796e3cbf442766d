"""The default detector's figures on held-out patients, through the command line.

    python -m Testing.validation.detection DATA SCRATCH [--sets NAME...] [more flags for uiadetect detect]

It also writes SCRATCH/left-out.txt: the patients whom the shipped model is not trained on.
"""

import argparse
from pathlib import Path

from Testing.validation import inserted_sacs
from UIADetectionLib.cli.main import main as uiadetect
from UIADetectionLib.evaluation.folds import is_held_out, patient_fold
from UIADetectionLib.evaluation.truth import images_in, read_truth

SETS = ("mra-trees", "dsa-trees", "healthy-trees", "tof-heads", "inserted")


def left_out(data):
    """The held-out third, and a sixth of the healthy trees, on which the operating point is chosen."""
    cases = [case for folder in data.glob("*/images") for case in read_truth(folder.parent, False).cases.values()]
    calibrating = {name for name in images_in(data / "healthy-trees/images") if patient_fold(name, 6) == 1}
    return {case.patient for case in cases if is_held_out(case.patient)} | calibrating


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--sets", nargs="*", choices=SETS, default=SETS)
    options, flags = parser.parse_known_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    (options.scratch / "left-out.txt").write_text("\n".join(sorted(left_out(options.data))) + "\n")
    for name in options.sets:
        folder = (options.scratch if name == "inserted" else options.data) / name
        if name == "inserted":
            inserted_sacs.main(options.data, folder)
        images, results = images_in(folder / "images"), options.scratch / "results" / name
        unseen = [images[case] for case, known in read_truth(folder, False).cases.items() if is_held_out(known.patient)]
        kind = ["--vessel-mask"] if name.endswith("trees") else []
        uiadetect(["detect", *map(str, unseen), "-o", str(results), "--jobs", "2", "--progress-lines", *kind, *flags])
        uiadetect(
            [
                "evaluate",
                str(results),
                "--truth",
                str(folder),
                "--held-out",
                "-o",
                str(options.scratch / "scores" / name),
            ]
        )


if __name__ == "__main__":
    main()
