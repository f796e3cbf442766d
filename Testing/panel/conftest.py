import sys
import tempfile
from types import SimpleNamespace

import pytest

from Testing.panel.reader import Reader
from Testing.slicer_adapter import desktop as desktop_module

ANY_OBLIQUE_VIEW = "invalid orientation preset name: Reformat"
"""Slicer logs this itself on loading a scene with one."""


@pytest.fixture
def desktop(monkeypatch, capfd, tmp_path):
    """Fails the test for what Slicer would only print: an exception in a slot or an observer, or a VTK error."""
    desktop, swallowed = desktop_module.start(), []
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: swallowed.append(error))
    (tmp_path / "temp é").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp é"))
    desktop.opened_urls = []
    desktop.qt.QDesktopServices = SimpleNamespace(openUrl=lambda url: desktop.opened_urls.append(url.toLocalFile()))
    yield desktop
    desktop.scene.Clear()
    desktop.settle()
    if swallowed:
        raise swallowed[0]
    errors = [line for line in capfd.readouterr().err.splitlines() if "ERR|" in line]
    assert not [line for line in errors if ANY_OBLIQUE_VIEW not in line]


@pytest.fixture
def reader(desktop):
    return Reader(desktop)


@pytest.fixture
def leftovers(tmp_path):
    """What is in the temporary folder, where a run keeps its copy of the scan."""
    return lambda: list((tmp_path / "temp é").iterdir())
