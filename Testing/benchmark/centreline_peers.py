"""Mask to centreline graph with radii: this project against kimimaro and vmtk, side by side on one thread.

vmtk needs Python 3.12 and brings its own VTK, so use a separate environment. From the checkout:

    python3.12 -m venv PEERS && PEERS/bin/pip install kimimaro vmtk scipy SimpleITK
    OMP_NUM_THREADS=1 PEERS/bin/python -m Testing.benchmark.centreline_peers MASK.nii.gz ...

Every tool gets the same dense array: the mask's largest piece, since vmtk follows only one, cropped to its bounds.
Each tool's centreline length is printed beside its time, to show that they did the same work.
"""

import sys
import time
from pathlib import Path

import kimimaro
import numpy as np
import SimpleITK as sitk
from scipy import ndimage
from vmtk import vtkvmtk
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkSMPTools
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D, vtkWindowedSincPolyDataFilter

from UIADetectionLib.parameters import Morphometry
from UIADetectionLib.vessels.arteries import Arteries
from UIADetectionLib.vessels.centrelines import trace_centrelines
from UIADetectionLib.volume import Grid
from UIADetectionLib.voxel_set import VoxelSet

REPEATS = 3


def length_of(points, edges):
    return np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1).sum()


def ours(mask, spacing):
    arteries = Arteries.from_mask(VoxelSet.from_dense(mask, Grid.aligned(mask.shape, spacing)))
    tree = trace_centrelines(arteries, Morphometry())
    return length_of(tree.points, tree.edges)


def with_kimimaro(mask, spacing):
    """TEASAR with lengths suited to arteries in mm, and without the slower handling of somata and borders."""
    teasar = {"scale": 1.5, "const": 1.5, "soma_detection_threshold": 1e6, "soma_acceptance_threshold": 1e6}
    skeletons = kimimaro.skeletonize(
        mask.view(np.uint8).T,
        teasar,
        anisotropy=tuple(spacing[::-1]),
        dust_threshold=0,
        progress=False,
        fix_branching=False,
        fix_borders=False,
    )
    return sum(length_of(skeleton.vertices, skeleton.edges) for skeleton in skeletons.values())


def with_vmtk(mask, spacing):
    """Its network extraction, which is much faster than its Voronoi centrelines and needs no end points."""
    image = vtkImageData(dimensions=mask.shape[::-1], spacing=spacing[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(mask.view(np.uint8).ravel()))
    contour = vtkFlyingEdges3D(compute_normals=False)
    contour.SetValue(0, 0.5)
    surface = (image >> contour >> vtkWindowedSincPolyDataFilter(number_of_iterations=10, pass_band=0.1))()
    surface.BuildLinks()
    surface.DeleteCell(0)  # The extraction starts from an opening.
    surface.RemoveDeletedCells()
    network = vtkvmtk.vtkvmtkPolyDataNetworkExtraction()
    network.SetInputData(surface)
    network.SetAdvancementRatio(1.05)
    network.SetRadiusArrayName("Radius")
    network.SetTopologyArrayName("Topology")
    network.SetMarksArrayName("Marks")
    network.Update()
    lines = network.GetOutput().GetLines()
    rows, starts = vtk_to_numpy(lines.GetConnectivityArray()), vtk_to_numpy(lines.GetOffsetsArray())
    edges = np.delete(np.column_stack([rows[:-1], rows[1:]]), starts[1:-1] - 1, axis=0)
    return length_of(vtk_to_numpy(network.GetOutput().GetPoints().GetData()), edges)


def largest_piece(path):
    image = sitk.ReadImage(path)
    pieces, _ = ndimage.label(sitk.GetArrayViewFromImage(image) != 0)
    largest = np.bincount(pieces[pieces > 0]).argmax()
    return np.pad(pieces[ndimage.find_objects(pieces)[largest - 1]] == largest, 1), np.array(image.GetSpacing()[::-1])


def timed(tool, mask, spacing):
    """The least CPU time of a few runs, and the centreline's length."""
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        length = tool(mask, spacing)
        seconds.append(time.process_time() - start)
    return min(seconds), length


if __name__ == "__main__":
    vtkSMPTools.Initialize(1)
    for path in map(Path, sys.argv[1:]):
        mask, spacing = largest_piece(path)
        tools = {"UIADetection": ours, "kimimaro": with_kimimaro, "vmtk": with_vmtk}
        results = {name: timed(tool, mask, spacing) for name, tool in tools.items()}
        lead = min(results["kimimaro"][0], results["vmtk"][0]) / results["UIADetection"][0]
        figures = ", ".join(f"{name} {seconds:.2f} s ({length:.0f} mm)" for name, (seconds, length) in results.items())
        print(f"{path.name}, {mask.sum()} voxels: {figures}; {lead:.1f} times the faster peer", flush=True)
