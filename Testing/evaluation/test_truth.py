import numpy as np
import pytest

from UIADetectionLib.errors import InputError
from UIADetectionLib.evaluation.label_maps import lesions_in
from UIADetectionLib.evaluation.truth import read_truth
from UIADetectionLib.volume import Grid

HEADER = "case,l_mm,p_mm,s_mm,radius_mm\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "table.csv").write_bytes(text.encode(encoding))
    return read_truth(tmp_path / "table.csv").cases


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "007,-1.5,2,3,2.5",
        "\ufeffCase;L (mm);P (mm);S (mm);Radius (mm)\r\n007;-1,5;2;3;2,5\r\n;;;;\r\n",
        "Our aneurysms\n\ncase\tl_mm\tp_mm\ts_mm\tmax_diameter_mm\n007.nii.gz\t\u22121.5\t2\t3\t5\n",
        'note,s_mm,p_mm,l_mm,case,radius_mm,volume_mm3\n"a, b\nc", 3, 2, -1.5, 007, 2.5, NA\n',
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text):
    (lesion,) = read(tmp_path, text)["007"].lesions
    assert (lesion.centre.tolist(), lesion.radius_mm) == ([-1.5, 2, 3], 2.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("case,r_mm,a_mm,s_mm,radius_mm\na,1,2,3,4", "needs a header"),
        (HEADER, "no rows"),
        (HEADER + "a,1,,3,4", "Line 2.*p_mm is empty"),
        (HEADER + "a,1,2,3,", "needs a radius_mm"),
        (HEADER + "a,1,2,3,-4", "above zero"),
        (HEADER + "a,1,5,2,3,4", "more cells"),
        (HEADER + "a,1,2,3,4\nTotal,1,2,3,4", "sums up"),
        (HEADER + "a", "too few cells"),
        (HEADER + 'a,1.5,"1,234",3,4', "not a plain number"),
        (HEADER + 'a,"1.5,2,3,4\nb,1,2,3,4', "Line"),
        (HEADER + "a,1,2,3,4\na,1,2,3,4", "Line 3.*repeats"),
        ("case,patient,l_mm,p_mm,s_mm,radius_mm\na,x,1,2,3,4\na,y,9,2,3,4", "another patient"),
    ],
)
def test_doubtful_tables_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_another_encoding_is_refused_with_the_remedy(tmp_path):
    with pytest.raises(InputError, match="CSV UTF-8"):
        read(tmp_path, HEADER + "é,1,2,3,4", "cp1252")


def test_a_row_with_no_numbers_is_a_normal_case(tmp_path):
    case = read(tmp_path, "case,patient,l_mm,p_mm,s_mm,radius_mm\na,x,,,,")["a"]
    assert (case.patient, case.lesions) == ("x", ())


def test_a_binary_map_splits_into_sacs_but_not_at_a_stray_voxel():
    grid = Grid.aligned((30, 40, 80), (1.0, 0.5, 0.5), origin=(100, 0, 0))
    points = grid.to_lps(np.moveaxis(np.indices(grid.shape), 0, -1))
    labels = (np.linalg.norm(points - (110, 10, 15), axis=-1) <= 4).astype(np.uint8)
    labels[15, 20, 60] = labels[15, 20, 62] = 1
    large, small = lesions_in(labels, grid)
    assert large.centre == pytest.approx([110, 10, 15])
    assert (large.radius_mm, large.max_diameter_mm) == pytest.approx((4, 8), abs=0.3)
    assert len(small.voxels) == 2


def test_a_scan_is_not_taken_for_a_label_map():
    noise = np.random.default_rng(0).integers(0, 500, (20, 20, 20))
    with pytest.raises(InputError, match="not a label map"):
        lesions_in(noise, Grid.aligned(noise.shape, 1.0))


@pytest.mark.parametrize("name", ["mra-trees", "dsa-trees"])
def test_real_label_maps_agree_with_their_table(data, name):
    tabled, mapped = read_truth(data / name).cases, read_truth(data / name / "labels").cases
    assert {name: len(case.lesions) for name, case in tabled.items()} == {
        name: len(case.lesions) for name, case in mapped.items()
    }


def test_rows_can_be_marked_to_ignore(tmp_path):
    case = read(tmp_path, "case,l_mm,p_mm,s_mm,radius_mm,ignore\na,1,2,3,4,Yes\na,9,2,3,4,")["a"]
    assert ([each.centre[0] for each in case.ignored], [each.centre[0] for each in case.lesions]) == ([1], [9])
