"""From folders of scans and labels to training cases."""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..errors import InputError
from ..evaluation.truth import KnownCase, images_in, read_truth
from ..files.reading import read_scan
from ..network.preprocessing import Preprocessing, prepare
from ..parameters import Parameters
from ..pipeline import find_arteries, scanned_part
from ..vessels.centrelines import trace_centrelines
from ..volume import Volume
from ..voxel_set import VoxelSet
from .corpus import TrainingCase, encode, save_case
from .sites import growth_sites, lesion_rows

_TISSUE_MARGIN_MM = 8.0


@dataclass(frozen=True, eq=False)
class LabelledScan:
    name: str
    folder: Path
    image: Path
    brain: Path | None
    is_mask: bool
    known: KnownCase

    @property
    def parameters(self) -> Parameters:
        return Parameters().changed(vessel_mask=self.is_mask)

    def read(self) -> Volume:
        return read_scan(self.image, mask=self.is_mask).volume


def labelled_scans(folder: Path, is_mask: bool) -> list[LabelledScan]:
    """The cases of a folder with `images/` and, where there are aneurysms, `labels/`."""
    images, brains, labels = (images_in(folder / part) for part in ("images", "brains", "labels"))
    if not images:
        raise InputError(f"{folder} has no images folder with scans in it.")
    truth = read_truth(folder).cases
    if orphans := truth.keys() - images.keys():
        raise InputError(f"{folder} has labels but no image for {min(orphans)}.")
    if unsure := [name for name, known in truth.items() if known.ignored]:
        # Such a finding is neither a sac to learn nor background.
        print(f"Leaving out {len(unsure)} cases of {folder} that hold an uncertain or a treated aneurysm.")
        images = {name: path for name, path in images.items() if name not in unsure}
    for name, known in truth.items():
        if any(lesion.voxels is None for lesion in known.lesions):
            raise InputError(f"{folder} lists an aneurysm in {name}, but has no label map for it.")
        if labels and name not in labels:
            raise InputError(f"{folder} has no label map for {name}; give a normal case an empty one.")
    return [LabelledScan(name, folder, path, brains.get(name), is_mask, truth[name]) for name, path in images.items()]


def prepare_cases(scans: Sequence[LabelledScan], preprocessing: Preprocessing, cache: Path) -> list[Path]:
    """A file in `cache` for each scan, made unless it is there for the same image, labels and preprocessing."""
    cache.mkdir(parents=True, exist_ok=True)
    paths = []
    for scan in tqdm(scans, "Preparing", unit="case", mininterval=2):
        contents = [zlib.crc32(file.read_bytes()) for file in (scan.image, scan.brain) if file]
        contents += [zlib.crc32(lesion.voxels.flat.tobytes()) for lesion in scan.known.lesions if lesion.voxels]
        digest = hashlib.sha256(repr((contents, scan.known.patient, scan.is_mask, preprocessing)).encode()).hexdigest()
        paths.append(cache / f"{scan.name}-{digest[:12]}.npz")
        if not paths[-1].exists():
            try:
                save_case(_training_case(scan, preprocessing), paths[-1])
            except InputError as error:
                raise InputError(f"{scan.image}: {error}") from None
    return paths


def _training_case(scan: LabelledScan, preprocessing: Preprocessing) -> TrainingCase:
    whole, parameters = scan.read(), scan.parameters
    found = find_arteries(whole, parameters)
    volume, arteries = scanned_part(whole, found)
    grid, mask = volume.grid, arteries.mask
    sacs = [lesion.voxels.on(grid) for lesion in scan.known.lesions if lesion.voxels]
    if not all(sacs):
        raise InputError("A labelled aneurysm lies outside the scan.")
    brain = None
    if preprocessing.brain_mask == "supplied" and not scan.is_mask:
        if scan.brain is None:
            raise InputError("Variants C and D need a brain mask of the same name in the brains folder.")
        supplied = read_scan(scan.brain, mask=True).volume
        if not supplied.grid.same_as(whole.grid):
            raise InputError("The brain mask is not on the scan's grid.")
        brain = VoxelSet.from_dense(supplied.voxels, whole.grid).on(grid).dense()
    seen = prepare(volume, arteries, found.modality, preprocessing, brain)

    everything = VoxelSet(grid, np.unique(np.concatenate([part.flat for part in (mask, *sacs)])))
    box = everything.bounds(2 if seen.is_mask else _TISSUE_MARGIN_MM / grid.spacing)
    label = np.zeros(grid.cropped(box).shape, bool)
    for sac in sacs:
        label |= sac.dense(box)
    tree = trace_centrelines(arteries, parameters.morphometry)
    sites, lesions = growth_sites(mask, tree, np.random.default_rng(0)), lesion_rows(sacs, mask)
    for lesion in lesions:
        sites = sites[np.linalg.norm(sites[:, :3] - lesion[:3], axis=1) > lesion[6] + 2]
    codes, affine = encode(seen.crop(box)), grid.cropped(box).affine
    source = scan.folder.resolve().name
    return TrainingCase(
        scan.name, scan.known.patient, source, seen.is_mask, preprocessing, codes, label, affine, sites, lesions
    )
