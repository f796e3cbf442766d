"""The Slicer module. The work is in UIADetectionLib, which is imported only once the module is used."""

import sys
from pathlib import Path
from typing import Any

import slicer
from slicer.ScriptedLoadableModule import (
    ScriptedLoadableModule,
    ScriptedLoadableModuleLogic,
    ScriptedLoadableModuleTest,
    ScriptedLoadableModuleWidget,
)

# The library lies beside this file once installed, and one folder up in a checkout.
_FOLDER = Path(__file__).resolve().parent
if not (_FOLDER / "UIADetectionLib").is_dir():
    sys.path.insert(0, str(_FOLDER.parent))

from UIADetectionLib import RESEARCH_NOTICE  # noqa: E402
from UIADetectionLib.panel import start_up  # noqa: E402


class UIADetection(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = "UIA Detection"
        parent.categories = ["Quantification"]
        parent.dependencies = ["Markups", "SampleData", "SegmentEditor", "Terminologies", "VolumeRendering"]
        parent.contributors = ["UIADetection contributors"]
        parent.helpText = (
            "Finds unruptured intracranial aneurysms in TOF-MRA, CTA and 3D DSA. Choose a volume, press Detect, give "
            f"each candidate a verdict and sign off. To try it, load {start_up.PHANTOM} from Sample Data."
        )
        parent.acknowledgementText = RESEARCH_NOTICE
        parent.icon = start_up.icon()
        slicer.app.connect("startupCompleted()", start_up.register)


class UIADetectionWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        from UIADetectionLib.panel.panel import Panel

        super().setup()
        start_up.register()  # A module that was dropped onto the window has missed the start-up.
        self.logic = UIADetectionLogic()
        self.panel = Panel(self.logic.workspace)
        self.layout.addWidget(self.panel.widget, 1)

    def enter(self) -> None:
        self.panel.enter()

    def exit(self) -> None:
        self.panel.exit()

    def cleanup(self) -> None:
        self.panel.close()


class UIADetectionLogic(ScriptedLoadableModuleLogic):
    """For the Python console. Changes to a returned `Case` show in the scene and the panel, and are saved with them."""

    def __init__(self) -> None:
        from UIADetectionLib.panel.application import shared_workspace

        super().__init__()
        self.workspace = shared_workspace()

    def detect(self, volume_node: Any, vessels: tuple[Any, str] | None = None, **parameters: Any) -> Any:
        """Analyse a volume, wait, and return its case. `vessels` is a segmentation node and one of its segment ids."""
        from UIADetectionLib.parameters import Parameters

        self.workspace.show(volume_node)
        self.workspace.detect(volume_node, Parameters().changed(**parameters), vessels)
        return self.workspace.wait()

    def open(self, folder: str | Path) -> Any:
        """The case in a results folder of `uiadetect detect`."""
        from UIADetectionLib.scene.folders import open_folder

        open_folder(self.workspace, Path(folder))
        return self.workspace.case

    def case(self, volume_node: Any) -> Any:
        """Show a volume, and return its case, or None if it has none."""
        self.workspace.show(volume_node)
        return self.workspace.case

    def exports(self) -> Any:
        """`report`, `table`, `dicom`, `labels` and `results_folder`, for the case in view."""
        from UIADetectionLib.panel.application import exports

        return exports(self.workspace)


class UIADetectionTest(ScriptedLoadableModuleTest):
    def setUp(self) -> None:
        slicer.mrmlScene.Clear()

    def test_phantom(self) -> None:
        from UIADetectionLib.simulation.phantom import head_phantom

        logic = UIADetectionLogic()
        case = logic.detect(start_up.load_phantom())
        assert logic.workspace.current
        segments = logic.workspace.current.findings_node.GetSegmentation().GetSegmentIDs()
        for aneurysm in head_phantom().aneurysms:
            found = [finding for finding in case.findings if finding.outline.holds(aneurysm.centre)]
            self.assertEqual(len(found), 1, f"The aneurysm of the {aneurysm.site} was not found once.")
            self.assertIn(found[0].id, segments)
        self.delayDisplay("The phantom's aneurysms were found.")
