"""Reproduces the figures of docs/segmentation.md: python -m Testing.validation.segmentation DATA [PART ...]"""

import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np

from Testing.segmentation.crops import crops_of
from Testing.segmentation.simulated import simulated_cta
from UIADetectionLib.evaluation.folds import is_held_out
from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.parameters import Segmentation
from UIADetectionLib.vessels.modality import recognise
from UIADetectionLib.vessels.segment import segment_arteries
from UIADetectionLib.volume import Grid, Volume


def held_out(folder):
    return [path for path in sorted((folder / "images").iterdir()) if is_held_out(path.name.split(".")[0])]


def mask_of(volume):
    return segment_arteries(volume, recognise(volume), Segmentation()).arteries.mask


def scans(data):
    others = [path for path in (data / "scans").iterdir() if path.suffix not in (".txt", ".md")]
    for path in sorted((data / "tof-heads/images").iterdir()) + sorted(others):
        volume = read_scan(path).volume
        start = time.process_time()
        mask = mask_of(volume)
        seconds = time.process_time() - start
        print(f"{path.name}: {recognise(volume)}, {mask.volume_mm3 / 1000:.1f} ml, {seconds:.2f} s CPU")


def crops(data):
    rows = []
    for path in held_out(data / "tof-heads"):
        for crop in crops_of(read_scan(path).volume, 24):
            mask = mask_of(crop.volume).dense()
            extra = mask[crop.far_from_arteries].sum() * crop.volume.grid.voxel_volume
            rows.append((recognise(crop.volume) == "mra", mask[crop.arteries].mean(), mask[crop.sac].mean(), extra))
    print(f"{len(rows)} crops: least, median, most")
    for name, values in zip(("read as MRA", "artery kept", "sac kept", "other mm3"), np.transpose(rows), strict=True):
        print(f"  {name}: {np.quantile(values, [0, 0.5, 1]).round(2)}")


def cta(data):
    for path in held_out(data / "named-trees"):
        labels = read_scan(path).volume
        volume, arteries, veins, bone = simulated_cta(labels.voxels, labels.grid.spacing)
        mask = mask_of(volume).dense()
        print(
            f"{path.name}: arteries {mask[arteries].mean():.0%}, veins {mask[veins].mean():.0%}, "
            f"bone {mask[bone].sum() * volume.grid.voxel_volume:.0f} mm3"
        )


def sizes(data):
    """One head on finer and finer grids, by nearest voxel."""
    head = read_scan(held_out(data / "tof-heads")[0]).volume
    for shape in ((150, 512, 512), (600, 1024, 1024)):
        voxels = head.voxels.astype(np.int16)
        for axis in (2, 1, 0):
            voxels = voxels.take(np.arange(shape[axis]) * voxels.shape[axis] // shape[axis], axis)
        volume = Volume.standard(voxels, Grid.aligned(shape, head.grid.spacing * head.grid.shape / shape).affine)
        tracemalloc.start()
        start = time.process_time()
        mask = mask_of(volume)
        seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{shape}: {mask.volume_mm3 / 1000:.1f} ml, {seconds:.2f} s CPU, {peak / 1e6:.0f} MB beside the scan")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (scans, crops, cta, sizes)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
