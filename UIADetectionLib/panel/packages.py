"""Installing what Slicer lacks, after asking, and without touching what it has."""

from __future__ import annotations

import importlib
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path
from subprocess import CalledProcessError

import slicer
import slicer.packaging

from ..errors import InputError
from ..resources import resource

# pip may otherwise upgrade these for a new package's sake, which leaves a Slicer that does not start.
SLICERS_OWN = ("numpy", "scipy", "pillow", "packaging")


def ensure_packages() -> None:
    requirements = slicer.packaging.load_requirements(resource("UIADetectionRequirements.txt"))
    if slicer.packaging.pip_check(requirements):
        return
    pins = [f"{name}=={version(name)}" for name in SLICERS_OWN]
    with tempfile.TemporaryDirectory() as folder:
        constraints = Path(folder) / "constraints.txt"
        constraints.write_text("\n".join(pins))
        cause = "They were not installed."
        try:
            slicer.packaging.pip_ensure(requirements, constraints=constraints, requester="UIADetection")
        except CalledProcessError:
            cause = "They could not be installed; this computer may be offline."
        except RuntimeError:  # The user declined.
            pass
    importlib.invalidate_caches()
    if not slicer.packaging.pip_check(requirements):
        names = " and ".join(requirement.name for requirement in requirements)
        wanted = " ".join(f'"{each}"' for each in [*requirements, *pins])
        raise InputError(
            f"UIADetection needs the Python packages {names}. {cause} Try again to be asked once more. Or, on a "
            "connected computer with the same system and Slicer, run\n\n"
            f"PythonSlicer -m pip download -d wheels {wanted}\n\n"
            "copy the folder wheels to this one, and run\n\n"
            f'"{shutil.which("PythonSlicer")}" -m pip install --no-index --find-links wheels {wanted}'
        )
