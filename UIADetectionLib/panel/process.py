"""Slicer's Python as a QProcess."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from pathlib import Path

import qt

START_LIMIT_MS = 5000


class PythonProcess:
    """A `scene.child.Process`."""

    def __init__(
        self, arguments: list[str], folder: Path, on_line: Callable[[str], None], on_exit: Callable[[bool], None]
    ) -> None:
        self._on_line, self._on_exit, self._unfinished_line = on_line, on_exit, b""
        self._process = qt.QProcess()
        self._process.setWorkingDirectory(str(folder))
        self._process.setProcessChannelMode(qt.QProcess.MergedChannels)
        self._process.connect("readyReadStandardOutput()", self._read)
        self._process.connect("finished(int,QProcess::ExitStatus)", self._finish)
        self._process.start(shutil.which("PythonSlicer") or "PythonSlicer", arguments)
        if not self._process.waitForStarted(START_LIMIT_MS):
            on_exit(False)

    def wait(self) -> None:
        self._process.waitForFinished(-1)

    def wait_for_output(self) -> bool:
        return bool(self._process.waitForReadyRead(START_LIMIT_MS))

    def kill(self) -> None:
        # A launcher ends by itself just after its child, and only then has Windows let go of the child's files.
        if not self._process.waitForFinished(1000):
            self._process.kill()
            self._process.waitForFinished(1000)

    def _read(self) -> None:
        *lines, self._unfinished_line = (self._unfinished_line + self._process.readAllStandardOutput().data()).split(
            b"\n"
        )
        for line in lines:
            self._on_line(line.decode(errors="replace").rstrip("\r"))

    def _finish(self, code: int) -> None:
        self._read()
        self._process.deleteLater()  # Its connections would keep the run, and so a copy of the scan, in memory.
        self._on_exit(code == 0 and self._process.exitStatus() == qt.QProcess.NormalExit)
