"""CPU time and size of a whole head's files, and CPU time of a slider step. Usage: review_speed.py DATA_FOLDER"""

import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.files.results import read_case, save_as_made, write_results
from UIADetectionLib.pipeline import analyse


def milliseconds(work):
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def measure(scan, folder):
    volume = read_scan(scan).volume
    analysis = analyse(volume)
    listed = len(analysis.candidates())  # Measuring the sacs is not writing.
    write = milliseconds(partial(write_results, folder, volume, analysis, {}))
    size = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
    case = read_case(folder)
    save_as_made(folder, case)
    usual = case.sensitivity
    case.tune(replace(usual, v_min=usual.v_min / 4))
    verdicts = [milliseconds(partial(case.judge, each.id, "uncertain")) for each in case.findings[:3]]
    steps = [replace(usual, e_out=e_out) for e_out in np.linspace(99.9, 50, 25)]
    steps += [replace(usual, v_min=v_min) for v_min in np.geomspace(200, 0.1, 25)]
    steps += [replace(usual, e_out=e_out, v_min=0.1) for e_out in (95, 80, 65, 50)]
    drag = [milliseconds(partial(case.tune, step, dragging=True)) for step in steps]
    print(f"{scan.name}: {listed} findings written in {write:.0f} ms, {size:.1f} MB")
    print(f"  verdict {max(verdicts, default=0):.0f} ms; drag median {np.median(drag):.0f} ms, worst {max(drag):.0f}")
    print(f"  {len(case.findings)} findings with both sliders at their loosest")


if __name__ == "__main__":
    for scan in sorted(Path(sys.argv[1]).glob("tof-heads/images/*.nii.gz")):
        with tempfile.TemporaryDirectory() as folder:
            measure(scan, Path(folder))
