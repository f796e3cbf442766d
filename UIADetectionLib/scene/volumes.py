"""Volume nodes as the library's volumes, where the user sees them: with any parent transforms applied."""

from __future__ import annotations

from itertools import product

import numpy as np
import slicer
from vtkmodules.vtkCommonMath import vtkMatrix4x4
from vtkmodules.vtkCommonTransforms import vtkGeneralTransform
from vtkmodules.vtkFiltersHybrid import vtkGridTransform, vtkTransformToGrid
from vtkmodules.vtkImagingCore import vtkImageReslice

from ..errors import InputError
from ..files.reading import prepared_volume
from ..volume import Array, Grid, Volume, reordered
from .geometry import grid_from, ijk_to_ras, plain_image, to_lps, to_ras, voxels_of
from .identity import modality_of
from .nodes import Node, Scene

# Inverting a warp is slow, so it is sampled. Every slice is, since uneven slice spacing changes from one to the next.
WARP_SAMPLING_IJK = np.array([4, 4, 1])


def volume_of(node: Node) -> Volume:
    image = node.GetImageData()
    if image is None or image.GetPointData().GetScalars() is None:
        raise InputError("The volume is empty.")
    if image.GetNumberOfScalarComponents() != 1:
        raise InputError("The volume has several values in each voxel; choose a grey-scale angiogram.")
    matrix, parent = vtkMatrix4x4(), node.GetParentTransformNode()
    node.GetIJKToRASMatrix(matrix)
    if parent and parent.IsTransformToWorldLinear():
        to_world = vtkMatrix4x4()
        parent.GetMatrixTransformToWorld(to_world)
        vtkMatrix4x4.Multiply4x4(to_world, matrix, matrix)
    voxels, grid = voxels_of(image), grid_from(matrix, image.GetExtent())
    if parent and not parent.IsTransformToWorldLinear():
        voxels, grid = _warped(voxels, grid, parent)
    return prepared_volume(voxels, grid.affine, modality_of(node), mask=node.IsA("vtkMRMLLabelMapVolumeNode"))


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


def add_volume(scene: Scene, volume: Volume, name: str) -> Node:
    """A new node, with the voxels in the order of their source."""
    node = scene.AddNewNodeByClass("vtkMRMLScalarVolumeNode", scene.GetUniqueNameByString(name))
    set_voxels(node, *reordered(volume.voxels, volume.grid, volume.source_grid))
    node.CreateDefaultDisplayNodes()
    return node


def set_voxels(node: Node, voxels: Array, grid: Grid) -> None:
    node.SetIJKToRASMatrix(ijk_to_ras(grid))
    node.SetAndObserveImageData(plain_image(voxels.copy()))


def _warped(voxels: Array, grid: Grid, parent: Node) -> tuple[Array, Grid]:
    target = _grid_after(grid, parent)
    from_world, to_source, source_matrix = vtkGeneralTransform(), vtkGeneralTransform(), ijk_to_ras(grid)
    parent.GetTransformFromWorld(from_world)
    source_matrix.Invert()
    to_source.PostMultiply()
    for step in (ijk_to_ras(target), from_world, source_matrix):
        to_source.Concatenate(step)

    last = np.array(target.shape[::-1]) - 1
    sampler = vtkTransformToGrid()
    sampler.SetInput(to_source)
    sampler.SetGridSpacing(WARP_SAMPLING_IJK.tolist())
    sampler.SetGridExtent(np.column_stack([0 * last, -(-last // WARP_SAMPLING_IJK)]).ravel().tolist())
    sampler.Update()
    sampled = vtkGridTransform()
    sampled.SetDisplacementGridData(sampler.GetOutput())

    reslice = vtkImageReslice()
    reslice.SetInputData(plain_image(voxels))
    reslice.SetResliceTransform(sampled)
    reslice.SetInterpolationModeToLinear()
    reslice.SetBackgroundLevel(float(np.nanmin(voxels)))
    reslice.SetOutputOrigin(0, 0, 0)
    reslice.SetOutputSpacing(1, 1, 1)
    reslice.SetOutputExtent(np.column_stack([0 * last, last]).ravel().tolist())
    reslice.Update()
    return voxels_of(reslice.GetOutput()), target


def _grid_after(grid: Grid, parent: Node) -> Grid:
    """A grid with square axes that covers the warped scan and follows its rows and slices as nearly as one can."""
    to_world = vtkGeneralTransform()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(parent, None, to_world)
    lattice = np.array(list(product(*[np.linspace(0, size - 1, 9) for size in grid.shape])))
    moved = to_lps([to_world.TransformPoint(point) for point in to_ras(grid.to_lps(lattice))])
    fit = np.linalg.lstsq(np.column_stack([lattice, np.ones(len(lattice))]), moved)[0].T
    directions, lengths = np.linalg.qr(fit[:, 2::-1])
    affine = np.eye(4)
    affine[:3, :3], affine[:3, 3] = (directions * np.diag(lengths))[:, ::-1], fit[:, 3]
    # Rounded, so that a transform that was saved and read again gives the same voxels.
    squared = Grid(grid.shape, affine.round(5))
    reached = squared.to_index(moved).round(1)
    low, high = np.floor(reached.min(axis=0)).astype(int), np.ceil(reached.max(axis=0)).astype(int)
    return squared.cropped(
        tuple(slice(first, last + 1) for first, last in zip(low.tolist(), high.tolist(), strict=True))
    )
