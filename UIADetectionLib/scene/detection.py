"""What a detection hands to the child process, and what it takes back."""

from __future__ import annotations

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..analysis import Analysis
from ..cli.options import arguments_for
from ..cohort.job import stored_record
from ..errors import InputError
from ..files.results import read_analysis
from ..parameters import Parameters
from ..volume import Volume
from ..voxel_set import VoxelSet
from .child import write_scan

FROM_SEGMENT = "The arteries were taken from a segment; nothing outside it was searched."


@dataclass(frozen=True, eq=False)
class Detection:
    volume: Volume
    parameters: Parameters
    vessels: VoxelSet | None = None
    """The user's own arteries, in place of the automatic segmentation."""

    def prepare(self, folder: Path) -> list[str]:
        """Write the input, and give the arguments of `uiadetect`."""
        volume, parameters = self.volume, self.parameters
        if self.vessels is not None:
            if not len(self.vessels):
                raise InputError("The vessel segment is empty, or lies outside the scan.")
            volume = replace(volume, voxels=self.vessels.dense().view(np.uint8))
            parameters = parameters.changed(vessel_mask=True)
        if model := parameters.detection.model:  # The child works in another folder.
            parameters = parameters.changed(model=str(Path(model).expanduser().absolute()))
        scan = write_scan(folder / "scan.nrrd", volume)
        return ["detect", str(scan), "-o", str(folder / "out"), "--progress-lines", "--analysis-only"] + arguments_for(
            parameters
        )

    def analysis(self, folder: Path) -> Analysis:
        """The child's, as one of the volume: it may have been made from a mask, and knows nothing of resampling."""
        analysis = read_analysis(folder / "out" / "scan")
        if not analysis.grid.same_as(self.volume.grid):
            raise InputError("The analysis came back on another grid than the scan's.")
        warnings = (*self.volume.warnings, *analysis.warnings, *([] if self.vessels is None else [FROM_SEGMENT]))
        return replace(
            analysis,
            fingerprint=self.volume.fingerprint,
            parameters=self.parameters,
            warnings=tuple(dict.fromkeys(warnings)),
        )


def log_details(folder: Path) -> None:
    """A failed run's traceback, if it left one, before its folder goes."""
    if details := stored_record(folder / "out" / "scan").get("traceback"):
        logging.error(details)
