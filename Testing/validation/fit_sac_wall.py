"""Fits the model that tells a sac's wall from an artery's: python -m Testing.validation.fit_sac_wall DATA

It learns from the expert outlines of the patients who are not held out, and from simulated scenes. Later rounds
add the estimates that the model so far reaches by itself, so that it learns to leave its own mistakes.
"""

import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy import ndimage
from scipy.spatial import KDTree

from Testing.sacs.scenes import arteries_of, dome, random_scene
from Testing.validation.sac_cases import labelled_sacs
from UIADetectionLib.errors import InputError
from UIADetectionLib.sacs import wall as sac_wall
from UIADetectionLib.sacs.estimate import Estimate
from UIADetectionLib.sacs.lumen import Lumen
from UIADetectionLib.sacs.surface import unit
from UIADetectionLib.sacs.wall_features import wall_features
from UIADetectionLib.simulation.shapes import occupancy
from UIADetectionLib.vessels.arteries import Arteries
from UIADetectionLib.volume import Grid
from UIADetectionLib.voxel_set import VoxelSet

ROWS_PER_VIEW = 300
WIDTH = 96
ROUNDS = ((700, 4000), (900, 8000), (900, 25000))
"""Examples added, and steps of fitting."""
PLAIN_SHARE = 0.07


def with_skin(case):
    """A tree's outline, and the stray voxels on its dome where the tree's surface lies outside the expert's."""
    box = case.truth.bounds(4)
    blood, outlined = case.arteries.mask.dense(box), case.truth.dense(box)
    artery = ndimage.maximum_filter(ndimage.binary_erosion(blood) & ~outlined, 3)
    skin = blood & ndimage.maximum_filter(outlined, 3) & ~artery
    return replace(case, truth=VoxelSet.from_dense(outlined | skin, case.truth.grid, box))


def real_example(case, random):
    """Stretched, and half of the time scanned again with other voxels."""
    box = case.truth.bounds(20 / case.truth.grid.spacing)
    crop = case.truth.grid.cropped(box)
    stretch = np.exp(random.uniform(-0.7, 0.3) + random.uniform(-0.15, 0.15, 3))
    grid = Grid(crop.shape, crop.affine * [*stretch, 1])
    blood, outlined = case.arteries.mask.dense(box), case.truth.dense(box)
    mask, truth = VoxelSet.from_dense(blood, grid), VoxelSet.from_dense(outlined, grid)
    arteries, near = Arteries.from_mask(mask), KDTree(mask.points, balanced_tree=False)
    if random.random() < PLAIN_SHARE:
        plain = mask.points[
            np.linalg.norm(mask.points - truth.centre, axis=1) > 1.5 * np.ptp(truth.points, axis=0).max()
        ]
        if len(plain):
            return arteries, plain[random.integers(len(plain))][None], lambda points: np.zeros(len(points), bool)
    if random.random() < 0.5:
        size = truth.volume_mm3 ** (1 / 3)
        step = max(min(random.uniform(0.3, 0.7), size / 3.5), size / 20)
        lumen = Lumen.around(arteries, truth.centre, 3 * size + 2, step)
        field = lumen.field * random.uniform(0.85, 1.25) + random.normal(0, 0.06, lumen.grid.shape) * (
            lumen.field > 0.1
        )
        arteries = arteries_of(field > 0.5 if random.random() < 0.4 else field, lumen.grid)
    in_sac = np.isin(mask.flat, truth.flat)
    return arteries, truth.points, lambda points: in_sac[near.query(points)[1]]


def grafted_example(case, random):
    """A simulated small sac on a real artery, since the outlined sacs are mostly large."""
    mask = case.arteries.mask
    distance = np.linalg.norm(mask.points - case.truth.centre, axis=1)
    near = mask.points[(distance > float(case.row["radius_mm"]) + 7) & (distance < 40)]
    if not len(near):
        return simulated_example(random)
    site, step = near[random.integers(len(near))], random.uniform(0.3, 0.55)
    lumen = Lumen.around(case.arteries, site, 11, step)
    if not len(lumen.wall.points):
        return simulated_example(random)
    row = np.linalg.norm(lumen.wall.points - site, axis=1).argmin()
    axis = unit(lumen.wall.smoothed(lumen.wall.normals, 5)[row] + random.normal(0, 0.2, 3))
    radius, elongation = random.uniform(0.8, 2.2), random.uniform(0.9, 1.6)
    sac = dome(lumen.wall.points[row] + axis * radius * elongation * random.uniform(0, 0.75), radius, axis, elongation)
    points = lumen.grid.to_lps(np.indices(lumen.grid.shape).reshape(3, -1).T)
    added = occupancy(sac(points.T), 2 * step).reshape(lumen.grid.shape)
    field = 1 - (1 - added) * (1 - lumen.field.clip(0, 1))
    field += ndimage.gaussian_filter(random.normal(0, 0.25, field.shape), 0.8) * (field > 0.1)
    seeds = points[((added > 0.5) & ~lumen.inside).ravel()]
    if len(seeds) < 8:
        return simulated_example(random)
    arteries = arteries_of(field > 0.5 if random.random() < 0.3 else field, lumen.grid)
    return arteries, seeds, lambda points: occupancy(sac(points.T), 2 * step) > lumen.at(points).clip(0.02, 1)


def simulated_example(random):
    scene = random_scene(random)
    spacing = np.clip(scene.reach / random.uniform(12, 24), 0.25, 0.8)
    arteries = scene.voxelised(spacing, random.normal(size=3), graded=random.random() < 0.5)
    points = arteries.mask.points
    inside = points[scene.on_sac(points) & (scene.artery(points.T) > 0)]
    return arteries, inside if len(inside) else points[np.linalg.norm(points, axis=1) < scene.reach / 3], scene.on_sac


def views(arteries, seeds, on_sac, random, own_estimates):
    """Features and labels as the first pass sees them, and as later passes do."""
    seed = seeds[random.integers(len(seeds))] if random.random() < 0.7 else seeds.mean(axis=0)
    estimate = Estimate.from_seed(arteries, seed)
    for _ in range(3):
        lumen = estimate.lumen(arteries)
        if not len(lumen.wall.faces):
            return
        features, labels = wall_features(lumen, estimate), on_sac(lumen.wall.points)
        # Most of what there is to learn lies near the rim.
        blurred = lumen.wall.smoothed(labels.astype(float), 20)
        weights = 0.12 + 0.15 * labels + 3 * blurred * (1 - blurred) + 0.2 * (features[:, 0] < 1.5)
        rows = random.choice(len(labels), ROWS_PER_VIEW, p=weights / weights.sum())
        yield np.column_stack([features[rows], labels[rows]]).astype(np.float16)
        if own_estimates:
            estimate = Estimate.from_wall(lumen.wall.above(sac_wall.sac_level(lumen, estimate)))
        elif labels.sum() > 10:
            true = Estimate.from_wall(lumen.wall.above(labels - 0.5))
            estimate = replace(
                true,
                centre=true.centre + true.radius * random.normal(0, 0.1, 3) + true.radius * true.lean * random.normal(),
                radius=true.radius * np.exp(random.normal(0, 0.12)),
                lean=true.lean * np.exp(random.normal(0, 0.35)) + random.normal(0, 0.04, 3),
            )
        else:
            return


def examples(cases, count, random, own_estimates):
    rows = []
    for _ in range(count):
        case, draw = cases[random.integers(len(cases))], random.random()
        make = real_example if draw < 0.6 else grafted_example
        example = make(case, random) if draw < 0.76 else simulated_example(random)
        with suppress(InputError):
            rows.extend(views(*example, random, own_estimates))
    return np.vstack(rows)


def fit(rows, steps):
    torch.manual_seed(0)
    table = torch.from_numpy(rows)
    mean, spread = table[::7, :-1].float().mean(0), table[::7, :-1].float().std(0) + 1e-6
    linear = [torch.nn.Linear(len(mean), WIDTH), torch.nn.Linear(WIDTH, WIDTH // 2), torch.nn.Linear(WIDTH // 2, 1)]
    model = torch.nn.Sequential(linear[0], torch.nn.ReLU(), linear[1], torch.nn.ReLU(), linear[2])
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps)
    for _ in range(steps):
        batch = table[torch.randint(len(table), (1024,))].float()
        odds = model((batch[:, :-1] - mean) / spread)[:, 0]
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(odds, batch[:, -1]).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        linear[0].weight /= spread
        linear[0].bias -= linear[0].weight @ mean
        layers = [torch.vstack([layer.weight.T, layer.bias]).numpy() for layer in linear]
    np.savez(sac_wall.MODEL_FILE, *layers)
    sac_wall.model_layers.cache_clear()


def main(data: Path):
    random = np.random.default_rng(0)
    cases = list(labelled_sacs(data / "sac-segments", held_out=False))
    cases += map(with_skin, labelled_sacs(data / "mra-trees", held_out=False))
    rows = []
    for count, steps in ROUNDS:
        rows.append(examples(cases, count, random, own_estimates=bool(rows)))
        fit(np.vstack(rows), steps)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
