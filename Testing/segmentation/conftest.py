import pytest

from Testing.segmentation.simulated import phantom_labels, simulated_cta
from UIADetectionLib.parameters import Segmentation
from UIADetectionLib.simulation.phantom import head_phantom
from UIADetectionLib.vessels.segment import segment_arteries


@pytest.fixture(scope="session")
def tof():
    return head_phantom(0.6)


@pytest.fixture(scope="session")
def tof_segmented(tof):
    return segment_arteries(tof.volume, "mra", Segmentation())


@pytest.fixture(scope="session")
def cta():
    phantom = head_phantom(0.7)
    return simulated_cta(phantom_labels(phantom), phantom.volume.grid.spacing)
