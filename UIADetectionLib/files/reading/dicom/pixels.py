"""Decodes the pixels of a stack of slices."""

from __future__ import annotations

import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pydicom
from pydicom.pixels import get_decoder
from pydicom.uid import ImplicitVRLittleEndian, MultiFrameGrayscaleWordSecondaryCaptureImageStorage

from ....errors import InputError
from ....volume import Array
from ..intensities import rescaled
from .frames import Frame

PIXEL_TAGS = "Rows Columns SamplesPerPixel BitsAllocated BitsStored HighBit PixelRepresentation PixelData"
UNDECODABLE = "A DICOM file's pixels are cut short, damaged or in an unknown compression; export the scan again."


def read_pixels(frames: list[Frame]) -> Array:
    """The slices in real units, such as HU. Each file is decoded once, and each slice has its own rescale."""
    rows_of_file = defaultdict(list)
    for row, frame in enumerate(frames):
        rows_of_file[frame.file].append(row)
    stored = np.empty((len(frames), *frames[0].shape), np.uint8)
    for file, rows in rows_of_file.items():
        try:
            decoded = _decoded(file).reshape(-1, *frames[0].shape)
            stored = stored.astype(np.promote_types(stored.dtype, decoded.dtype), copy=False)
            for row in rows:
                stored[row] = decoded[frames[row].index]
        except MemoryError:
            raise
        except Exception as error:  # Neither pydicom nor its decoders have one exception for a malformed file.
            raise InputError(UNDECODABLE) from error
    slopes, intercepts = np.array([(frame.slope, frame.intercept) for frame in frames]).T[..., None, None]
    voxels = rescaled(stored, slopes, intercepts)
    if frames[0].header.PhotometricInterpretation == "MONOCHROME1":
        return np.asarray(np.subtract(voxels.max(), voxels, dtype=np.float32))
    return voxels


def _decoded(file: Path) -> Array:
    dataset = pydicom.dcmread(file, force=True)
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian
    syntax = dataset.file_meta.TransferSyntaxUID
    # Pillow, pydicom's only JPEG decoder here, takes neither lossless nor 12-bit data.
    if syntax not in pydicom.uid.JPEGTransferSyntaxes and get_decoder(syntax).is_available:
        return np.asarray(dataset.pixel_array)
    return _decoded_by_gdcm(dataset)


def _decoded_by_gdcm(dataset: pydicom.Dataset) -> Array:
    """SimpleITK is given the pixels alone, so that it rescales nothing and never meets the user's path."""
    import SimpleITK as sitk

    bare = pydicom.Dataset()
    for tag in PIXEL_TAGS.split():
        bare[tag] = dataset[tag]
    bare.SOPClassUID, bare.SOPInstanceUID = MultiFrameGrayscaleWordSecondaryCaptureImageStorage, "1.2.3"
    bare.PhotometricInterpretation, bare.NumberOfFrames = "MONOCHROME2", dataset.get("NumberOfFrames") or 1
    bare.file_meta = pydicom.FileMetaDataset()
    bare.file_meta.TransferSyntaxUID = dataset.file_meta.TransferSyntaxUID
    with tempfile.TemporaryDirectory() as folder:
        bare.save_as(Path(folder, "pixels.dcm"), enforce_file_format=True)
        return np.asarray(sitk.GetArrayFromImage(sitk.ReadImage(Path(folder, "pixels.dcm"), imageIO="GDCMImageIO")))
