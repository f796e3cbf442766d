"""What a model file holds besides its weights."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass

from ..errors import InputError
from .preprocessing import Preprocessing

FORMAT_VERSION = 1
METADATA_KEY = "uiadetection"
VOXEL_MM = 0.5
TILE_MULTIPLE = 8
"""Every side of a network's input is a multiple of this."""
SCOUT_POOLING = 2
"""A scout reads voxels this many times larger than `VOXEL_MM`, and halves the resolution again in its answer."""


@dataclass(frozen=True)
class ModelFacts:
    architecture: str
    width: float
    preprocessing: Preprocessing
    operating_logit: float = 0.0
    """The output that is reported as a score of 0.5."""

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)})

    @classmethod
    def from_json(cls, text: str) -> ModelFacts:
        facts = json.loads(text)
        if facts["format_version"] > FORMAT_VERSION:
            raise InputError("The model was made by a newer UIADetection; upgrade to use it.")
        preprocessing = Preprocessing(**facts["preprocessing"])
        return cls(facts["architecture"], facts["width"], preprocessing, facts["operating_logit"])
