from dataclasses import replace

import numpy as np
import pytest

from UIADetectionLib.errors import InputError
from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.network.model_format import ModelFacts
from UIADetectionLib.network.preprocessing import VARIANTS, NetworkInput, prepare
from UIADetectionLib.network.tiles import tile_at, tiles_along
from UIADetectionLib.parameters import Parameters
from UIADetectionLib.pipeline import analyse
from UIADetectionLib.simulation.phantom import head_phantom
from UIADetectionLib.vessels.arteries import Arteries
from UIADetectionLib.volume import Grid, Volume

NETWORK = Parameters().changed(method="network")


@pytest.fixture(scope="module")
def phantom():
    return head_phantom(0.7)


def candidates(volume, parameters=NETWORK):
    return [each for each in analyse(volume, parameters).candidates(measure=False) if each.tier == "candidate"]


def assert_finds_exactly(found, aneurysms):
    assert len(found) == len(aneurysms)
    for aneurysm in aneurysms:
        assert min(np.linalg.norm(each.position - aneurysm.centre) for each in found) < 1.5


@pytest.mark.parametrize("scale, offset", [(1, 0), (1e-4, 0), (40, -3000)])
def test_the_shipped_model_finds_the_sacs_at_any_intensity_scale(phantom, scale, offset):
    voxels = phantom.volume.voxels.astype(np.float32) * scale + offset
    found = candidates(replace(phantom.volume, voxels=voxels, modality="mra"))
    assert_finds_exactly(found, phantom.aneurysms)


def test_a_bright_ball_that_no_artery_feeds_is_no_candidate(phantom):
    volume, grid = phantom.volume, phantom.volume.grid
    points = grid.to_lps(np.moveaxis(np.indices(grid.shape), 0, -1))
    beside_basilar = np.clip(2.7 - np.linalg.norm(points - (0.5, 1, -15.5), axis=-1), 0, 1)
    blood = np.percentile(volume.voxels.take(phantom.arteries.flat), 90)
    voxels = volume.voxels + beside_basilar * 0.5 * (blood - volume.voxels)
    assert_finds_exactly(candidates(replace(volume, voxels=voxels.astype(np.float32))), phantom.aneurysms)


def test_the_shipped_model_reads_a_vessel_mask(phantom):
    mask = Volume.standard(phantom.arteries.dense().astype(np.uint8), phantom.volume.grid.affine)
    assert_finds_exactly(candidates(mask, NETWORK.changed(vessel_mask=True)), phantom.aneurysms)


def test_the_real_carotid_sac_is_the_first_candidate(data):
    first = candidates(read_scan(data / "scans/dsa-carotid-aneurysm.nrrd").volume, Parameters())[0]
    assert np.linalg.norm(first.position - (44, -64, 42)) < 4


@pytest.mark.parametrize("spacing", [(0.5, 0.5, 0.5), (0.9, 0.31, 0.2)])
@pytest.mark.parametrize("pooling", [1, 2])
def test_a_tile_holds_the_scans_values_at_its_own_points(spacing, pooling):
    grid = Grid.aligned(np.ceil(20 / np.array(spacing)), spacing, (5, -40, 3))
    slope = np.array([0.01, 0.02, -0.03])
    ramp = (grid.to_lps(np.moveaxis(np.indices(grid.shape), 0, -1)) - (15, -30, 13)) @ slope
    tile = tile_at(grid.respaced(0.5), np.array([15, -30, 13]), 16)
    index = np.moveaxis(np.indices(tile.shape // pooling), 0, -1) * pooling + (pooling - 1) / 2
    expected = (tile.grid.to_lps(index) - (15, -30, 13)) @ slope
    assert tile.read(NetworkInput(ramp, grid), pooling) == pytest.approx(expected, abs=2e-3)


def test_tiles_cover_every_centre_point_with_its_margin():
    lattice = Grid.aligned((300, 300, 300), 0.5)
    points = np.random.default_rng(0).uniform(0, 150, (200, 3))
    index, covered = np.rint(lattice.to_index(points)), np.zeros(200, bool)
    for tile in tiles_along(lattice, points, core=128, margin=14, pooling=2):
        covered |= ((index >= tile.start + 13) & (index <= tile.start + tile.shape - 13)).all(axis=1)
    assert covered.all()


def test_skull_stripping_removes_scalp_and_keeps_brain_and_arteries(phantom):
    seen = prepare(phantom.volume, Arteries.from_mask(phantom.arteries), "mra", VARIANTS["B"])
    scalp, brain = (tuple(np.rint(seen.grid.to_index((x, 7, 0))).astype(int)) for x in (64.5, 30))
    assert phantom.volume.voxels[scalp] > 300 and seen.source[scalp] == 0 and seen.source[brain] > 100
    assert seen.source[phantom.arteries.dense()].min() > 0


def test_n4_evens_out_a_bias_field():
    phantom = head_phantom(1.4)
    ramp = np.exp(np.linspace(-0.4, 0.4, phantom.volume.grid.shape[2]))
    biased = replace(phantom.volume, voxels=phantom.volume.voxels * ramp)
    brain = np.abs(phantom.volume.voxels - 190) < 60
    seen = prepare(biased, Arteries.from_mask(phantom.arteries), "mra", VARIANTS["D"], brain)

    def imbalance(voxels):
        return np.median(voxels[..., 65:][brain[..., 65:]]) / np.median(voxels[..., :35][brain[..., :35]])

    assert imbalance(biased.voxels) > 1.3 and imbalance(seen.source) == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize("content, message", [(None, "cannot be read"), (b"not a model", "not an ONNX file")])
def test_a_bad_model_fails_the_run(phantom, tmp_path, content, message):
    if content:
        (tmp_path / "model.onnx").write_bytes(content)
    with pytest.raises(InputError, match=message):
        analyse(phantom.volume, Parameters().changed(model=str(tmp_path / "model.onnx")))


def test_a_model_of_a_newer_format_is_refused():
    with pytest.raises(InputError, match="newer"):
        ModelFacts.from_json('{"format_version": 2}')
