"""What users install holds every file, and works away from the checkout."""

import ast
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHIPPED = ("UIADetection", "UIADetectionLib", "Resources")


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix() for path in paths}


def first_use(module_folder, root):
    command = [sys.executable, "-m", "Testing.release.first_use", module_folder, root]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "First use went well." in done.stdout, done.stderr


@pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not installed")
def test_the_cmake_install_is_complete_and_detects(tmp_path):
    package = Path(__file__).parent / "slicer_package"
    subprocess.run(["cmake", "-S", ROOT, "-B", tmp_path / "build", f"-DSlicer_DIR={package}"], check=True)
    subprocess.run(["cmake", "--install", tmp_path / "build", "--prefix", tmp_path / "Slicer é"], check=True)
    installed = tmp_path / "Slicer é/qt-scripted-modules"
    expected = {f"{name}/{file}" for name in SHIPPED[1:] for file in files_in(ROOT / name)}
    assert files_in(installed) == expected | {"UIADetection.py"}
    first_use(installed, installed)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="Not a git checkout")
def test_the_zip_is_found_by_drag_and_drop_and_detects(tmp_path):
    command = f"git archive -o UIADetection.zip --prefix UIADetection/ HEAD {' '.join(SHIPPED)} LICENSE"
    assert command in (ROOT / "docs/slicer.md").read_text("utf-8")
    archive = tmp_path / "UIADetection.zip"
    subprocess.run([archive if word == archive.name else word for word in command.split()], cwd=ROOT, check=True)
    with zipfile.ZipFile(archive) as content:
        content.extractall(tmp_path)

    # Slicer looks one level down, passes over packages, and reads the script in the system's encoding.
    dropped = tmp_path / "UIADetection"
    (script,) = (path for path in dropped.glob("*/*.py") if not (path.parent / "__init__.py").exists())
    classes = [node for node in ast.parse(script.read_text("ascii")).body if isinstance(node, ast.ClassDef)]
    assert [base.id for each in classes if each.name == script.stem for base in each.bases] == [
        "ScriptedLoadableModule"
    ]
    first_use(script.parent, dropped)


def test_the_catalogue_entry_points_at_this_repositorys_pictures():
    cmake, entry = (ROOT / "CMakeLists.txt").read_text(), json.loads((ROOT / "UIADetection.json").read_text())
    assert f'EXTENSION_HOMEPAGE "{entry["scm_url"].removesuffix(".git")}"' in cmake
    pictures = [part.split('"')[0] for part in cmake.split(f"/raw/{entry['scm_revision']}/")[1:]]
    assert len(pictures) == 2 and all((ROOT / picture).is_file() for picture in pictures)
