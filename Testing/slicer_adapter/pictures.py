"""Pictures of the panel and the views."""

import tempfile
from pathlib import Path

from PIL import Image


def panel_picture(desktop):
    desktop.settle()
    with tempfile.TemporaryDirectory() as folder:
        desktop.window.grab().save(str(Path(folder) / "panel.png"))
        return Image.open(Path(folder) / "panel.png").convert("RGB")


def window_picture(desktop):
    panel, views = panel_picture(desktop), desktop.views.picture()
    whole = Image.new("RGB", (panel.width + views.width, views.height), panel.getpixel((0, 0)))
    whole.paste(panel, (0, 0))
    whole.paste(views, (panel.width, 0))
    return whole
