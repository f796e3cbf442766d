import shutil

from Testing.inputs.dicom_series import enhanced, save_series, save_slices, slices_of
from Testing.inputs.scans import textured
from UIADetectionLib.cohort.discovery import find_inputs
from UIADetectionLib.cohort.naming import case_names

VOLUME = textured()


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("content")


def cases(root, **options):
    return [path.relative_to(root).as_posix() for path in find_inputs([root], **options).paths]


def test_a_folder_of_files_and_studies(tmp_path):
    touch(tmp_path, "a.nii.gz", "._a.nii.gz", "b.mhd", "b.raw", "site 2/c.NRRD", "p3/scan.zip", ".cache/d.nii")
    touch(tmp_path, "out/a/findings.json", "out/a/segmentation.seg.nrrd")
    save_series(tmp_path / "p1" / "DICOM" / "1", VOLUME)
    save_series(tmp_path / "p1" / "DICOM" / "2", VOLUME)
    for year in ("2019", "2021"):
        save_series(tmp_path / "p2" / year, VOLUME, PatientID="2", StudyInstanceUID=f"1.2.{year}")
    assert cases(tmp_path) == ["a.nii.gz", "b.mhd", "p1", "p2/2019", "p2/2021", "site 2/c.NRRD"]
    assert find_inputs([tmp_path]).notes == ["No angiogram was found in p3."]
    assert cases(tmp_path / "p1") == ["."]
    assert len(find_inputs([tmp_path, tmp_path / "p1" / ".." / "a.nii.gz"]).paths) == 6


def test_links_to_folders_are_followed_but_not_in_circles(tmp_path):
    cohort = tmp_path / "cohort"
    touch(cohort, "a.nii", "b/b.nii")
    (cohort / "c").symlink_to(save_series(tmp_path / "archive", VOLUME), target_is_directory=True)
    (cohort / "b" / "up").symlink_to(cohort, target_is_directory=True)
    assert cases(cohort) == ["a.nii", "b/b.nii", "c"]


def test_parts_of_a_series_are_one_case_and_copies_of_it_are_two(tmp_path):
    slices = slices_of(VOLUME.voxels, VOLUME.grid)
    save_slices(tmp_path / "a" / "0", slices[:6])
    save_slices(tmp_path / "a" / "1", slices[6:])
    assert cases(tmp_path) == ["."]
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    (tmp_path / "b" / "0" / "IM0000").unlink()
    assert cases(tmp_path) == ["a", "b"]


def test_a_study_of_unreadable_files_is_still_a_case(tmp_path):
    save_series(tmp_path / "a", VOLUME)
    touch(tmp_path, "b/1.dcm", "b/2.dcm")
    assert cases(tmp_path) == ["a", "b"]


def test_multi_frame_files_of_different_patients_are_cases(tmp_path):
    for name in "ab":
        enhanced(VOLUME, PatientID=name).save_as(tmp_path / f"{name}.dcm", enforce_file_format=True)
    assert cases(tmp_path) == ["a.dcm", "b.dcm"]


def test_bids(tmp_path):
    root = tmp_path / "my data"
    angiogram = "sub-01/ses-20180726/anat/sub-01_ses-20180726_angio.nii.gz"
    stub = "sub-02/anat/sub-02_acq-tof_angio.nii.gz"
    mask = "sub-01/anat/sub-01_desc-arteries_mask.nii.gz"
    touch(root, angiogram, angiogram.replace("angio", "T1w"), "sub-02/anat/sub-02_T1w.nii.gz", "sub-03/sub-03_T1w.nii")
    touch(
        root, f"derivatives/n4/{angiogram}", f"derivatives/masks/{mask}", "derivatives/masks/dataset_description.json"
    )
    (root / stub).symlink_to("../../.git/annex/objects/Xk/2f/MD5E-s100--0123.nii.gz")
    assert cases(root) == [angiogram, stub]
    assert [note.split(": ")[-1] for note in find_inputs([root]).notes] == [
        "3 T1w.",
        "No angiogram was found in sub-03.",
    ]
    assert cases(root / "derivatives" / "masks", masks=True) == [mask]
    assert find_inputs([root / stub]).paths == [root / stub]


def test_names_never_collide(tmp_path):
    names = ["a/tof.nii.gz", "b/TOF.mha", "b/tof.nrrd", "a/v1.2.nii", "a/summary.csv.nii", "a/...nii"]
    touch(tmp_path, *names)
    (tmp_path / "out").mkdir()
    given = case_names([tmp_path / name for name in names], tmp_path / "out")
    assert list(given.values()) == ["a_tof", "b_TOF", "b_tof-2", "v1.2", "summary.csv-2", "case"]
