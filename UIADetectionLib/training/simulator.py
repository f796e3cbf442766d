"""Batches of labelled patches: real sacs, grown sacs, plain arteries, and the places where the model was fooled."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..network.model_format import VOXEL_MM
from ..network.preprocessing import BRIGHTEST, DARKEST
from .chance import Chance, unit
from .growth import Site, grow_infundibulum, grow_sac
from .recipes import Recipe
from .rendering import as_mask, as_scan, into_scan
from .store import Pose, Store

_REMEMBERED_MISTAKES = 8192
_MASK_SHARE = 0.42
_INFUNDIBULUM_SHARE = 0.15


@dataclass(frozen=True)
class Batch:
    image: Tensor
    label: Tensor
    """How much of each voxel is sac."""
    is_mask: Tensor
    pose: Pose
    is_plain: Tensor
    """Unaltered anatomy, met by chance: the only patches that mistakes are collected from."""


@dataclass(frozen=True)
class _Anatomy:
    pose: Pose
    values: Tensor
    growth: Tensor
    label: Tensor
    artery: Tensor
    """The parent artery's brightness."""


class Simulator:
    def __init__(self, store: Store, recipe: Recipe, generator: torch.Generator) -> None:
        self.store, self.recipe, self.generator = store, recipe, generator
        rows = Chance(generator, _REMEMBERED_MISTAKES, 1).choice(store.visit_weights)
        self.mistake_case, self.mistake_point = store.site_case[rows], store.sites[rows, :3]

    def batch(self, count: int, size: int) -> Batch:
        recipe = self.recipe
        with_sac = max(round(count * recipe.sac_share), 1)
        real = round(with_sac * (1 - recipe.grown_share)) if len(self.store.lesions) else 0
        mined = round((count - with_sac) * recipe.mined_share)
        funnels = round((count - with_sac - mined) * _INFUNDIBULUM_SHARE) if recipe.grown_share else 0
        plain = count - with_sac - mined - funnels
        makers = (self._real, real), (self._grown, with_sac - real), (self._mined, mined), (self._funnel, funnels)
        parts = [make(Chance(self.generator, n, size)) for make, n in (*makers, (self._plain, plain)) if n]

        poses = (part.pose for part in parts)
        pose = Pose(*map(torch.cat, zip(*((each.case, each.middle, each.matrix) for each in poses), strict=True)))
        layers = ((part.values, part.growth, part.label, part.artery) for part in parts)
        anatomy = _Anatomy(pose, *map(torch.cat, zip(*layers, strict=True)))
        chance = Chance(self.generator, count, size)
        seen = _field_of_view(chance, anatomy.label)
        stays_mask = self.store.is_mask[pose.case] & chance.coin(_MASK_SHARE).flatten()
        image = self._rendered(anatomy, stays_mask, size).clamp(DARKEST, BRIGHTEST) * seen
        return Batch(
            image, anatomy.label * seen, stays_mask, pose, torch.arange(count, device=chance.device) >= count - plain
        )

    def remember(self, batch: Batch, strongest: Tensor, where: Tensor) -> None:
        """Keep the places (flat indices) of false marks (logits), to be shown again from other angles."""
        size = batch.image.shape[-1]
        chance = Chance(self.generator, len(where), size)
        offsets = chance.points().flatten(1)[:, where].T
        points = batch.pose.middle + (batch.pose.matrix @ offsets[..., None])[..., 0]
        fooled = batch.is_plain & (strongest > chance.uniform(-2.5, 0).flatten())
        slots = torch.randperm(_REMEMBERED_MISTAKES, generator=self.generator, device=chance.device)[: len(where)]
        self.mistake_case[slots] = torch.where(fooled, batch.pose.case, self.mistake_case[slots])
        self.mistake_point[slots] = torch.where(fooled[:, None], points, self.mistake_point[slots])

    def _rendered(self, anatomy: _Anatomy, stays_mask: Tensor, size: int) -> Tensor:
        """Scans stay scans. Each mask becomes a mask again or a simulated scan."""
        case = anatomy.pose.case
        is_mask = self.store.is_mask[case]
        image = torch.empty_like(anatomy.values)
        for style, chosen in enumerate((stays_mask, is_mask & ~stays_mask, ~is_mask)):
            rows = chosen.nonzero()[:, 0]
            if not len(rows):
                continue
            chance = Chance(self.generator, len(rows), size)
            values, growth, label = anatomy.values[rows], anatomy.growth[rows], anatomy.label[rows]
            if style == 0:
                image[rows] = as_mask(chance, values.maximum(growth))
            elif style == 1:
                image[rows] = as_scan(chance, values.maximum(growth), label, self._real_tissue(chance))
            elif self.recipe.varies_scans:
                ceiling = self.store.ceiling[case[rows]].view(-1, 1, 1, 1)
                image[rows] = into_scan(chance, values, growth, label * growth, anatomy.artery[rows], ceiling)
            else:
                image[rows] = values
        return image

    def _real(self, chance: Chance) -> _Anatomy:
        """Labelled sacs. On masks, some are shrunk about their necks, for small ones are scarce."""
        store = self.store
        rows = chance.choice(torch.ones_like(store.lesions[:, 0]))
        case, lesions = store.lesion_case[rows], store.lesions[rows]
        neck, radius = lesions[:, 3:6], lesions[:, 6].view(-1, 1, 1, 1)
        shrinks = chance.coin(0.45) & store.is_mask[case].view(-1, 1, 1, 1)
        shrink = torch.where(shrinks, chance.uniform(0.3, 0.9).maximum(1.4 / radius).clamp(max=1), 1.0).view(-1, 1)
        pose = self._pose(chance, case, neck + (lesions[:, :3] - neck) * shrink, smallest=0.7)
        anatomy = self._unaltered(chance, pose)
        # The small copy sinks a little into the artery, so that it stays attached to a curved wall.
        anchor = neck + torch.nn.functional.normalize(lesions[:, :3] - neck) * 0.5
        enlarged = Pose(case, anchor + (pose.middle - neck) / shrink, pose.matrix / shrink[..., None])
        copy = store.read(enlarged, chance.points())[1]
        others = anatomy.label * ((chance.points() - pose.to_patch(lesions[:, :3])).norm(dim=0) > radius * 1.3 + 1)
        bare = (anatomy.values - anatomy.label + others).clamp(min=0)
        values = torch.where(shrinks, (bare + copy).clamp(max=1), anatomy.values)
        label = torch.where(shrinks, (copy - bare).clamp(min=0).maximum(others), anatomy.label)
        return _Anatomy(pose, values, anatomy.growth, label, anatomy.artery)

    def _grown(self, chance: Chance) -> _Anatomy:
        anatomy, site = self._at_site(chance)
        lumen = (anatomy.values / anatomy.artery * 2 - 0.5).clamp(0, 1)
        growth, sac = grow_sac(chance, site, lumen)
        return _Anatomy(anatomy.pose, anatomy.values, growth, anatomy.label.maximum(sac), anatomy.artery)

    def _funnel(self, chance: Chance) -> _Anatomy:
        anatomy, site = self._at_site(chance)
        return _Anatomy(anatomy.pose, anatomy.values, grow_infundibulum(chance, site), anatomy.label, anatomy.artery)

    def _mined(self, chance: Chance) -> _Anatomy:
        rows = chance.choice(torch.ones_like(self.mistake_point[:, 0]))
        return self._unaltered(chance, self._pose(chance, self.mistake_case[rows], self.mistake_point[rows]))

    def _plain(self, chance: Chance) -> _Anatomy:
        return self._unaltered(chance, self._site_pose(chance, self.store.visit_weights)[0])

    def _real_tissue(self, chance: Chance) -> Tensor | None:
        if not self.store.has_scans:
            return None
        return self.store.read(self._site_pose(chance, self.store.scan_weights)[0], chance.points())[0]

    def _at_site(self, chance: Chance) -> tuple[_Anatomy, Site]:
        pose, sites = self._site_pose(chance, self.store.growth_weights)
        direction = pose.turned(sites[:, 3:6])
        site = Site(pose.to_patch(sites[:, :3]), unit(direction), sites[:, 6].view(-1, 1, 1, 1) * direction.norm(dim=0))
        anatomy = self._unaltered(chance, pose)
        near = (chance.points() - (site.wall - site.direction * site.radius)).norm(dim=0) < site.radius + VOXEL_MM
        artery = (anatomy.values * near).amax(dim=(1, 2, 3), keepdim=True).clamp(min=0.4)
        return _Anatomy(pose, anatomy.values, anatomy.growth, anatomy.label, artery), site

    def _site_pose(self, chance: Chance, weights: Tensor) -> tuple[Pose, Tensor]:
        rows = chance.choice(weights)
        sites = self.store.sites[rows]
        return self._pose(chance, self.store.site_case[rows], sites[:, :3]), sites

    def _unaltered(self, chance: Chance, pose: Pose) -> _Anatomy:
        values, label = self.store.read(pose, chance.points())
        return _Anatomy(pose, values, torch.zeros_like(values), label, torch.ones_like(values[:, :1, :1, :1]))

    def _pose(self, chance: Chance, case: Tensor, point: Tensor, smallest: float = 0.82) -> Pose:
        jitter = (chance.normal(chance.count, 3) * 0.1).clamp(-0.25, 0.25) * chance.size * VOXEL_MM
        if self.recipe.varies_scans:
            matrix = chance.rotation() / chance.log_uniform(smallest, 1.2).view(-1, 1, 1)
        else:
            matrix = torch.diag_embed(chance.normal(chance.count, 3).sign()).flip(1)
        return Pose(case, point + jitter, matrix)


def _field_of_view(chance: Chance, label: Tensor) -> Tensor:
    """Now and then the scan ends inside the patch, but not through much of a sac: a cut artery looks the same."""
    axis = chance.vector()
    normal = axis.sign() * (axis.abs() == axis.abs().amax(dim=0))
    edge = torch.where(chance.coin(0.15), chance.uniform(-2, 10), 1e3)
    seen = (chance.points() * normal).sum(dim=0) < edge
    return seen | ((label * (0.85 - seen.float())).sum(dim=(1, 2, 3), keepdim=True) > 0)
