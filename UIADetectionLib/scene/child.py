"""One `uiadetect` command in a child process, since a Python thread starves in Slicer."""

from __future__ import annotations

import logging
import os
import shutil
import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import SimpleITK as sitk

from ..cohort.job import CRASHED
from ..errors import InputError
from ..itk_images import to_image
from ..volume import Volume, reordered

PREFIX = "UIADetection-run-"
ABANDONED_AFTER_S = 6 * 3600
_ROOT = Path(__file__).resolve().parents[2]


class Process(Protocol):
    """A started process of Slicer's Python. The panel's is a QProcess."""

    def wait(self) -> None: ...

    def wait_for_output(self) -> bool:
        """False when no more is coming."""

    def kill(self) -> None: ...


StartProcess = Callable[[list[str], Path, Callable[[str], None], Callable[[bool], None]], Process]
"""Takes Python's arguments, the working folder, and what to call with each line of output and with the success."""


class Child:
    """Put the input into `folder`, then `start`. The folder is deleted however the run ends."""

    def __init__(self) -> None:
        _delete_abandoned_folders()
        self._temporary = tempfile.TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True)
        self.folder = Path(self._temporary.name)
        self.stage = ""
        self.running = False
        self._pid: int | None = None
        self._output: list[str] = []

    def start(
        self,
        start_process: StartProcess,
        arguments: list[str],
        on_stage: Callable[[], None],
        on_end: Callable[[str | None], None],
    ) -> None:
        """`on_end` hears why it failed, or None, while the folder is still there. A cancelled run calls nothing."""

        def read(line: str) -> None:
            key, _, value = line.partition(": ")
            if key == "pid":
                self._pid = int(value)
            elif key == "stage" and self.running:
                self.stage = value
                on_stage()
            else:
                self._output.append(line)

        def end(succeeded: bool) -> None:
            if self.running:
                self.running = False
                with self._temporary:
                    on_end(None if succeeded else self._failure())

        self.running = True
        self._process = start_process(["-m", f"{__package__}.child_main", *arguments], _ROOT, read, end)

    def wait(self) -> None:
        if self.running:
            self._process.wait()

    def cancel(self) -> None:
        if self.running:
            self.running = False
            while self._pid is None and self._process.wait_for_output():
                pass  # Its line may come in pieces, or after a library's warning.
            if self._pid is not None:
                with suppress(OSError):  # It has just ended.
                    os.kill(self._pid, signal.SIGTERM)
            self._process.kill()
        self._temporary.cleanup()

    def _failure(self) -> str:
        if self._pid is None:
            return "Slicer's Python (PythonSlicer) could not be started with UIADetection's library."
        for line in reversed(self._output):
            if line.startswith("uiadetect: "):
                sentence = line.removeprefix("uiadetect: ").removeprefix("scan: ")
                break
        else:
            logging.error("\n".join(self._output))
            return f"{CRASHED} Slicer's error log has its last words."
        return sentence


def write_scan(path: Path, volume: Volume) -> Path:
    """Voxels and geometry only, in the source's order."""
    image = to_image(*reordered(volume.voxels, volume.grid, volume.source_grid))
    if volume.modality:
        image.SetMetaData("UIADetection.modality", volume.modality)
    try:
        sitk.WriteImage(image, path)
    except RuntimeError as error:
        raise InputError(f"The scan could not be written to {path.parent}; the disk may be full.") from error
    return path


def _delete_abandoned_folders() -> None:
    """Those left when Slicer itself crashed."""
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > ABANDONED_AFTER_S:
                shutil.rmtree(folder)
