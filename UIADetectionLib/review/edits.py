"""Sacs made from a reader's click, neck plane or outline."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..findings import Finding, NeckPlane
from ..sacs.isolation import isolate_sac
from ..vessels.arteries import Arteries
from ..vessels.segment import include_around
from ..volume import Array, Grid, Volume
from ..voxel_set import VoxelSet

MARKER_RADIUS_MM = 1.0
DIM_SAC_SHARE = 0.8
"""A sac with less than this share of its voxels in the artery mask was too dim for the threshold."""


def clicked_finding(arteries: Arteries, point: Array, volume: Volume | None) -> Finding:
    """The sac at a point, still without id and site. Where none can be isolated, a small unmeasured marker."""
    try:
        sac = isolate_sac(include_around(volume, arteries, point) if volume else arteries, point)
    except InputError:
        return Finding("", _marker(arteries.grid, point), 1.0, "candidate", ("reader",))
    return Finding("", sac.voxels.on(arteries.grid), 1.0, "candidate", ("reader",), sac=sac)


def with_neck(arteries: Arteries, finding: Finding, neck: NeckPlane, drawn: VoxelSet | None) -> Finding:
    if drawn is not None:
        return replace(finding, sac=isolate_sac(arteries, drawn.centre, neck=neck, outline=drawn))
    for region in (finding.marked, finding.outline):
        if arteries.mask.holds(region.points).mean() < DIM_SAC_SHARE:
            arteries = arteries.including(region)
    return replace(finding, sac=isolate_sac(arteries, finding.position, marked=finding.marked, neck=neck))


def with_outline(arteries: Arteries, finding: Finding, outline: VoxelSet) -> Finding:
    if not len(outline):
        raise InputError(f"The outline of {finding.id} is empty; reject the finding instead of erasing it.")
    return replace(finding, sac=isolate_sac(arteries, outline.centre, outline=outline))


def _marker(grid: Grid, point: Array) -> VoxelSet:
    box = grid.box_around(point, MARKER_RADIUS_MM)
    around = VoxelSet.from_dense(np.ones(grid.cropped(box).shape, bool), grid, box)
    distance = np.linalg.norm(around.points - point, axis=1)
    return around.subset(distance <= max(MARKER_RADIUS_MM, distance.min()))
