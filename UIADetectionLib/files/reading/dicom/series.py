"""Sorts a study's slices into the stacks that could each be a volume."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pydicom

from ....errors import InputError
from ....volume import Modality
from .frames import Frame, text

MODALITIES: dict[str, Modality] = {"MR": "mra", "CT": "cta", "XA": "dsa"}
FEWEST_SLICES = 8
# An overview that is not marked as a projection gives itself away by being this many times thicker than the slices.
OVERVIEW_THICKNESS = 5


@dataclass(frozen=True, eq=False)
class Series:
    frames: list[Frame]
    number: str
    """The series number, followed by .1, .2 where several stacks share it."""

    @property
    def header(self) -> pydicom.Dataset:
        return self.frames[0].header

    def __str__(self) -> str:
        description = "".join(filter(str.isprintable, text(self.header, "SeriesDescription")))
        details = (text(self.header, "Modality"), description, f"{len(self.frames)} slices")
        return f"{self.number} ({', '.join(filter(None, details))})"


def group_into_series(frames: list[Frame]) -> list[Series]:
    sources = [frame for frame in frames if not frame.is_projection]
    if not sources:
        raise InputError("The DICOM images are all projections, localisers or screen captures, not source slices.")
    stacks = [
        stack
        for series in _split(sources, lambda frame: (text(frame.header, "SeriesInstanceUID"), frame.shape))
        for parallel in _by_orientation(_without_extras(series))
        for stack in _by_repeat(parallel)
        if len(stack) >= FEWEST_SLICES
    ]
    if not stacks:
        raise InputError(
            f"The DICOM images are 2D, with no stack of {FEWEST_SLICES} or more parallel slices; "
            "give the folder that holds the whole 3D series."
        )
    numbered = defaultdict(list)
    for stack in stacks:
        numbered[text(stack[0].header, "SeriesNumber") or "0"].append(stack)
    return [
        Series(stack, number if len(sharing) == 1 else f"{number}.{part}")
        for number, sharing in numbered.items()
        for part, stack in enumerate(sharing, 1)
    ]


def _split(frames: Iterable[Frame], key: Callable[[Frame], Hashable]) -> list[list[Frame]]:
    groups = defaultdict(list)
    for frame in frames:
        groups[key(frame)].append(frame)
    return list(groups.values())


def _place(frame: Frame) -> Hashable:
    return id(frame) if frame.position is None else tuple(frame.position.round(2))


def _without_extras(frames: list[Frame]) -> list[Frame]:
    """Drops second copies of a file, and overviews."""
    copies = _split(frames, lambda frame: (text(frame.header, "SOPInstanceUID"), frame.index, _place(frame)))
    thickest = OVERVIEW_THICKNESS * np.median([frame.thickness for frame in frames]) or np.inf
    return [same[0] for same in copies if not same[0].thickness > thickest]


def _by_orientation(frames: list[Frame]) -> list[list[Frame]]:
    groups: list[list[Frame]] = []
    for frame in frames:
        if group := next((group for group in groups if _parallel(frame, group[0])), None):
            group.append(frame)
        else:
            groups.append([frame])
    return groups


def _parallel(first: Frame, second: Frame) -> bool:
    if first.orientation is None or second.orientation is None:
        return first.orientation is second.orientation
    return bool(np.abs(first.orientation - second.orientation).max() < 1e-3)


def _by_repeat(frames: list[Frame]) -> list[list[Frame]]:
    """Splits only a series that covers its positions again. A change of exposure or slab along it is no reason."""
    places = len(set(map(_place, frames)))
    if places > 0.6 * len(frames) or places == 1:
        return [frames]
    stacks = _split(frames, lambda frame: (frame.image_type, frame.repeat[:2]))
    if len(stacks) == 1:
        stacks = _split(frames, lambda frame: frame.repeat)
    return stacks if max(map(len, stacks)) >= FEWEST_SLICES else [frames]
