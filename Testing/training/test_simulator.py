from dataclasses import replace

import numpy as np
import pytest
import torch

from UIADetectionLib.training.losses import strongest_false_mark
from UIADetectionLib.training.recipes import Recipe
from UIADetectionLib.training.simulator import Simulator
from UIADetectionLib.training.store import Store


def simulator(cases, seed=0, **recipe):
    return Simulator(Store(cases, torch.device("cpu")), Recipe(**recipe), torch.Generator().manual_seed(seed))


@pytest.mark.parametrize("grown_share", [0, 1])
def test_labels_lie_on_bright_voxels(cases, grown_share):
    if grown_share:
        cases = [replace(case, label=np.zeros_like(case.label)) for case in cases]
    batch = simulator(cases, sac_share=1, grown_share=grown_share).batch(16, 40)
    sacs = [(image, label > 0.5) for image, label in zip(batch.image, batch.label, strict=True) if label.max() > 0.9]
    assert len(sacs) >= 10 and torch.isfinite(batch.image).all()
    assert all(image[sac].mean() > image.median() + 0.12 for image, sac in sacs)


def test_the_seed_decides_the_patches(cases):
    first, again, other = (simulator(cases, seed).batch(6, 24).image for seed in (1, 1, 2))
    assert torch.equal(first, again) and not torch.equal(first, other)


def test_a_false_mark_is_remembered_where_it_lies_in_the_case(cases):
    source = simulator(cases[1:], sac_share=0.1, mined_share=0, grown_share=0)
    batch, before = source.batch(12, 32), source.mistake_point.clone()
    brightest = batch.image.flatten(1).argmax(dim=1)
    source.remember(batch, torch.where(batch.is_mask, 9.0, -9.0), brightest)

    points = source.mistake_point[(source.mistake_point != before).any(dim=1)].numpy()
    index = np.rint(np.c_[points, np.ones(len(points))] @ np.linalg.inv(cases[1].affine).T)[:, :3].astype(int)
    assert len(points) == (batch.is_mask & batch.is_plain).sum() > 0
    assert (cases[1].codes[tuple(index.T)] == cases[1].codes.max()).all()


def test_a_response_on_a_sac_is_no_false_mark():
    logits, label = torch.full((1, 24, 24, 24), -9.0), torch.zeros(1, 24, 24, 24)
    logits[0, 6, 6, 7], label[0, 6, 6, 6], logits[0, 16, 16, 16] = 8, 1, 2
    assert strongest_false_mark(logits, label, 3)[0].item() == 2
