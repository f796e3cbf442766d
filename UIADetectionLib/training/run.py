"""One training run, from prepared cases to a model file."""

from collections.abc import Sequence
from pathlib import Path

from torch import Tensor

from ..errors import InputError
from ..network.model_format import ModelFacts
from .corpus import TrainingCase
from .export import export
from .trainer import Plan, Trainer

MODEL_NAME = "model.onnx"
_CHECKED_PATCHES = 24


def train(
    cases: Sequence[TrainingCase], plan: Plan, start: dict[str, Tensor] | None, folder: Path, operating_logit: float = 0
) -> Path:
    """Train, or finish training, in `folder`, and give the model's path."""
    if not cases:
        raise InputError("No case is left to train on.")
    if len({case.preprocessing for case in cases}) > 1:
        raise InputError("The prepared cases were made with different preprocessing variants.")
    if not plan.recipe.grown_share and not any(len(case.lesions) for case in cases):
        raise InputError("This recipe grows no sacs, and the training cases hold no labelled aneurysm.")
    folder.mkdir(parents=True, exist_ok=True)
    trainer = Trainer(cases, plan, start)
    network = trainer.run(folder / "checkpoint.pt")
    marked = trainer.sac_peaks(_CHECKED_PATCHES) > operating_logit
    if marked.sum() < len(marked) / 2:
        print(
            f"Warning: the model marks only {marked.sum()} of {len(marked)} sacs from its own training, so it would"
            " pass many scans as clean. Train for more steps."
        )
    facts = ModelFacts(plan.architecture, plan.width, cases[0].preprocessing, operating_logit)
    export(network, facts, folder / MODEL_NAME)
    return folder / MODEL_NAME
