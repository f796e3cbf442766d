"""Making anatomy look like a mask, a TOF, a DSA or a CTA. Tissue is 0 and bright blood is 1."""

import torch
from torch import Tensor

from ..network.model_format import VOXEL_MM
from ..simulation.shapes import inflow_brightness
from .chance import Chance, separable


def as_mask(chance: Chance, lumen: Tensor) -> Tensor:
    """Segment the anatomy afresh, so that real and grown walls get the same bumps and steps."""
    roughness = (chance.uniform(-0.1, 0.13)).clamp(min=0)
    level = chance.uniform(0.38, 0.58) + roughness * chance.texture(1.0).clamp(-2, 2)
    down, up = _voxelisation(chance, chance.coin(0.5))
    soft = chance.blur(lumen, chance.uniform(0.1, 0.4)) - level
    sharpness = torch.where(chance.coin(0.7), 50.0, 2.5)
    mask = separable((separable(soft, down) * sharpness + 0.5).clamp(0, 1), up)
    return chance.blur(mask, chance.uniform(0.22, 0.38))


def as_scan(chance: Chance, lumen: Tensor, sac: Tensor, real_tissue: Tensor | None) -> Tensor:
    """Mostly TOF, with its slow-flow losses; sometimes DSA or CTA, whose contrast fills a sac evenly."""
    kind = chance.uniform(0, 1)
    is_dsa, is_cta = kind < 0.08, kind > 0.95
    is_tof = ~(is_dsa | is_cta)
    # Masks are drawn wider or narrower than the bright lumen of the scan that they came from.
    lumen = ((chance.blur(lumen, 0.35) - chance.uniform(0.4, 0.66)) * 3 + 0.5).clamp(0, 1) * 0.8 + 0.2 * lumen
    calibre = chance.blur(lumen, chance.uniform(0.6, 1.2))
    blood = inflow_brightness(2.4 * calibre, torch.where(is_cta, 0.9, chance.uniform(0.3, 0.95)))
    blood = blood * (chance.texture(8) * chance.uniform(0, 0.2)).exp()
    eddies = (chance.texture(1.5) + chance.texture(3) - 0.3).clamp(0, 2.5) * calibre * chance.uniform(0, 0.22)
    blood = blood * torch.where(is_tof, (1 - eddies) * sac_signal(chance, sac), 1.0)
    clipped = chance.coin(0.15)
    blood = blood * torch.where(clipped, chance.uniform(1.3, 3), chance.log_uniform(0.7, 1.6))

    tissue = _tissue(chance, calibre, is_cta)
    if real_tissue is not None:
        tissue = torch.where(chance.coin(0.5) & is_tof, _without_arteries(chance, real_tissue), tissue)
    signal = torch.lerp(tissue * ~is_dsa, blood, lumen)
    noise = chance.blur(chance.white(), chance.uniform(0.15, 0.4))
    noise = noise / noise.std(dim=(1, 2, 3), keepdim=True) * chance.log_uniform(0.01, 0.075)
    down, up = _voxelisation(chance, chance.coin(0.4))
    in_plane, across = chance.uniform(0.15, 0.42), chance.uniform(0.15, 0.55)
    signal = separable(signal, [chance.gaussian(sigma) for sigma in (across, in_plane, in_plane)])
    # Truncated k-space leaves a dark rim around bright arteries.
    signal = signal + chance.uniform(-0.3, 0.6).clamp(min=0) * (signal - chance.blur(signal, 0.7))
    signal = separable(separable(signal + noise, down), up) + chance.uniform(-0.06, 0.06)
    return torch.where(clipped, signal.clamp(max=1), signal)


def into_scan(chance: Chance, scan: Tensor, growth: Tensor, sac: Tensor, artery: Tensor, ceiling: Tensor) -> Tensor:
    """Real intensities, varied, with what grew painted in. `artery` is the parent's brightness."""
    # Where a scan's arteries are clipped, they are really brighter than they look, and so are their sacs.
    artery = artery * torch.where(artery > 0.95 * ceiling, chance.uniform(1, 2), chance.uniform(0.85, 1.1))
    blood = artery * sac_signal(chance, sac)
    smooth = chance.blur(scan, 0.6)
    painted = scan + chance.blur(growth, chance.uniform(0.25, 0.5)) * (blood - smooth.maximum(scan)).clamp(min=0)
    painted = chance.blur(painted.minimum(ceiling), chance.uniform(0.1, 0.4))
    # Raising to a power undoes some of the clipping, which leaves arteries with a peak and tissue flatter.
    power = chance.uniform(0.9, 1.7)
    painted = ((painted + 1).clamp(min=0) ** power - 1) / (2**power - 1)
    painted = painted * chance.log_uniform(0.7, 1.4) * (chance.texture(8) * chance.uniform(0, 0.15)).exp()
    return painted + chance.white() * chance.uniform(-0.03, 0.05).clamp(min=0)


def sac_signal(chance: Chance, sac: Tensor) -> Tensor:
    """A factor on blood's brightness: slow flow dims a sac on TOF, unevenly and most of all deep inside."""
    depth = chance.blur(sac, chance.uniform(0.4, 1.0))
    depth = (depth * chance.uniform(1.2, 2.5)).clamp(max=1)
    level = chance.uniform(0.4, 1.15).clamp(max=1)
    swirl = chance.texture(2.5) * chance.uniform(-0.08, 0.22).clamp(min=0)
    return torch.lerp(torch.ones_like(depth), (level * (1 + swirl)).clamp(0.2, 1.15), depth)


def _tissue(chance: Chance, calibre: Tensor, is_cta: Tensor) -> Tensor:
    """Brain, darker fluid and bone, and bright fat or (on CTA) bone, which seldom touches an artery."""
    grain = chance.texture(1.5)
    dark = torch.sigmoid((chance.texture(5) + 0.3 * grain - chance.uniform(-0.5, 1.5)) * 5) * chance.uniform(0.05, 0.4)
    bright = torch.sigmoid((chance.texture(4) + 0.35 * grain - chance.uniform(0.8, 3)) * 6)
    level = torch.where(is_cta, chance.uniform(1, 3), chance.uniform(0.1, 0.65)) * (1 + 0.2 * grain)
    clear = (1 - chance.blur(calibre, 1.0) * chance.uniform(5, 14)).clamp(min=0.25)
    return bright * level * clear - dark + grain * chance.uniform(0, 0.04)


def _without_arteries(chance: Chance, scan: Tensor) -> Tensor:
    arteries = (chance.blur((scan > 0.55).float(), 0.8) * 8).clamp(max=1)
    return scan * (1 - arteries) * chance.uniform(0.3, 0.9)


def _voxelisation(chance: Chance, coarse: Tensor) -> tuple[list[Tensor], list[Tensor]]:
    """Matrices to thicker slices and back, where `coarse`."""
    steps = chance.steps
    thickness = torch.where(coarse, chance.uniform(0.55, 0.95), VOXEL_MM).view(-1, 1, 1) / VOXEL_MM
    down = (1 - (steps[:, None] * thickness - steps).abs()).clamp(min=0)
    up = (1 - (steps[:, None] / thickness - steps).abs()).clamp(min=0) * (down.sum(dim=2) > 0.99)[:, None]
    same = torch.eye(len(steps), device=steps.device)[None]
    return [down, same, same], [up / up.sum(dim=2, keepdim=True).clamp(min=1e-3), same, same]
