"""Repeat scans simulated from real trees: python -m Testing.validation.follow_up DATA [--tuning]

Each tree of mra-trees is rendered twice as a TOF slab, with its own position, voxels, brightness and noise. Both go
through segmentation, isolation from the labelled position, and the comparison.
"""

import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from Testing.validation.sac_cases import labelled_sacs
from UIADetectionLib.errors import InputError
from UIADetectionLib.findings import Finding
from UIADetectionLib.follow_up import Visit, compare
from UIADetectionLib.follow_up.registration import moved, register
from UIADetectionLib.parameters import Parameters
from UIADetectionLib.pipeline import find_arteries
from UIADetectionLib.sacs.isolation import isolate_sac
from UIADetectionLib.sacs.lumen import Lumen
from UIADetectionLib.sacs.surface import unit
from UIADetectionLib.volume import Grid, Volume
from UIADetectionLib.voxel_set import VoxelSet

SLAB_MM = np.array([50, 70, 70])
BACKGROUND, BLOOD, NOISE = 230, 1000, 35
"""As in real TOF scans of aneurysms."""
GROWTHS = ("none", "dome", "all round")


def unmoved(case, growth):
    """Takes points of the grown tree to where they were, so that the sac is 1 mm larger."""
    sac, mask = case.truth, case.arteries.mask
    box = sac.bounds(2)
    touching = ndimage.binary_dilation(mask.dense(box) & ~sac.dense(box)) & sac.dense(box)
    neck = sac.grid.cropped(box).to_lps(np.argwhere(touching)).mean(axis=0) if touching.any() else sac.points[0]
    axis = unit(sac.centre - neck)
    height = ((sac.points - neck) @ axis).max()
    box = sac.bounds(10)
    apart = ndimage.distance_transform_edt(~sac.dense(box), sac.grid.spacing)

    def back(points):
        index = sac.grid.cropped(box).to_index(points).T
        near = np.interp(ndimage.map_coordinates(apart, index, order=1, cval=9), (1.6, 3), (1, 0))
        if growth == "dome":
            return points - axis * (near * np.clip((points - neck) @ axis / height, 0, 1))[:, None]
        return points - unit(points - sac.centre) * near[:, None] * (0.5 if growth == "all round" else 0)

    return back


def scanned(case, growth, random):
    """A scan, and the matrix that takes the tree's points into it."""
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_rotvec(random.uniform(-8, 8, 3), degrees=True).as_matrix()
    matrix[:3, 3] = random.uniform(-30, 30, 3)
    spacing = np.array([random.uniform(0.5, 0.7), *[random.uniform(0.35, 0.55)] * 2])
    corner = moved(case.truth.centre, matrix) + random.uniform(-6, 6, 3) - SLAB_MM[::-1] / 2
    grid = Grid.aligned(SLAB_MM / spacing, spacing, corner)
    points = moved(grid.to_lps(np.indices(grid.shape).reshape(3, -1).T), np.linalg.inv(matrix))
    near = np.linalg.norm(points - case.truth.centre, axis=1) < 16
    points[near] = unmoved(case, growth)(points[near])
    lumen = Lumen.around(case.arteries, case.truth.centre, 55, 0.5)
    blood = ndimage.map_coordinates(lumen.field, lumen.grid.to_index(points).T, order=1).clip(0, 1).reshape(grid.shape)
    signal = BACKGROUND + (BLOOD - BACKGROUND) * random.uniform(0.85, 1.15) * ndimage.gaussian_filter(blood, 0.4)
    voxels = np.abs(signal + random.normal(0, NOISE, grid.shape)).astype(np.int16)
    return Volume.standard(voxels, grid.affine), matrix


def visit(case, growth, random):
    volume, matrix = scanned(case, growth, random)
    arteries = find_arteries(volume, Parameters().changed(modality="mra")).arteries
    marked = VoxelSet(Grid(case.truth.grid.shape, matrix @ case.truth.grid.affine), case.truth.flat)
    marked, sac = marked.on(volume.grid), None
    with suppress(InputError):
        sac = isolate_sac(arteries, marked.centre, marked=marked)
    return Visit(
        arteries, (Finding("A1", marked, 1.0, "candidate", ("reader",), sac=sac),), "mra", volume=volume
    ), matrix


def main(data: Path, held_out: bool):
    random = np.random.default_rng(0)
    verdicts, errors, strangers, previous = {growth: Counter() for growth in GROWTHS}, [], Counter(), None
    for case in labelled_sacs(data / "mra-trees", held_out):
        earlier, first = visit(case, "none", random)
        line = []
        for growth in GROWTHS:
            later, second = visit(case, growth, random)
            try:
                comparison = compare(earlier, later)
            except InputError:
                verdicts[growth]["refused"] += 1
                continue
            pair = comparison.pairs[0]
            verdicts[growth][pair.verdict] += 1
            found = moved(moved(case.truth.centre, first), comparison.registration.matrix)
            errors.append(np.linalg.norm(found - moved(case.truth.centre, second)))
            line.append(f"{growth} {pair.growth_mm} (match {comparison.registration.match:.2f})")
        print(case.row["case"], *line, sep="; ", flush=True)
        if previous and previous[0] != case.row["patient"]:
            try:
                strangers[f"accepted at {register(previous[1], earlier.arteries.mask).match:.2f}"] += 1
            except InputError:
                strangers["refused"] += 1
        previous = case.row["patient"], earlier.arteries.mask
    for growth, counts in verdicts.items():
        print(f"Growth {growth}: {dict(counts)}")
    print(f"Registration error at the sac, mm: median {np.median(errors):.2f}, largest {max(errors):.2f}")
    print(f"Different patients: {dict(strangers)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--tuning" not in sys.argv)
