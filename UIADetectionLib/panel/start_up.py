"""What is registered when Slicer starts. It imports nothing heavy, since most sessions never open this module."""

from __future__ import annotations

from typing import Any

import qt
import slicer

from ..resources import resource
from ..scene.layouts import register_layouts

PHANTOM = "UIAPhantom"


def icon() -> Any:
    """Slicer looks only beside the module's script, which in a checkout is not where the resources are."""
    return qt.QIcon(str(resource("Icons/UIADetection.png")))


def register() -> None:
    import SampleData

    register_layouts(slicer.mrmlScene)
    SampleData.SampleDataLogic.registerCustomSampleDataSource(
        category="UIADetection",
        sampleName=PHANTOM,
        uris="",
        nodeNames=PHANTOM,
        thumbnailFileName=str(resource("Icons/UIADetectionPhantom.png")),
        customDownloader=lambda source: load_phantom(),
    )


def load_phantom() -> Any:
    """A synthetic TOF head with known aneurysms, computed and not downloaded."""
    from ..scene import layouts, views
    from ..scene.volumes import add_volume
    from ..simulation.phantom import head_phantom

    volume = head_phantom().volume
    node = add_volume(slicer.mrmlScene, volume, PHANTOM)
    views.show_volume(slicer.mrmlScene, node, tuple(layouts.ORTHOGONAL))
    slicer.app.applicationLogic().FitSliceToAll()
    return node
