"""Labelled trees to fit the atlas to."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from scipy.spatial import KDTree

from ...itk_images import grid_of
from ...parameters import Morphometry
from ...vessels.arteries import Arteries
from ...vessels.centrelines import trace_centrelines
from ...vessels.tree import Tree
from ...volume import Array, Volume
from ...voxel_set import VoxelSet
from ..labels import LABELS, PAIRED, labels_of
from ..samples import Samples, samples_of
from ..sites import Side

HEALTHY_STEP = 5
"""One healthy tree in this many is fitted, which is plenty, and leaves the others for testing."""
_TOPBRAIN = {
    "ICA": ("ICA",),
    "MCA": ("M1", "M2", "M3"),
    "ACA": ("A1A2", "A3", "3rd-A2", "3rd-A3"),
    "PCom": ("Pcom",),
    "ACom": ("Acom",),
    "PCA": ("P1P2", "P3P4"),
    "basilar artery": ("BA",),
    "vertebral artery": ("VA",),
    "cerebellar artery": ("SCA", "AICA", "PICA"),
    "carotid twig": ("AChA", "OA"),
    "vein": ("VoG", "StS", "ICVs", "BVR", "SSS"),
}
_TERRITORIES = {
    "posterior": labels_of("PCA", "basilar artery", "vertebral artery", "cerebellar artery", "PCom"),
    "anterior": labels_of("ACA"),
    "left": labels_of("ICA", "MCA", "PCom", "carotid twig", side="left"),
    "right": labels_of("ICA", "MCA", "PCom", "carotid twig", side="right"),
}
_SIDE_PREFIXES: dict[str, Side] = {"L-": "left", "R-": "right"}


@dataclass(frozen=True, eq=False)
class Example:
    arteries: Arteries
    values: Array
    """The label map's value at each voxel of the mask."""
    tree: Tree
    samples: Samples
    allowed: Array
    """Samples x labels: what the label map leaves open."""


def allowed_labels(folder: Path) -> Array:
    """Label-map values x labels, from the set's names.json. A value with no name may be anything."""
    allowed = np.ones((256, len(LABELS)), bool)
    for name, value in json.loads((folder / "names.json").read_text(encoding="utf-8")).items():
        side = _SIDE_PREFIXES.get(name[:2])
        vessels = [vessel for vessel, parts in _TOPBRAIN.items() if (name[2:] if side else name) in parts]
        if labels := _TERRITORIES.get(name) or labels_of(*vessels, side=side if set(vessels) <= set(PAIRED) else None):
            allowed[value] = np.isin(np.arange(len(LABELS)), labels)
    return allowed


def read_example(file: Path) -> Example:
    """The tree is traced on the binarised map, as it would be for a user's mask."""
    image = sitk.ReadImage(file)
    volume = Volume.standard(sitk.GetArrayFromImage(image), grid_of(image).affine)
    arteries = Arteries.from_mask(VoxelSet.from_dense(volume.voxels > 0, volume.grid))
    values = volume.voxels.ravel()[arteries.mask.flat].astype(np.uint8)
    tree = trace_centrelines(arteries, Morphometry())
    samples = samples_of(tree)
    nearest = KDTree(arteries.mask.points).query(samples.points)[1]
    return Example(arteries, values, tree, samples, allowed_labels(file.parent.parent)[values[nearest]])


def read_examples(data: Path) -> tuple[dict[str, Example], list[Example]]:
    """Every named tree by case, and the healthy trees that are fitted."""
    named, healthy = (sorted((data / name / "images").glob("*.nii.gz")) for name in ("named-trees", "healthy-trees"))
    return {file.name.split(".")[0]: read_example(file) for file in named}, list(
        map(read_example, healthy[::HEALTHY_STEP])
    )
