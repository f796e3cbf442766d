"""Whose scan a volume node is, in the subject hierarchy attributes that Slicer's DICOM module uses."""

from __future__ import annotations

import re

from ..files.reading import Identity
from ..volume import Modality
from .nodes import Node

_ATTRIBUTES = {
    "patient_name": "DICOM.PatientName",
    "patient_id": "DICOM.PatientID",
    "date": "DICOM.StudyDate",
    "series_description": "DICOM.SeriesDescription",
}
_MODALITY = "DICOM.Modality"
_MODALITIES: dict[str, Modality] = {"MR": "mra", "CT": "cta", "XA": "dsa"}


def identity_of(node: Node) -> Identity:
    hierarchy = node.GetScene().GetSubjectHierarchyNode()
    item = hierarchy.GetItemByDataNode(node)
    found: dict[str, str] = {}
    while item and item != hierarchy.GetSceneItemID():
        for key, attribute in _ATTRIBUTES.items():
            if value := hierarchy.GetItemAttribute(item, attribute):
                found.setdefault(key, value)
        item = hierarchy.GetItemParent(item)
    return Identity(**found)


def modality_of(node: Node) -> Modality | None:
    """What the DICOM header says, if the volume had one."""
    hierarchy = node.GetScene().GetSubjectHierarchyNode()
    item = hierarchy.GetItemByDataNode(node)
    return _MODALITIES.get(hierarchy.GetItemAttribute(item, _MODALITY)) if item else None


def set_identity(node: Node, identity: Identity, modality: Modality | None) -> None:
    """On the volume's own item, so that it goes when the volume does."""
    hierarchy = node.GetScene().GetSubjectHierarchyNode()
    item = hierarchy.CreateItem(hierarchy.GetSceneItemID(), node)
    for key, attribute in _ATTRIBUTES.items():
        if value := getattr(identity, key):
            hierarchy.SetItemAttribute(item, attribute, value)
    for code, meaning in _MODALITIES.items():
        if meaning == modality:
            hierarchy.SetItemAttribute(item, _MODALITY, code)


def caption_of(node: Node) -> str:
    """Patient, series and date on one line. A volume with no header is known by its name."""
    identity = identity_of(node)
    parts = [
        (identity.patient_name or "").replace("^", " ").strip(),
        identity.patient_id,
        identity.series_description or node.GetName(),
        re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", identity.date or "") or "no date",
    ]
    return " · ".join(part for part in parts if part)
