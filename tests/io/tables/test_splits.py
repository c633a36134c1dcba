import shutil

import pytest

import pfdp
from tests.layouts import names_in, photos, table, touch


def split_set(*parts):
    return [f"{part}/{label}/{part}.png" for part in parts for label in ("flu", "cold")]


@pytest.mark.parametrize(
    "parts",
    [("train", "val", "test"), ("training_set", "test_set"), ("TrainData", "Testing"), ("train", "extra", "test2019")],
)
@pytest.mark.parametrize("wrapper", ["", "archive/"])
def test_splits_are_pooled_or_kept(tmp_path, parts, wrapper):
    touch(tmp_path / wrapper, *split_set(*parts))
    pooled = pfdp.read_labelled(tmp_path)
    assert pooled.labels == ["cold", "flu"] * len(parts)
    assert (pooled.held_out, pooled.groups) == (None, None)
    assert "parts are pooled" in pooled.notes[-1]

    kept = pfdp.read_labelled(tmp_path, splits="keep")
    assert kept.held_out == [f"{parts[-1]}/" in name for name in names_in(kept, tmp_path)]


def test_splits_within_classes_and_validation_as_the_test(tmp_path):
    touch(tmp_path, "cold/train/a.jpg", "cold/valid/b.jpg", "flu/train/c.jpg")
    data = pfdp.read_labelled(tmp_path, splits="keep")
    assert (data.labels, data.held_out) == (["cold", "cold", "flu"], [False, True, False])
    assert data.notes == ["the validation part, of 1 images, is kept as the test"]


@pytest.mark.parametrize("classes", [("invalid", "valid"), ("test_negative", "test_positive")])
def test_classes_that_sound_like_splits(tmp_path, classes):
    touch(tmp_path, *(f"{name}/a.jpg" for name in classes))
    assert pfdp.read_labelled(tmp_path).labels == list(classes)


def test_a_nested_copy_counts_once_and_a_file_that_differs_stays(tmp_path):
    photos(tmp_path / "set", *split_set("train", "test"))
    shutil.copytree(tmp_path / "set", tmp_path / "copy")
    shutil.move(tmp_path / "copy", tmp_path / "set/chest")
    (tmp_path / "set/chest/test/flu/test.png").write_bytes(b"another")
    data = pfdp.read_labelled(tmp_path / "set", splits="keep")
    assert names_in(data, tmp_path / "set") == ["chest/test/flu/test.png", *sorted(split_set("train", "test"))]
    assert data.labels == ["flu", "cold", "flu", "cold", "flu"]
    assert data.held_out == [True, True, True, False, False]
    assert data.notes[0] == "3 files in a second copy of the splits are left out"


def test_a_part_without_classes_is_left_out_but_a_loose_image_is_an_error(tmp_path):
    touch(tmp_path, *split_set("train"), "test/1.jpg")
    data = pfdp.read_labelled(tmp_path)
    assert data.labels == ["cold", "flu"]
    assert "have no class" in data.notes[0]
    touch(tmp_path, "train/loose.jpg")
    with pytest.raises(ValueError, match=r"loose\.jpg is in none"):
        pfdp.read_labelled(tmp_path)


def test_a_tables_splits_come_from_a_column_or_its_paths(tmp_path):
    touch(tmp_path, "train/a.jpg", "test/b.jpg")
    by_paths = table(tmp_path, "path,label", "train/a.jpg,flu", "test/b.jpg,cold")
    assert pfdp.read_labelled(by_paths, splits="keep").held_out == [False, True]
    by_column = table(tmp_path, "path,label,use", "train/a.jpg,flu,Test", "test/b.jpg,cold,Training")
    assert pfdp.read_labelled(by_column, splits="keep").held_out == [True, False]


@pytest.mark.parametrize(("splits", "message"), [("keep", "needs a test part"), ("kept", "one of pool, keep")])
def test_there_is_nothing_to_keep(tmp_path, splits, message):
    touch(tmp_path, *split_set("train"))
    with pytest.raises(ValueError, match=message):
        pfdp.read_labelled(tmp_path, splits=splits)
