"""A volume node becomes the volume that the user sees, with the right sides and millimetres."""

import numpy as np
import pytest
import SimpleITK as sitk
import slicer
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData

from Testing.slicer_adapter.mrml import Core
from UIADetectionLib.errors import InputError
from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.itk_images import to_image
from UIADetectionLib.scene.geometry import to_ras
from UIADetectionLib.scene.volumes import Volumes, add_volume, unwarped, volume_of
from UIADetectionLib.volume import Grid, Volume
from UIADetectionLib.voxel_set import VoxelSet

BALL, RADIUS = np.array([12.0, -5.0, 7.0]), 4.0
TURN = np.array([[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]])


@pytest.fixture
def core():
    return Core()


def ball_scan():
    """Oblique, anisotropic, and stored with its axes swapped and one reversed."""
    shape, affine = (70, 50, 80), np.eye(4)
    affine[:3, :3] = TURN @ [[-0.6, 0, 0], [0, 0, 0.5], [0, 0.8, 0]]
    affine[:3, 3] = BALL - affine[:3, :3] @ (45, 20, 30)
    points = Grid(shape, affine).to_lps(np.moveaxis(np.indices(shape), 0, -1))
    inside = np.clip((RADIUS - np.linalg.norm(points - BALL, axis=-1)) / 0.8 + 0.5, 0, 1)
    return Volume.standard((1000 * inside - 200).astype(np.int16), affine)


def ball_of(volume):
    return VoxelSet.from_dense(volume.voxels > 300, volume.grid)


def transform_node(core, lps_matrix):
    node, flip = core.scene.AddNewNodeByClass("vtkMRMLLinearTransformNode"), np.diag([-1, -1, 1, 1])
    slicer.util.updateTransformMatrixFromArray(node, flip @ lps_matrix @ flip)
    return node


def reopened(core, folder):
    core.scene.WriteToMRB(str(folder / "scene.mrb"))
    core.scene.Clear()
    core.scene.ReadFromMRB(str(folder / "scene.mrb"), False)
    return core.scene.GetFirstNodeByName("scan")


def test_slicers_reader_and_ours_give_the_same_scan(core, tmp_path):
    volume = ball_scan()
    sitk.WriteImage(to_image(volume.voxels, volume.grid), tmp_path / "scan.nrrd")
    node = core.modules["Volumes"].AddArchetypeVolume(str(tmp_path / "scan.nrrd"), "scan", 0)
    assert volume_of(node).fingerprint == read_scan(tmp_path / "scan.nrrd").volume.fingerprint
    assert ball_of(volume_of(node)).centre == pytest.approx(BALL, abs=0.05)


def test_a_volume_goes_into_the_scene_and_back_unchanged(core):
    back = volume_of(add_volume(core.scene, ball_scan(), "scan"))
    assert back.fingerprint == ball_scan().fingerprint and back.source_grid.same_as(ball_scan().source_grid)


@pytest.mark.parametrize("linear", [TURN, np.diag([-1, 1, 1]), 1.5 * np.eye(3), [[1, 0, 0], [0, 1, 0.3], [0, 0, 1]]])
def test_a_chain_of_linear_transforms_is_applied(core, linear, tmp_path):
    inner, outer = np.eye(4), np.eye(4)
    inner[:3, :3], outer[:3, 3] = linear, (3, -4, 5)
    node, parent = add_volume(core.scene, ball_scan(), "scan"), transform_node(core, inner)
    parent.SetAndObserveTransformNodeID(transform_node(core, outer).GetID())
    node.SetAndObserveTransformNodeID(parent.GetID())
    ball = ball_of(volume_of(node))
    assert ball.centre == pytest.approx(np.dot(linear, BALL) + (3, -4, 5), abs=0.1)
    assert ball.volume_mm3 == pytest.approx(4 / 3 * np.pi * RADIUS**3 * abs(np.linalg.det(linear)), rel=0.04)
    assert volume_of(node).fingerprint == volume_of(reopened(core, tmp_path)).fingerprint


def test_a_warp_is_applied_and_gives_the_same_scan_after_saving(core, tmp_path):
    """A displacement grid, as Slicer's DICOM reader makes for a tilted series. It moves the ball and not the rim."""
    shifts, field, warp = np.zeros((6, 6, 6, 3)), vtkImageData(), slicer.vtkOrientedGridTransform()
    shifts[2:4, 2:4, 2:4] = to_ras((3, 0, -2))
    field.SetDimensions(6, 6, 6)
    field.SetSpacing(20, 20, 20)
    field.SetOrigin(to_ras(BALL) - 50)
    field.GetPointData().SetScalars(numpy_to_vtk(shifts.reshape(-1, 3), deep=True))
    warp.SetDisplacementGridData(field)
    warp.SetInterpolationModeToCubic()
    parent = core.scene.AddNewNodeByClass("vtkMRMLTransformNode")
    parent.SetAndObserveTransformToParent(warp)
    node = add_volume(core.scene, ball_scan(), "scan")
    node.SetAndObserveTransformNodeID(parent.GetID())
    warped = volume_of(unwarped(node))
    assert ball_of(warped).centre == pytest.approx(to_ras(warp.TransformPoint(to_ras(BALL))), abs=0.1)
    assert np.linalg.norm(ball_of(warped).centre - BALL) > 3 and warped.voxels.min() == -200

    node = reopened(core, tmp_path)
    assert volume_of(copy := unwarped(node)).fingerprint == warped.fingerprint
    node.SetOrigin(np.add(node.GetOrigin(), 1))
    assert unwarped(node) is not copy


def test_changed_voxels_are_noticed(core):
    volumes, node = Volumes(), add_volume(core.scene, ball_scan(), "scan")
    before = volumes.of(node).fingerprint
    assert volumes.of(node) is volumes.of(node)
    slicer.util.arrayFromVolume(node)[0, 0, 0] += 1
    slicer.util.arrayFromVolumeModified(node)
    assert volumes.of(node).fingerprint != before


def test_an_empty_node_is_refused(core):
    with pytest.raises(InputError, match="empty"):
        volume_of(core.scene.AddNewNodeByClass("vtkMRMLScalarVolumeNode"))
