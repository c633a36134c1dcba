import os

import pytest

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
