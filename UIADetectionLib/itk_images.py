"""Arrays and grids as SimpleITK images, and back."""

import numpy as np
import SimpleITK as sitk

from .volume import Array, Grid


def grid_of(image: sitk.Image | sitk.ImageFileReader) -> Grid:
    affine = np.eye(4)
    affine[:3, :3] = (np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing())[:, ::-1]
    affine[:3, 3] = image.GetOrigin()
    return Grid(tuple(image.GetSize()[::-1]), affine)


def to_image(voxels: Array, grid: Grid) -> sitk.Image:
    image = sitk.GetImageFromArray(voxels.view(np.uint8) if voxels.dtype == bool else voxels)
    image.SetSpacing(grid.spacing[::-1].tolist())
    image.SetOrigin(grid.affine[:3, 3].tolist())
    image.SetDirection((grid.affine[:3, :3] / grid.spacing)[:, ::-1].ravel().tolist())
    return image
