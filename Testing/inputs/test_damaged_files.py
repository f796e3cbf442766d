"""Seeded damage: a file is read exactly or refused in words, and no other exception escapes."""

from contextlib import suppress

import numpy as np
import pytest

from Testing.inputs.dicom_series import enhanced, save_series
from Testing.inputs.scans import FORMATS, assert_same, save_volume, textured
from UIADetectionLib.errors import InputError
from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.files.reading.formats import data_files

pytestmark = pytest.mark.filterwarnings("error")
VOLUME = textured()


def flipped(content, random, start, stop):
    damaged = bytearray(content)
    damaged[random.integers(start, stop)] ^= 1 << random.integers(8)
    return damaged


@pytest.mark.parametrize(("extension", "compressed"), FORMATS)
def test_a_file_cut_anywhere_is_refused(tmp_path, extension, compressed):
    path = save_volume(tmp_path / f"scan{extension}", VOLUME, compressed)
    data = data_files(path)[-1]
    content = data.read_bytes()
    for length in [0, 1, len(content) - 1, len(content) - 8, *np.random.default_rng(1).integers(len(content), size=40)]:
        data.write_bytes(content[:length])
        with pytest.raises(InputError):
            read_scan(path)


@pytest.mark.parametrize("extension", [extension for extension, compressed in FORMATS if compressed])
def test_a_flipped_bit_in_compressed_data_never_changes_the_scan(tmp_path, extension):
    path = save_volume(tmp_path / f"scan{extension}", VOLUME, compressed=True)
    data, random = data_files(path)[-1], np.random.default_rng(2)
    content = data.read_bytes()
    for _ in range(60):
        data.write_bytes(flipped(content, random, len(content) - 3500, len(content)))
        with suppress(InputError):
            assert_same(read_scan(path).volume, VOLUME)


@pytest.mark.parametrize(("extension", "header_length"), [(".nii", 352), (".nrrd", 450), (".mha", 520)])
def test_a_damaged_header_raises_nothing_but_a_refusal(tmp_path, extension, header_length):
    path, random = save_volume(tmp_path / f"scan{extension}", VOLUME), np.random.default_rng(3)
    content = path.read_bytes()
    for _ in range(400):
        damaged = bytearray(content)
        for place in random.integers(header_length, size=3):
            damaged[place] = random.choice([0, 127, 255, 32, 10, 45, 57, random.integers(256)])
        path.write_bytes(damaged)
        with suppress(InputError):
            assert np.isfinite(read_scan(path).volume.grid.affine).all()


def test_a_cut_dicom_slice_is_refused_or_at_an_end_warned_of(tmp_path):
    files, random = read_scan(save_series(tmp_path, VOLUME)).dicom_files, np.random.default_rng(4)
    for file in (files[0], files[5]):
        content = file.read_bytes()
        for length in random.integers(132, len(content) - 1, size=25):
            file.write_bytes(content[:length])
            with suppress(InputError):
                volume = read_scan(tmp_path).volume
                assert file == files[0]
                assert "could not be read" in volume.warnings[0]
                np.testing.assert_allclose(volume.grid.spacing, VOLUME.grid.spacing, atol=1e-4)
        file.write_bytes(content)


def test_a_damaged_dicom_header_raises_nothing_but_a_refusal(tmp_path):
    path, random = tmp_path / "scan.dcm", np.random.default_rng(5)
    enhanced(VOLUME).save_as(path, enforce_file_format=True)
    content = path.read_bytes()
    for _ in range(150):
        path.write_bytes(flipped(content, random, 128, len(content) - VOLUME.voxels.nbytes))
        with suppress(InputError):
            read_scan(path)
