import numpy as np
import pytest

from Testing.segmentation.crops import crops_of
from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.parameters import Segmentation
from UIADetectionLib.vessels.modality import recognise
from UIADetectionLib.vessels.quality import scan_warnings
from UIADetectionLib.vessels.segment import segment_arteries


@pytest.mark.parametrize(
    ("name", "modality", "least_ml", "most_ml"),
    [
        ("tof-heads/images/MNI_0643.nii.gz", "mra", 8, 13),
        ("scans/tof-slab-masked.nii.gz", "mra", 3.5, 5.5),
        ("scans/tof-circle.mha", "mra", 0.7, 1.2),
        ("scans/ge-tof-dicom", "mra", 4.5, 7.5),
        ("scans/cta-circle.mha", "cta", 0.8, 1.2),
        ("scans/dsa-carotid-aneurysm.nrrd", "dsa", 3, 4.5),
    ],
)
def test_real_scans_give_a_tree_of_the_usual_size(data, name, modality, least_ml, most_ml):
    volume = read_scan(data / name).volume
    assert recognise(volume) == modality
    segmented = segment_arteries(volume, modality, Segmentation())
    assert least_ml < segmented.arteries.mask.volume_mm3 / 1000 < most_ml
    assert segmented.warnings == ()
    assert len(scan_warnings(volume, segmented.arteries, modality)) == (volume.grid.spacing.max() > 1.1)


def test_real_crops_keep_their_arteries_and_a_dim_sac(data):
    kept = []
    for crop in crops_of(read_scan(data / "tof-heads/images/MNI_0590.nii.gz").volume, 4):
        assert recognise(crop.volume) == "mra"
        mask = segment_arteries(crop.volume, "mra", Segmentation()).arteries.mask.dense()
        kept.append((mask[crop.arteries].mean(), mask[crop.sac].mean()))
    assert (np.min(kept, axis=0) > (0.93, 0.6)).all()


def test_thick_skull_beside_a_cortical_artery_is_no_signal_void(data):
    volume = read_scan(data / "tof-heads/images/MNI_0664.nii.gz").volume
    assert scan_warnings(volume, segment_arteries(volume, "mra", Segmentation()).arteries, "mra") == ()
