"""Saying which parts of the circle of Willis could not be searched."""

import numpy as np

from ..volume import Array, Grid
from .atlas import Atlas
from .labels import label, labels_of
from .pose import Pose
from .samples import Samples
from .sites import SIDES

UNRECOGNISED = (
    "The circle of Willis was not recognised, so sites are undetermined: "
    "the scan may cover only part of it, or its orientation may be wrong."
)
FLIPPED = (
    "The arteries look upside-down or back to front, so sites are undetermined: "
    "check the scan's orientation, since left and right may be swapped too."
)
# Each part's label, and how far from the atlas's origin it belongs to the circle or its first forks.
_PARTS = {
    **{f"{side} ICA": (label("ICA", side), 18) for side in SIDES},
    **{f"{side} MCA": (label("MCA", side), 38) for side in SIDES},
    "ACAs": (label("ACA"), 20),
    "basilar artery": (label("basilar artery"), 22),
}
_TAKEN_FOR = {label("basilar artery"): labels_of("basilar artery", "cerebellar artery")}


def coverage_warnings(samples: Samples, labels: Array, atlas: Atlas, pose: Pose, grid: Grid) -> tuple[str, ...]:
    outside, absent = [], []
    blobs = atlas.blobs
    seen = pose.in_view(blobs.centres, grid)
    reach = np.linalg.norm(pose.to_atlas(samples.points), axis=1)
    for name, (part, within_mm) in _PARTS.items():
        expected = blobs.lengths * (blobs.labels == part) * (np.linalg.norm(blobs.centres, axis=1) < within_mm)
        if expected[seen].sum() < 0.75 * expected.sum():
            outside.append(name)
        elif (
            samples.lengths[np.isin(labels, _TAKEN_FOR.get(part, part)) & (reach < within_mm + 5)].sum()
            < 0.2 * expected.sum()
        ):
            absent.append(name)
    sentences = (
        (outside, "The scan seems to miss all or part of the {}, and aneurysms outside it cannot be found."),
        (absent, "Little or nothing was segmented of the {}, so aneurysms there may be missed."),
    )
    return tuple(sentence.format(_listed(names)) for names, sentence in sentences if names)


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
