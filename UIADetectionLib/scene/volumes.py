"""Volume nodes as the library's volumes, where the user sees them: with any parent transforms applied."""

from __future__ import annotations

import json

import numpy as np
from vtkmodules.vtkCommonMath import vtkMatrix4x4

from ..errors import InputError
from ..files.reading import prepared_volume
from ..volume import Array, Grid, Volume, reordered
from .geometry import extent_of, grid_from, ijk_to_ras, plain_image, voxels_of
from .identity import identity_of, modality_of, set_identity
from .nodes import Node, Scene
from .warping import warped, warped_lattice

_COPY = "UIADetection.Resampled"


def volume_of(node: Node) -> Volume:
    voxels, grid = stored_voxels(node)
    if is_warped(node):
        voxels, grid = warped(voxels, grid, node.GetParentTransformNode())
    elif parent := node.GetParentTransformNode():
        to_world = vtkMatrix4x4()
        parent.GetMatrixTransformToWorld(to_world)
        vtkMatrix4x4.Multiply4x4(to_world, ijk_to_ras(grid), to_world)
        grid = grid_from(to_world, extent_of(grid))
    return prepared_volume(voxels, grid.affine, modality_of(node), mask=node.IsA("vtkMRMLLabelMapVolumeNode"))


def stored_voxels(node: Node) -> tuple[Array, Grid]:
    """Before any parent transform."""
    image = node.GetImageData()
    if image is None or image.GetPointData().GetScalars() is None:
        raise InputError("The volume is empty.")
    if image.GetNumberOfScalarComponents() != 1:
        raise InputError("The volume has several values in each voxel; choose a grey-scale angiogram.")
    matrix = vtkMatrix4x4()
    node.GetIJKToRASMatrix(matrix)
    return voxels_of(image), grid_from(matrix, image.GetExtent())


def is_warped(node: Node) -> bool:
    """As Slicer loads a tilted or unevenly spaced series."""
    parent = node.GetParentTransformNode()
    return bool(parent and not parent.IsTransformToWorldLinear())


def unwarped(node: Node) -> Node:
    """The node, or a resampled copy if it is warped, which is reused for as long as the voxels and the warp stay.

    A saved warp loses digits, so resampling it again after reopening would not give the scan that was reviewed.
    """
    if not is_warped(node):
        return node
    voxels, grid = stored_voxels(node)
    stored = Volume.standard(voxels, grid.affine)  # Slicer may reverse the slices when it loads a file.
    checksum, places = stored.fingerprint, warped_lattice(stored.grid, node.GetParentTransformNode())[1]
    if copy := node.GetNodeReference(_COPY):
        earlier_checksum, earlier_places = json.loads(copy.GetAttribute(_COPY))
        if earlier_checksum == checksum and np.allclose(earlier_places, places, atol=0.01):
            return copy
    volume = volume_of(node)
    copy = add_volume(node.GetScene(), volume, f"{node.GetName()} resampled", node.GetClassName())
    set_identity(copy, identity_of(node), volume.modality)
    copy.SetAttribute(_COPY, json.dumps([checksum, places.round(3).tolist()]))
    node.SetNodeReferenceID(_COPY, copy.GetID())
    return copy


def _state_of(node: Node) -> tuple[object, ...]:
    """Changes whenever `volume_of` might."""
    matrix, image, parent = vtkMatrix4x4(), node.GetImageData(), node.GetParentTransformNode()
    node.GetIJKToRASMatrix(matrix)
    return matrix.GetData(), image and image.GetMTime(), parent and (parent.GetID(), parent.GetTransformToWorldMTime())


class Volumes:
    """`volume_of`, remembering the last few, since reordering and fingerprinting a scan takes a noticeable time."""

    KEPT = 2

    def __init__(self) -> None:
        self._known: dict[Node, tuple[object, Volume]] = {}

    def of(self, node: Node) -> Volume:
        state, volume = self._known.pop(node, (None, None))
        if volume is None or state != _state_of(node):
            volume = volume_of(node)
        self.remember(node, volume)
        return volume

    def remember(self, node: Node, volume: Volume) -> None:
        self._known = dict([*self._known.items(), (node, (_state_of(node), volume))][-self.KEPT :])

    def clear(self) -> None:
        self._known = {}


def add_volume(scene: Scene, volume: Volume, name: str, kind: str = "vtkMRMLScalarVolumeNode") -> Node:
    """A new node, with the voxels in the order of their source."""
    node = scene.AddNewNodeByClass(kind, scene.GetUniqueNameByString(name) if scene.GetFirstNodeByName(name) else name)
    set_voxels(node, *reordered(volume.voxels, volume.grid, volume.source_grid))
    node.CreateDefaultDisplayNodes()
    return node


def set_voxels(node: Node, voxels: Array, grid: Grid) -> None:
    node.SetIJKToRASMatrix(ijk_to_ras(grid))
    node.SetAndObserveImageData(plain_image(voxels.copy()))
