"""Keeping a finding's id by where it is, while its cluster grows, shrinks, vanishes and returns."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..findings import Finding
from ..voxel_set import VoxelSet
from .record import Place

# Wide enough to catch what remains of a shrinking cluster, and narrow enough to leave a neighbouring sac alone.
REACH_MM = (1.0, 3.0)


def new_place(marked: VoxelSet, places: Sequence[Place]) -> Place:
    """A place with the next unused id."""
    anchor = marked.points[np.linalg.norm(marked.points - marked.centre, axis=1).argmin()]
    radius = np.cbrt(marked.volume_mm3 * 3 / (4 * np.pi))
    return Place(f"A{len(places) + 1}", anchor, float(np.clip(radius, *REACH_MM)))


def named(
    findings: Sequence[Finding], places: tuple[Place, ...], taken: Collection[str]
) -> tuple[list[Finding], tuple[Place, ...]]:
    """The findings under the ids of their places, and the places with any new ones added. `taken` ids are not given."""
    free = [place for place in places if place.id not in taken]
    ids: dict[int, str] = {}
    given = set()
    for *_, age, _, row in sorted(_claims(findings, free)):
        if row not in ids and age not in given:
            ids[row] = free[age].id
            given.add(age)
    for row, finding in enumerate(findings):
        if row not in ids:
            places += (new_place(finding.marked, places),)
            ids[row] = places[-1].id
    return [replace(finding, id=ids[row]) for row, finding in enumerate(findings)], places


def _claims(findings: Sequence[Finding], places: Sequence[Place]) -> list[tuple[bool, int, float, int]]:
    """Each place that a finding reaches, in a form that sorts by right: covering the anchor, then the older place.

    Older places choose first so that going back to a setting gives back its ids.
    """
    anchors = np.reshape([place.anchor for place in places], (-1, 3))
    claims = []
    for row, finding in enumerate(findings):
        points, voxel = finding.marked.points, finding.marked.grid.spacing.max()
        near = (anchors >= points.min(axis=0) - REACH_MM[1]) & (anchors <= points.max(axis=0) + REACH_MM[1])
        for age in np.flatnonzero(near.all(axis=1)).tolist():
            gap = float(np.linalg.norm(points - anchors[age], axis=1).min())
            if gap <= places[age].reach_mm:
                claims.append((bool(gap > voxel), age, gap, row))
    return claims
