"""CPU time and peak memory of a default detection as scans grow, on simulated heads. Linux and macOS only.

python -m Testing.validation.limits DATA_FOLDER SCRATCH_FOLDER [NAME...]
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from Testing.benchmark.scans import write_resampled
from Testing.segmentation.simulated import simulated_cta
from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.itk_images import to_image
from UIADetectionLib.simulation.phantom import head_phantom
from UIADetectionLib.volume import Grid

# Each scan's shape and flags. Heads are one anatomy, so a larger one has finer voxels.
SCANS = {
    "usual": ((130, 440, 440), []),
    "ten-times": ((280, 948, 948), []),
    "largest": ((600, 1024, 1024), []),
    "largest-cta": ((600, 1024, 1024), []),
    "noise": ((130, 440, 440), []),
    "noise-mask": ((130, 440, 440), ["--vessel-mask"]),
    "filled-mask": ((130, 440, 440), ["--vessel-mask"]),
}


def simulated_head(data, name):
    if not name.endswith("cta"):
        return head_phantom(spacing=0.4).volume
    tree = read_scan(min((data / "named-trees" / "images").iterdir()), mask=True).volume
    return simulated_cta(tree.voxels, tree.grid.spacing, noise_hu=0)[0]


def write_scan(data, path, name, shape):
    if name == "filled-mask":
        voxels = np.ones(shape, np.uint8)
    elif name.startswith("noise"):
        voxels = np.random.default_rng(0).integers(0, 2 if name.endswith("mask") else 1000, shape, np.int16)
    else:
        write_resampled(simulated_head(data, name), shape, path, signed=name.endswith("cta"))
        return
    sitk.WriteImage(to_image(voxels, Grid.aligned(shape, 0.4)), path, compressionLevel=1)


def measure(data, folder, name):
    shape, flags = SCANS[name]
    path = folder / f"{name}.nii.gz"
    if not path.exists():
        # In another process, because a child inherits this one's peak memory.
        with ProcessPoolExecutor(1, get_context("spawn")) as writer:
            writer.submit(write_scan, data, path, name, shape).result()
    command = [sys.executable, "-m", "UIADetectionLib.cli", "detect", path, "-o", folder / "out", "--redo"]
    command += flags
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, _, usage = os.wait4(process.pid, 0)
    record = json.loads((folder / "out" / name / "findings.json").read_bytes())
    peak_gb = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    result = record["error"] or f"{len(record['candidates'])} candidates"
    cost = f"CPU {usage.ru_utime + usage.ru_stime:.1f} s, {peak_gb:.2f} GB"
    print(f"{name}: {np.prod(shape) / 1e6:.0f} M voxels, {cost}: {result}", flush=True)


if __name__ == "__main__":
    data, scratch = map(Path, sys.argv[1:3])
    scratch.mkdir(parents=True, exist_ok=True)
    for each in sys.argv[3:] or SCANS:
        measure(data, scratch, each)
