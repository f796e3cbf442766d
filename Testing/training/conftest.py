import numpy as np
import pytest
import SimpleITK as sitk

from UIADetectionLib.itk_images import to_image
from UIADetectionLib.network.preprocessing import Preprocessing
from UIADetectionLib.simulation.phantom import head_phantom
from UIADetectionLib.training.corpus import load_cases
from UIADetectionLib.training.preparation import labelled_scans, prepare_cases


@pytest.fixture(scope="session")
def labelled(tmp_path_factory):
    """Five crops of the phantom's left MCA aneurysm, as `scans` and as `masks`, each with labels."""
    root, phantom = tmp_path_factory.mktemp("labelled"), head_phantom(0.7)
    sac, whole = phantom.aneurysms[0], phantom.volume.grid
    label = phantom.arteries.subset(np.linalg.norm(phantom.arteries.points - sac.centre, axis=1) < sac.diameter_mm / 2)
    for number in range(5):
        box = whole.box_around(sac.centre + (0, number, 0), 14)
        for kind, voxels in (("scans", phantom.volume.voxels[box]), ("masks", phantom.arteries.dense(box))):
            for part, content in (("images", voxels), ("labels", label.dense(box))):
                (root / kind / part).mkdir(parents=True, exist_ok=True)
                sitk.WriteImage(to_image(content, whole.cropped(box)), root / kind / part / f"case{number}.nrrd")
    return root


@pytest.fixture(scope="session")
def cases(labelled):
    scans = [labelled_scans(labelled / "scans", False)[0], labelled_scans(labelled / "masks", True)[1]]
    return load_cases(prepare_cases(scans, Preprocessing(), labelled / "cases"))
