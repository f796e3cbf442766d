"""Small, dim sacs in simulated TOF: python -m Testing.validation.small_sacs DATA [--tuning]

Each outlined sac of sac-segments is shrunk to 2 to 6 mm with its arteries, dimmed and rendered at the voxel size and
noise of real TOF scans, and then segmented and measured from one click.
"""

import sys
from pathlib import Path

import numpy as np
from scipy import ndimage

from Testing.validation.follow_up import BACKGROUND, BLOOD, NOISE
from Testing.validation.sac_cases import labelled_sacs
from UIADetectionLib.errors import InputError
from UIADetectionLib.parameters import Parameters
from UIADetectionLib.pipeline import find_arteries
from UIADetectionLib.sacs.isolation import isolate_sac
from UIADetectionLib.vessels.segment import include_around
from UIADetectionLib.volume import Grid, Volume

SPACING = np.array([0.5, 0.36, 0.36])


def rendered(case, scale, random):
    """Centred on the sac."""
    grid = Grid.aligned(36 / SPACING, SPACING, [-18.0] * 3)
    points = grid.to_lps(np.indices(grid.shape).reshape(3, -1).T) / scale + case.truth.centre
    dimming = ndimage.gaussian_filter(case.truth.dense().astype(np.float32), 2) * random.uniform(0, 0.45)
    blood = ndimage.gaussian_filter(case.arteries.mask.dense() * (1 - dimming), 0.2 / scale / case.truth.grid.spacing)
    blood = ndimage.map_coordinates(blood, case.truth.grid.to_index(points).T, order=1).reshape(grid.shape)
    voxels = BACKGROUND + (BLOOD - BACKGROUND) * blood + random.normal(0, NOISE, grid.shape)
    return Volume.standard(voxels.astype(np.int16), grid.affine)


def main(data: Path, held_out: bool):
    random, errors, refused = np.random.default_rng(0), [], 0
    for case in labelled_sacs(data / "sac-segments", held_out):
        scale = np.clip(random.uniform(2, 6) / float(case.row["max_diameter_mm"]), 0.5, 1)
        truth = {key: scale * float(case.row[key]) for key in ("max_diameter_mm", "neck_max_mm")}
        volume = rendered(case, scale, random)
        try:
            arteries = find_arteries(volume, Parameters().changed(modality="mra")).arteries
            sac = isolate_sac(include_around(volume, arteries, np.zeros(3)), np.zeros(3))
        except InputError as error:
            print(f"{case.row['case']}, {truth['max_diameter_mm']:.1f} mm: {error}")
            refused += 1
            continue
        errors.append([(sac.measurements[key] or np.inf) - size for key, size in truth.items()])
    print(f"{len(errors)} measured, {refused} refused. Maximum diameter and widest neck, mm:")
    print("median error", np.median(np.abs(errors), axis=0).round(2), "bias", np.median(errors, axis=0).round(2))
    print("90th percentile", np.percentile(np.abs(errors), 90, axis=0, method="nearest").round(2))


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--tuning" not in sys.argv)
