import numpy as np
import pytest

from Testing.inputs.scans import artery_with_sac, textured
from UIADetectionLib.errors import InputError
from UIADetectionLib.files.reading import prepared_volume

VOLUME = textured()


def prepared(voxels, mask=False):
    return prepared_volume(voxels, VOLUME.grid.affine, mask=mask).voxels


@pytest.mark.parametrize("padding", [-2000, -32768, 65535, np.nan, np.inf])
def test_padding_becomes_background(padding):
    padded = np.pad(VOLUME.voxels.astype(np.float32), 3, constant_values=padding)
    before = padded.copy()
    np.testing.assert_array_equal(prepared(padded), np.pad(VOLUME.voxels, 3, constant_values=VOLUME.voxels.min()))
    np.testing.assert_array_equal(padded, before)


def test_air_in_a_ct_is_not_padding():
    np.testing.assert_array_equal(prepared(VOLUME.voxels - 1024), VOLUME.voxels - 1024)


def test_a_lone_nan_makes_no_hole_and_a_nan_background_grows_nothing():
    mask = artery_with_sac().voxels
    holed = mask.astype(np.float32)
    holed[12, 10, 20] = np.nan
    assert mask[12, 10, 20]
    np.testing.assert_array_equal(prepared(holed, mask=True), mask)
    np.testing.assert_array_equal(prepared(np.where(mask, 1, np.nan), mask=True), mask)


def test_a_volume_of_nans_is_empty():
    with pytest.raises(InputError, match="empty"):
        prepared(np.full((9, 9, 9), np.nan))
