"""A simulated stand-in for real TOF crops: real sac outlines, transplanted into real intensities.

    python -m Testing.validation.inserted_sacs DATA OUT

It shares nothing with the training simulator. The shapes are expert outlines of held-out patients, shrunk to 2 to 6 mm;
the hosts are the TOF scans that the model never saw; the brightness follows the published spread of real sacs.
"""

import sys
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from scipy import ndimage
from scipy.spatial.transform import Rotation

from UIADetectionLib.evaluation.folds import is_held_out
from UIADetectionLib.evaluation.truth import read_truth
from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.itk_images import to_image
from UIADetectionLib.parameters import Parameters
from UIADetectionLib.pipeline import analyse
from UIADetectionLib.volume import Grid

CROP_SHAPE, CROP_SPACING = (64, 168, 168), (0.5, 0.36, 0.36)
CROPS_A_HOST = 30
# Percentiles of a real sac's median signal above background, over the arterial contrast.
BRIGHTNESS = ([5, 25, 50, 75, 95], [0.34, 0.49, 0.61, 0.72, 0.91])


def donor_sacs(data):
    """Each held-out sac's points, with its neck at the origin, its dome along z and a longest chord of 1."""
    for name, case in read_truth(data / "sac-segments").cases.items():
        if is_held_out(case.patient):
            segment = read_scan(data / f"sac-segments/images/{name}.nii.gz", mask=True).volume
            lesion = case.lesions[0]
            sac = lesion.voxels.on(segment.grid).dense()
            neck = segment.grid.to_lps(np.argwhere(ndimage.binary_dilation(sac) & ~sac & (segment.voxels > 0)).mean(0))
            upright = Rotation.align_vectors([0, 0, 1], lesion.centre - neck)[0]
            yield upright.apply(lesion.voxels.points - neck) / lesion.max_diameter_mm


def sites(analysis):
    """Centre points of large arteries above the skull base; junctions count most."""
    tree = analysis.tree
    hub = np.median(tree.points[tree.radii > np.percentile(tree.radii, 85)], axis=0)
    named = np.array([analysis.site_at(point) for point in tree.points[::3]]).repeat(3)[: len(tree.points)]
    usable = (tree.radii > 0.9) & (np.linalg.norm(tree.points - hub, axis=1) < 45) & (tree.points[:, 2] > hub[2] - 5)
    usable &= np.char.find(named, "infraclinoid") < 0
    return usable * np.where(np.bincount(tree.edges.ravel(), minlength=len(usable)) > 2, 25.0, 1.0)


def transplant(volume, analysis, weights, donor, diameter, random):
    """A crop with one sac and its label, or None where the sac would lie partly inside arteries."""
    row = random.choice(len(weights), p=weights / weights.sum())
    axis_point, radius = analysis.tree.points[row], analysis.tree.radii[row]
    turn = Rotation.random(rng=random)
    ray = axis_point + turn.apply([0, 0, 1]) * np.arange(0, 1.5 * radius, 0.1)[:, None]
    neck = ray[analysis.arteries.mask.holds(ray).argmin()]
    points = neck + turn.apply(donor * diameter)
    if analysis.arteries.mask.holds(points).mean() > 0.1:
        return None

    corner = neck + random.uniform(-1, 1, 3) * (12, 12, 6) - (np.multiply(CROP_SHAPE, CROP_SPACING) / 2)[::-1]
    grid = Grid.aligned(CROP_SHAPE, CROP_SPACING, corner)
    reference = to_image(np.zeros(CROP_SHAPE, np.float32), grid)
    image = sitk.Resample(to_image(volume.voxels.astype(np.float32), volume.grid), reference)
    voxels = sitk.GetArrayFromImage(image)
    counts = np.histogramdd(grid.to_index(points), CROP_SHAPE, [(-0.5, size - 0.5) for size in CROP_SHAPE])[0]
    fill = ndimage.gaussian_filter(counts, 0.35 / grid.spacing)
    label = fill > 0.5 * np.percentile(fill[counts > 0], 90)
    background, artery = np.median(voxels), np.percentile(voxels, 99.8)
    signal = np.interp(random.uniform(5, 95), *BRIGHTNESS) * (artery - background) * fill / np.median(fill[label])
    headroom = np.clip((artery - ndimage.gaussian_filter(voxels, 1)) / (artery - background), 0, 1)
    return np.minimum(voxels + signal * headroom, voxels.max()), label, grid


def main(data, out):
    random, donors = np.random.default_rng(0), list(donor_sacs(data))
    hosts = [*sorted((data / "tof-heads/images").iterdir()), data / "scans/ge-tof-dicom"]
    rows = ["case,patient,lesion,l_mm,p_mm,s_mm,radius_mm,max_diameter_mm"]
    (out / "images").mkdir(parents=True, exist_ok=True)
    for path in hosts:
        if not is_held_out(patient := path.name.split(".")[0]):
            continue
        volume = read_scan(path).volume
        analysis = analyse(volume, Parameters().changed(method="morphometry"))
        weights = sites(analysis)
        for number, diameter in enumerate(np.linspace(2, 6, CROPS_A_HOST)):
            made = None
            while made is None:
                made = transplant(volume, analysis, weights, donors[random.integers(len(donors))], diameter, random)
            voxels, label, grid = made
            points, name = grid.to_lps(np.argwhere(label)), f"{patient}-{number:02}"
            centre = points.mean(axis=0)
            reach = max(np.linalg.norm(points - centre, axis=1).max(), diameter / 2)
            rows.append(
                f"{name},{patient},1,{centre[0]:.2f},{centre[1]:.2f},{centre[2]:.2f},{reach:.2f},{diameter:.2f}"
            )
            sitk.WriteImage(to_image(voxels.round().astype(np.int16), grid), out / f"images/{name}.nii")
    (out / "lesions.csv").write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
