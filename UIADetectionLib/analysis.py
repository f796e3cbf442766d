"""The slow work on one scan, from which the list of findings at any sensitivity follows at once."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from .findings import Finding, Mark
from .measured_marks import MeasuredMarks, mostly_inside
from .merging import clusters_alone, merged
from .parameters import Parameters, Sensitivity
from .volume import Array, Grid, Modality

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
    measured: MeasuredMarks = field(default_factory=MeasuredMarks)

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
            sac = self.measured.measure(finding, self.arteries) if measure else self.measured.known(finding.marked)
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


def _same_sac(finding: Finding, other: Finding) -> bool:
    return other.sac is not None and (finding.sac is other.sac or mostly_inside(finding.outline, other.sac.voxels))
