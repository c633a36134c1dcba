"""Gathering a command's files into patients."""

import os

import pytest

from pfdp.io.tables.grouped import patients_among


@pytest.fixture
def gather(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(files, places, group, table=None):
        for name in files.split():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        if table:
            (tmp_path / "all/labels.csv").write_text(table)
        patients = patients_among(places.split(), group)
        return {patient.name: [os.path.basename(frame) for frame in patient.frames] for patient in patients}

    return run


def test_a_column(gather):
    table = "file,Patient ID\n1.jpg,7\n2.jpg,8\n3.mp4,7.0\n1.jpg,7\n"
    found = gather("all/1.jpg all/2.jpg all/3.mp4", "all/labels.csv", "patient id", table)
    assert found == {"7": ["1.jpg", "3.mp4"], "8": ["2.jpg"]}


def test_levels_of_folders(gather):
    files = "all/north/p1/a.jpg all/north/p1/left/b.jpg all/south/p1/c.jpg"
    assert gather(files, "all", "folder1") == {"north": ["a.jpg", "b.jpg"], "south": ["c.jpg"]}
    assert gather(files, "all", "folder2") == {"north/p1": ["a.jpg", "b.jpg"], "south/p1": ["c.jpg"]}
    assert gather(files, "all/north", "folder1") == {"p1": ["a.jpg", "b.jpg"]}
    assert gather(files, "all/north all/south", "folder1") == {"north": ["a.jpg", "b.jpg"], "south": ["c.jpg"]}


def test_splits_are_no_level(gather):
    files = "all/train/p1/a.jpg all/train/p2/b.jpg all/test/p3/c.jpg all/test/p3/train/d.jpg all/test/p3/test/e.jpg"
    expected = {"test/p3": ["c.jpg", "e.jpg", "d.jpg"], "train/p1": ["a.jpg"], "train/p2": ["b.jpg"]}
    assert gather(files, "all", "folder1") == expected


def test_the_start_of_each_name(gather):
    found = gather("all/p1_left.jpg all/p1_right.jpg all/p12_left.jpg all/x.jpg all/old/p1_a.jpg", "all", "filename")
    assert found == {
        "all/old/p1": ["p1_a.jpg"],
        "all/p1": ["p1_left.jpg", "p1_right.jpg"],
        "all/p12": ["p12_left.jpg"],
        "all/x.jpg": ["x.jpg"],
    }


def test_a_tables_files_by_their_folders(gather):
    table = "path\na/1.jpg\nb/2.jpg\na/3.jpg\n"
    found = gather("all/a/1.jpg all/b/2.jpg all/a/3.jpg", "all/labels.csv", "folder1", table)
    assert found == {"a": ["1.jpg", "3.jpg"], "b": ["2.jpg"]}


@pytest.mark.parametrize(
    ("places", "group", "table", "message"),
    [
        ("all", "patient", None, "there is no table; folder1"),
        ("all", "folder1", None, "all/1.jpg does not lie that deep"),
        ("all", "patient", "path,patient\n1.jpg,7\n", "give all/labels.csv"),
        ("all/labels.csv", "person", "path,patient\n1.jpg,7\n", "--group names the patient's column"),
        ("all/labels.csv", "patient", "path,patient\n1.jpg,7\n2.jpg,\n", "row 3: its patient is blank"),
        ("all/labels.csv", "patient", "path,patient\n1.jpg,7\n1.jpg,8\n", "1.jpg is listed for two patients"),
    ],
)
def test_what_is_unclear_is_refused(gather, places, group, table, message):
    with pytest.raises(ValueError, match=message):
        gather("all/1.jpg all/2.jpg", places, group, table)


def test_a_cameras_own_names_tell_no_patient(gather):
    with pytest.raises(ValueError, match="IMG_20240301, which is a day"):
        gather("all/IMG_20240301_101500.jpg all/IMG_20240301_113000.jpg", "all", "filename")
