import pytest

import pfdp
from tests.layouts import names_in, table, touch

PATIENTS = [(f"p{number}", "ill" if number % 2 else "normal") for number in range(12)]


def fill(folder, pattern):
    """Four images of each patient. Gives each file's patient and label."""
    files = {
        pattern.format(patient=patient, label=label, view=view, side=("left", "right")[view % 2]): (patient, label)
        for patient, label in PATIENTS
        for view in range(4)
    }
    touch(folder, *files)
    return files


@pytest.mark.parametrize(
    "pattern",
    [
        "{label}/{patient}/{view}.jpg",
        "{label}/images/{patient}/{view}.jpg",
        "{label}/{patient}/{side}/{view}.jpg",
        "{label}/{side}/{patient}/{view}.jpg",
        "{patient}/{label}/{view}.jpg",
        "study/train/{label}/{patient}/{view}.jpg",
        "{label}/{patient}_{side}_{view}.jpg",
    ],
)
@pytest.mark.parametrize("through_a_table", [False, True])
def test_patients_are_found_in_the_paths(tmp_path, pattern, through_a_table):
    files = fill(tmp_path, pattern)
    rows = (f"{name},{label}" for name, (_, label) in files.items())
    source = table(tmp_path, "path,label", *rows) if through_a_table else tmp_path
    data = pfdp.read_labelled(source)
    assert dict(zip(names_in(data, tmp_path), zip(data.groups, data.labels, strict=True), strict=True)) == files

    alone = pfdp.read_labelled(source, group="none")
    assert (alone.groups, alone.grouping) == (None, "each image is taken for its own patient, as --group none says")


@pytest.mark.parametrize(
    "pattern",
    ["{label}/{view}{patient}.jpg", "{label}/{side}/{view}{patient}.jpg", "{label}/{view}{patient}/study1/a.jpg"],
)
def test_paths_that_show_no_patients(tmp_path, pattern):
    fill(tmp_path, pattern)
    data = pfdp.read_labelled(tmp_path)
    assert (data.groups, set(data.labels)) == (None, {"ill", "normal"})
    assert "nothing names one (--group does)" in data.grouping


def test_one_name_in_two_classes_is_one_patient_unless_both_levels_are_named(tmp_path):
    touch(
        tmp_path,
        *(f"{label}/{patient}/{view}.jpg" for label in ("cold", "flu") for patient in "12345" for view in "ab"),
    )
    assert pfdp.read_labelled(tmp_path).groups == list("1122334455") * 2
    assert len(set(pfdp.read_labelled(tmp_path, group="folder1,folder2").groups)) == 10


def test_a_few_large_folders_may_be_patients_or_batches(tmp_path):
    folders = ["ill/b1", "ill/b2", "normal/b3", "normal/b4"]
    touch(tmp_path, *(f"{folder}/{number}.jpg" for folder in folders for number in range(5)))
    with pytest.raises(ValueError, match="4 folders that could be patients; if they are, add --group folder2"):
        pfdp.read_labelled(tmp_path)
    assert set(pfdp.read_labelled(tmp_path, group="folder2").groups) == {"b1", "b2", "b3", "b4"}
    assert pfdp.read_labelled(tmp_path, site="folder2").groups is None
    with pytest.raises(ValueError, match="does not lie that deep"):
        pfdp.read_labelled(tmp_path, group="folder3")


def test_two_levels_that_could_be_the_classes(tmp_path):
    touch(tmp_path, *(f"{site}/{label}/a.jpg" for site in ("leeds", "york") for label in ("cold", "flu")))
    with pytest.raises(ValueError, match=r"could be \(leeds, york\) or \(cold, flu\); add --label folder1"):
        pfdp.read_labelled(tmp_path)
    data = pfdp.read_labelled(tmp_path, "folder2", site="folder1")
    assert (data.labels, data.sites) == (["cold", "flu", "cold", "flu"], ["leeds", "leeds", "york", "york"])


def test_splits_under_unknown_names_are_told_by_the_negative_class(tmp_path):
    touch(tmp_path, *(f"{part}/{label}/a.jpg" for part in ("aprendizaje", "prueba") for label in ("flu", "normal")))
    data = pfdp.read_labelled(tmp_path)
    assert data.labels == ["flu", "normal", "flu", "normal"]
    assert data.notes == ["the folders at folder2 are taken for the classes"]


def test_one_class_with_its_patients(tmp_path):
    touch(tmp_path, "covid/p1/a.jpg", "covid/p1/b.jpg", "covid/p2/a.jpg")
    with pytest.raises(ValueError, match=r"could be \(covid\) or \(p1, p2\)"):
        pfdp.read_labelled(tmp_path)
    data = pfdp.read_labelled(tmp_path, "folder1")
    assert (data.labels, data.groups) == (["covid"] * 3, ["p1", "p1", "p2"])


def test_the_day_in_a_cameras_names_is_no_patient(tmp_path):
    days = range(10, 22)
    touch(tmp_path, *(f"{('ill', 'normal')[day % 2]}/IMG_202403{day}_{shot}.jpg" for day in days for shot in range(3)))
    assert pfdp.read_labelled(tmp_path).groups is None


def test_file_names_give_the_patients_when_asked(tmp_path):
    touch(tmp_path, "ill/7_left.jpg", "ill/8_left.jpg", "normal/7_right.jpg")
    assert pfdp.read_labelled(tmp_path, group="filename").groups == ["7", "8", "7"]
    listed = table(tmp_path, "filename,label", "7_left.jpg,ill", "7_right.jpg,normal")
    assert pfdp.read_labelled(listed, group="filename").groups == ["7", "7"]
