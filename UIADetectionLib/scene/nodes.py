"""Making and finding nodes, any of which the user may delete at any time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Node = Any
Scene = Any
Colour = tuple[int, int, int]
AttemptLater = Callable[[Callable[[], object]], None]
"""`Workspace.attempt_later`."""


def in_scene(node: Node | None) -> bool:
    return node is not None and node.GetScene() is not None


def nodes_of(scene: Scene, kind: str) -> list[Node]:
    return [scene.GetNthNodeByClass(row, kind) for row in range(scene.GetNumberOfNodesByClass(kind))]


def fractions(colour: Colour) -> list[float]:
    return [part / 255 for part in colour]


@contextmanager
def modifying(node: Node) -> Iterator[Node]:
    """Several changes, of which the views hear once."""
    was_modifying = node.StartModify()
    try:
        yield node
    finally:
        node.EndModify(was_modifying)


def new_node(scene: Scene, kind: str, name: str) -> Node:
    """A node that is not yet in the scene, so that it can be prepared before anything observes it."""
    node = scene.CreateNodeByClass(kind)
    node.UnRegister(None)  # Python owns it now.
    node.SetName(name)
    return node


def remove_node(node: Node) -> None:
    """With its display nodes and its item in the subject hierarchy."""
    scene = node.GetScene()
    hierarchy = scene.GetSubjectHierarchyNode()
    if item := hierarchy.GetItemByDataNode(node):
        hierarchy.RemoveItem(item, False, False)
    displays = [node.GetNthNodeReference("display", row) for row in range(node.GetNumberOfNodeReferences("display"))]
    for part in (node, *displays):
        if in_scene(part):
            scene.RemoveNode(part)


class Scratch:
    """Nodes that only draw the case in view. They are reused from case to case, hidden from lists and never saved."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._nodes: dict[str, Node] = {}

    def existing(self, name: str) -> Node | None:
        return node if in_scene(node := self._nodes.get(name)) else None

    def node(self, name: str, kind: str, prepare: Callable[[Node], None] | None = None) -> Node:
        if (node := self.existing(name)) is None:
            node = self._nodes[name] = new_node(self.scene, kind, name)
            node.SetHideFromEditors(True)
            node.SetSaveWithScene(False)
            self.scene.AddNode(node)
            if node.IsA("vtkMRMLDisplayableNode"):
                node.CreateDefaultDisplayNodes()
                node.GetDisplayNode().SetSaveWithScene(False)
            if prepare:
                prepare(node)
        return node

    def hide(self, name: str) -> None:
        if node := self.existing(name):
            node.SetDisplayVisibility(False)


class Observers:
    """VTK observers that can be removed together."""

    def __init__(self) -> None:
        self._tags: list[tuple[Any, int]] = []

    def add(self, observed: Any, event: int | str, callback: Callable[[], None]) -> None:
        self._tags.append((observed, observed.AddObserver(event, lambda *_: callback())))

    def clear(self) -> None:
        while self._tags:
            observed, tag = self._tags.pop()
            observed.RemoveObserver(tag)
