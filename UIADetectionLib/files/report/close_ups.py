"""One finding on three source slices, and on a thin slab through its neck and dome."""

from __future__ import annotations

import numpy as np
from PIL import Image, ImageChops, ImageDraw
from scipy.ndimage import map_coordinates

from ...analysis import Analysis
from ...findings import Finding, NeckPlane
from ...volume import Array, Grid, Volume
from .drawing import GREY, VIEWS, Colour, draw_scale, grey_image, label_sides, side_by_side, window, write

DIRECTIONS = {"L": (1, 0, 0), "P": (0, 1, 0), "I": (0, 0, -1)}
SIDE, SAMPLES, SLAB_LAYERS, TEXT = 240, 72, 11, 13


def close_up(analysis: Analysis, volume: Volume | None, finding: Finding, colour: Colour) -> Image.Image:
    """True axial, coronal and sagittal planes with the outline drawn. Without the volume they show the artery mask."""
    centre = finding.position
    size = float(np.ptp(finding.outline.points, axis=0).max())
    width = max(24.0, 2.2 * size)
    box = analysis.grid.box_around(centre, width)
    grid = analysis.grid.cropped(box)
    if volume and analysis.modality:
        voxels, (black, white) = volume.voxels[box].astype(np.float32), window(analysis, volume)
    else:
        voxels, (black, white) = analysis.arteries.field(box), (0.0, 1.3)
    outline_box = finding.outline.bounds(1)
    outline, outline_grid = finding.outline.dense(outline_box), finding.outline.grid.cropped(outline_box)

    panels = []
    for name, letters in VIEWS.items():
        plane = _plane(centre, np.array(DIRECTIONS[letters[3]]), np.array(DIRECTIONS[letters[1]]), width)
        panel = grey_image(_sampled(voxels, grid, plane, black), black, white, (SIDE, SIDE))
        panel.paste(colour, mask=_rim(_sampled(outline.astype(np.float32), outline_grid, plane, 0)))
        label_sides(panel, letters, TEXT)
        write(panel, (4, 3), name, "lt", TEXT, GREY)
        panels.append(panel)

    if finding.sac and (neck := finding.sac.neck):
        right = _along_parent(analysis, neck, size)
        depths = np.linspace(-1, 1, SLAB_LAYERS)[:, None, None, None] * max(size / 2, 2.5)
        slab = _plane(centre, right, -neck.normal, width) + depths * np.cross(right, neck.normal)
        panel = grey_image(_sampled(voxels, grid, slab, black).max(axis=0), black, white, (SIDE, SIDE))
        x, y = SIDE / 2 + np.array([right, -neck.normal]) @ (neck.centre - centre) * SIDE / width
        half = (finding.sac.measurements.get("neck_max_mm") or size) / 2 * SIDE / width
        ImageDraw.Draw(panel).line([x - half, y, x + half, y], colour, 2)
        write(panel, (4, 3), "Slab MIP, dome up", "lt", TEXT, GREY)
        panels.append(panel)
    draw_scale(panels[-1], SIDE / width, 5, TEXT)
    return side_by_side(panels)


def _plane(centre: Array, right: Array, down: Array, width: float) -> Array:
    steps = ((np.arange(SAMPLES) + 0.5) / SAMPLES - 0.5) * width
    return np.asarray(centre + steps[:, None, None] * down + steps[:, None] * right)


def _sampled(voxels: Array, grid: Grid, points: Array, outside: float) -> Array:
    index = np.moveaxis(grid.to_index(points), -1, 0)
    return np.asarray(map_coordinates(voxels, index, order=1, mode="grid-constant", cval=outside))


def _rim(inside: Array) -> Image.Image:
    filled = Image.fromarray(inside).resize((SIDE, SIDE), Image.Resampling.BICUBIC)
    mask = Image.fromarray(np.asarray(filled) > 0.5)
    across, down = (ImageChops.logical_xor(mask, ImageChops.offset(mask, *shift)) for shift in ((1, 0), (0, 1)))
    return ImageChops.logical_or(across, down)


def _along_parent(analysis: Analysis, neck: NeckPlane, size: float) -> Array:
    """The direction in the neck plane in which the nearby centrelines run, so that the slab holds the parent artery."""
    in_plane = np.linalg.svd(neck.normal[None])[2][1:]
    offsets = analysis.tree.points - neck.centre
    near = offsets[np.linalg.norm(offsets, axis=1) < size + 4] @ in_plane.T
    return np.asarray(np.linalg.eigh(near.T @ near)[1][:, -1] @ in_plane)
