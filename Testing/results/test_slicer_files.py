import numpy as np
import pytest
import SimpleITK as sitk
import slicer
from vtkmodules.util.numpy_support import vtk_to_numpy

from Testing.results.scans import MASK, part, sagittal_volume
from Testing.review.cases import MCA, at
from UIADetectionLib.anatomy.curves import main_curves
from UIADetectionLib.files import terminology
from UIADetectionLib.files.label_map import label_map
from UIADetectionLib.files.results import read_case, write_results
from UIADetectionLib.itk_images import grid_of
from UIADetectionLib.pipeline import analyse
from UIADetectionLib.resources import resource

TO_RAS = np.array([-1, -1, 1])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("case")
    write_results(folder, sagittal_volume(), analyse(sagittal_volume(), MASK), {})
    return folder


def markups_in(path):
    scene, logic = slicer.vtkMRMLScene(), slicer.vtkSlicerMarkupsLogic()
    logic.SetMRMLScene(scene)
    assert logic.LoadMarkups(str(path))
    return list(scene.GetNodesByClass("vtkMRMLMarkupsNode"))


def test_the_segmentation_is_a_plain_label_map_on_the_inputs_own_grid(folder):
    image, (voxels, grid) = sitk.ReadImage(folder / "segmentation.seg.nrrd"), part()
    labels, findings = sitk.GetArrayFromImage(image), read_case(folder).findings
    assert grid_of(image).same_as(grid)
    assert (labels[voxels > 0] > 0).mean() > 0.99 and (voxels[labels > 0] > 0).mean() > 0.98
    assert image[image.TransformPhysicalPointToIndex(MCA.tolist())] == findings.index(at(findings, MCA)) + 2


def test_slicer_reads_the_segments_where_they_belong(folder):
    scene = slicer.vtkMRMLScene()
    node, storage = map(scene.AddNewNodeByClass, ("vtkMRMLSegmentationNode", "vtkMRMLSegmentationStorageNode"))
    storage.SetFileName(str(folder / "segmentation.seg.nrrd"))
    assert storage.ReadData(node)
    findings = read_case(folder).findings
    assert list(node.GetSegmentation().GetSegmentIDs()) == ["Arteries", *(each.id for each in findings)]
    assert np.allclose(node.GetSegmentCenterRAS(at(findings, MCA).id), MCA * TO_RAS, atol=1)
    assert "54002007" in node.GetSegmentation().GetSegment(at(findings, MCA).id).GetTerminology()


def test_slicer_reads_the_markups_with_radii(folder):
    case = read_case(folder)
    (points,) = markups_in(folder / "candidates.mrk.json")
    assert points.GetNthControlPointLabel(0) == "A1"
    assert np.allclose(points.GetNthControlPointPosition(0), case.findings[0].position * TO_RAS, atol=0.01)
    curves = main_curves(case.analysis.tree, case.analysis.names)
    for node, curve in zip(markups_in(folder / "centrelines.mrk.json"), curves, strict=True):
        assert node.GetName() == curve.name
        assert np.allclose(node.GetNthControlPointPosition(0), curve.points[0] * TO_RAS, atol=0.01)
        assert np.allclose(vtk_to_numpy(node.GetMeasurement("Radius").GetControlPointValues()), curve.radii, atol=0.01)


def test_slicer_resolves_every_entry_in_the_shipped_terminology(folder):
    logic = slicer.vtkSlicerTerminologiesModuleLogic()
    assert logic.LoadTerminologyFromFile(str(resource(terminology.RESOURCE))) == terminology.CONTEXT
    saccular = terminology.terminology_entry(at(read_case(folder).findings, MCA))
    others = (terminology.ANEURYSM, *terminology.SHAPES.values())
    texts = {code: saccular.replace("^".join(terminology.SHAPES["saccular"]), "^".join(code)) for code in others}
    for code, text in (texts | {terminology.ARTERY: terminology.terminology_entry(None)}).items():
        entry = slicer.vtkSlicerTerminologyEntry()
        assert logic.DeserializeTerminologyEntry(text, entry)
        assert logic.UpdateEntryFromLoadedTerminologies(entry, [], [])
        assert entry.GetTypeObject().GetRecommendedDisplayRGBValue()[0] > 200  # Only the file holds this.
        assert entry.GetTypeObject().GetCodeMeaning() == code[2]


def test_many_and_nested_regions_all_keep_a_label(folder):
    analysis = read_case(folder).analysis
    mask = analysis.arteries.mask
    regions = [*(mask.subset(np.array([row])) for row in range(300)), mask]
    assert np.unique(label_map(regions, analysis.grid, analysis.source_grid)).tolist() == list(range(302))
