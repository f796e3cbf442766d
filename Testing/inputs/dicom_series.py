"""Writes volumes as classic and enhanced DICOM."""

import numpy as np
from pydicom import Dataset, FileMetaDataset
from pydicom.uid import EnhancedMRImageStorage, ExplicitVRLittleEndian, MRImageStorage, generate_uid


def item(**tags):
    dataset = Dataset()
    dataset.update(tags)
    return dataset


def decimals(values):
    return [round(float(value), 6) for value in values]


def slices_of(voxels, grid, **tags):
    """One dataset a slice, for a test to alter and then `save_slices`. A sheared grid gives a tilted stack."""
    directions = grid.affine[:3, :3] / grid.spacing
    common = {
        "SOPClassUID": MRImageStorage,
        "PatientID": "ID-4711",
        "PatientName": "Doe^Jane",
        "StudyDate": "20200102",
        "StudyInstanceUID": "1.2.3.4",
        "SeriesInstanceUID": generate_uid(),
        "SeriesNumber": 3,
        "SeriesDescription": "3D TOF",
        "Modality": "MR",
        "ImageType": ["ORIGINAL", "PRIMARY", "M"],
        "ImageOrientationPatient": decimals([*directions[:, 2], *directions[:, 1]]),
        "PixelSpacing": decimals(grid.spacing[1:]),
        "SliceThickness": 1.0,
        **tags,
    }
    slices = []
    for k, plane in enumerate(voxels):
        dataset = item(**common, InstanceNumber=k + 1, ImagePositionPatient=decimals(grid.to_lps((k, 0, 0))))
        dataset.file_meta = FileMetaDataset()
        dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        dataset.set_pixel_data(np.ascontiguousarray(plane), "MONOCHROME2", 16)
        slices.append(dataset)
    return slices


def save_slices(folder, slices):
    """File names have no extension, and are in no order."""
    folder.mkdir(parents=True, exist_ok=True)
    start = len(list(folder.iterdir()))
    for number, row in enumerate(np.random.default_rng(0).permutation(len(slices)), start):
        slices[row].save_as(folder / f"IM{number:04d}", enforce_file_format=True)
    return folder


def save_series(folder, volume, **tags):
    return save_slices(folder, slices_of(volume.voxels, volume.grid, **tags))


def enhanced(volume, **tags):
    """One multi-frame dataset with its frames shuffled, each stored with its own intercept."""
    slices = slices_of(volume.voxels, volume.grid, **tags)
    order = np.random.default_rng(1).permutation(len(slices))
    dataset = slices[0]
    dataset.PerFrameFunctionalGroupsSequence = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=slices[k].ImagePositionPatient)],
            PixelValueTransformationSequence=[item(RescaleSlope=1, RescaleIntercept=-int(k))],
        )
        for k in order
    ]
    dataset.SharedFunctionalGroupsSequence = [
        item(
            PlaneOrientationSequence=[item(ImageOrientationPatient=dataset.ImageOrientationPatient)],
            PixelMeasuresSequence=[item(PixelSpacing=dataset.PixelSpacing)],
        )
    ]
    del dataset.ImagePositionPatient, dataset.ImageOrientationPatient, dataset.PixelSpacing
    dataset.SOPClassUID = EnhancedMRImageStorage
    dataset.set_pixel_data((volume.voxels[order] + order[:, None, None]).astype(np.int16), "MONOCHROME2", 16)
    return dataset
