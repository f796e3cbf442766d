"""The figures in docs/anatomy.md: `python Testing/validation/naming.py DATA named|cautious|territories`."""

import argparse
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from UIADetectionLib.anatomy.assignment import NAMES, UNNAMED
from UIADetectionLib.anatomy.fitting.examples import HEALTHY_STEP, read_example, read_examples
from UIADetectionLib.anatomy.fitting.fit import fit_atlas
from UIADetectionLib.anatomy.naming import name_arteries
from UIADetectionLib.anatomy.sites import artery_of, side_of
from UIADetectionLib.evaluation.folds import is_held_out
from UIADetectionLib.evaluation.truth import read_truth
from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.parameters import Morphometry
from UIADetectionLib.vessels.arteries import Arteries
from UIADetectionLib.vessels.centrelines import trace_centrelines
from UIADetectionLib.volume import Grid
from UIADetectionLib.voxel_set import VoxelSet

# Label values of named-trees. Veins, the ophthalmic and the anterior choroidal arteries have no site.
VALUES = {
    ("ICA", "left"): [6],
    ("ICA", "right"): [4],
    ("MCA", "left"): [7, 19, 20],
    ("MCA", "right"): [5, 17, 18],
    ("ACA", "left"): [12, 14],
    ("ACA", "right"): [11, 13],
    ("ACA", None): [15, 16],
    ("ACom", None): [10],
    ("PCom", "left"): [9],
    ("PCom", "right"): [8],
    ("posterior", None): [1, 2, 3, *range(21, 31)],
}
TRUE_SITE = {value: site for site, values in VALUES.items() for value in values}
GROUPS = ("ICA", "MCA", "ACA", "ACom", "PCom", "posterior")


def group_of(site):
    artery = artery_of(site)
    return artery and next((group for group in GROUPS if artery.endswith(group)), "posterior")


def tally(example, names, points, values):
    counts = Counter()
    for point, value in zip(points, values, strict=True):
        if value in TRUE_SITE:
            (group, side), site = TRUE_SITE[value], names.site_at(example.tree, point)
            for key in (group, "all"):
                counts[key, "points"] += 1
                counts[key, "right"] += group_of(site) == group
                counts[key, "sided"] += bool(side and side_of(site))
                counts[key, "wrong side"] += bool(side and side_of(site) not in (None, side))
    return counts


def tallies(example, atlas):
    """At every centreline point, and at every tenth voxel of the label map."""
    names, points = name_arteries(example.arteries, example.tree, atlas), example.arteries.mask.points
    on_centreline = example.values[KDTree(points).query(example.tree.points)[1]]
    return {
        "centreline points": tally(example, names, example.tree.points, on_centreline),
        "voxels": tally(example, names, points[::10], example.values[::10]),
    }


def print_tally(title, counts):
    print(title)
    for group in (*GROUPS, "all"):
        points, right, sided, wrong = (counts[group, key] for key in ("points", "right", "sided", "wrong side"))
        print(f"  {group:<10}{points:>7} points, artery right {right / points:6.1%}, {sided:>6} sided, {wrong} wrongly")


def named(data):
    """Each named tree with an atlas that was fitted without it."""
    examples, by_territory = read_examples(data)
    totals = defaultdict(Counter)
    for case, example in examples.items():
        atlas = fit_atlas([other for other in examples.values() if other is not example], by_territory)
        for where, counts in tallies(example, atlas).items():
            print(f"{case}, {where}: {counts['all', 'right'] / counts['all', 'points']:.1%}", flush=True)
            for cases in ("all cases", "held-out cases")[: 1 + is_held_out(case)]:
                totals[f"{cases}, {where}"] += counts
    for title, counts in sorted(totals.items()):
        print_tally(title, counts)


def traced(mask):
    arteries = Arteries.from_mask(mask)
    return arteries, trace_centrelines(arteries, Morphometry())


def held_out_masks(folder):
    for case, known in read_truth(folder, outlines=False).cases.items():
        if is_held_out(known.patient):
            volume = read_scan(folder / "images" / f"{case}.nii.gz", mask=True).volume
            yield known, VoxelSet.from_dense(volume.voxels > 0, volume.grid)


def names_when_turned(arteries, tree, matrix):
    affine = np.eye(4)
    affine[:3, :3] = matrix
    mask = VoxelSet(Grid(arteries.grid.shape, affine @ arteries.grid.affine), arteries.mask.flat)
    return name_arteries(Arteries.from_mask(mask), replace(tree, points=tree.points @ affine[:3, :3].T))


def cautious(data):
    """Held-out trees whole, tilted, turned over and cropped. The whole upright tree's names are the reference."""
    random, rows, seconds = np.random.default_rng(0), defaultdict(Counter), []
    groups, sides = (np.array([*map(part, NAMES), None]) for part in (group_of, side_of))

    def count(row, sites, reference=None):
        rows[row].update(cases=1, named=int((sites != UNNAMED).any()))
        if reference is not None:
            both = (sites != UNNAMED) & (reference != UNNAMED)
            opposed = sum(
                ((sides[sites] == a) & (sides[reference] == b)).sum() for a, b in (both_ways, both_ways[::-1])
            )
            same = (groups[sites] == groups[reference])[both].sum()
            rows[row].update(points=int(both.sum()), same_artery=int(same), other_side=int(opposed))

    both_ways = ("left", "right")
    for known, mask in held_out_masks(data / "mra-trees"):
        arteries, tree = traced(mask)
        start = time.process_time()
        names = name_arteries(arteries, tree)
        seconds.append(time.process_time() - start)
        count("mra-trees, whole", names.sites)
        tilt = Rotation.from_rotvec(random.uniform(-20, 20, 3), degrees=True).as_matrix()
        count("tilted up to 20 degrees on each axis", names_when_turned(arteries, tree, tilt).sites, names.sites)
        for flip in ((-1, 1, -1), (-1, -1, 1), (1, -1, -1)):
            count("turned over", names_when_turned(arteries, tree, np.diag(flip)).sites, names.sites)
        for lesion in known.lesions:
            centre, reach = mask.grid.to_index(lesion.centre + random.normal(0, 4, 3)), (16, 30, 30) / mask.grid.spacing
            box = mask.grid.box(centre - reach, centre + reach)
            crop = traced(VoxelSet.from_dense(mask.dense(box), mask.grid.cropped(box)))
            reference = names.sites[KDTree(tree.points).query(crop[1].points)[1]]
            count("60 x 60 x 32 mm around a sac", name_arteries(*crop).sites, reference)
            count("the same, upside-down", names_when_turned(*crop, np.diag((-1, 1, -1))).sites, reference)
    for name in ("dsa-trees", "sac-segments"):
        for _, mask in held_out_masks(data / name):
            arteries, tree = traced(mask)
            count(name, name_arteries(arteries, tree).sites)
            for matrix in Rotation.random(3, rng=random).as_matrix():
                count(f"{name}, turned at random", names_when_turned(arteries, tree, matrix).sites)
    for row, counts in rows.items():
        print(f"{row:<40}{dict(counts)}")
    print(f"CPU seconds for a whole tree: median {np.median(seconds):.3f}, most {max(seconds):.3f}")


def territories(data):
    """Held-out healthy trees that the atlas was not fitted to, against their automatic territories."""
    files = sorted((data / "healthy-trees" / "images").glob("*.nii.gz"))
    agreeing = {2: ("posterior", "PCom"), 3: ("ACA", "ACom"), 4: ("ICA", "MCA", "PCom"), 5: ("ICA", "MCA", "PCom")}
    counts = Counter()
    for file in files:
        if file not in files[::HEALTHY_STEP] and is_held_out(file.name.split(".")[0]):
            example = read_example(file)
            sites = name_arteries(example.arteries, example.tree).sites
            values = example.values[KDTree(example.arteries.mask.points).query(example.tree.points)[1]]
            counts.update(cases=1, named=int((sites != UNNAMED).any()))
            for (number, value), points in Counter(zip(sites.tolist(), values.tolist(), strict=True)).items():
                site = (*NAMES, "")[number]
                if value in agreeing:
                    counts["points"] += points
                    counts["same territory"] += points * (group_of(site) in agreeing[value])
                    counts["other side"] += points * ((side_of(site), value) in (("right", 4), ("left", 5)))
    print(dict(counts))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (named, cautious, territories)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=parts)
    options = parser.parse_args()
    parts[options.part](options.data)
