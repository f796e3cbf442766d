"""The volume in view, its case, and the one run in the background. The panel and the console share one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..cohort.job import STAGES
from ..errors import InputError
from ..parameters import Parameters, Sensitivity
from ..review.case import Case
from . import layouts, views
from .cases import Cases
from .child import Child, StartProcess
from .detection import Detection, log_details
from .display import Display
from .nodes import Node, Observers, Scene, in_scene
from .record import Record
from .scene_case import SceneCase
from .segments import segment_voxels
from .volumes import is_warped, unwarped


@dataclass(frozen=True)
class Host:
    """What the application lends."""

    start_process: StartProcess
    later: Callable[[Callable[[], None]], None]
    """Calls back from the event loop."""
    ensure_packages: Callable[[], None]
    """Raises InputError, with instructions, if they are missing."""
    prefer_folder: Callable[[str], bool]
    """Asks the reader which of two reviews to go on with."""


@dataclass(frozen=True)
class Run:
    child: Child
    nodes: tuple[Node, ...]
    """The volumes it works on, the first being the one whose result it is."""
    stages: Sequence[str]


class Workspace:
    def __init__(self, scene: Scene, host: Host) -> None:
        self.scene, self.host = scene, host
        self.on_change: list[Callable[[], None]] = []
        self.before_action: list[Callable[[], None]] = []
        """For text that is still being typed."""
        self.cases = Cases(scene, self.changed, self.attempt_later, host.prefer_folder)
        self.display = Display(scene, self.attempt_later)
        self.volume_node: Node | None = None
        self.run: Run | None = None
        self.problem: str | None = None
        """Why the reader's last action was refused."""
        self.failures: dict[Node, str] = {}
        """For each volume, why its last detection gave no result."""
        self.unavailable: str | None = None
        """Why the volume in view shows no case, though it has one."""
        self._watching, self._watching_case = Observers(), Observers()
        self._watching.add(scene, scene.StartCloseEvent, self._forget)
        self._watching.add(scene, scene.NodeRemovedEvent, self._check_nodes)
        self._watching.add(scene, scene.EndImportEvent, lambda: self.attempt_later(self._after_import))

    @property
    def current(self) -> SceneCase | None:
        return self.display.current

    @property
    def case(self) -> Case | None:
        return self.current.case if self.current else None

    def show(self, node: Node | None) -> None:
        """Bring a volume into view, with its case if it has one, and no other case's overlays."""
        self.volume_node, self.unavailable = node, None
        self._watching_case.clear()
        self.display.clear()
        try:
            if node:
                self._show(node)
        except InputError as error:
            self.unavailable = str(error)
        finally:
            self.changed()

    def detect(self, node: Node, parameters: Parameters, vessels: tuple[Node, str] | None = None) -> None:
        """Start a detection, optionally inside a segmentation node's segment. `wait` blocks until it is shown."""
        if is_warped(node):
            self.show(node := unwarped(node))
        volume = self.cases.volumes.of(node)
        if node.IsA("vtkMRMLLabelMapVolumeNode"):
            parameters = parameters.changed(vessel_mask=True)
        detection = Detection(volume, parameters, vessels and segment_voxels(*vessels, volume.grid))

        def end(folder: Path, failure: str | None) -> None:
            # Until the result is attached, so that no fault on the way leaves the scan looking merely unanalysed.
            self.failures[node] = failure or "Its result could not be loaded."
            if failure:
                log_details(folder)
                return
            attached = self.cases.attach(node, detection.analysis(folder))
            del self.failures[node]
            if node is self.volume_node:
                self.show(node)
            attached.rewrite_folder(volume)

        self.start((node,), STAGES, detection.prepare, end)

    def start(
        self,
        nodes: tuple[Node, ...],
        stages: Sequence[str],
        prepare: Callable[[Path], list[str]],
        end: Callable[[Path, str | None], None],
    ) -> None:
        """Run the `uiadetect` command that `prepare` gives for a temporary folder."""
        if self.run:
            raise InputError("Another scan is being analysed; wait for it or cancel it.")
        self.host.ensure_packages()
        child = Child()

        def finish(failure: str | None) -> None:
            self.run = None
            self.attempt(lambda: end(child.folder, failure))

        try:
            arguments = prepare(child.folder)
            self.run = Run(child, nodes, stages)
            child.start(self.host.start_process, arguments, self._notify, finish)
        except BaseException:
            self.run = None
            child.cancel()
            raise
        self._notify()

    def wait(self) -> Case | None:
        """Block until the run has ended, and give the case in view. InputError if it failed."""
        if self.run:
            self.run.child.wait()
        if failure := self.failures.get(self.volume_node) or self.problem or self.unavailable:
            raise InputError(failure)
        return self.case

    def cancel(self) -> None:
        run, self.run = self.run, None
        if run:
            run.child.cancel()
            self._notify()

    def tune(self, sensitivity: Sensitivity, dragging: bool = False) -> None:
        """`Case.tune`, with the scene following a drag. A long list is then measured between the reader's actions."""
        assert self.current
        self.current.case.tune(sensitivity, dragging=True)
        self.display.redraw(dragging=True)
        self.current.is_measuring = not dragging
        if not dragging:
            self.current.save()
            self._measure(self.current)

    def attempt(self, action: Callable[[], object]) -> None:
        """Do what the reader asked. A refusal or a fault becomes `problem`, since Slicer swallows exceptions."""
        self.problem = None
        try:
            for finish in self.before_action:
                finish()
            action()
        except InputError as error:
            self.problem = str(error)
        except OSError as error:
            self.problem = f"A file could not be read or written: {error.strerror}."
        except Exception as error:
            self.problem = f"UIADetection met an unexpected {type(error).__name__}; Slicer's error log has the details."
            raise
        finally:
            if self.problem:
                self.display.redraw()  # A refused drag or edit goes back to where it was.
            self._notify()

    def attempt_later(self, action: Callable[[], object]) -> None:
        """For what a MRML event sets off, which must not change the nodes that are still sending it."""
        self.host.later(lambda: self.attempt(action))

    def changed(self) -> None:
        self.display.redraw()
        self._notify()
        if self.current and self.volume_node:
            self.current.report_sign_off(self.cases.volumes.of(self.volume_node))

    def _measure(self, current: SceneCase) -> None:
        if current is not self.current or not current.is_measuring:
            return
        current.measure_some()
        if current.is_measuring:
            self.display.redraw(dragging=True)
            self.attempt_later(lambda: self._measure(current))
        elif not self.display.selected and current.case.findings:
            self.display.select(current.case.findings[0].id)

    def _show(self, node: Node) -> None:
        views.show_volume(self.scene, node, tuple(layouts.ORTHOGONAL))
        for event in (node.TransformModifiedEvent, node.ImageDataModifiedEvent):
            self._watching_case.add(node, event, lambda: self.attempt_later(self._check_volume))
        if not self.cases.record_of(node):
            return
        self.host.ensure_packages()
        if current := self.cases.of(node):
            self.attempt(current.take_edits)
            self.display.show(node, self.cases.volumes.of(node), current)
            self._measure(current)

    def _notify(self) -> None:
        for observer in self.on_change:
            observer()

    def _restore_analyses(self) -> None:
        """The analysis comes back if only it was deleted, since a saved scene is no use without it."""
        for opened in self.cases.opened():
            if not opened.record.has_analysis:
                opened.store()

    def _forget(self) -> None:
        self.cancel()
        self.problem, self.failures = None, {}
        self.cases.close()
        self.show(None)

    def _check_nodes(self) -> None:
        if self.scene.IsClosing():
            return
        if not all(opened.record.has_analysis for opened in self.cases.opened()):
            self.host.later(self._restore_analyses)
        if self.volume_node and not in_scene(self.volume_node):
            self.cases.volumes.clear()
            self.show(None)
        elif self.current and not in_scene(self.current.record.node):
            self.show(self.volume_node)
        elif self.display.earlier and not in_scene(self.display.earlier[0]):
            self.display.earlier = None
            self.attempt_later(lambda: self.display.arrange(layouts.REVIEW))
        if self.run and not all(map(in_scene, self.run.nodes)):
            self.cancel()

    def _check_volume(self) -> None:
        if self.volume_node and (self.current or self.unavailable):
            shown = self.current and self.current.record.fingerprint
            if is_warped(self.volume_node) or shown != self.cases.volumes.of(self.volume_node).fingerprint:
                self.show(self.volume_node)

    def _after_import(self) -> None:
        """An imported scene brings its own overlays and background, which must not mix with the case in view."""
        analysed = (record.volume_node for record in Record.all_in(self.scene))
        self.show(next(filter(None, [*views.volumes_in_view(self.scene), *analysed]), self.volume_node))
