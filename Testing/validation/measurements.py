"""The figures and plots of docs/measurements.md: python -m Testing.validation.measurements DATA [--tuning]"""

import sys
import time
from collections import defaultdict
from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from Testing.sacs.scenes import sidewall, sidewall_lengths
from Testing.validation.sac_cases import labelled_sacs
from UIADetectionLib.errors import InputError
from UIADetectionLib.parameters import Parameters
from UIADetectionLib.pipeline import analyse
from UIADetectionLib.sacs.definitions import MEASUREMENTS
from UIADetectionLib.sacs.isolation import isolate_sac
from UIADetectionLib.volume import Volume

IMAGES = Path(__file__).parents[2] / "docs" / "images"
TRUTHS = {
    "sac-segments": ("max_diameter_mm", "neck_max_mm"),
    "dsa-trees": ("volume_mm3", "neck_mean_mm", "parent_diameter_mm"),
    "mra-trees": ("max_diameter_mm",),
}
# The sac's radius, the artery's, and the distance between their centres.
BALLS = ((1.25, 1.5, 2), (2, 2, 3), (2.5, 1.5, 3), (4, 2, 5), (6, 2, 7), (10, 2, 11), (15, 2.2, 16))


def clicked(case, point):
    try:
        return isolate_sac(case.arteries, point)
    except InputError:
        return None


def hits(case, position):
    return np.linalg.norm(position - case.truth.centre) <= float(case.row["radius_mm"])


def detected(case):
    """The first-tier finding on the sac, as uiadetect detect --vessel-mask gives it."""
    volume = Volume.standard(case.arteries.mask.dense().view(np.uint8), case.arteries.grid.affine)
    findings = analyse(volume, Parameters().changed(vessel_mask=True)).candidates()
    return next((each for each in findings if each.tier == "candidate" and hits(case, each.position)), None)


def dice(case, sac):
    return 2 * np.isin(sac.voxels.flat, case.truth.flat).sum() / (len(sac.voxels) + len(case.truth)) if sac else 0.0


def report(title, cases, sacs, keys):
    """A sac that was not measured counts as an infinite error."""
    overlaps = [dice(case, sac) for case, sac in zip(cases, sacs, strict=True)]
    fusiform = sum(sac.shape == "fusiform" for sac in sacs if sac)
    astray = sum(not hits(case, sac.centre) for case, sac in zip(cases, sacs, strict=True) if sac)
    print(f"{title}: {len(sacs)} sacs, {sacs.count(None)} refused, {fusiform} called fusiform, {astray} off the sac")
    print(f"  Dice: median {np.median(overlaps):.3f}, under 0.7 in {np.less(overlaps, 0.7).sum()}")
    pairs = {}
    for key in keys:
        truth = np.array([float(case.row[key]) for case in cases])
        measured = np.array([(sac and sac.measurements[key]) or np.inf for sac in sacs])
        errors = np.abs(measured - truth) * (100 / truth if key == "volume_mm3" else 1)
        most = np.percentile(errors, 90, method="nearest")
        print(f"  {key}: median error {np.median(errors):.2f}, 90th percentile {most:.2f}")
        pairs[key] = truth[np.isfinite(measured)], measured[np.isfinite(measured)]
    return pairs


def bland_altman(name, pairs):
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
    for axis, (key, (truth, measured)) in zip(axes, pairs.items(), strict=False):
        mean, unit = (truth + measured) / 2, MEASUREMENTS[key].unit
        difference = (measured - truth) * (100 / mean if key == "volume_mm3" else 1)
        bias, spread = difference.mean(), 1.96 * difference.std(ddof=1)
        axis.scatter(mean, difference, s=16)
        for level, style in ((bias, "-"), (bias - spread, "--"), (bias + spread, "--")):
            axis.axhline(level, color="0.4", linestyle=style, linewidth=1)
        axis.set_title(f"{MEASUREMENTS[key].label}: {bias:+.2f} ± {spread:.2f} (n = {len(mean)})", fontsize=10)
        axis.set_xlabel(f"Mean of the two, {unit}")
        axis.set_ylabel(f"Measured − reference, {'%' if key == 'volume_mm3' else unit}")
    IMAGES.mkdir(exist_ok=True)
    figure.savefig(IMAGES / f"bland-altman-{name}.png", dpi=90)


def real_sacs(data, held_out):
    random = np.random.default_rng(0)
    for name, keys in TRUTHS.items():
        cases = list(labelled_sacs(data / name, held_out))
        start = time.process_time()
        sacs = [clicked(case, case.any_point(random)) for case in cases]
        seconds = (time.process_time() - start) / len(cases)
        pairs = report(f"{name}, one random click", cases, sacs, keys)
        again = [clicked(case, case.any_point(random)) for case in cases]
        sizes = [
            [sac.measurements["max_diameter_mm"] for sac in two] for two in zip(sacs, again, strict=True) if all(two)
        ]
        spread = np.percentile(np.ptp(sizes, axis=1), (50, 90, 100)).round(2)
        print(f"  diameter between two clicks (median, 90th percentile, most): {spread}; {seconds:.2f} s of CPU a sac")
        if held_out and len(pairs) > 1:
            bland_altman(name, pairs)
        if name == "sac-segments":
            found = {row: finding.sac for row, case in enumerate(cases) if (finding := detected(case))}
            title = f"{name}, detected {len(found)} of {len(cases)}"
            report(title, [cases[row] for row in found], list(found.values()), keys)


def analytic_sacs():
    random, errors = np.random.default_rng(1), defaultdict(list)
    for ball, spacing, graded in product(BALLS, (0.3, 0.5, 0.8), (False, True)):
        scene = sidewall(*ball)
        sac = isolate_sac(scene.voxelised(spacing, random.normal(size=3), graded), scene.centre)
        for key, size in sidewall_lengths(*ball).items():
            errors[key].append(abs(sac.measurements[key] - size) / spacing)
    for key, voxels in errors.items():
        within = np.less_equal(voxels, 0.5).sum()
        print(
            f"analytic {key}: median {np.median(voxels):.2f} voxel, most {max(voxels):.2f}, {within} of {len(voxels)}"
        )


if __name__ == "__main__":
    real_sacs(Path(sys.argv[1]), "--tuning" not in sys.argv)
    analytic_sacs()
