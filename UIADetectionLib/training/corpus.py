"""Training cases in the form that patches are cut from, and their files."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from ..files.atomic import replacing
from ..network.preprocessing import BRIGHTEST, DARKEST, Preprocessing
from ..volume import Array

CODE_STEP = (BRIGHTEST - DARKEST) / 255


@dataclass(frozen=True, eq=False)
class TrainingCase:
    name: str
    patient: str
    source: str
    """The folder that it came from. Folders are sampled more evenly than their sizes would give."""
    is_mask: bool
    preprocessing: Preprocessing
    codes: Array
    """uint8 intensities from `DARKEST` to `BRIGHTEST`, cropped to the arteries."""
    label: Array
    affine: Array
    sites: Array
    """A row for each place where a sac might grow: wall point, outward direction, artery radius, likelihood."""
    lesions: Array
    """A row for each labelled sac: centre, neck centre, radius."""


def encode(values: Array) -> Array:
    return np.asarray(np.rint((values - DARKEST) / CODE_STEP), np.uint8)


def save_case(case: TrainingCase, path: Path) -> None:
    facts = asdict(case)
    arrays = {name: facts.pop(name) for name in list(facts) if isinstance(facts[name], np.ndarray)}
    with replacing(path) as temporary:
        np.savez_compressed(temporary, facts=json.dumps(facts), **arrays)


def load_cases(paths: Sequence[Path]) -> list[TrainingCase]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(_load_case, paths))


def _load_case(path: Path) -> TrainingCase:
    with np.load(path) as stored:
        members = dict(stored)
    members |= json.loads(str(members.pop("facts")))
    return TrainingCase(**{**members, "preprocessing": Preprocessing(**members["preprocessing"])})
