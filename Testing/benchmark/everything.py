"""Times every feature through the interface that its users call. Linux and macOS; nothing else should be running.

    python -m Testing.benchmark.everything DATA SCRATCH [--baseline SCRIPT] [--peers PYTHON] [--only PART...]

SCRIPT is a dense implementation of the morphometry method, run as `SCRIPT OUT IMAGE`, which leaves its own time as
"seconds" in OUT/CASE/findings.json. PYTHON is the interpreter that centreline_peers.py describes.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median

REPEATS = 3
PHANTOMS = {"usual": (150, 512, 512), "large": (300, 1024, 1024)}


def apart(function, *arguments):
    """In another process, since a command's peak memory counts that of its parent."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def command(*arguments, repeats=REPEATS, **environment):
    """Median seconds from process start, and peak GB."""
    line, seconds = [sys.executable, "-m", "UIADetectionLib.cli", *map(str, arguments)], []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(
            line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=os.environ | environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds.append(time.perf_counter() - start)
        assert status == 0, line
    return median(seconds), usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def timed(work):
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return median(seconds)


def library_timings(scan):
    from UIADetectionLib.files.reading import read_scan
    from UIADetectionLib.parameters import Parameters
    from UIADetectionLib.pipeline import analyse

    volume, morphometry = read_scan(scan).volume, Parameters().changed(method="morphometry")
    return {
        "read": timed(lambda: read_scan(scan)),
        "python_morphometry": timed(lambda: analyse(volume, morphometry).candidates()),
        "python_combined": timed(lambda: analyse(volume).candidates()),
    }


def panel(scan):
    from Testing.benchmark.panel_timings import panel_timings

    return {f"panel_{name}": seconds for name, seconds in panel_timings(scan).items()}


def write_phantom(shape, path):
    from Testing.benchmark import scans

    scans.write_phantom(shape, path)


def write_moved(scan, path):
    from Testing.benchmark import scans

    scans.write_moved(scan, path)


def accept_something(folder):
    """So that there is a finding to export."""
    from UIADetectionLib.files.results import read_case, save_as_made

    case = read_case(folder)
    save_as_made(folder, case)
    tree = case.analysis.tree
    finding = case.add(tree.points[tree.radii.argmax()])
    case.set_outline(finding.id, finding.outline)


def one_scan(scan, out, baseline):
    folder = out / scan.name.split(".")[0]
    row = apart(library_timings, scan)
    row["detect"], row["detect_peak_gb"] = command("detect", scan, "-o", out, "--redo")
    row["report"] = command("report", folder)[0]
    if found := json.loads((folder / "findings.json").read_bytes())["candidates"]:
        row["measure"] = command("measure", scan, "--at", ",".join(map(str, found[0]["position_lps_mm"])))[0]
    apart(write_moved, scan, out / "moved.nii.gz")
    row["compare_two_scans"] = command("compare", scan, out / "moved.nii.gz", repeats=1)[0]
    row |= apart(panel, scan)
    row["panel_over_detect"] = row["panel_detect_to_filled_scene"] / row["detect"]
    if scan.is_dir():
        apart(accept_something, folder)
        row["export_dicom"] = command("export", "dicom", folder, "-o", out / "dicom")[0]
        (folder / "review.json").unlink()
    if baseline:
        subprocess.run([sys.executable, baseline, out / "baseline", scan], check=True)
        row["baseline"] = json.loads((out / "baseline" / folder.name / "findings.json").read_bytes())["seconds"]
        row["baseline_over_morphometry"] = row["baseline"] / row["python_morphometry"]
        row["baseline_over_detect"] = row["baseline"] / row["detect"]
    return row


def cohort(heads, out):
    folder = out / "cohort-in"
    folder.mkdir(parents=True, exist_ok=True)
    for number, head in enumerate(heads * 4):
        (folder / f"{number}.nii.gz").write_bytes(head.read_bytes())
    run = ("detect", folder, "-o", out / "cohort", "--redo")
    one = command(*run, repeats=1, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")[0]
    two = command(*run, "--jobs", 2, repeats=1)[0]
    return {"cases": 4 * len(heads), "one_job_one_core": one, "two_jobs": two, "gain": one / two}


def show(name, row):
    print(name, *(f"\n  {key:32} {value:8.3f}" for key, value in row.items()), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--baseline", type=Path)
    parser.add_argument("--peers", type=Path)
    parts = ["small", "dicom", "head", *PHANTOMS, "cohort"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    data, scratch = options.data, options.scratch
    scratch.mkdir(parents=True, exist_ok=True)

    heads = sorted((data / "tof-heads/images").iterdir())
    scans = {"small": data / "scans/tof-circle.mha", "dicom": data / "scans/ge-tof-dicom", "head": heads[-1]}
    for name in options.only:
        if name in PHANTOMS:
            scans[name] = scratch / f"{name}.nii.gz"
            if not scans[name].exists():
                apart(write_phantom, PHANTOMS[name], scans[name])
        baseline = options.baseline if name in ("head", "usual") else None
        show(name, cohort(heads, scratch) if name == "cohort" else one_scan(scans[name], scratch, baseline))
    if options.peers:
        masks = sorted((data / "mra-trees/images").iterdir())[:3]
        line = [options.peers, "-m", "Testing.benchmark.centreline_peers", *masks]
        subprocess.run(line, check=True, env=os.environ | {"OMP_NUM_THREADS": "1"})


if __name__ == "__main__":
    main()
