"""The free-response curve as a picture."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

# Drawn at twice the size and shrunk, since Pillow's lines have no smoothing.
_SIZE = (1600, 1200)
_LEFT, _TOP, _RIGHT, _BOTTOM = 170, 60, 1530, 1040
_COLOURS = ("#0072b2", "#d55e00")
_TICK_STEPS = (0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)


def froc_plot(summaries: list[dict[str, Any]]) -> Image.Image:
    """Sensitivity against false marks a case, for one or two summaries. A dot is the point with every mark kept."""
    image = Image.new("RGB", _SIZE, "white")
    draw = ImageDraw.Draw(image)
    font = ImageFont.load_default(32)
    widest = max(0.25, *(summary["false_marks_per_case"]["value"] for summary in summaries))
    step = next((step for step in _TICK_STEPS if widest / step <= 8), widest / 8)
    ticks = np.arange(np.ceil(widest / step) + 1) * step

    def at(false_marks: float, sensitivity: float) -> tuple[float, float]:
        return _LEFT + (_RIGHT - _LEFT) * false_marks / ticks[-1], _BOTTOM + (_TOP - _BOTTOM) * sensitivity

    for tick in ticks:
        draw.line([at(tick, 0), at(tick, 1)], "#dddddd", 2)
        draw.text((at(tick, 0)[0], _BOTTOM + 18), f"{tick:g}", "black", font, "ma")
    for level in np.linspace(0, 1, 6):
        draw.line([at(0, level), at(ticks[-1], level)], "#dddddd", 2)
        draw.text((_LEFT - 18, at(0, level)[1]), f"{level:.0%}", "black", font, "rm")
    draw.text(((_LEFT + _RIGHT) / 2, _BOTTOM + 80), "False marks a case", "black", font, "ma")
    title = Image.new("RGB", (_BOTTOM - _TOP, 50), "white")
    ImageDraw.Draw(title).text((title.width / 2, 25), "Sensitivity", "black", font, "mm")
    image.paste(title.rotate(90, expand=True), (10, _TOP))

    for row, (summary, colour) in enumerate(zip(summaries, _COLOURS, strict=False)):
        corners = [at(0, 0)]
        for point in zip(summary["froc"]["false_marks_per_case"], summary["froc"]["sensitivity"], strict=True):
            corners += [(at(*point)[0], corners[-1][1]), at(*point)]
        draw.line(corners, colour, 11 - 6 * row, "curve")  # The first shows from under the second.
        draw.circle(corners[-1], 16 - 6 * row, colour)
        name = summary["results"] if len(summary["results"]) <= 40 else "..." + summary["results"][-37:]
        legend = f"{name}: {summary['counts']['lesions']} lesions, {summary['counts']['cases']} cases"
        draw.text((_RIGHT - 20, _BOTTOM - 50 * (len(summaries) - row)), legend, colour, font, "rm")
    return image.reduce(2)
