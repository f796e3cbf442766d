"""The slow work on one scan, from which the list of findings at any sensitivity follows at once."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from .errors import InputError
from .findings import Finding, Mark, Sac
from .merging import clusters_alone, merged
from .parameters import Parameters, Sensitivity
from .sacs.isolation import isolate_sac
from .volume import Array, Grid, Modality
from .voxel_set import VoxelSet

if TYPE_CHECKING:
    from .anatomy.naming import ArteryNames
    from .morphometry.residuals import Residuals
    from .vessels.arteries import Arteries
    from .vessels.segment import Histogram
    from .vessels.tree import Tree


@dataclass(frozen=True, eq=False)
class Analysis:
    grid: Grid
    source_grid: Grid
    fingerprint: str
    modality: Modality | None
    """None for a supplied vessel mask."""
    parameters: Parameters
    arteries: Arteries
    tree: Tree
    names: ArteryNames
    residuals: Residuals | None
    histogram: Histogram | None
    network_marks: tuple[Mark, ...]
    warnings: tuple[str, ...]
    sacs: list[Sac] = field(default_factory=list)
    """Those measured so far. Any later mark inside one reuses it, so sizes do not move with the sliders."""

    def candidates(self, sensitivity: Sensitivity | None = None, measure: bool = True) -> list[Finding]:
        """Findings of both tiers, best first. Without `measure`, only sacs that are already known are attached."""
        sensitivity = sensitivity or self.parameters.sensitivity
        clusters = self.residuals.clusters(sensitivity) if self.residuals else []
        if self.parameters.detection.method == "morphometry":
            unmeasured = clusters_alone(clusters)
        else:
            unmeasured = merged(self.network_marks, clusters, sensitivity)

        findings: list[Finding] = []
        for finding in sorted(unmeasured, key=lambda each: (each.tier != "candidate", -each.score)):
            sac = self._known_sac(finding.marked) or (self._new_sac(finding.marked) if measure else None)
            finding = replace(finding, id=f"A{len(findings) + 1}", sac=sac)
            twin = next((row for row, other in enumerate(findings) if _same_sac(finding, other)), None)
            if twin is None:
                site = self.site_at(sac.neck.centre if sac and sac.neck else finding.position)
                findings.append(replace(finding, site=site))
            else:
                detectors = tuple(sorted({*findings[twin].detectors, *finding.detectors}))
                findings[twin] = replace(findings[twin], detectors=detectors)
        return findings

    def site_at(self, point: Array) -> str:
        return self.names.site_at(self.tree, point)

    def _known_sac(self, marked: VoxelSet) -> Sac | None:
        return next((sac for sac in self.sacs if _mostly_inside(marked, sac.voxels)), None) or self._tried.get(
            marked.flat.tobytes()
        )

    def _new_sac(self, marked: VoxelSet) -> Sac | None:
        key = marked.flat.tobytes()
        if key not in self._tried:
            try:
                self.sacs.append(sac := isolate_sac(self.arteries, marked.centre, marked=marked))
                self._tried[key] = sac
            except InputError:
                self._tried[key] = None
        return self._tried[key]

    @cached_property
    def _tried(self) -> dict[bytes, Sac | None]:
        return {}


def _mostly_inside(part: VoxelSet, whole: VoxelSet) -> bool:
    return bool(whole.holds(part.points[:: len(part) // 200 + 1]).mean() > 0.5)


def _same_sac(finding: Finding, other: Finding) -> bool:
    return other.sac is not None and (finding.sac is other.sac or _mostly_inside(finding.outline, other.sac.voxels))
