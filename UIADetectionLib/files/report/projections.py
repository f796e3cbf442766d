"""Projections of the arteries alone, so with no scalp and no face, made from the vessel voxels only."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from ...analysis import Analysis
from ...findings import Finding
from ...volume import Array, Volume
from ..terminology import COLOURS
from .drawing import GREY, VIEWS, Colour, draw_scale, grey_image, label_sides, side_by_side, window, write

AXES = {"Axial": (1, 2), "Coronal": (0, 2), "Sagittal": (0, 1)}
"""The array axes of each view's rows and columns."""
SIDE, MARGIN, TEXT = 520, 30, 20


def projections(
    analysis: Analysis,
    volume: Volume | None = None,
    findings: Sequence[Finding] | None = None,
    colours: Mapping[str, Colour] | None = None,
) -> Image.Image:
    """Axial, coronal and sagittal views along the scan's axes, at one scale, with sides named and findings ringed.

    They are shaded by the depth of blood along each ray and, with the scan's `volume`, by its maximum intensity.
    `findings` defaults to the analysis's own, and `colours`, by id, to those of their tiers.
    """
    findings = analysis.candidates() if findings is None else findings
    colours = colours or {finding.id: COLOURS[finding.tier] for finding in findings}
    band, grid = analysis.arteries.band, analysis.grid
    centres = grid.to_index(np.reshape([finding.position for finding in findings], (-1, 3)))
    corners = np.vstack([centres, _extremes(analysis)])
    box = grid.box(corners.min(axis=0), corners.max(axis=0))
    start, shape = np.array([part.start for part in box]), np.array(grid.cropped(box).shape)
    scale = (SIDE - 2 * MARGIN) / (shape * grid.spacing).max()
    pixels = np.maximum(np.rint(shape * grid.spacing * scale), 1).astype(int)
    height = int(pixels[:2].max()) + 2 * MARGIN

    fill = analysis.arteries.fill / np.float32(255)
    brightness = None
    if volume and analysis.modality:
        black, white = window(analysis, volume)
        intensities = volume.voxels.ravel()[band.flat].astype(np.float32)
        brightness = np.minimum(2 * fill, 1) * np.clip((intensities - black) / (white - black), 0, 1)

    panels = []
    for name, (rows, columns) in AXES.items():
        flat = (band.index[:, rows] - start[rows]) * shape[columns] + band.index[:, columns] - start[columns]
        plane = _projected(flat, shape[rows] * shape[columns], fill, brightness)
        image = grey_image(plane.reshape(shape[rows], -1), 0, 1, (int(pixels[columns]), int(pixels[rows])))
        places = (centres - start + 0.5) / shape * pixels
        if rows == 0:  # Slices count upwards, and a picture's rows downwards.
            image, places[:, 0] = ImageOps.flip(image), pixels[0] - places[:, 0]
        panel = Image.new("RGB", (image.width + 2 * MARGIN, height))
        corner = (MARGIN, (height - image.height) // 2)
        panel.paste(image, corner)
        for finding, (x, y) in zip(findings, places[:, [columns, rows]] + corner, strict=True):
            radius = max(9, (np.linalg.norm(np.ptp(finding.outline.points, axis=0)) * 0.35 + 1.5) * scale)
            _ring(panel, x, y, radius, finding.id, colours[finding.id])
        label_sides(panel, VIEWS[name], TEXT)
        write(panel, (5, 4), name, "lt", TEXT - 4, GREY)
        panels.append(panel)
    draw_scale(panels[-1], scale, 10, TEXT - 4)
    return side_by_side(panels)


def _projected(pixel: Array, size: int, fill: Array, brightness: Array | None) -> Array:
    depth = np.sqrt(np.bincount(pixel, fill, size))
    depth = np.minimum(depth / np.percentile(depth[depth > 0], 99), 1)
    if brightness is None:
        return np.asarray(depth)
    brightest = np.zeros(size, brightness.dtype)
    np.maximum.at(brightest, pixel, brightness)
    # Without the shading, a scan whose arteries are clipped would be a flat silhouette.
    return np.asarray(brightest * (0.55 + 0.55 * depth))


def _extremes(analysis: Analysis) -> list[list[int]]:
    index = analysis.arteries.band.index
    return [[along.min() for along in index.T], [along.max() for along in index.T]]


def _ring(panel: Image.Image, x: float, y: float, radius: float, text: str, colour: Colour) -> None:
    ImageDraw.Draw(panel).ellipse([x - radius, y - radius, x + radius, y + radius], outline=colour, width=2)
    outwards = 1 if panel.width / 2 < x < panel.width - radius - 2 * TEXT or x < radius + 2 * TEXT else -1
    write(panel, (x + outwards * radius * 0.85, y - radius * 0.7), text, "lb" if outwards > 0 else "rb", TEXT, colour)
