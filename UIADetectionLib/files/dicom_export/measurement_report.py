"""The TID 1500 measurement report, whose groups point at the segments of the Segmentation object."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import highdicom as hd
from highdicom import sr
from pydicom import Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from ... import RESEARCH_NOTICE, __version__
from ...findings import Finding
from ...review.case import Case
from ...review.sentences import finding_sentence
from ...sacs.definitions import MEASUREMENTS
from ..terminology import ABNORMAL_STRUCTURE, type_of
from .codes import (
    PRIVATE_SCHEME,
    UNITS,
    artery_code,
    coded,
    free_text,
    measurement_code,
    person_name,
    side_code,
    tracking_uid,
)

DEVICE_UID = "2.25.252921768844602177756368519011908805846"
CALLIPER = Code("calliper", PRIVATE_SCHEME, "Calliper placed by the reader")
PROCEDURES = {"MR": codes.SCT.MagneticResonanceAngiography}


def measurement_report(
    case: Case, findings: Sequence[Finding], sources: list[Dataset], segmentation: Dataset, **header: Any
) -> Dataset:
    """Complete and final once signed off. It is never marked as verified, since a typed name proves nothing."""
    device = sr.DeviceObserverIdentifyingAttributes(DEVICE_UID, name="UIADetection")
    reader = case.sign_off and sr.PersonObserverIdentifyingAttributes(person_name(case.sign_off.reader))
    observers = sr.ObservationContext(
        observer_person_context=sr.ObserverContext(codes.DCM.Person, reader) if reader else None,
        observer_device_context=sr.ObserverContext(codes.DCM.Device, device),
    )
    groups = [_group(case, each, number, sources[0], segmentation) for number, each in enumerate(findings, 1)]
    procedure = PROCEDURES.get(sources[0].Modality, codes.SCT.Angiography)
    scheme = hd.coding_schemes.CodingSchemeIdentificationItem(PRIVATE_SCHEME, name="UIADetection measurements")
    return sr.EnhancedSR(
        [*sources, segmentation],
        sr.MeasurementReport(observers, procedure, groups, codes.DCM.ImagingMeasurementReport),
        is_complete=bool(case.sign_off),
        is_final=bool(case.sign_off),
        coding_schemes=[scheme],
        **header,
    )


def _group(
    case: Case, finding: Finding, number: int, source: Dataset, segmentation: Dataset
) -> sr.VolumetricROIMeasurementsAndQualitativeEvaluations:
    annotation = case.annotation(finding.id)
    measured = finding.sac.measurements if finding.sac else {}
    group = sr.VolumetricROIMeasurementsAndQualitativeEvaluations(
        sr.TrackingIdentifier(tracking_uid(source.SeriesInstanceUID, finding), finding.id),
        referenced_segment=sr.ReferencedSegment(
            segmentation.SOPClassUID,
            segmentation.SOPInstanceUID,
            number,
            source_series=sr.SourceSeriesForSegmentation(source.SeriesInstanceUID),
        ),
        finding_category=coded(ABNORMAL_STRUCTURE),
        finding_type=coded(type_of(finding)),
        finding_sites=[sr.FindingSite(artery_code(finding.site), side_code(finding.site))],
        algorithm_id=sr.AlgorithmIdentification("UIADetection", __version__),
        measurements=[
            sr.Measurement(
                measurement_code(key),
                round(value, 3),
                UNITS[MEASUREMENTS[key].unit],
                method=CALLIPER if key in annotation.callipers else None,
            )
            for key, value in measured.items()
            if isinstance(value, float)
        ],
    )
    comments = [finding_sentence(case, finding.id), annotation.note, RESEARCH_NOTICE]
    comments += [] if finding.sac else ["The segment marks the place and is not an outline."]
    for comment in filter(str.strip, map(free_text, comments)):
        group[0].ContentSequence.append(sr.TextContentItem(codes.DCM.Comment, comment, "CONTAINS"))
    return group
