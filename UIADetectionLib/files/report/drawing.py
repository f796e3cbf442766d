"""What the projections and the close-ups have in common."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...analysis import Analysis
from ...volume import Array, Volume

Colour = tuple[int, int, int]
WHITE, GREY = (255, 255, 255), (190, 190, 190)
GAP = 4

VIEWS = {"Axial": "APRL", "Coronal": "SIRL", "Sagittal": "SIAP"}
"""The patient's direction at the top, bottom, left and right of each view, by radiological convention."""


def window(analysis: Analysis, volume: Volume) -> tuple[float, float]:
    """The intensities shown as black and white, from the arteries and the tissue around them, whatever the units."""
    mask = analysis.arteries.mask
    index = mask.index[:: len(mask) // 5000 + 1]
    around = np.clip(index + np.rint(6 / mask.grid.spacing).astype(int), 0, np.array(mask.grid.shape) - 1)
    blood, tissue = np.percentile(volume.voxels[tuple(index.T)], 97), np.median(volume.voxels[tuple(around.T)])
    contrast = float(blood - tissue) if blood > tissue else 1.0
    return float(tissue) - 0.2 * contrast, float(tissue) + 1.1 * contrast


def grey_image(values: Array, low: float, high: float, size: tuple[int, int]) -> Image.Image:
    grey = np.clip((values - low) * (255 / (high - low)), 0, 255).astype(np.uint8)
    return Image.fromarray(grey).resize(size, Image.Resampling.BICUBIC).convert("RGB")


def write(image: Image.Image, at: tuple[float, float], text: str, anchor: str, size: int, colour: Colour) -> None:
    ImageDraw.Draw(image).text(at, text, colour, _font(size), anchor, stroke_width=size // 8, stroke_fill="black")


def label_sides(image: Image.Image, letters: str, size: int) -> None:
    width, height = image.size
    places = ((width / 2, 3), (width / 2, height - 3), (3, height / 2), (width - 3, height / 2))
    for letter, at, anchor in zip(letters, places, ("mt", "mb", "lm", "rm"), strict=True):
        write(image, at, letter, anchor, size, WHITE)


def draw_scale(image: Image.Image, pixels_per_mm: float, length_mm: int, size: int) -> None:
    right, bottom = image.width - 8, image.height - 8
    ImageDraw.Draw(image).line([right - length_mm * pixels_per_mm, bottom, right, bottom], GREY, 2)
    write(image, (right, bottom - 4), f"{length_mm} mm", "rb", size, GREY)


def side_by_side(images: Sequence[Image.Image]) -> Image.Image:
    row = Image.new("RGB", (sum(image.width + GAP for image in images) - GAP, images[0].height), (70, 70, 70))
    left = 0
    for image in images:
        row.paste(image, (left, 0))
        left += image.width + GAP
    return row


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
