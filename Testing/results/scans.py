"""A small part of the phantom, stored in awkward axis orders and as DICOM."""

from copy import deepcopy
from functools import cache

import numpy as np
from pydicom import Dataset, FileMetaDataset
from pydicom.uid import EnhancedMRImageStorage, ExplicitVRLittleEndian, MRImageStorage, generate_uid

from Testing.review.cases import MCA, at, phantom
from UIADetectionLib.parameters import Parameters
from UIADetectionLib.pipeline import analyse
from UIADetectionLib.review.case import Case
from UIADetectionLib.volume import Grid, Volume, reordered

PATIENT_NAME, PATIENT_ID = "Müller^Zoë", "HOSP-4711"
MASK = Parameters().changed(method="morphometry", vessel_mask=True)
SAGITTAL = Grid((1, 1, 1), np.array([[-1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]]))


def part(like=SAGITTAL):
    """The middle of the phantom's artery mask, in the axis order of `like`."""
    arteries = phantom().arteries
    box = arteries.grid.box(arteries.grid.to_index((-24, -22, -20)), arteries.grid.to_index((47, 19, 16)))
    return reordered(arteries.dense(box).astype(np.uint8), arteries.grid.cropped(box), like)


@cache
def sagittal_volume():
    voxels, grid = part()
    return Volume.standard(voxels, grid.affine)


def reviewed(volume):
    """A case with the left MCA aneurysm accepted, whether or not the detector marks it."""
    case = Case(analyse(volume, MASK))
    case.set_site(case.add(MCA).id, "left MCA")
    return case, at(case.findings, MCA)


def write_series(folder, voxels, grid, multi_frame=False, drop=()):
    folder.mkdir(parents=True)
    common = Dataset()
    common.file_meta = FileMetaDataset()
    common.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    common.update(
        {
            "SpecificCharacterSet": "ISO_IR 100",
            "SOPClassUID": EnhancedMRImageStorage if multi_frame else MRImageStorage,
            "ImageType": ["ORIGINAL", "PRIMARY"],
            "Modality": "MR",
            "PatientName": PATIENT_NAME,
            "PatientID": PATIENT_ID,
            "StudyDate": "20240229",
            "StudyDescription": "Schädel",
            "SeriesDescription": "3D TOF",
            "SeriesNumber": 3,
            **{tag: generate_uid() for tag in ("StudyInstanceUID", "SeriesInstanceUID", "FrameOfReferenceUID")},
            **{"Rows": grid.shape[1], "Columns": grid.shape[2], "SamplesPerPixel": 1, "PixelRepresentation": 0},
            **{"BitsAllocated": 16, "BitsStored": 16, "HighBit": 15, "PhotometricInterpretation": "MONOCHROME2"},
        }
    )
    for tag in drop:
        del common[tag]
    orientation = {"ImageOrientationPatient": (grid.affine[:3, 2:0:-1] / grid.spacing[:0:-1]).T.ravel().tolist()}
    measures = {"PixelSpacing": grid.spacing[1:].tolist(), "SliceThickness": 0.5}
    positions = [{"ImagePositionPatient": grid.to_lps((k, 0, 0)).round(4).tolist()} for k in range(len(voxels))]
    files = [(plane, position | orientation | measures) for plane, position in zip(voxels, positions, strict=True)]
    if multi_frame:
        shared = _items({"PlaneOrientationSequence": _items(orientation), "PixelMeasuresSequence": _items(measures)})
        frames = _items(*({"PlanePositionSequence": _items(position)} for position in positions))
        groups = {"SharedFunctionalGroupsSequence": shared, "PerFrameFunctionalGroupsSequence": frames}
        files = [(voxels, groups | {"NumberOfFrames": len(voxels)})]
    for number, (pixels, tags) in enumerate(files):
        image = deepcopy(common)
        image.update(tags | {"SOPInstanceUID": generate_uid()})
        image.add_new("PixelData", "OW", pixels.astype("<u2").tobytes())
        image.save_as(folder / f"{number}.dcm", enforce_file_format=True)


def _items(*contents):
    items = [Dataset() for _ in contents]
    for item, content in zip(items, contents, strict=True):
        item.update(content)
    return items
