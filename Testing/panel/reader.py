"""A reader at the panel: what tests do with the mouse and the keys, and the phantom that they do it to."""

from dataclasses import replace
from functools import cache

import numpy as np
import slicer

from UIADetectionLib.files.analysis_file import analysis_from_bytes, analysis_to_bytes
from UIADetectionLib.files.results import Source, write_results
from UIADetectionLib.findings import Mark
from UIADetectionLib.parameters import Parameters
from UIADetectionLib.pipeline import analyse
from UIADetectionLib.scene.child import write_scan
from UIADetectionLib.scene.geometry import oriented_image, to_ras
from UIADetectionLib.scene.segments import segment_voxels
from UIADetectionLib.scene.volumes import add_volume
from UIADetectionLib.simulation.phantom import head_phantom

MORPHOMETRY = Parameters().changed(method="morphometry")
ON_AN_ARTERY = np.array([24.0, 6.0, -33.0])


@cache
def phantom():
    return head_phantom(0.6)


@cache
def scan(patient=0):
    """Each patient has the phantom's anatomy, and a fingerprint of their own."""
    volume = phantom().volume
    return replace(volume, voxels=volume.voxels + np.int16(patient))


def _mark(centre, radius, score):
    arteries = phantom().arteries
    return Mark(arteries.subset(np.linalg.norm(arteries.points - centre, axis=1) < radius), score, "network")


@cache
def _stored_analysis():
    """With marks of known size and score in the network's place, so that no retraining changes what a slider does.

    A1 to A3 are the phantom's aneurysms. A fourth mark, on an artery, is listed at the loosest V_min only.
    """
    marks = [_mark(each.centre, 1.5, 0.99 - row / 100) for row, each in enumerate(phantom().aneurysms)]
    analysis = replace(
        analyse(scan(), MORPHOMETRY),
        parameters=Parameters().changed(method="combined", v_min=18.8, network_v_min=5.0, min_confidence=0.5),
        network_marks=(*marks, _mark(ON_AN_ARTERY, 0.8, 0.3)),
    )
    analysis.candidates()
    return analysis_to_bytes(analysis)


def analysis_of(volume):
    return replace(analysis_from_bytes(_stored_analysis()), fingerprint=volume.fingerprint)


def results_folder(folder, patient=0):
    """As `uiadetect detect` leaves it, with the scan beside it."""
    folder.mkdir(parents=True)
    source = Source(write_scan(folder.with_suffix(".nrrd"), scan(patient)))
    write_results(folder, scan(patient), analysis_of(scan(patient)), {}, source=source, analysis_only=True)
    return folder


def numbers(case):
    """All that must survive: each finding's id, verdict, note, site, voxels and measurements."""
    return {
        each.id: (
            case.annotation(each.id).verdict_text,
            case.annotation(each.id).note,
            each.site,
            each.outline.flat.tolist(),
            each.sac and each.sac.measurements,
        )
        for each in case.findings
    }


class Reader:
    def __init__(self, desktop):
        self.desktop, self.scene = desktop, desktop.scene
        self.panel = desktop.open_module()
        self.workspace, self.display = self.panel.workspace, self.panel.workspace.display
        self.panel.advanced.fields["method"].value = "morphometry"

    @property
    def case(self):
        return self.workspace.case

    @property
    def status(self):
        return self.panel.header.status.text

    @property
    def problem(self):
        return self.panel.header.problem.text

    @property
    def rows(self):
        table = self.panel.candidates.table
        return [
            [table.item(row, column).text() for column in range(table.columnCount)] for row in range(table.rowCount)
        ]

    def load(self, volume, name="scan"):
        node = add_volume(self.scene, volume, name)
        self.choose(node)
        return node

    def load_analysed(self, patient=0, **changes):
        """Skips the child process."""
        node = add_volume(self.scene, scan(patient), f"patient {patient}")
        self.workspace.cases.attach(node, replace(analysis_of(scan(patient)), **changes))
        self.choose(node)
        self.panel.advanced.fields["method"].value = "morphometry"
        return node

    def choose(self, node):
        self.panel.scan.volume._activate(node)
        self.desktop.settle()

    def click(self, button):
        assert button.enabled and button.visible, button.text
        button.click()
        self.desktop.settle()
        self.finish_measuring()

    def finish_run(self):
        self.workspace.run.child.wait()
        self.desktop.settle()

    def detect(self):
        self.click(self.panel.scan.detect)
        self.finish_run()

    def unfold(self, section):
        section.widget.collapsed = False
        self.desktop.settle()
        return section

    def pick(self, id):
        self.panel.candidates.table.setCurrentCell([row[0] for row in self.rows].index(id), 1)

    def id_at(self, point):
        (id,) = (finding.id for finding in self.case.findings if finding.outline.holds(point))
        return id

    def drag_slider(self, name, *positions, release=True):
        slider = self.panel.tuning.main.sliders[name]
        slider.sliderDown = True
        for position in positions:
            slider.value = position
        slider.sliderDown = not release
        self.finish_measuring()

    def finish_measuring(self):
        while self.workspace.current and self.workspace.current.is_measuring:
            self.desktop.settle()

    def drag(self, view, *points):
        """With the real mouse handling of a slice view, through LPS points."""
        self.desktop.views[view].drag(*to_ras(points))
        self.desktop.settle()

    def add_missed(self, point):
        self.scene.GetSingletonNode("Red", "vtkMRMLSliceNode").JumpSliceByCentering(*to_ras(point))
        self.desktop.type("m")
        self.drag("Red", point)

    def move_neck(self, by_mm):
        self.click(self.unfold(self.panel.measuring).neck)
        neck = self.display.selected.sac.neck
        self.drag("UIASlab", *(neck.centre + share * by_mm * neck.normal for share in (0, 0.5, 1)))

    def write_note(self, text):
        note = self.panel.judging.note
        note.setFocus()
        note.insert(text)
        note.clearFocus()
        self.desktop.settle()

    def segment(self, id):
        return segment_voxels(self.workspace.current.findings_node, id, self.case.analysis.grid)

    def paint(self, id, voxels):
        """The call that Segment Editor's effects end in."""
        image = oriented_image(voxels.dense().view(np.uint8), voxels.grid, (0, 0, 0))
        slicer.vtkSlicerSegmentationsModuleLogic.SetBinaryLabelmapToSegment(
            image, self.scene.GetFirstNodeByName(f"{self.workspace.volume_node.GetName()} findings"), id
        )
        self.desktop.settle()

    def answer_dialog(self, path):
        def answer(*_):
            return str(path)

        names = ("getExistingDirectory", "getOpenFileName", "getSaveFileName")
        self.desktop.qt.QFileDialog = type("QFileDialog", (), dict.fromkeys(names, staticmethod(answer)))

    def open_results(self, folder):
        self.answer_dialog(folder)
        self.click(self.panel.scan.open)

    def save_scene(self, path):
        assert self.scene.WriteToMRB(str(path))
        return path

    def open_scene(self, path, close_first=True):
        if close_first:
            self.scene.Clear()
        assert self.scene.ReadFromMRB(str(path), False)
        self.desktop.settle()

    def sign(self, name="Dr Test"):
        self.panel.signing.reader.text = name
        self.click(self.panel.signing.sign)
