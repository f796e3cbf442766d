"""From a detector's findings and a review to a list with lasting ids. Each also returns the review with new places."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..findings import Finding
from .folding import folded
from .places import named
from .record import Review


def reviewed_list(found: Sequence[Finding], review: Review) -> tuple[list[Finding], Review]:
    """The frozen findings, and those found that are not among them: by tier, then by falling score."""
    frozen = [annotation.shown() for annotation in review.annotations.values()]
    fresh = [finding for finding, host in zip(found, folded(found, frozen), strict=True) if not host]
    fresh, places = named(fresh, review.places, review.annotations)
    findings = sorted(frozen + fresh, key=lambda each: (each.tier != "candidate", -each.score, int(each.id[1:])))
    return findings, replace(review, places=places)


def detected_list(found: Sequence[Finding], review: Review) -> tuple[list[Finding], Review]:
    """Those found, unchanged but for their ids. Of several on one frozen finding, the first takes its id."""
    hosts = folded(found, [annotation.finding for annotation in review.annotations.values()])
    ids = {hosts.index(id): id for id in hosts if id}
    fresh, places = named([each for row, each in enumerate(found) if row not in ids], review.places, review.annotations)
    findings = [replace(each, id=ids[row]) if row in ids else fresh.pop(0) for row, each in enumerate(found)]
    return findings, replace(review, places=places)
