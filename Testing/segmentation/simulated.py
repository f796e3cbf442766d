"""Simulated scans around known arteries: a CT skull around labelled vessels, and blobs in a TOF."""

import numpy as np
from scipy import ndimage

from UIADetectionLib.volume import Grid, Volume

BRAIN_HU, CORTEX_HU, MARROW_HU = 38, 1300, 280
CAROTIDS, FIRST_VEIN = (4, 6), 35


def simulated_cta(labels, spacing, blood_hu=380, vein_share=0.6, noise_hu=18, seed=0):
    """A head around a TopBrain label map, with a skull base that the carotids cross in tight canals, and an air sinus.

    Returns the scan, and the arteries, the veins and the bone on its grid.
    """
    rng, spacing = np.random.default_rng(seed), np.asarray(spacing, float)
    box = ndimage.find_objects((labels > 0).astype(np.uint8))[0]
    size = np.array([part.stop - part.start for part in box])
    beside = np.maximum((np.array([0, 200, 170]) / spacing - size) / 2, 0).astype(int)
    margins = [(int(20 / spacing[0]), int(16 / spacing[0])), (beside[1], beside[1]), (beside[2], beside[2])]
    labels = np.pad(labels[box], margins)
    arteries, veins = (labels > 0) & (labels < FIRST_VEIN), labels >= FIRST_VEIN
    z, y, x = (
        axis.astype(np.float32) * np.float32(step)
        for axis, step in zip(np.indices(arteries.shape, sparse=True), spacing, strict=True)
    )
    y, x = y - y.max() / 2, x - x.max() / 2
    # Millimetres under the skin: upright sides, and a dome over the top 60 mm.
    rise = np.maximum(z - (z.max() - 62), 0) / 60
    depth = 85 * (1 - ((np.abs(y) / 97) ** 2.5 + (np.abs(x) / 81) ** 2.5 + rise**2.5) ** 0.4)
    hu = np.full(arteries.shape, -1000, np.float32)
    for start, level in ((0, 40), (2, -90), (5, CORTEX_HU), (7, MARROW_HU), (9.5, CORTEX_HU), (11.5, BRAIN_HU)):
        hu[depth > start] = level

    # The base is a slab 16 mm thick. The labels start at the siphons, so each carotid is drawn on down through it.
    tops = []
    for carotid in (labels == number for number in CAROTIDS):
        index = np.argwhere(carotid)
        start = index[index[:, 0] <= index[:, 0].min() + 2 / spacing[0]].mean(axis=0)
        tops.append(start[0] * spacing[0])
        below = np.maximum(tops[-1] - z, 0)
        side = x[0, 0, int(start[2])]
        across = np.hypot(y - y[0, int(start[1]), 0], x - side - np.sign(side) * np.minimum(below, 14) / 2)
        arteries |= (across < 2.3) & (z <= tops[-1])
    top = min(tops)
    slab = slice(int((top - 16) / spacing[0]), int((top + 3) / spacing[0]))
    clear = ndimage.distance_transform_edt(~arteries[slab], spacing)
    roomy = np.isin(labels[slab], CAROTIDS, invert=True) & (labels[slab] > 0)  # Other vessels lie in cisterns.
    clear = np.minimum(clear, ndimage.distance_transform_edt(~roomy, spacing) - 3)
    under = np.minimum(top + 1.5 * np.sin(x / 6) * np.cos(y / 7) - z[slab], z[slab] - top + 16)
    centre = (np.argwhere(arteries[slab]).mean(axis=0) - np.array(arteries.shape) / 2) * spacing
    sinus = np.sqrt((z[slab] - top + 8) ** 2 * 2 + (y - centre[1] + 14) ** 2 + (x - centre[2]) ** 2) - 10
    in_bone = np.minimum(np.minimum(under, clear - 0.7), sinus)
    trabeculae = ndimage.gaussian_filter(rng.standard_normal(clear.shape, np.float32), 0.6 / spacing)
    marrow = MARROW_HU + 150 * trabeculae / trabeculae.std()
    base = np.where(in_bone > 1.3, marrow, CORTEX_HU)
    hu[slab] = np.where((in_bone > 0) & (depth[slab] > 7), base, hu[slab])
    hu[slab][(sinus < 0) & (clear > 1.5) & (under > 1)] = -1000
    bone = (hu > 100) & ~arteries & ~veins
    hu[veins] = BRAIN_HU + vein_share * (blood_hu - BRAIN_HU)
    hu[arteries] = blood_hu
    hu = ndimage.gaussian_filter(hu, 0.35 / spacing) + noise_hu * rng.standard_normal(hu.shape, np.float32)
    return Volume.standard(hu.astype(np.int16), Grid.aligned(hu.shape, spacing).affine), arteries, veins, bone


def phantom_labels(phantom):
    """The TOF phantom's arteries above the petrous carotids as a TopBrain label map, with a vein behind them."""
    points, labels = phantom.arteries.points, np.ones(len(phantom.arteries), np.uint8)
    in_front = (points[:, 1] < 5) & (points[:, 2] < -8) & (np.abs(points[:, 0]) > 6)
    labels[in_front] = np.where(points[in_front, 0] < 0, *CAROTIDS)
    labels[(points[:, 2] < -20) & (in_front | (np.abs(points[:, 0]) > 16.5))] = 0
    dense = phantom.arteries.dense(values=labels)
    k, j, i = np.rint(phantom.arteries.grid.to_index((0, 45, 22))).astype(int)
    dense[k - 2 : k + 2, j : j + 30, i - 2 : i + 2] = FIRST_VEIN
    return dense


def with_ball(volume, centre, radius, rim, middle=None, noise=20, keep_brighter=True):
    """The scan with a ball whose intensity runs from `middle` to `rim`, and the LPS points well inside it."""
    box = volume.grid.box_around(centre, radius + 1)
    points = volume.grid.to_lps(np.moveaxis(np.mgrid[box], 0, -1))
    share = np.linalg.norm(points - centre, axis=-1) / radius
    middle = rim if middle is None else middle
    values = np.abs(middle + (rim - middle) * share**2 + np.random.default_rng(0).normal(0, noise, share.shape))
    voxels = volume.voxels.copy()
    voxels[box] = np.where(share < 1, np.maximum(values, voxels[box] * keep_brighter), voxels[box])
    return Volume.standard(voxels, volume.grid.affine), points[share < 1 - 0.5 / radius]
