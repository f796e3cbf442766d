"""The training-free detector on artery masks: the defaults, the paper preset, and each departure taken back.

    python -m Testing.validation.morphometry DATA [--tuning] [--variants NAME ...] [--simulated-sacs]

Patients are the held-out third, unless --tuning asks for the others.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from UIADetectionLib.errors import InputError
from UIADetectionLib.evaluation.folds import is_held_out
from UIADetectionLib.evaluation.matching import Lesion, score_case, totals
from UIADetectionLib.evaluation.truth import read_truth
from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.morphometry.residuals import fit_residuals
from UIADetectionLib.parameters import Morphometry, Parameters, Sensitivity
from UIADetectionLib.sacs.isolation import isolate_sac
from UIADetectionLib.vessels.centrelines import trace_centrelines
from UIADetectionLib.vessels.segment import supplied_arteries
from UIADetectionLib.voxel_set import VoxelSet

DEFAULT = Morphometry()
VARIANTS = {
    "default": DEFAULT,
    "paper": Parameters.paper().morphometry,
    "polynomial": replace(DEFAULT, normal_model="polynomial", d_cull=6.6),
    "no-mimic-rules": replace(DEFAULT, mimic_rules=False),
    "no-refinement": replace(DEFAULT, refine_candidates=False),
    "no-void-filling": replace(DEFAULT, fill_voids=False),
    "no-smoothing": replace(DEFAULT, smooth_centrelines=False),
}
SETS = ("mra-trees", "dsa-trees", "healthy-trees")
SIMULATED_DIAMETERS_MM = (3, 4, 5, 7, 10, 15, 25)


def cases_of(folder, tuning):
    for name, case in read_truth(folder, outlines=False).cases.items():
        if is_held_out(case.patient) != tuning:
            yield case, supplied_arteries(read_scan(folder / "images" / f"{name}.nii.gz", mask=True).volume)


def marks_in(arteries, settings):
    return fit_residuals(arteries, trace_centrelines(arteries, settings), settings).clusters(Sensitivity())


def position(arteries, mark):
    try:
        return isolate_sac(arteries, mark.voxels.centre, marked=mark.voxels).centre
    except InputError:
        return mark.voxels.centre


def score_set(folder, variants, tuning):
    scores, sure = defaultdict(list), defaultdict(int)
    for case, arteries in cases_of(folder, tuning):
        for variant in variants:
            marks = marks_in(arteries, VARIANTS[variant])
            # In a normal case every mark is false, wherever its centre lies.
            positions = [position(arteries, mark) if case.lesions else mark.voxels.centre for mark in marks]
            scores[variant].append(score_case(positions, [mark.score for mark in marks], case.lesions))
            sure[variant] += any(mark.beyond_doubt for mark in marks)
    for variant in variants:
        total = totals(scores[variant])
        outcome = f"{total.found}/{total.lesions} found" if total.lesions else f"{total.unmarked_normals} unmarked"
        print(
            f"{folder.name:14} {variant:16} {total.cases} cases, {outcome}, "
            f"{total.false_marks_per_case:.2f} false marks a case, {sure[variant]} cases beyond doubt",
            flush=True,
        )


def simulated_sac(arteries, diameter, chance):
    """A ball on a proximal fork, facing away from the arteries and 5 mm clear of the edge of the scan; or None."""
    tree, grid, radius = trace_centrelines(arteries, DEFAULT), arteries.grid, diameter / 2
    forks = np.flatnonzero((np.bincount(tree.edges.ravel(), minlength=len(tree.radii)) > 2) & (tree.radii > 1.2))
    for fork in chance.permutation(forks[tree.base_distance[forks] < 70]):
        directions = chance.normal(size=(30, 3))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        centres = tree.points[fork] + (tree.radii[fork] + 0.7 * radius) * directions
        centre = max(centres, key=lambda at: (np.linalg.norm(tree.points - at, axis=1) - tree.radii).min())
        reach = (radius + 5) / grid.spacing
        if grid.contains(grid.to_index(centre) + np.array([-reach, reach])).all():
            box = grid.box_around(centre, radius)
            crop = grid.cropped(box)
            inside = np.linalg.norm(crop.to_lps(np.moveaxis(np.indices(crop.shape), 0, -1)) - centre, axis=-1) <= radius
            return Lesion(centre, radius, voxels=VoxelSet.from_dense(inside, grid, box))
    return None


def score_simulated_sacs(folder, tuning, hosts=40):
    """The healthy masks are rougher than those with real sacs. This shows what they cost in sensitivity."""
    outcomes, chance = defaultdict(list), np.random.default_rng(0)
    for _, (_, arteries) in zip(range(hosts), cases_of(folder, tuning), strict=False):
        for diameter in SIMULATED_DIAMETERS_MM:
            if sac := simulated_sac(arteries, diameter, chance):
                marks = marks_in(arteries.including(sac.voxels), DEFAULT)
                hits = [mark for mark in marks if np.linalg.norm(mark.voxels.centre - sac.centre) <= sac.radius_mm]
                outcomes[diameter].append((bool(hits), any(mark.beyond_doubt for mark in hits)))
    for diameter, results in sorted(outcomes.items()):
        found, sure = np.sum(results, axis=0)
        print(f"simulated {diameter} mm sacs: {found}/{len(results)} found, {sure} beyond doubt")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--simulated-sacs", action="store_true")
    options = parser.parse_args()
    if options.simulated_sacs:
        score_simulated_sacs(options.data / "healthy-trees", options.tuning)
    else:
        for name in options.sets:
            score_set(options.data / name, options.variants, options.tuning)
