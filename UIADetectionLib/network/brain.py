"""Skull stripping and N4 bias correction, for the published preprocessing variants B to D."""

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from ..itk_images import to_image
from ..vessels.arteries import Arteries
from ..volume import Array, Volume
from .preprocessing import Preprocessing

_COARSE_MM, _BIAS_MM = 2.0, 6.0
_SKULL_GAP_MM = 7.0
_ARTERY_MARGIN_MM = 4.0


def stripped(volume: Volume, arteries: Arteries, preprocessing: Preprocessing, brain: Array | None) -> Array:
    """The scan with bias removed if asked, and zero outside the supplied or automatic brain mask."""
    image = to_image(volume.voxels.astype(np.float32), volume.grid)
    if brain is None or preprocessing.brain_mask != "supplied":
        mask = _automatic_brain(_shrunk(image, _COARSE_MM), to_image(arteries.mask.dense(), volume.grid))
    else:
        mask = to_image(brain > 0, volume.grid)
    if preprocessing.n4:
        coarse = _shrunk(image, _BIAS_MM)
        correction = sitk.N4BiasFieldCorrectionImageFilter()
        correction.SetMaximumNumberOfIterations([20] * 3)
        correction.Execute(coarse, _on(mask, coarse) & (coarse > 0))
        bias = sitk.Exp(correction.GetLogBiasFieldAsImage(coarse))
        image = sitk.Divide(image, sitk.Resample(bias, image, useNearestNeighborExtrapolator=True))
    if preprocessing.brain_mask != "none":
        image = sitk.Mask(image, _on(mask, image))
    return np.asarray(sitk.GetArrayFromImage(image), np.float32)


def _automatic_brain(coarse: sitk.Image, arteries: sitk.Image) -> sitk.Image:
    """The largest body of tissue once thin bridges across the dark skull are cut, and all near an artery."""
    spacing = coarse.GetSpacing()[::-1]
    values = sitk.GetArrayFromImage(coarse)
    tissue = values > 0.6 * np.median(values[values >= values.mean()])
    pieces, count = ndimage.label(ndimage.distance_transform_edt(tissue, spacing) > _SKULL_GAP_MM)
    brain = ndimage.distance_transform_edt(sitk.GetArrayFromImage(_on(arteries, coarse)) == 0, spacing)
    brain = brain <= _ARTERY_MARGIN_MM
    if count:
        core = pieces == np.bincount(pieces.ravel())[1:].argmax() + 1
        brain |= ndimage.distance_transform_edt(~core, spacing) <= _SKULL_GAP_MM + _COARSE_MM
    mask = sitk.GetImageFromArray(ndimage.binary_fill_holes(brain).astype(np.uint8))
    mask.CopyInformation(coarse)
    return mask


def _shrunk(image: sitk.Image, voxel_mm: float) -> sitk.Image:
    return sitk.BinShrink(image, np.maximum(voxel_mm / np.array(image.GetSpacing()), 1).round().astype(int).tolist())


def _on(mask: sitk.Image, reference: sitk.Image) -> sitk.Image:
    return sitk.Resample(mask, reference, interpolator=sitk.sitkNearestNeighbor, useNearestNeighborExtrapolator=True)
