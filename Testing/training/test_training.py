import json
import shutil

import numpy as np
import pytest
import torch

from UIADetectionLib.cli.main import main
from UIADetectionLib.errors import InputError
from UIADetectionLib.network.model import SHIPPED_MODEL, load_model
from UIADetectionLib.network.model_format import ModelFacts
from UIADetectionLib.network.preprocessing import VARIANTS
from UIADetectionLib.resources import resource
from UIADetectionLib.training.cross_validation import split_patients
from UIADetectionLib.training.export import export, read_weights
from UIADetectionLib.training.networks import ARCHITECTURES
from UIADetectionLib.training.recipes import Recipe
from UIADetectionLib.training.trainer import Plan, Trainer

TINY = ["--steps", "1", "--batch", "2", "--width", "0.1"]


def train(*arguments):
    return main(["train", *map(str, arguments)])


def test_a_resumed_run_ends_with_the_same_weights(cases, tmp_path):
    plan = Plan("cascade", 0.1, Recipe(), steps=3, batch=4, seed=5)
    unbroken = Trainer(cases, plan).run(tmp_path / "unbroken.pt").state_dict()
    stopped = Trainer(cases, plan)
    stopped.learn()
    stopped.save(tmp_path / "stopped.pt")
    resumed = Trainer(cases, plan).run(tmp_path / "stopped.pt").state_dict()
    assert all(torch.equal(unbroken[name], resumed[name]) for name in unbroken)
    assert not torch.equal(resumed["layers.0.0.weight"], stopped.average.state_dict()["layers.0.0.weight"])
    with pytest.raises(InputError, match="other cases or settings"):
        Trainer(cases[:1], plan).run(tmp_path / "stopped.pt")


def test_training_lowers_the_loss(cases):
    trainer = Trainer(cases, Plan("cascade", 0.25, Recipe(learning_rate=0.02), steps=24, batch=4, seed=0))
    losses = [trainer.learn().item() for _ in range(24)]
    assert np.mean(losses[-8:]) < 0.85 * np.mean(losses[:4])


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_an_exported_model_computes_what_the_network_does(architecture, tmp_path):
    torch.manual_seed(0)
    network, facts = ARCHITECTURES[architecture](0.2), ModelFacts(architecture, 0.2, VARIANTS["D"], 1.5)
    tile = torch.rand(2, 1, 16, 32, 40)
    for _ in range(30):
        network(tile[..., :16, :16])
    export(network, facts, tmp_path / "model.onnx")
    model, expected = load_model(str(tmp_path / "model.onnx")), network.eval()(tile)[0, 0].detach().numpy()
    assert model.facts == facts and expected.std() > 0.01
    assert model.outline(tile[0, 0].numpy()) == pytest.approx(expected, abs=1e-3)


def test_the_published_recipe_gives_a_model_that_detect_runs(labelled, tmp_path):
    published = ["--architecture", "deepmedic", "--recipe", "published", "--variant", "B"]
    assert train("--scans", labelled / "scans", "-o", tmp_path, *published, *TINY) == 0
    assert read_weights(tmp_path / "model.onnx")[0].preprocessing == VARIANTS["B"]
    scan = labelled / "scans/images/case0.nrrd"
    assert main(["detect", str(scan), "-o", str(tmp_path), "--model", str(tmp_path / "model.onnx")]) == 0


def test_fine_tuning_changes_only_the_last_three_layers(labelled, tmp_path):
    assert train("--masks", labelled / "masks", "-o", tmp_path, "--fine-tune", *TINY) == 0
    (shipped, before), (tuned, after) = read_weights(resource(SHIPPED_MODEL)), read_weights(tmp_path / "model.onnx")
    changed = {".".join(name.split(".")[:2]) for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"layers.3", "layers.4", "layers.5"}
    assert tuned.operating_logit == shipped.operating_logit


@pytest.mark.parametrize(("start", "warns"), [([], True), (["--fine-tune"], False)])
def test_a_model_that_marks_nothing_comes_with_a_warning(labelled, tmp_path, capsys, start, warns):
    assert train("--masks", labelled / "masks", "-o", tmp_path, *start, *TINY) == 0
    assert ("pass many scans as clean" in capsys.readouterr().out) == warns


def test_folds_test_each_patient_once_and_never_validate_on_one():
    patients = {f"P{number}" for number in range(50)}
    folds = split_patients(patients, seed=0)
    assert sorted(patient for _, test in folds for patient in test) == sorted(patients)
    assert all(len(validation) == 6 and not validation & test for validation, test in folds)


def test_cross_validation_leaves_results_for_every_case(labelled, tmp_path, capsys):
    assert train("--masks", labelled / "masks", "-o", tmp_path, "--cross-validate", *TINY) == 0
    results = sorted((tmp_path / "results/masks").glob("*/findings.json"))
    for path in results:
        fold = json.loads(path.read_text("utf-8"))["parameters"]["model"].removesuffix("model.onnx")
        fitted = torch.load(f"{fold}checkpoint.pt")["identity"]["cases"]
        assert len(fitted) == 3 and f"masks/{path.parent.name}" not in fitted
    assert len(results) == 5 and capsys.readouterr().out.count("of 5 aneurysms") == 4


def test_left_out_patients_are_not_prepared(labelled, tmp_path):
    (names := tmp_path / "out.txt").write_text("case1\r\ncase3 \r\n", "utf-8-sig")
    assert train("--masks", labelled / "masks", "-o", tmp_path, "--prepare-only", "--leave-out", names) == 0
    assert sorted(path.name[:5] for path in (tmp_path / "cases").iterdir()) == ["case0", "case2", "case4"]


def test_a_forgotten_label_map_is_not_taken_for_a_normal_case(labelled, tmp_path, capsys):
    shutil.copytree(labelled / "masks", tmp_path / "masks")
    (tmp_path / "masks/labels/case2.nrrd").unlink()
    assert train("--masks", tmp_path / "masks", "-o", tmp_path, *TINY) == 1
    assert "no label map for case2" in capsys.readouterr().err


def test_variant_c_asks_for_its_brain_masks(labelled, tmp_path, capsys):
    assert train("--scans", labelled / "scans", "-o", tmp_path, "--variant", "C", *TINY) == 1
    assert "brains folder" in capsys.readouterr().err
