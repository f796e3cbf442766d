"""CPU time and peak memory of `uiadetect detect` as scans grow, on simulated heads. Linux and macOS only.

python Testing/validation/limits.py SCRATCH_FOLDER [NAME...]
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

from UIADetectionLib.itk_images import to_image
from UIADetectionLib.simulation.phantom import head_phantom
from UIADetectionLib.volume import Grid

# Each scan's shape and flags. Heads are one anatomy, so a larger one has finer voxels.
SCANS = {
    "usual": ((130, 440, 440), []),
    "ten-times": ((280, 948, 948), []),
    "largest": ((600, 1024, 1024), []),
    "noise": ((130, 440, 440), []),
    "noise-mask": ((130, 440, 440), ["--vessel-mask"]),
    "filled-mask": ((130, 440, 440), ["--vessel-mask"]),
}
NOISE = 20


def write_scan(path, name, shape):
    random, grid = np.random.default_rng(0), Grid.aligned(shape, 0.4)
    if name == "filled-mask":
        voxels = np.ones(shape, np.uint8)
    elif name.startswith("noise"):
        voxels = random.integers(0, 2 if name.endswith("mask") else 1000, shape, np.int16)
    else:
        head = head_phantom(spacing=0.4).volume
        grid = head.grid.respaced(head.grid.spacing * head.grid.shape / shape)
        axes = {"outputOrigin": grid.affine[:3, 3].tolist(), "outputSpacing": grid.spacing[::-1].tolist()}
        voxels = sitk.GetArrayFromImage(sitk.Resample(to_image(head.voxels, head.grid), shape[::-1], **axes))
        for plane in voxels:
            plane[:] = np.abs(plane + NOISE * random.standard_normal(plane.shape, np.float32))
    sitk.WriteImage(to_image(voxels, grid), path, compressionLevel=1)


def measure(folder, name):
    shape, flags = SCANS[name]
    path = folder / f"{name}.nii.gz"
    if not path.exists():
        # In another process, because a child inherits this one's peak memory.
        with ProcessPoolExecutor(1, get_context("spawn")) as writer:
            writer.submit(write_scan, path, name, shape).result()
    command = [sys.executable, "-m", "UIADetectionLib.cli", "detect", path, "-o", folder / "out", "--redo", *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, _, usage = os.wait4(process.pid, 0)
    record = json.loads((folder / "out" / name / "findings.json").read_bytes())
    peak_gb = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    result = record["error"] or f"{len(record['candidates'])} candidates"
    print(
        f"{name}: {np.prod(shape) / 1e6:.0f} M voxels, CPU {usage.ru_utime + usage.ru_stime:.1f} s, {peak_gb:.2f} GB: {result}",
        flush=True,
    )


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for each in sys.argv[2:] or SCANS:
        measure(Path(sys.argv[1]), each)
