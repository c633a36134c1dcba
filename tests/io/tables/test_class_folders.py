from pathlib import Path

import pfdp


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()


def test_a_class_keeps_what_is_not_read_and_the_top_folder_does_not(tmp_path):
    touch(tmp_path, "ill/a.jpg", "ill/b.mp4", "normal/c.jxl", "normal/notes.txt", "logo.svg", "intro.mov")
    data = pfdp.read_labelled(tmp_path)
    assert [Path(path).name for path in data.images] == ["a.jpg", "b.mp4", "c.jxl"]
    assert data.labels == ["ill", "ill", "normal"]


def test_videos_beside_the_images_of_a_table_are_no_class(tmp_path):
    touch(tmp_path, "images/a.jpg", "images/b.jpg", "videos/a.mp4")
    (tmp_path / "labels.csv").write_text("path,label\nimages/a.jpg,ill\nimages/b.jpg,normal\n")
    assert pfdp.read_labelled(tmp_path).labels == ["ill", "normal"]
