import pytest

import pfdp
from tests.layouts import names_in, table, touch


@pytest.mark.parametrize(
    ("files", "cells"),
    [
        (["1.jpg", "2.JPG"], ["1", "2"]),
        (["007.png", "010.png"], ["7", "10.0"]),
        (["7.png", "007.png"], ["7", "007"]),
        (["1.2.840.1.dcm", "1.2.840.2.dcm"], ["1.2.840.1", "1.2.840.2"]),
        (["images/a.jpg", "images/b.jpg"], ["a.jpg", "b.jpg"]),
        (["part1/images/a.jpg", "part2/images/b.jpg"], ["A", "b"]),
        (["all/x/a.jpg", "all/y/a.jpg"], ["x/a.jpg", "y\\a.jpg"]),
        (["train/p1/a.jpg", "train/p2/a.jpg"], ["archive-v1/train/p1/a.jpg", "archive-v1/train/p2/a.jpg"]),
        (["x/a.jpg", "y/a.jpg"], ["/home/ann/set/x/a.jpg", "/home/ann/set/y/a.jpg"]),
    ],
)
@pytest.mark.parametrize("column", ["path", "Image Index"])
def test_files_as_tables_name_them(tmp_path, files, cells, column):
    touch(tmp_path, *files)
    data = pfdp.read_labelled(table(tmp_path, f"age,{column},label", f"61,{cells[0]},ill", f"45,{cells[1]},normal"))
    assert names_in(data, tmp_path) == files


@pytest.mark.parametrize(
    ("files", "cells", "message"),
    [
        (["a.jpg", "old/b.jpg"], ["a.jpg", "b.jpg"], "row 3: there is no file 'b.jpg'.*--images"),
        (["x/a.jpg", "x/b.jpg"], ["x/a.jpg", "york/x/b.jpg"], "row 3: there is no file"),
        (["x/a.jpg"], ["leeds/x/a.jpg", "york/x/a.jpg"], "row 2: there is no file"),
        (["x/a.jpg", "x/b.jpg"], ["y/a.jpg", "y/b.jpg"], "row 2: there is no file"),
        (["a.jpg", "a.png", "b.jpg"], ["a", "b"], r"row 2: 'a' could be .*a\.jpg or .*a\.png"),
        (["x/a.jpg", "y/a.jpg", "x/b.jpg"], ["a.jpg", "b.jpg"], "row 2: 'a.jpg' could be .*--images"),
    ],
)
def test_no_other_file_stands_in(tmp_path, files, cells, message):
    touch(tmp_path, *files)
    with pytest.raises(pfdp.TableError, match=message):
        pfdp.read_labelled(table(tmp_path, "path,label", f"{cells[0]},ill", f"{cells[1]},normal"))


def test_the_folder_of_images_is_named(tmp_path):
    touch(tmp_path, "tables/a.jpg", "tables/outlines/a.png", "photos/a.jpg")
    for cell in ("a", "/mnt/camera/a.jpg"):
        listed = table(tmp_path / "tables", "path,mask,label", f"{cell},outlines/a.png,ill")
        data = pfdp.read_labelled(listed, images=tmp_path / "photos")
        assert names_in(data, tmp_path) == [("photos/a.jpg", "tables/outlines/a.png")]
    with pytest.raises(NotADirectoryError, match="--images"):
        pfdp.read_labelled(listed, images=tmp_path / "absent")


@pytest.mark.parametrize("rows", [("1.jpg,2.jpg,ill", "3.jpg,4.jpg,normal"), ("1,2,ill", "3,4,normal")])
def test_two_columns_of_files(tmp_path, rows):
    touch(tmp_path, "1.jpg", "2.jpg", "3.jpg", "4.jpg")
    listed = table(tmp_path, "left,right,label", *rows)
    with pytest.raises(pfdp.TableError, match="'left' and 'right' could both name the images; --path"):
        pfdp.read_labelled(listed)
    assert names_in(pfdp.read_labelled(listed, path="Right"), tmp_path) == ["2.jpg", "4.jpg"]
    with pytest.raises(pfdp.TableError, match="no column 'middle'"):
        pfdp.read_labelled(listed, path="middle")


def test_no_column_of_files(tmp_path):
    with pytest.raises(pfdp.TableError, match=r"no column 'path'; it has image, label; --path .* --images"):
        pfdp.read_labelled(table(tmp_path, "image,label", "a,ill", "b,normal"))
