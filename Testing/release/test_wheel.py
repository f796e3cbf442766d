"""pip's two routes each give a command that works away from the checkout, model included."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), "--quiet", "--no-deps"], check=True)


def built_wheel(folder):
    pip("wheel", ROOT, "--wheel-dir", folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("Not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_an_installed_copy_runs_the_default_detector(source, tmp_path):
    site = tmp_path / "site"
    pip("install", source(tmp_path), "--target", site)
    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}, "check": True}
    where = "from UIADetectionLib.resources import resource; print(resource(''))"
    resources = subprocess.run([sys.executable, "-c", where], capture_output=True, text=True, **away).stdout
    assert Path(resources.strip()).is_relative_to(site)
    subprocess.run([next((site / "bin").glob("uiadetect*")), "demo"], **away)
    findings = json.loads((tmp_path / "demo-results/phantom/findings.json").read_bytes())
    assert [("network" in found["detectors"]) for found in findings["candidates"]] == [True] * 3
