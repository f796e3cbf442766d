"""The child process: how it ends, and whose scan its result goes to."""

import os
import signal
import sys
import time
from dataclasses import replace
from importlib.metadata import version
from subprocess import CalledProcessError

import numpy as np
import pytest
import slicer

from Testing.panel.reader import numbers, phantom, scan
from UIADetectionLib.errors import InputError
from UIADetectionLib.scene.geometry import oriented_image
from UIADetectionLib.scene.record import Record
from UIADetectionLib.scene.volumes import add_volume


def started_pid(reader):
    reader.click(reader.panel.scan.detect)
    child = reader.workspace.run.child
    while child._pid is None:
        reader.desktop.settle()
    return child._pid


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.parametrize("interruption", ["cancel", "close the scene", "delete the volume", "quit"])
def test_an_interrupted_run_ends_its_process_and_leaves_nothing(reader, leftovers, interruption):
    node = reader.load(scan())
    pid = started_pid(reader)
    assert leftovers() and not reader.panel.scan.detect.enabled
    {
        "cancel": reader.panel.header.cancel.click,
        "close the scene": reader.scene.Clear,
        "delete the volume": lambda: reader.scene.RemoveNode(node),
        "quit": lambda: reader.desktop.emit("aboutToQuit()"),
    }[interruption]()
    reader.desktop.settle()
    assert not (is_alive(pid) or leftovers() or reader.workspace.run or Record.all_in(reader.scene))


def test_a_result_goes_to_its_own_scan_when_another_is_in_view(reader):
    other = reader.load_analysed(patient=1)
    reader.desktop.type("a")
    first = reader.load(scan())
    stages = []
    reader.workspace.on_change.append(listen := lambda: stages.append(reader.panel.header.progress.value))
    reader.click(reader.panel.scan.detect)
    reader.choose(other)
    reader.finish_run()
    reader.workspace.on_change.remove(listen)
    assert len(set(stages)) > 4
    assert reader.workspace.volume_node is other and reader.rows[0][4] == "accepted"
    reader.choose(first)
    assert reader.case.analysis.fingerprint == scan().fingerprint and reader.rows[0][4] == "unreviewed"


def test_a_refused_scan_reads_as_a_failure_even_after_looking_elsewhere(reader, leftovers):
    noise = np.random.default_rng(0).normal(100, 10, scan().grid.shape).astype(np.int16)
    node = reader.load(replace(scan(), voxels=noise))
    reader.detect()
    reader.choose(None)
    reader.choose(node)
    assert reader.status.startswith("Detection failed. ") and "uiadetect:" not in reader.status
    assert not (reader.panel.candidates.widget.visible or reader.panel.signing.widget.visible or leftovers())


def test_a_crash_says_so_and_keeps_the_earlier_list(reader, leftovers):
    reader.load_analysed()
    before = numbers(reader.case)
    os.kill(started_pid(reader), signal.SIGKILL)
    reader.finish_run()
    assert "crashed" in reader.status and "earlier detection" in reader.status
    assert numbers(reader.case) == before and not leftovers()


def test_a_missing_python_is_a_failure(reader, monkeypatch, leftovers):
    reader.load(scan())
    monkeypatch.setenv("PATH", "")
    reader.click(reader.panel.scan.detect)
    assert "could not be started" in reader.status and reader.panel.scan.detect.enabled and not leftovers()


def test_detecting_again_with_a_threshold_reuses_the_nodes_and_keeps_the_review(reader):
    reader.load_analysed()
    reader.desktop.type("a")
    accepted, record = numbers(reader.case)["A1"], reader.workspace.current.record
    kept = [*record.children("arteries"), *record.children("findings"), record.children("curve")[0]]
    size = len(reader.case.analysis.arteries.mask)
    diagnostics = reader.unfold(reader.panel.diagnostics)
    diagnostics.threshold.value = threshold = round(
        float(np.quantile(scan().voxels.take(phantom().arteries.flat), 0.3))
    )
    reader.click(diagnostics.apply)
    reader.finish_run()
    assert reader.case.analysis.histogram.threshold == threshold and len(reader.case.analysis.arteries.mask) < size
    assert numbers(reader.case)["A1"] == accepted and len(Record.all_in(reader.scene)) == 1
    assert kept == [*record.children("arteries"), *record.children("findings"), record.children("curve")[0]]
    reader.load(scan(1))
    assert reader.panel.advanced.parameters.segmentation.threshold == 0


def test_a_vessel_segment_takes_the_place_of_the_segmentation(reader):
    reader.load(scan())
    left = phantom().arteries.subset(phantom().arteries.points[:, 0] > 6)
    segmentation = reader.scene.AddNewNodeByClass("vtkMRMLSegmentationNode", "Mine")
    image = oriented_image(left.dense().view(np.uint8), left.grid, (0, 0, 0))
    segmentation.AddSegmentFromBinaryLabelmapRepresentation(image, "left side")
    reader.unfold(reader.panel.advanced).vessels.currentText = "Mine: left side"
    reader.detect()
    mask = reader.case.analysis.arteries.mask
    assert left.holds(mask.points).mean() > 0.99 and len(mask) > 0.8 * len(left)
    assert "taken from a segment" in reader.panel.scan.warnings.text


def test_a_label_map_is_taken_as_the_arteries(reader):
    mask = replace(scan(), voxels=phantom().arteries.dense().view(np.uint8))
    reader.choose(add_volume(reader.scene, mask, "mask", "vtkMRMLLabelMapVolumeNode"))
    reader.detect()
    assert reader.case.analysis.modality is None and reader.id_at(phantom().aneurysms[0].centre)


def test_the_chosen_model_reaches_the_child(reader, tmp_path):
    reader.load(scan())
    (tmp_path / "my modèle.onnx").write_text("not a model")
    reader.answer_dialog(tmp_path / "my modèle.onnx")
    reader.click(reader.unfold(reader.panel.advanced).browse)
    reader.detect()
    assert reader.status.startswith("Detection failed.") and "model" in reader.status


def test_the_console_raises_for_a_bad_parameter(reader):
    with pytest.raises(InputError, match="E_out must be"):
        reader.desktop.widget.logic.detect(reader.load(scan()), e_out=10)


@pytest.mark.parametrize(
    ("error", "cause"), [(RuntimeError("declined"), "were not installed"), (CalledProcessError(1, "pip"), "offline")]
)
def test_a_declined_or_failed_install_gets_instructions(reader, monkeypatch, leftovers, error, cause):
    def fail(requirements, constraints, requester):
        assert f"numpy=={version('numpy')}" in constraints.read_text().splitlines()
        raise error

    reader.load(scan())
    monkeypatch.setattr(slicer.packaging, "pip_check", lambda requirements: False)
    monkeypatch.setattr(slicer.packaging, "pip_ensure", fail)
    reader.click(reader.panel.scan.detect)
    assert cause in reader.problem and "pip download" in reader.problem and "scikit-image" in reader.problem
    assert not (reader.workspace.run or leftovers())


def test_a_copy_left_by_a_crash_of_slicer_is_deleted_by_a_later_run(reader, tmp_path, leftovers):
    abandoned = tmp_path / "temp é/UIADetection-run-old"
    abandoned.mkdir()
    os.utime(abandoned, (time.time() - 86400,) * 2)
    reader.load(scan())
    reader.click(reader.panel.scan.detect)
    reader.click(reader.panel.header.cancel)
    assert not leftovers()


def test_cancel_ends_a_child_that_warns_before_it_starts(reader, leftovers, tmp_path, monkeypatch):
    launcher = tmp_path / "PythonSlicer"
    launcher.write_text(f'#!/bin/sh\necho warning\nsleep 1.5\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    reader.load(scan())
    reader.click(reader.panel.scan.detect)
    child = reader.workspace.run.child
    reader.click(reader.panel.header.cancel)
    assert not is_alive(child._pid) and not leftovers()
