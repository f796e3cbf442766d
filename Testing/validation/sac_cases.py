"""The labelled sacs of one data set, and points in them such as a detector or a reader would give."""

import csv
from dataclasses import dataclass
from pathlib import Path

import SimpleITK as sitk

from UIADetectionLib.evaluation.folds import is_held_out
from UIADetectionLib.itk_images import grid_of
from UIADetectionLib.vessels.arteries import Arteries
from UIADetectionLib.volume import Volume
from UIADetectionLib.voxel_set import VoxelSet


@dataclass(frozen=True)
class LabelledSac:
    row: dict[str, str]
    """Of lesions.csv."""
    arteries: Arteries
    truth: VoxelSet

    def any_point(self, random):
        return self.truth.points[random.integers(len(self.truth))]


def read_volume(path: Path) -> Volume:
    image = sitk.ReadImage(path)
    return Volume.standard(sitk.GetArrayFromImage(image), grid_of(image).affine)


def labelled_sacs(folder: Path, held_out: bool):
    with (folder / "lesions.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if is_held_out(row["patient"]) == held_out]
    for row in rows:
        mask, labels = (read_volume(folder / part / f"{row['case']}.nii.gz") for part in ("images", "labels"))
        arteries = Arteries.from_mask(VoxelSet.from_dense(mask.voxels > 0, mask.grid))
        yield LabelledSac(row, arteries, VoxelSet.from_dense(labels.voxels == int(row["lesion"]), labels.grid))
