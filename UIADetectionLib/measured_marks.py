"""The sac that each mark stands for, isolated once."""

import zlib
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from .errors import InputError
from .findings import Finding, Sac
from .sacs.isolation import isolate_sac
from .vessels.arteries import Arteries
from .voxel_set import VoxelSet

_DIM_SAC_SHARE = 0.6


@dataclass(frozen=True, eq=False)
class MeasuredMarks:
    """Any later mark inside a known sac reuses it, so sizes do not move with the sliders."""

    sacs: dict[int, Sac | None] = field(default_factory=dict)
    """By the checksum of the mark that was measured. None where no sac could be isolated."""

    def known(self, marked: VoxelSet) -> Sac | None:
        around = (sac for sac in self.sacs.values() if sac and mostly_inside(marked, sac.voxels))
        return self.sacs.get(_checksum(marked)) or next(around, None)

    def measure(self, finding: Finding, arteries: Arteries) -> Sac | None:
        if sac := self.known(finding.marked):
            return sac
        key = _checksum(finding.marked)
        if key not in self.sacs:
            self.sacs[key] = _isolated(finding, arteries)
        return self.sacs[key]


def mostly_inside(part: VoxelSet, whole: VoxelSet) -> bool:
    if np.linalg.norm(part.centre - whole.centre) > whole.reach_mm + part.reach_mm:
        return False
    return bool(whole.holds(part.points[:: len(part) // 200 + 1]).mean() > 0.5)


def _isolated(finding: Finding, arteries: Arteries) -> Sac | None:
    """From the artery's wall where that shows a sac at the mark; else the network's own outline is measured."""
    marked = finding.marked
    is_outline = "network" in finding.detectors
    if is_outline and not arteries.is_binary and arteries.mask.holds(marked.points).mean() < _DIM_SAC_SHARE:
        arteries = arteries.including(marked)
    with suppress(InputError):
        sac = isolate_sac(arteries, marked.centre, marked=marked)
        if not is_outline or _agrees(sac, marked):
            return sac
    with suppress(InputError):
        return isolate_sac(arteries, marked.centre, outline=marked) if is_outline else None
    return None


def _agrees(sac: Sac, outline: VoxelSet) -> bool:
    return bool(np.linalg.norm(sac.centre - outline.centre) <= 0.6 * outline.reach_mm)


def _checksum(marked: VoxelSet) -> int:
    return zlib.crc32(marked.flat.tobytes())
