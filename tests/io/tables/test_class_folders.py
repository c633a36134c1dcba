from pathlib import Path

import pytest

import pfdp
from tests.layouts import names_in, table, touch


def test_a_class_keeps_what_is_not_read_and_the_top_folder_does_not(tmp_path):
    touch(tmp_path, "ill/a.jpg", "ill/b.mp4", "normal/c.jxl", "normal/notes.txt", "logo.svg", "intro.mov")
    data = pfdp.read_labelled(tmp_path)
    assert [Path(path).name for path in data.images] == ["a.jpg", "b.mp4", "c.jxl"]
    assert data.labels == ["ill", "ill", "normal"]


def test_videos_beside_the_images_of_a_table_are_no_class(tmp_path):
    touch(tmp_path, "images/a.jpg", "images/b.jpg", "videos/a.mp4")
    (tmp_path / "labels.csv").write_text("path,label\nimages/a.jpg,ill\nimages/b.jpg,normal\n")
    assert pfdp.read_labelled(tmp_path).labels == ["ill", "normal"]


@pytest.mark.parametrize("folders", [("part1", "part2"), ("train", "test"), ("Ann", "Bo"), ("all/p1", "all/p2")])
def test_a_table_gives_the_classes_where_the_folders_do_not(tmp_path, folders):
    first, second = folders
    touch(tmp_path, f"{first}/a.jpg", f"{first}/b.jpg", f"{second}/c.jpg")
    table(tmp_path, "image,label", "a,ill", "b,normal", "c,ill", name="labels.csv")
    data = pfdp.read_labelled(tmp_path, group="none")
    assert names_in(data, tmp_path) == [f"{first}/a.jpg", f"{first}/b.jpg", f"{second}/c.jpg"]
    assert data.labels == ["ill", "normal", "ill"]


def test_a_table_shows_which_level_holds_the_classes(tmp_path):
    files = [f"{site}/{label}/{site}_{label}.jpg" for site in ("leeds", "york") for label in ("cold", "flu")]
    touch(tmp_path, *files)
    table(tmp_path, "path,label", *(f"{name},{name.split('/')[1]}" for name in files), name="labels.csv")
    assert pfdp.read_labelled(tmp_path).labels == ["cold", "flu", "cold", "flu"]


def test_a_table_of_bare_names_gives_patients_sites_and_splits(tmp_path):
    touch(tmp_path, "ill/a.jpg", "ill/b.jpg", "normal/c.jpg")
    table(tmp_path, "image,who,clinic,set", "c,2,York,test", "b,1,Leeds,train", "a,1,leeds,train", name="labels.csv")
    data = pfdp.read_labelled(tmp_path, group="who", site="clinic", splits="keep")
    assert (data.groups, data.sites) == (["1", "1", "2"], ["Leeds", "Leeds", "York"])
    assert data.held_out == [False, False, True]
    assert data.grouping == "in labels.csv, the column 'who' gives the patients"

    touch(tmp_path, "normal/d.jpg")
    assert "but for 1 images that it does not list" in pfdp.read_labelled(tmp_path, group="who").grouping
    with pytest.raises(pfdp.TableError, match=r"does not list .*d\.jpg, so it has no site"):
        pfdp.read_labelled(tmp_path, group="who", site="clinic")


def test_a_row_for_a_deleted_image_does_no_harm(tmp_path):
    touch(tmp_path, "ill/a.jpg", "normal/c.jpg")
    table(tmp_path, "path,group", "ill/a.jpg,1", "ill/gone.jpg,1", "normal/c.jpg,2", name="labels.csv")
    assert pfdp.read_labelled(tmp_path).groups == ["1", "2"]


def test_folders_are_relabelled(tmp_path):
    touch(tmp_path, "covid/a.jpg", "normal/b.jpg", "unsure/c.jpg", "viral/d.jpg")
    data = pfdp.read_labelled(tmp_path, relabel={"normal": "normal", "Unsure": None, "*": "ill"})
    assert names_in(data, tmp_path) == ["covid/a.jpg", "normal/b.jpg", "viral/d.jpg"]
    assert data.labels == ["ill", "normal", "ill"]
    assert data.notes == ["--relabel leaves out 1 of the 4 images"]


def test_patients_are_no_classes(tmp_path):
    touch(tmp_path, "train/patient1/study1/a.jpg", "train/patient2/study1/a.jpg", "train.csv")
    with pytest.raises(ValueError, match=r"subfolders are patients; .* such as .*train\.csv"):
        pfdp.read_labelled(tmp_path)


@pytest.mark.parametrize("option", ["label", "group", "site", "path", "images"])
def test_an_option_for_a_table_is_never_passed_over(tmp_path, option):
    touch(tmp_path, "ill/a.jpg", "normal/b.jpg")
    with pytest.raises(ValueError, match=f"--{option}.*table"):
        pfdp.read_labelled(tmp_path, **{option: "something"})


def test_a_table_with_a_column_for_each_class_outranks_batches(tmp_path):
    touch(tmp_path, "part1/a.jpg", "part1/b.jpg", "part2/c.jpg")
    table(tmp_path, "image,MEL,NV,patient", "a,1,0,7", "b,0,1,7", "c,1,0,8", name="labels.csv")
    data = pfdp.read_labelled(tmp_path)
    assert (data.labels, data.groups) == (["MEL", "NV", "MEL"], ["7", "7", "8"])


def test_a_table_agrees_with_its_folders_however_it_spells_them(tmp_path):
    touch(tmp_path, "0/a.jpg", "0/b.jpg", "1/c.jpg")
    table(tmp_path, "path,label", "0/a.jpg,0.0", "0/b.jpg,0", "1/c.jpg,1.", name="labels.csv")
    assert pfdp.read_labelled(tmp_path).labels == ["0", "0", "1"]
    table(tmp_path, "path,label", "0/a.jpg,1.0", "1/c.jpg,0.0", name="labels.csv")
    with pytest.raises(pfdp.TableError, match="unlike its folder"):
        pfdp.read_labelled(tmp_path)


def test_a_table_of_another_name_is_to_be_given_itself(tmp_path):
    touch(tmp_path, "part_1/1.jpg", "part_2/2.jpg", "metadata.csv")
    with pytest.raises(ValueError, match=r"no table called labels\.csv; give another table's own path"):
        pfdp.read_labelled(tmp_path, "dx")


def test_folders_that_are_all_splits_say_so(tmp_path):
    touch(tmp_path, "train_ill/1.jpg", "train_normal/2.jpg", "test_ill/3.jpg", "test_normal/4.jpg")
    with pytest.raises(ValueError, match="is in none, since its folder's name is that of a split"):
        pfdp.read_labelled(tmp_path)
