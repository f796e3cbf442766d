import json

import numpy as np
import pytest
import SimpleITK as sitk

from Testing.sacs.scenes import sidewall
from UIADetectionLib.cli.main import main
from UIADetectionLib.itk_images import to_image
from UIADetectionLib.simulation.phantom import head_phantom


@pytest.fixture(scope="module")
def mask_file(tmp_path_factory):
    mask = sidewall(3, 1.8, 3.8).voxelised(0.4).mask
    path = tmp_path_factory.mktemp("measure") / "mask.nrrd"
    sitk.WriteImage(to_image(mask.dense(), mask.grid), path)
    return str(path)


def measured(capsys, *arguments):
    assert main(["measure", *map(str, arguments)]) == 0
    return json.loads(capsys.readouterr().out)


def test_negative_coordinates_and_the_output_file(mask_file, tmp_path, capsys):
    result = measured(capsys, mask_file, "--at", "-1,-.5,4", "--vessel-mask", "-o", tmp_path / "sac.json")
    assert result["max_diameter_mm"] == pytest.approx(6, abs=0.2)
    assert np.shape(result["end_points_lps_mm"]["neck_max_mm"]) == (2, 3)
    assert result["phases"]["points"] is None
    assert json.loads((tmp_path / "sac.json").read_bytes()) == result


def test_a_neck_plane_and_the_answers(mask_file, capsys):
    neck = ["--neck-centre", "0,0,3.8", "--neck-normal", "-0.0,0,2"]
    answers = ["--site", "ACom", "--age", 72, "--population", "Japan", "--hypertension", "--no-earlier-haemorrhage"]
    result = measured(capsys, mask_file, "--at", "0,0,5", "--vessel-mask", *neck, *answers)
    assert result["height_mm"] == pytest.approx(3, abs=0.2)
    assert result["phases"]["points"] == 9


def test_a_click_in_a_scan(tmp_path, capsys):
    phantom = head_phantom(0.7)
    sitk.WriteImage(to_image(phantom.volume.voxels, phantom.volume.grid), tmp_path / "head.nrrd")
    aneurysm = phantom.aneurysms[1]
    result = measured(capsys, tmp_path / "head.nrrd", "--at", ",".join(map(str, aneurysm.centre)))
    assert result["max_diameter_mm"] == pytest.approx(aneurysm.diameter_mm, abs=0.6)


def test_a_refusal_replaces_an_earlier_result(mask_file, tmp_path, capsys):
    output = tmp_path / "sac.json"
    output.write_text('{"status": "ok"}')
    assert main(["measure", mask_file, "--at", "0,7,9", "--vessel-mask", "-o", str(output)]) == 1
    assert "no artery" in capsys.readouterr().err
    assert json.loads(output.read_bytes())["status"] == "failed"


@pytest.mark.parametrize(
    "arguments",
    [["--at", "1,2"], ["--at", "1,2,nan"], *(["--at=0,0,4", "-o", name] for name in ("a.nrrd", "review.json"))],
)
def test_bad_arguments(mask_file, arguments):
    with pytest.raises(SystemExit, match="2"):
        main(["measure", mask_file, *arguments])
