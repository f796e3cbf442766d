"""What the detectors and the measurements report. Points are LPS, lengths are mm."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from .volume import Array
from .voxel_set import VoxelSet

Detector = Literal["morphometry", "network", "reader"]
Tier = Literal["candidate", "low_confidence"]
UNDETERMINED = "undetermined"


@dataclass(frozen=True, eq=False)
class Mark:
    """Where one detector suspects an aneurysm. Its voxels are part of the sac, not its outline."""

    voxels: VoxelSet
    score: float
    """From 0 to 1."""
    detector: Detector
    beyond_doubt: bool = False
    """A giant or fusiform outlier, which stays a candidate whatever the network says."""


@dataclass(frozen=True, eq=False)
class NeckPlane:
    centre: Array
    normal: Array
    """Of unit length, pointing at the dome."""


@dataclass(frozen=True, eq=False)
class Sac:
    """A whole aneurysm, isolated from its artery and measured."""

    voxels: VoxelSet
    centre: Array
    shape: Literal["saccular", "fusiform"]
    neck: NeckPlane | None
    """None for a fusiform dilatation."""
    measurements: dict[str, float | bool | None]
    """By the keys of `sacs.definitions.MEASUREMENTS`, which are also those of findings.json."""
    end_points: dict[str, Array] = field(default_factory=dict)
    """For each length among the measurements, the 2 x 3 points between which it was taken."""


@dataclass(frozen=True, eq=False)
class Finding:
    """One row of the list that a reader works through."""

    id: str
    marked: VoxelSet
    score: float
    tier: Tier
    detectors: tuple[Detector, ...]
    site: str = UNDETERMINED
    sac: Sac | None = None
    """None until it is measured, and where no sac could be isolated."""

    @property
    def outline(self) -> VoxelSet:
        return self.sac.voxels if self.sac else self.marked

    @property
    def position(self) -> Array:
        return self.sac.centre if self.sac else self.marked.centre
