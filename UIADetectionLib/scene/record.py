"""A case inside the scene, so that a saved scene needs no other file.

One text node holds the review and refers to everything else: the analysis, the volume and the nodes that show them.
Both texts are written into the scene file itself, where the Save dialog cannot leave them out.
"""

from __future__ import annotations

import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable
from pathlib import Path

from ..analysis import Analysis
from ..errors import InputError
from ..files.analysis_file import analysis_from_bytes
from ..files.review_file import review_from_text, review_to_text
from ..files.versions import refusing_damage
from ..review.record import Review
from .nodes import Node, Scene, in_scene, new_node, nodes_of, remove_node

_PREFIX = "UIADetection."
_FINGERPRINT, _FOLDER, _VOLUME, _ANALYSIS = (_PREFIX + name for name in ("Fingerprint", "Folder", "volume", "analysis"))
_SHOWN = ("arteries", "findings", "tree", "curve")


class Record:
    def __init__(self, node: Node) -> None:
        self.node = node

    @classmethod
    def all_in(cls, scene: Scene) -> list[Record]:
        return [cls(node) for node in nodes_of(scene, "vtkMRMLTextNode") if node.GetAttribute(_FINGERPRINT)]

    @classmethod
    def create(cls, volume_node: Node, fingerprint: str) -> Record:
        scene = volume_node.GetScene()
        node = new_node(scene, "vtkMRMLTextNode", f"{volume_node.GetName()} review")
        _keep_in_scene_file(node)
        node.SetAttribute(_FINGERPRINT, fingerprint)
        scene.AddNode(node)
        hierarchy = scene.GetSubjectHierarchyNode()
        folder = hierarchy.CreateFolderItem(hierarchy.GetSceneItemID(), f"{volume_node.GetName()} aneurysm detection")
        hierarchy.CreateItem(folder, node)
        return cls(node)

    @property
    def fingerprint(self) -> str:
        return str(self.node.GetAttribute(_FINGERPRINT))

    @property
    def volume_node(self) -> Node | None:
        return self.node.GetNodeReference(_VOLUME)

    @volume_node.setter
    def volume_node(self, node: Node) -> None:
        self.node.SetNodeReferenceID(_VOLUME, node.GetID())

    @property
    def folder(self) -> Path | None:
        """The results folder that the review is saved to as well."""
        return Path(_unpacked(text).decode()) if (text := self.node.GetAttribute(_FOLDER)) else None

    @folder.setter
    def folder(self, folder: Path | None) -> None:
        self.node.SetAttribute(_FOLDER, _packed(str(folder).encode()) if folder else None)

    @property
    def has_analysis(self) -> bool:
        return self.node.GetNodeReference(_ANALYSIS) is not None

    def read_review(self) -> Review:
        return review_from_text(_unpacked(self.node.GetText()))

    def write_review(self, review: Review) -> None:
        self.node.SetText(_packed(review_to_text(review).encode(errors="replace")))

    def read_analysis(self) -> Analysis:
        if not self.has_analysis:
            raise InputError("This scan's analysis was deleted from the scene. Detect again; the review is kept.")
        return analysis_from_bytes(_unpacked(self.node.GetNodeReference(_ANALYSIS).GetText()))

    def write_analysis(self, content: bytes) -> None:
        # The scene file is zipped anyway, and compressing here would delay the first view.
        self.child("analysis", "vtkMRMLTextNode", _keep_in_scene_file).SetText(_packed(content, level=0))

    def children(self, role: str) -> list[Node]:
        count = self.node.GetNumberOfNodeReferences(_PREFIX + role)
        return [node for row in range(count) if in_scene(node := self.node.GetNthNodeReference(_PREFIX + role, row))]

    def child(self, role: str, kind: str, prepare: Callable[[Node], None]) -> Node:
        """The one node in a role, which is made if it is missing."""
        if not (node := next(iter(self.children(role)), None)):
            name = f"{self.node.GetName().removesuffix(' review')} {role}"
            prepare(node := self.adopt(role, new_node(self.node.GetScene(), kind, name)))
        return node

    def adopt(self, role: str, node: Node) -> Node:
        """Add a node to the scene, in the case's folder."""
        scene = self.node.GetScene()
        self.node.AddNodeReferenceID(_PREFIX + role, scene.AddNode(node).GetID())
        hierarchy = scene.GetSubjectHierarchyNode()
        hierarchy.CreateItem(hierarchy.GetItemParent(hierarchy.GetItemByDataNode(self.node)), node)
        return node

    def hide(self) -> None:
        for role in _SHOWN:
            for node in self.children(role):
                node.SetDisplayVisibility(False)

    def remove_with_volume(self) -> None:
        scene = self.node.GetScene()
        hierarchy = scene.GetSubjectHierarchyNode()
        folder = hierarchy.GetItemParent(hierarchy.GetItemByDataNode(self.node))
        children = [node for role in (*_SHOWN, "analysis") for node in self.children(role)]
        for node in filter(None, [self.volume_node, self.node, *children]):
            remove_node(node)
        if folder != hierarchy.GetSceneItemID() and not hierarchy.GetNumberOfItemChildren(folder):
            hierarchy.RemoveItem(folder)


def _keep_in_scene_file(node: Node) -> None:
    node.SetForceCreateStorageNode(node.CreateStorageNodeNever)


def _packed(content: bytes, level: int = 1) -> str:
    """As plain ASCII with a checksum, which no XML escaping or system encoding can alter unnoticed."""
    return b64encode(zlib.compress(content, level)).decode()


def _unpacked(text: str) -> bytes:
    with refusing_damage("The case in this scene", "open an earlier copy of the scene"):
        return zlib.decompress(b64decode(text))
