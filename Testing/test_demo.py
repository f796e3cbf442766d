import json

from PIL import Image

from UIADetectionLib.cli.main import main


def test_the_demo_finds_the_phantoms_aneurysms_and_leaves_a_picture(tmp_path):
    assert main(["demo", "-o", str(tmp_path)]) == 0
    findings = json.loads((tmp_path / "phantom/findings.json").read_text("utf-8"))
    sizes = {found["site"]: found["max_diameter_mm"] for found in findings["candidates"]}
    truth = {"left MCA": 7.0, "right supraclinoid ICA": 5.5, "basilar tip": 5.0}
    assert sizes.keys() == truth.keys()
    assert all(abs(sizes[site] - size) < 0.7 for site, size in truth.items())
    with Image.open(tmp_path / "phantom.png") as picture:
        assert picture.convert("L").getextrema() == (0, 255)
