"""Pairs the findings of two scans and says what became of each."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..errors import InputError
from ..findings import Finding, Sac
from ..sacs.definitions import GROWTH_MM
from ..sacs.isolation import isolate_sac
from ..vessels.arteries import Arteries
from ..vessels.segment import include_around
from ..volume import Array, Grid
from ..voxel_set import VoxelSet
from .growth import advance
from .registration import SURE_MATCH, Registration, covers, moved, register
from .visit import Visit, check_headers, days_between

Verdict = Literal["new", "grown", "stable", "smaller", "not seen", "not covered"]

LEAST_ERROR_MM = 0.4
ERROR_IN_VOXELS = 0.6
SAME_SAC_SHARE = 0.25
COVERED_SHARE = 0.98


@dataclass(frozen=True, eq=False)
class Spot:
    """One scan's side of a pair."""

    position: Array
    """In this scan's own LPS."""
    finding: Finding | None = None
    """None where this scan had no mark here."""
    sac: Sac | None = None
    """The finding's, or else the one traced from the other scan."""

    @property
    def outline(self) -> VoxelSet | None:
        return self.sac.voxels if self.sac else self.finding.marked if self.finding else None


@dataclass(frozen=True, eq=False)
class Pair:
    earlier: Spot
    later: Spot
    verdict: Verdict
    growth_mm: float | None
    """The largest change in any direction; negative for a sac that shrank. None where one scan does not reach."""


@dataclass(frozen=True, eq=False)
class Comparison:
    pairs: tuple[Pair, ...]
    registration: Registration
    error_mm: float
    """How much of a change repeating the scan can give by itself."""
    interval_days: int | None
    warnings: tuple[str, ...]


def compare(earlier: Visit, later: Visit) -> Comparison:
    """InputError for different patients, dates in the wrong order, and scans that cannot be aligned."""
    warnings = [*check_headers(earlier.identity, later.identity)]
    if earlier.modality != later.modality:
        first, second = (each.modality.upper() if each.modality else "a vessel mask" for each in (earlier, later))
        warnings.append(f"The earlier scan is {first} and the later {second}: sizes can differ by that alone.")
    warnings += [f"Earlier scan: {each}" for each in earlier.warnings]
    warnings += [f"Later scan: {each}" for each in later.warnings]

    sacs = [each.outline for each in earlier.findings], [each.outline for each in later.findings]
    registration = register(earlier.arteries.mask, later.arteries.mask, sacs)
    if registration.match < SURE_MATCH:
        warnings.append(f"Only {registration.match:.0%} of the arteries match after alignment; check it by eye.")
    forward, back = registration.matrix, np.linalg.inv(registration.matrix)
    coarsest = max(each.arteries.grid.spacing.max() for each in (earlier, later))
    error = round(max(LEAST_ERROR_MM, ERROR_IN_VOXELS * float(coarsest)), 2)
    pairs = []
    for before, after in _matched(earlier.findings, later.findings, forward):
        old, old_arteries = _spot(earlier, before, after, back)
        new, new_arteries = _spot(later, after, before, forward)
        if _covered(old, later.field_of_view, forward) and _covered(new, earlier.field_of_view, back):
            larger = advance(new.outline, new_arteries, old_arteries, back) if new.outline else 0.0
            smaller = advance(old.outline, old_arteries, new_arteries, forward) if old.outline else 0.0
            pairs.append(_judged(old, new, larger, smaller, error))
        else:
            pairs.append(Pair(old, new, "not covered", None))
    return Comparison(tuple(pairs), registration, error, days_between(earlier.identity, later.identity), (*warnings,))


def _judged(old: Spot, new: Spot, larger: float, smaller: float, error: float) -> Pair:
    # A true millimetre reads as less than that half of the time, so it is asked for only to within the error.
    least = max(GROWTH_MM - LEAST_ERROR_MM, error)
    if larger >= least:
        return Pair(old, new, "grown" if old.outline else "new", round(larger, 2))
    if smaller >= least:
        return Pair(old, new, "smaller" if new.outline else "not seen", -round(smaller, 2))
    return Pair(old, new, "stable", round(larger if larger >= smaller else -smaller, 2))


def _shared(first: VoxelSet, second: VoxelSet, to_second: Array) -> float:
    """The share of the smaller region that lies in the larger."""
    if first.volume_mm3 > second.volume_mm3:
        return _shared(second, first, np.linalg.inv(to_second))
    return float(second.holds(moved(first.points, to_second)).mean())


def _matched(
    earlier: tuple[Finding, ...], later: tuple[Finding, ...], forward: Array
) -> list[tuple[Finding | None, Finding | None]]:
    """Every finding once: the later scan's in their order, then those of the earlier alone."""
    shares = [(_shared(old.outline, new.outline, forward), old, new) for old in earlier for new in later]
    partners: dict[Finding, Finding] = {}
    for share, old, new in sorted(shares, key=lambda each: -each[0]):
        if share >= SAME_SAC_SHARE and new not in partners and old not in partners.values():
            partners[new] = old
    gone = [(old, None) for old in earlier if old not in partners.values()]
    return [*((partners.get(new), new) for new in later), *gone]


def _spot(visit: Visit, own: Finding | None, other: Finding | None, from_other: Array) -> tuple[Spot, Arteries]:
    """This scan's side of a pair, and its arteries with any sac that their mask had lost."""
    arteries = visit.arteries
    if own is not None:
        if arteries.mask.holds(own.outline.points).mean() < 0.8:
            arteries = arteries.including(own.outline)
        return Spot(own.position, own, own.sac), arteries
    assert other is not None
    spot = Spot(moved(other.position, from_other))
    if visit.volume is not None:
        arteries = include_around(visit.volume, arteries, spot.position)
    points = moved(other.outline.points, from_other)
    points = points[arteries.mask.holds(points)]
    if len(points):
        # The blood nearest the middle of the other scan's sac is the tip of a bud, if there is one.
        with suppress(InputError):
            sac = isolate_sac(arteries, points[np.linalg.norm(points - spot.position, axis=1).argmin()])
            if _shared(other.outline, sac.voxels, from_other) >= SAME_SAC_SHARE:
                spot = replace(spot, position=sac.centre, sac=sac)
    return spot, arteries


def _covered(spot: Spot, other: Grid, to_other: Array) -> bool:
    points = spot.outline.points if spot.outline else spot.position[None]
    return bool(covers(other, moved(points, to_other)).mean() >= COVERED_SHARE)
