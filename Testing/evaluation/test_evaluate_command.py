import json

import numpy as np
import pytest
import SimpleITK as sitk
from PIL import Image

from UIADetectionLib.cli.main import main
from UIADetectionLib.itk_images import to_image
from UIADetectionLib.volume import Grid

GRID = Grid.aligned((20, 20, 40), 1.0)
ON, OFF = [6.5, 6.5, 6.5], [30, 10, 10]


def cube(shift=0, value=1):
    labels = np.zeros(GRID.shape, np.uint8)
    labels[5:9, 5:9, 5 + shift : 9 + shift] = value
    return labels


def write_case(folder, positions=(), status="ok", doubted=(), outline=None, volume=None, version=1):
    def entries(points):
        return [
            {"id": f"A{rank}", "position_lps_mm": point, "score": 1 / rank, "volume_mm3": volume}
            for rank, point in enumerate(points, 1)
        ]

    folder.mkdir(parents=True)
    findings = {"status": status, "candidates": entries(positions), "low_confidence": entries(doubted)}
    (folder / "findings.json").write_text(json.dumps({"format_version": version, **findings}))
    if outline is not None:
        image = to_image(outline, GRID)
        image.SetMetaData("Segment0_Name", "A1")
        image.SetMetaData("Segment0_LabelValue", str(outline.max()))
        sitk.WriteImage(image, folder / "segmentation.seg.nrrd")


def write_labels(folder, **cases):
    folder.mkdir(parents=True)
    for name, labels in cases.items():
        sitk.WriteImage(to_image(labels, GRID), folder / f"{name}.nii.gz")
    return folder


@pytest.fixture
def evaluate(capsys, tmp_path):
    def run(*arguments):
        status = main(["evaluate", str(tmp_path / "out"), "--json", *map(str, arguments)])
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return run


def test_failed_missing_and_damaged_cases_stay_in_the_denominator(tmp_path, evaluate):
    truth = write_labels(tmp_path / "truth", found=cube(), failed=cube(), missing=cube(), damaged=cube())
    write_case(tmp_path / "out/found", [ON, OFF], outline=cube(shift=1, value=2))
    write_case(tmp_path / "out/failed", [ON], status="failed")
    write_case(tmp_path / "out/damaged", [[1, 2]])
    write_case(tmp_path / "out/clean")
    (tmp_path / "out/killed normal").mkdir()
    result = evaluate("--truth", truth)
    assert result["sensitivity"]["value"] == 1 / 4
    assert result["false_marks_per_case"]["value"] == 1 / 6
    assert result["positive_predictive_value"]["value"] == 1 / 2
    assert result["normals_unmarked"]["value"] == 1 / 2
    assert (result["dice"]["value"], result["hausdorff_mm"]["value"]) == (0.75, 1)
    assert (result["failed_cases"], result["missing_cases"]) == (["damaged", "failed"], ["killed normal", "missing"])
    assert "clean" in result["notes"][0]


def test_the_second_tier_counts_only_when_asked(tmp_path, evaluate):
    write_case(tmp_path / "out/a", doubted=[OFF])
    assert evaluate("--normal")["normals_unmarked"]["value"] == 1
    assert evaluate("--normal", "--low-confidence")["normals_unmarked"]["value"] == 0


def test_an_ignored_label_is_neither_missed_nor_false(tmp_path, evaluate):
    truth = write_labels(tmp_path / "truth", a=cube(value=2) + cube(shift=12))
    write_case(tmp_path / "out/a", [ON])
    counts = evaluate("--truth", truth, "--ignore-label", 2)["counts"]
    assert (counts["lesions"], counts["found"], counts["false_marks"]) == (1, 0, 0)


def test_two_results_by_size_and_site_with_tests_and_a_plot(tmp_path, evaluate):
    rows = ["case,patient,l_mm,p_mm,s_mm,radius_mm,volume_mm3,site"]
    for case in range(8):
        rows.append(f"c{case},p{case},6.5,6.5,6.5,{1 if case < 2 else 4},{case + 1},{'BAS' if case else 'left MCA'}")
        write_case(tmp_path / f"out/c{case}", [ON] if case else [], volume=20.0 - case)
        write_case(tmp_path / f"other/c{case}", [OFF] * (case + 1))
    (tmp_path / "table.csv").write_text("\n".join(rows))
    arguments = ("--truth", tmp_path / "table.csv", "--against", tmp_path / "other", "-o", tmp_path / "out/scores")
    result = evaluate(*arguments)
    assert [row["sensitivity"]["value"] for row in result["by_size"].values()] == [0.5, 1]
    assert {site: row["sensitivity"]["value"] for site, row in result["by_site"].items()} == {"MCA": 0, "posterior": 1}
    assert result["volume_spearman"]["value"] == pytest.approx(-1)
    assert result["tests"]["lesions_found"]["p"] == pytest.approx(2 / 2**7)
    assert result["tests"]["false_marks_per_case"]["p"] == pytest.approx(2 / 2**8)
    assert json.loads((tmp_path / "out/scores/evaluation.json").read_text()) == result
    assert "7 only first, 0 only second" in (tmp_path / "out/scores/evaluation.txt").read_text()
    colours = {colour for _, colour in Image.open(tmp_path / "out/scores/froc.png").getcolors(1 << 16)}
    assert {(0x00, 0x72, 0xB2), (0xD5, 0x5E, 0x00)} <= colours
    assert evaluate(*arguments) == result


def test_a_data_set_lists_its_normals_and_checks_its_table_against_its_maps(tmp_path, evaluate):
    write_labels(tmp_path / "set/images", a=cube(), healthy=cube())
    write_labels(tmp_path / "set/labels", a=cube())
    write_case(tmp_path / "out/a", [ON])
    write_case(tmp_path / "out/stranger", [ON])
    result = evaluate("--truth", tmp_path / "set")
    assert (result["counts"]["cases"], result["missing_cases"]) == (2, ["healthy"])
    (tmp_path / "set/lesions.csv").write_text("case,l_mm,p_mm,s_mm,radius_mm\na,-6.5,-6.5,6.5,3")
    assert "is it in LPS" in evaluate("--truth", tmp_path / "set")


def test_refusals(tmp_path, evaluate):
    assert "not a results folder" in evaluate("--normal")
    write_case(tmp_path / "out/a", version=2)
    assert "newer UIADetection" in evaluate("--normal")
    assert "does not exist" in evaluate("--truth", tmp_path / "nowhere")
    assert "rename them" in evaluate("--truth", write_labels(tmp_path / "truth", a_label=cube()))


def test_an_empty_label_map_is_normal_but_one_cut_short_is_refused(tmp_path, evaluate):
    truth = write_labels(tmp_path / "truth", a=cube(), b=cube(value=0))
    write_case(tmp_path / "out/a", [ON])
    assert evaluate("--truth", truth)["counts"]["normals"] == 1
    assert evaluate("--truth", truth / "a.nii.gz")["counts"]["found"] == 1
    (truth / "a.nii.gz").write_bytes((truth / "a.nii.gz").read_bytes()[:-30])
    assert "a.nii.gz" in evaluate("--truth", truth)
