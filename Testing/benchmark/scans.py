"""The benchmark's scans: a real head as it is, and a phantom with three aneurysms at the usual and the large size."""

import numpy as np
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.itk_images import to_image
from UIADetectionLib.simulation.phantom import head_phantom
from UIADetectionLib.volume import Grid

NOISE = 20


def write_resampled(head, shape, path, signed=False):
    """A head at another matrix size, with fresh noise, so that it compresses like a real scan."""
    random, grid = np.random.default_rng(0), head.grid.respaced(head.grid.spacing * head.grid.shape / shape)
    axes = {"outputOrigin": grid.affine[:3, 3].tolist(), "outputSpacing": grid.spacing[::-1].tolist()}
    voxels = sitk.GetArrayFromImage(sitk.Resample(to_image(head.voxels, head.grid), shape[::-1], **axes))
    for plane in voxels:
        noisy = plane + NOISE * random.standard_normal(plane.shape, np.float32)
        plane[:] = noisy if signed else np.abs(noisy)
    sitk.WriteImage(to_image(voxels, grid), path, compressionLevel=1)


def write_phantom(shape, path):
    write_resampled(head_phantom(spacing=0.4).volume, shape, path)


def write_moved(scan, path):
    """A second visit: the same scan with the head turned and shifted."""
    volume, motion = read_scan(scan).volume, np.eye(4)
    motion[:3] = np.c_[Rotation.from_euler("xz", [5, -3], degrees=True).as_matrix(), [4, -7, 10]]
    grid = Grid(volume.grid.shape, motion @ volume.grid.affine)
    sitk.WriteImage(to_image(volume.voxels, grid), path, compressionLevel=1)
