"""What training minimises."""

import torch
from torch import Tensor
from torch.nn import functional

_LEAST_SAC_VOXELS = 12


def lesion_loss(logits: Tensor, label: Tensor, false_mark: Tensor, false_mark_cost: Tensor | float) -> Tensor:
    """Scores a patch as detection is scored: by the best response on its sac, and the worst one off it."""
    on_sac = label > 0.5
    best = torch.where(on_sac, logits, -30.0).flatten(1).amax(dim=1)
    missed = functional.softplus(-best) * on_sac.flatten(1).any(dim=1)
    return (missed + false_mark_cost * functional.softplus(false_mark)).mean()


def strongest_false_mark(logits: Tensor, label: Tensor, rim: int) -> tuple[Tensor, Tensor]:
    """Its logit and flat index, leaving out `rim` voxels around sacs and at the patch's faces."""
    near = (label > 0.05).float()[:, None]
    for axis in range(3):
        kernel = [2 * rim + 1 if other == axis else 1 for other in range(3)]
        near = functional.max_pool3d(near, kernel, 1, [size // 2 for size in kernel])
    interior = torch.zeros_like(logits[:1], dtype=torch.bool)
    interior[:, rim:-rim, rim:-rim, rim:-rim] = True
    strongest, where = torch.where((near[:, 0] == 0) & interior, logits, -30.0).flatten(1).max(dim=1)
    return strongest, where


def outline_loss(logits: Tensor, label: Tensor) -> Tensor:
    """Dice on the patches that hold a sac."""
    share, label = logits.sigmoid().flatten(1), label.flatten(1)
    dice = 2 * (share * label).sum(dim=1) / (share.square().sum(dim=1) + label.square().sum(dim=1) + 1)
    return ((1 - dice) * (label.sum(dim=1) >= _LEAST_SAC_VOXELS)).mean()


def voxel_loss(logits: Tensor, label: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, label.clamp(0, 1))
