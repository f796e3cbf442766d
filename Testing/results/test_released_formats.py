"""What a release stored must open in every later one. `released/` holds a reviewed phantom case for each format."""

import json
from pathlib import Path

import pytest

from UIADetectionLib.files.results import read_case, read_status
from UIADetectionLib.parameters import Sensitivity

FOLDERS = sorted(Path(__file__).with_name("released").iterdir())


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_case_opens_whole(folder):
    case, stored = read_case(folder), json.loads((folder / "findings.json").read_bytes())["candidates"]
    assert read_status(folder) == "signed" and case.sign_off.reader == "Zoë"
    (finding,) = case.judged("accepted")
    assert (finding.id, finding.site, case.annotation(finding.id).note) == (stored[0]["id"], "left MCA", "动脉瘤")
    assert finding.sac.measurements["max_diameter_mm"] == pytest.approx(stored[0]["max_diameter_mm"], abs=0.01)
    case.tune(Sensitivity(e_out=80, v_min=1))
    assert case.finding(finding.id).sac.measurements == finding.sac.measurements
