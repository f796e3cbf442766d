"""Times the panel on one scan: python -m Testing.benchmark.panel_timings SCAN

The real panel code runs on real MRML with six views attached, through the test adapter. Drawing is not counted.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import vtk  # noqa: F401  Slicer has loaded it before any module; here the first mouse event would.

from Testing.panel.reader import Reader
from Testing.slicer_adapter import desktop
from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.parameters import Parameters


def panel_timings(scan: Path, method: str | None = None, clock=time.perf_counter) -> dict[str, float]:
    """Seconds for each thing that a reader waits for. The scan is already in Slicer when Detect is pressed."""

    def timed(action, *arguments):
        start = clock()
        action(*arguments)
        return clock() - start

    reader = Reader(desktop.start())
    reader.load(read_scan(scan).volume)
    reader.panel.advanced.fields["method"].value = method or Parameters().detection.method
    timings = {"detect_to_filled_scene": timed(reader.detect)}
    reader.workspace.wait()

    # Each slider in turn is dragged to its loosest end, where the list is longest.
    steps, releases = [], []
    for name in ("e_out", "v_min"):
        slider = reader.panel.tuning.main.sliders[name]
        slider.sliderDown = True
        steps += [timed(slider.setValue, position) for position in range(slider.value - 10, -1, -10)]
        releases.append(timed(slider.setSliderDown, False))
    timings |= {"slider_step": median(steps), "slowest_slider_step": max(steps), "slider_release": max(releases)}
    reader.click(reader.panel.tuning.reset)

    # A healthy scan has nothing to step through or to edit.
    tree = reader.case.analysis.tree
    for point in tree.points[tree.radii.argsort()[::-1][:: len(tree.radii) // 20 + 1]]:
        if len(reader.case.findings) < 3 or not _necked(reader):
            reader.case.add(point)
    timings["step_to_candidate"] = median(timed(reader.panel.candidates.next.click) for _ in range(9))
    timings["verdict"] = timed(reader.panel.judging.verdicts["uncertain", None].click)
    if necked := _necked(reader):
        reader.pick(necked[0].id)
        timings["sac_edit"] = timed(reader.move_neck, 0.5)

    with tempfile.TemporaryDirectory() as folder:
        timings["scene_save"] = timed(reader.save_scene, Path(folder) / "scene.mrb")
        reader.scene.Clear()
        timings["scene_reopen"] = timed(reader.open_scene, Path(folder) / "scene.mrb")
    assert reader.case, reader.status
    reader.scene.Clear()
    return timings


def _necked(reader):
    return [finding for finding in reader.case.findings if finding.sac and finding.sac.neck]


if __name__ == "__main__":
    print(json.dumps(panel_timings(Path(sys.argv[1]), *sys.argv[2:])))
