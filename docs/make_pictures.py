"""Makes the icons, and the pictures of the tutorial from the phantom: python -m docs.make_pictures"""

from pathlib import Path

from PIL import Image, ImageDraw

from Testing.panel.reader import Reader
from Testing.slicer_adapter import desktop
from Testing.slicer_adapter.pictures import panel_picture, window_picture
from UIADetectionLib.parameters import Parameters

IMAGES = desktop.ROOT / "docs/images"
ICONS = desktop.ROOT / "Resources/Icons"


def save(picture: Image.Image, path: Path) -> None:
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3, dither=Image.Dither.NONE).save(path, optimize=True)


def draw_icon() -> None:
    """A sac on the bend of an artery, drawn large and reduced for smooth edges."""
    icon = Image.new("RGBA", (1024, 1024))
    pen = ImageDraw.Draw(icon)
    pen.rounded_rectangle((0, 0, 1023, 1023), 180, fill="#1c2430")
    pen.circle((640, 380), 200, "#ffd600")
    for along in (step / 200 for step in range(201)):
        pen.circle((150 + 724 * along, 600 + 700 * (along - 0.62) ** 2), 85, "#d8654f")
    icon.resize((128, 128), Image.Resampling.LANCZOS).save(ICONS / "UIADetection.png", optimize=True)


def take_pictures() -> None:
    application = desktop.start()
    reader = Reader(application)
    panel = reader.panel
    application.sample_data["UIAPhantom"].load()
    application.settle()
    panel.advanced.fields["method"].value = Parameters().detection.method
    reader.click(panel.scan.detect)
    while reader.workspace.run and not reader.status.startswith("Tracing"):
        application.settle()
    save(panel_picture(application).crop((0, 0, desktop.PANEL_SIZE[0], 165)), IMAGES / "detecting.png")
    reader.finish_run()

    first = reader.display.selected_id
    save(window_picture(application), IMAGES / "review.png")
    application.type("o")
    save(
        application.views["UIAMip"].picture().resize((200, 200), Image.Resampling.LANCZOS),
        ICONS / "UIADetectionPhantom.png",
    )
    application.type("o")

    panel.tuning.widget.collapsed = True
    reader.move_neck(0.8)
    save(window_picture(application), IMAGES / "neck.png")
    panel.measuring.widget.collapsed = True

    reader.click(reader.unfold(panel.diagnostics).plots)
    save(window_picture(application), IMAGES / "diagnostics.png")
    reader.click(panel.diagnostics.plots)
    panel.diagnostics.widget.collapsed = True

    reader.write_note("Wide neck; both branches leave beside it.")
    application.type("a" * len(reader.case.pending))
    reader.pick(first)
    reader.sign("A. Reader")
    reader.unfold(panel.exporting)
    save(panel_picture(application), IMAGES / "signed.png")


if __name__ == "__main__":
    draw_icon()
    take_pictures()
