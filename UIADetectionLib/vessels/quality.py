"""What a reader should know about a scan before trusting an empty list."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..volume import Array, Modality, Volume
from .arteries import Arteries

COARSE_MM = 1.05
LATTICE_MM = 1.6
MARGIN_MM = 14.0
METAL_HU = 2900.0
VOID_MM3 = (100.0, 15_000.0)
FLATTEST_VOID = 3.0
"""Longest over shortest extent. A thick patch of skull is a plate."""


def scan_warnings(volume: Volume, arteries: Arteries, modality: Modality | None) -> tuple[str, ...]:
    """Sentences on coarse voxels, metal and signal voids. `modality` is None for a supplied mask."""
    warnings = []
    coarsest = volume.grid.spacing.max()
    if coarsest > COARSE_MM:
        warnings.append(
            f"The voxels are up to {coarsest:.1f} mm across, too coarse for aneurysms under about "
            f"{3 * coarsest:.0f} mm, which may be missed or mismeasured."
        )
    if modality in ("cta", "mra"):
        cause = "Metal" if modality == "cta" else "A signal void, perhaps from a clip or coils,"
        if len(places := _hidden_places(volume, arteries, modality)):
            where = " and ".join("({:.0f}, {:.0f}, {:.0f})".format(*place) for place in places[:3])
            warnings.append(f"{cause} lies against an artery near LPS {where} mm and may hide it or an aneurysm.")
    return tuple(warnings)


def _hidden_places(volume: Volume, arteries: Arteries, modality: Modality) -> Array:
    grid = volume.grid
    box = arteries.mask.bounds(np.ceil(MARGIN_MM / grid.spacing))
    step = np.maximum(np.round(LATTICE_MM / grid.spacing), 1).astype(int)
    start = np.array([part.start for part in box])
    values = volume.voxels[box][:: step[0], :: step[1], :: step[2]].astype(np.float32)
    vessel = np.zeros(values.shape, bool)
    vessel[tuple(((arteries.mask.index - start) // step).T)] = True
    near = _widened(vessel, 2)
    if modality == "cta":
        found = _metal(values, _widened(near, 2))
    else:
        found = _voids(values, near, step.prod() * grid.voxel_volume)
    return grid.to_lps(np.reshape(found, (-1, 3)) * step + start)


def _widened(mask: Array, cells: int) -> Array:
    return np.asarray(ndimage.maximum_filter(mask, 2 * cells + 1))


def _metal(values: Array, near: Array) -> list[Array]:
    pieces, count = ndimage.label(values > METAL_HU)
    if not np.nanmedian(values[near]) < METAL_HU / 4 or not count:  # Not in Hounsfield units, or no metal.
        return []
    touching = np.intersect1d(pieces[near], np.flatnonzero(np.bincount(pieces.ravel()) > 1))
    return [np.argwhere(pieces == number).mean(axis=0) for number in touching if number]


def _voids(values: Array, near: Array, cell_mm3: float) -> list[Array]:
    """Round dark places with brain on nearly every side: sinuses and bone run on, or lie between other tissues."""
    darkest = np.nanquantile(values[::2, ::2, ::2], 0.002)
    signal = np.nanmedian(values[near]) - darkest
    dark = values < darkest + 0.3 * signal
    cores, _ = ndimage.label(ndimage.minimum_filter(dark, 2))
    boxes, found = ndimage.find_objects(cores), []
    for number in np.unique(cores[_widened(near, 1) & (cores > 0)]):
        extents = [part.stop - part.start + 1 for part in boxes[number - 1]]
        if max(extents) > FLATTEST_VOID * min(extents):
            continue
        box = tuple(slice(part.start - 4, part.stop + 4) for part in boxes[number - 1])
        if any(
            part.start < 0 or part.stop > min(size, part.start + 30) for part, size in zip(box, dark.shape, strict=True)
        ):
            continue
        void = _widened(cores[box] == number, 1)
        size = (void & dark[box]).sum() * cell_mm3
        shell = values[box][_widened(void, 2) & ~_widened(void, 1)]
        if VOID_MM3[0] < size < VOID_MM3[1] and shell.size and (shell > darkest + 0.6 * signal).mean() > 0.8:
            found.append(np.argwhere(void).mean(axis=0) + [part.start for part in box])
    return found
