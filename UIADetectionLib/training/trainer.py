"""The training loop: seeded, resumable, on a GPU where there is one."""

import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from ..errors import InputError
from ..files.atomic import replacing
from ..network.model_format import SCOUT_POOLING
from .corpus import TrainingCase
from .losses import lesion_loss, outline_loss, strongest_false_mark, voxel_loss
from .networks import ARCHITECTURES, Network
from .recipes import Recipe
from .simulator import Simulator
from .store import Store

_PATCH, _WIDE_PATCH = 48, 64
_RIM = 3
# Against a miss. A small bump on a mask is usually its maker's doing; on a scan it is evidence. A scout only nominates.
_MASK_FALSE_MARK_COST, _SCAN_FALSE_MARK_COST, _SCOUT_FALSE_MARK_COST = 4.0, 1.3, 0.5
_CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class Plan:
    architecture: str
    width: float
    recipe: Recipe
    steps: int
    batch: int
    seed: int


class Trainer:
    def __init__(self, cases: Sequence[TrainingCase], plan: Plan, start: dict[str, Tensor] | None = None) -> None:
        self.plan, self.step = plan, 0
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
        torch.manual_seed(plan.seed)
        self.network = ARCHITECTURES[plan.architecture](plan.width)
        if start is not None:
            self.network.load_state_dict(start)
        self.network.to(self.device, memory_format=torch.channels_last_3d)  # type: ignore[call-overload]
        self.average = deepcopy(self.network).eval()
        self.learning = self.network.last_layers() if plan.recipe.last_layers_only else [self.network]
        self.network.requires_grad_(False).eval()
        self.weights = [weight for part in self.learning for weight in part.requires_grad_().train().parameters()]
        self.optimiser = _optimiser(self.weights, plan.recipe)
        self.simulator = Simulator(Store(cases, self.device), plan.recipe, torch.Generator(self.device))
        self._identity = {**asdict(plan), "cases": [f"{case.source}/{case.name}" for case in cases]}

    def run(self, checkpoint: Path) -> Network:
        """Train to the end of the plan, from any checkpoint. Gives the running average of the weights."""
        if checkpoint.exists():
            self._resume(checkpoint)
        with tqdm(total=self.plan.steps, initial=self.step, desc="Training", unit="step", mininterval=2) as progress:
            saved_at, recent = 0.0, torch.zeros((), device=self.device)
            while self.step < self.plan.steps:
                recent = recent.lerp(self.learn(), max(0.01, 1 / (progress.n - progress.initial + 1)))
                if progress.update():
                    progress.set_postfix(loss=f"{recent.item():.3f}", refresh=False)
                if (elapsed := progress.format_dict["elapsed"]) > saved_at + _CHECKPOINT_SECONDS:
                    self.save(checkpoint)
                    saved_at = elapsed
        self.save(checkpoint)
        return deepcopy(self.average).cpu()

    def learn(self) -> Tensor:
        """One step. Its randomness follows from the seed and the step alone, so a resumed run repeats exactly."""
        plan, seed = self.plan, self.plan.seed * 1_000_003 + self.step
        torch.manual_seed(seed)
        self.simulator.generator.manual_seed(seed)
        warmth = min(1, (self.step + 1) / (0.02 * plan.steps))
        for group in self.optimiser.param_groups:
            group["lr"] = plan.recipe.learning_rate * warmth * (1 + math.cos(math.pi * self.step / plan.steps)) / 2
        # Some wider patches keep the model sound on the larger tiles that large sacs and the sweep need.
        wide = self.step % 5 == 4
        batch = self.simulator.batch(max(plan.batch // 2, 2) if wide else plan.batch, _WIDE_PATCH if wide else _PATCH)
        # Simulating costs much the same for any batch, so each one is made large and feeds two updates.
        strongest, where = torch.empty_like(batch.is_mask, dtype=torch.float32), torch.empty_like(batch.pose.case)
        for half in (slice(0, None, 2), slice(1, None, 2)):
            loss, strongest[half], where[half] = self._loss(batch.image[half], batch.label[half], batch.is_mask[half])
            self.optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.weights, 5.0)
            self.optimiser.step()
        self.simulator.remember(batch, strongest, where)
        self.step += 1
        self._update_average()
        return loss.detach()

    @torch.no_grad()
    def sac_peaks(self, patches: int) -> Tensor:
        """The averaged network's highest logit on each sac in some new training patches."""
        self.simulator.generator.manual_seed(self.plan.seed)
        batch = self.simulator.batch(patches, _PATCH)
        on_sac = batch.label > 0.5
        rows = on_sac.flatten(1).any(dim=1).nonzero()[:, 0]
        return torch.tensor([self.average(batch.image[row, None, None])[0, 0][on_sac[row]].max() for row in rows])

    def save(self, checkpoint: Path) -> None:
        state = {name: part.state_dict() for name, part in self._stateful().items()}
        mistakes = (self.simulator.mistake_case, self.simulator.mistake_point)
        with replacing(checkpoint) as temporary:
            torch.save({**state, "identity": self._identity, "step": self.step, "mistakes": mistakes}, temporary)

    def _resume(self, checkpoint: Path) -> None:
        state = torch.load(checkpoint, self.device, weights_only=True)
        if state["identity"] != self._identity:
            raise InputError("The output folder holds a run with other cases or settings; choose another folder.")
        for name, part in self._stateful().items():
            part.load_state_dict(state[name])
        self.step = state["step"]
        self.simulator.mistake_case, self.simulator.mistake_point = state["mistakes"]

    def _stateful(self) -> dict[str, Any]:
        return {"network": self.network, "average": self.average, "optimiser": self.optimiser}

    def _loss(self, image: Tensor, label: Tensor, is_mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The loss, and each patch's strongest false mark and its place."""
        recipe, image = self.plan.recipe, image[:, None]
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.device.type == "cuda"):
            logits = self.network(image)[:, 0].float()
            scouted = self.network.scout(functional.avg_pool3d(image, SCOUT_POOLING)) if self.network.scout else None
        loss = voxel_loss(logits, label)
        strongest, where = strongest_false_mark(logits, label, _RIM)
        if recipe.scores_lesions:
            cost = torch.where(is_mask, _MASK_FALSE_MARK_COST, _SCAN_FALSE_MARK_COST)
            loss = 20 * loss + outline_loss(logits, label) + lesion_loss(logits, label, strongest, cost)
        if scouted is not None:
            scouted, coarse = scouted[:, 0].float(), functional.avg_pool3d(label[:, None], 2 * SCOUT_POOLING)[:, 0]
            coarse = coarse / coarse.amax(dim=(1, 2, 3), keepdim=True).clamp(min=0.1)
            loss = loss + 20 * voxel_loss(scouted, coarse)
            loss = loss + lesion_loss(
                scouted, coarse, strongest_false_mark(scouted, coarse, 1)[0], _SCOUT_FALSE_MARK_COST
            )
        if recipe.l1:
            loss = loss + recipe.l1 * torch.stack([weight.abs().sum() for weight in self.weights]).sum()
        return loss, strongest.detach(), where

    def _update_average(self) -> None:
        kept, new = (
            [v for v in n.state_dict().values() if v.is_floating_point()] for n in (self.average, self.network)
        )
        torch._foreach_lerp_(kept, new, max(0.005, 10 / (self.step + 9)))


def _optimiser(weights: list[torch.nn.Parameter], recipe: Recipe) -> torch.optim.Optimizer:
    if recipe.optimiser == "nesterov":
        return torch.optim.SGD(weights, momentum=0.6, nesterov=True, weight_decay=recipe.l2)
    kernels, others = ([weight for weight in weights if (weight.ndim > 1) == wanted] for wanted in (True, False))
    groups: list[dict[str, Any]] = [{"params": kernels}, {"params": others, "weight_decay": 0}]
    return torch.optim.AdamW(groups, weight_decay=recipe.l2)
