"""Small scans on disk. SimpleITK writes them, so the readers are checked against another implementation."""

import gzip
import struct

import numpy as np
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

from UIADetectionLib.itk_images import to_image
from UIADetectionLib.volume import Grid, Volume

FORMATS = [(".nii", False), (".nii.gz", True), (".hdr", False)] + [
    (extension, compressed) for extension in (".nrrd", ".nhdr", ".mha", ".mhd") for compressed in (False, True)
]
NIFTI_FIELDS = {
    "dim": ("8h", 40),
    "datatype": ("h", 70),
    "pixdim": ("8f", 76),
    "scaling": ("2f", 112),
    "units": ("B", 123),
    "codes": ("2h", 252),
    "srow": ("12f", 280),
    "magic": ("4s", 344),
}


def textured(seed=0, shape=(12, 14, 16), degrees=(8, -5, 12)):
    """Random voxels on an oblique, anisotropic grid: any mix-up of axes or sides changes them."""
    affine = Grid.aligned(shape, (0.7, 0.5, 0.4), (-11.0, 23.0, 5.0)).affine
    affine[:3, :3] = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix() @ affine[:3, :3]
    return Volume.standard(np.random.default_rng(seed).integers(0, 1000, shape, dtype=np.int16), affine)


def artery_with_sac(sac_radius=3.0):
    """The mask of one branching artery, with a sac on its side."""
    grid = Grid.aligned((24, 44, 80), 0.5, (3.0, -4.0, 7.0))
    z, y, x = np.indices(grid.shape) * 0.5
    artery = np.hypot(y - 5, z - 6) < 1.6
    branch = (np.hypot(x - 32, z - 6) < 1.1) & (y > 5)
    sac = np.sqrt((x - 16) ** 2 + (y - 5.7 - sac_radius) ** 2 + (z - 6) ** 2) < sac_radius
    return Volume.standard((artery | branch | sac).astype(np.uint8), grid.affine)


def restacked(volume, order, flips):
    """The same anatomy with its axes in another order and direction: voxels and their grid."""
    voxels, affine = volume.voxels.transpose(order), volume.grid.affine[:, [*order, 3]]
    for axis in np.flatnonzero(flips):
        voxels = np.flip(voxels, axis)
        affine[:3, 3] += (voxels.shape[axis] - 1) * affine[:3, axis]
        affine[:3, axis] *= -1
    return np.ascontiguousarray(voxels), Grid(voxels.shape, affine)


def save(path, voxels, grid, compressed=False):
    path.parent.mkdir(parents=True, exist_ok=True)
    sitk.WriteImage(to_image(voxels, grid), path, useCompression=compressed)
    return path


def save_volume(path, volume, compressed=False):
    return save(path, volume.voxels, volume.grid, compressed)


def nifti_field(path, name):
    form, offset = NIFTI_FIELDS[name]
    return np.array(struct.unpack_from("<" + form, path.read_bytes(), offset))


def patch_nifti(path, **values):
    content = bytearray(path.read_bytes())
    for name, value in values.items():
        form, offset = NIFTI_FIELDS[name]
        struct.pack_into("<" + form, content, offset, *np.ravel(value))
    path.write_bytes(content)
    return path


def patch_text(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode(), 1))
    return path


def cut_short(path, volume):
    """A .nii.gz that lacks its end."""
    content = gzip.compress(save_volume(path.with_suffix(""), volume).read_bytes())
    path.with_suffix("").unlink()
    path.write_bytes(content[: len(content) * 3 // 4])
    return path


def assert_same(read, expected):
    assert read.grid.shape == expected.grid.shape
    np.testing.assert_allclose(read.grid.affine, expected.grid.affine, atol=1e-3)
    np.testing.assert_array_equal(read.voxels, expected.voxels)
