"""The DICOM Segmentation object."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import highdicom as hd
from pydicom import Dataset
from pydicom.sr.codedict import codes

from ... import __version__
from ...findings import Finding
from ...review.case import Case
from ..label_map import label_map
from ..terminology import ABNORMAL_STRUCTURE, COLOURS, type_of
from .codes import artery_code, coded, side_code, tracking_uid


def segmentation(case: Case, findings: Sequence[Finding], sources: list[Dataset], **header: Any) -> Dataset:
    """A binary segment for each finding, numbered from 1, on the slices of the source series."""
    grid = case.analysis.source_grid
    labels = label_map([finding.outline for finding in findings], case.analysis.grid, grid)
    return hd.seg.Segmentation(
        sources,
        hd.Volume(labels, grid.affine, "PATIENT", sources[0].FrameOfReferenceUID),
        hd.seg.SegmentationTypeValues.BINARY,
        [_description(case, finding, number, sources[0]) for number, finding in enumerate(findings, 1)],
        content_label="ANEURYSMS",
        content_description="Research software, not a medical device",
        **header,
    )


def _description(case: Case, finding: Finding, number: int, source: Dataset) -> hd.seg.SegmentDescription:
    by_hand = case.annotation(finding.id).edit or finding.detectors == ("reader",)
    family = codes.DCM.ArtificialIntelligence if "network" in finding.detectors else codes.DCM.MorphologicalOperations
    description = hd.seg.SegmentDescription(
        number,
        f"{finding.id} {finding.site}",
        coded(ABNORMAL_STRUCTURE),
        coded(type_of(finding)),
        "SEMIAUTOMATIC" if by_hand else "AUTOMATIC",
        hd.AlgorithmIdentificationSequence("UIADetection", family, __version__),
        tracking_uid=tracking_uid(source.SeriesInstanceUID, finding),
        tracking_id=finding.id,
        anatomic_regions=[artery_code(finding.site)],
        display_color=hd.color.CIELabColor.from_rgb(*COLOURS["accepted"]),
    )
    if side := side_code(finding.site):
        description.AnatomicRegionSequence[0].AnatomicRegionModifierSequence = [hd.sr.CodedConcept.from_code(side)]
    return description
