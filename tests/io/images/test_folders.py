import os

import pytest

from pfdp.io.images import folders
from pfdp.io.images.folders import image_paths
from tests.io.images.scenes import SCENE, saved


def test_images_in_order_without_clutter(tmp_path):
    kept = ["a/2.JPG", "a/10.jpg", "B/deep/no-extension", "c.dat", "d.png"]
    for name in [*kept, "._d.png", ".git/x.png", "__MACOSX/a/2.jpg"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(saved(SCENE))
    for name in [".DS_Store", "labels.csv", "Thumbs.db", "e-broken.jpg"]:
        (tmp_path / name).write_text("BMI,path,label,group,more,columns\n")
    assert list(image_paths(tmp_path)) == [str(tmp_path / name) for name in [*kept, "e-broken.jpg"]]


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_loops_and_pipes_do_not_hang(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "gone.jpg").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe.jpg")
    assert list(image_paths(tmp_path)) == [str(tmp_path / "gone.jpg")]


def test_pictures_and_videos_that_are_not_read_are_listed(tmp_path):
    files = {"a.jxl": b"\xff\x0a", "b.mp4": b"", "c.CR2": b"", "clip": b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom"}
    for name, content in {**files, "notes.pdf": b"%PDF-1.7", "README": b"Photos of 2024"}.items():
        (tmp_path / name).write_bytes(content)
    assert list(image_paths(tmp_path)) == [str(tmp_path / name) for name in files]


def test_a_file_that_cannot_be_opened_is_listed_unless_it_is_a_document(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    kept = ["1.2.840.113619", "a.jpg", "IM0001", "scan.dat"]
    for name in [*kept, "labels.csv", "notes.TXT", "report.pdf", "Thumbs.db"]:
        (tmp_path / name).touch()
    monkeypatch.setattr(folders, "open", refuse, raising=False)  # permissions do not bind the superuser
    assert list(image_paths(tmp_path)) == [str(tmp_path / name) for name in kept]


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_broken_link_is_listed_unless_it_is_a_document(tmp_path):
    for name, target in {"circle": "circle", "IM0001": "nowhere", "notes.txt": "nowhere"}.items():
        (tmp_path / name).symlink_to(target)
    assert list(image_paths(tmp_path)) == [str(tmp_path / "circle"), str(tmp_path / "IM0001")]
