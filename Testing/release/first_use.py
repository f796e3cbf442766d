"""Run by test_install.py in a process of its own: a Slicer with only its own packages meets an installed module."""

import builtins
import sys
from pathlib import Path

import slicer

from Testing.slicer_adapter import desktop as desktop_module

IN_SLICER = {
    "ctk",
    "highdicom",
    "numpy",
    "PIL",
    "pydicom",
    "qt",
    "SampleData",
    "scipy",
    "SimpleITK",
    "slicer",
    "vtkmodules",
}
allowed = IN_SLICER | sys.stdlib_module_names | {"UIADetectionLib"}
real_import = builtins.__import__


def import_if_allowed(name, globals=None, locals=None, fromlist=(), level=0):
    if (
        (globals or {}).get("__name__", "").startswith("UIADetection")
        and not level
        and name.split(".")[0] not in allowed
    ):
        raise ModuleNotFoundError(f"{globals['__name__']} imports {name}, which Slicer does not have")
    return real_import(name, globals, locals, fromlist, level)


builtins.__import__ = import_if_allowed
module_folder, root = map(Path, sys.argv[1:])
desktop = desktop_module.start(module_folder)
assert not {"scipy", "SimpleITK", "pydicom"} & sys.modules.keys(), "These slow down every start of Slicer"
assert Path(sys.modules["UIADetectionLib"].__file__).is_relative_to(root)
assert not desktop.module.parent.icon.isNull() and Path(desktop.sample_data["UIAPhantom"].thumbnail).is_file()

panel = desktop.open_module()
desktop.sample_data["UIAPhantom"].load()
desktop.settle()
installed, slicer.packaging.pip_check = slicer.packaging.pip_check, lambda requirements: False
panel.scan.detect.click()
assert "needs the Python packages" in panel.header.problem.text

slicer.packaging.pip_check = installed
allowed |= {"skimage", "onnxruntime"}
panel.scan.detect.click()
assert panel.workspace.wait().findings
print("First use went well.", flush=True)
