import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import pfdp
from pfdp.io.images.portable import portable
from pfdp.io.images.reading import name_of, read_photo
from pfdp.io.tables.patients import read_patients
from pfdp.io.tables.places import images_in, with_folders_listed

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


def fill(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.eye(8, dtype=np.uint8) * 255).save(folder / name)


def listed(folder):
    """Each image, alone or with its mask, from the folder."""

    def short(source):
        if isinstance(source, pfdp.Masked):
            return short(source.image), short(source.mask)
        return os.path.relpath(os.path.realpath(source), os.path.realpath(folder)).replace(os.sep, "/")

    found = [short(source) for source in images_in([str(folder)])()]
    assert found == [short(source) for source in with_folders_listed([folder])]
    return found


@pytest.mark.parametrize(
    "table",
    [
        b"path,mask\nphotos/a.png,masks/a.png\nphotos/b.png,\n",
        b'Study 7\n\n"Path"; "Mask" ;label\r\nphotos\\A.PNG;.\\masks\\a.png;ill\r\n',
        "mask\tpath\nmasks/a.png\tphotos/a.png\n".encode("utf-16"),
        "mask,path\nmasks/a.png,photos/a.png\n".encode("utf-8-sig"),
    ],
)
def test_a_folders_masks_are_used_and_not_screened(tmp_path, table):
    fill(tmp_path, "masks/a.png", "photos/a.png", "photos/b.png", "photos/unlisted.png")
    (tmp_path / "Labels.CSV").write_bytes(table)
    assert listed(tmp_path) == [("photos/a.png", "masks/a.png"), "photos/b.png", "photos/unlisted.png"]


def test_a_nested_table_may_name_masks_in_an_earlier_folder(tmp_path):
    fill(tmp_path, "masks/a.png", "site/day/a.png", "site/day/b.png", "site/day/0.png")
    (tmp_path / "site/day/labels.csv").write_text("path,mask\na.png,../../masks/a.png\nb.png,0.png\n")
    assert listed(tmp_path) == [("site/day/a.png", "masks/a.png"), ("site/day/b.png", "site/day/0.png")]


@posix
def test_full_paths_hold_when_the_folder_is_given_by_a_link(tmp_path):
    folder = tmp_path / "data"
    fill(folder, "a.png", "m.png")
    (folder / "labels.csv").write_text(f"path,mask\n{folder}/a.png,{folder}/m.png\n")
    (tmp_path / "link").symlink_to(folder)
    assert listed(tmp_path / "link") == [("a.png", "m.png")]


@pytest.mark.parametrize("table", [b"", b"path,label\n\xe9.png,no mask\n", b'file,"label\n', b"path,mask\na.png,\n"])
def test_a_table_without_masks_changes_nothing_even_if_broken(tmp_path, table):
    fill(tmp_path, "a.png", "b.png")
    (tmp_path / "labels.csv").write_bytes(table)
    assert listed(tmp_path) == ["a.png", "b.png"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (b"path,mask\n\xe9.png,b.png\n", "row 2 is not UTF-8"),
        (b"file,mask\nlost,b.png\n", "no column 'path'"),
        (b"path,mask\na.png,b.png\na.png,c.png\n", "row 3: .* already has the mask"),
    ],
)
def test_unclear_masks_stop_the_job_before_it_starts(tmp_path, table, cause):
    fill(tmp_path, "a.png", "b.png", "c.png")
    (tmp_path / "labels.csv").write_bytes(table)
    with pytest.raises(pfdp.TableError, match=f"labels.csv.*{cause}.*move it away"):
        images_in([str(tmp_path)])


def test_masks_beside_the_images_are_used_and_not_screened(tmp_path):
    fill(tmp_path, "day/a.png", "day/a_mask.png", "day/b.png", "night/images/a.png", "night/masks/a.png")
    assert listed(tmp_path) == [
        ("day/a.png", "day/a_mask.png"),
        "day/b.png",
        ("night/images/a.png", "night/masks/a.png"),
    ]
    assert listed(tmp_path / "night/masks") == ["a.png"]


def test_the_masks_need_no_extra(tmp_path):
    fill(tmp_path, "a.png", "m.png")
    (tmp_path / "labels.csv").write_text("path,mask\na.png,m.png\n")
    script = (
        "import sys; sys.modules.update(openpyxl=None); import pfdp;"
        "print(len(pfdp.load_model('throat').screen(sys.argv[1])))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == "1"


@posix
def test_a_pipe_that_a_table_lists_is_its_rows_problem(tmp_path):
    fill(tmp_path, "a.png")
    os.mkfifo(tmp_path / "pipe.png")
    table = tmp_path / "photos.csv"
    table.write_text(f"path,mask\npipe.png,\na.png,pipe.png\n{os.devnull},\n")
    sources = list(images_in([str(table)])())
    sources += read_patients(table, {}, None, frames=True)[0].frames
    sources += [pickle.loads(pickle.dumps(portable(source))) for source in sources]
    sources.append(name_of(sources[0]))
    assert len(sources) == 9
    for source in sources:
        with pytest.raises(pfdp.ImageError, match="a pipe, a device or a socket"):
            read_photo(source)

    [result] = pfdp.load_model("throat").screen(sources[0])
    assert (result.path, result.code) == (str(tmp_path / "pipe.png"), "unreadable")
    table.write_text("path,label\npipe.png,ill\n")
    with pytest.raises(pfdp.TableError, match=r"row 2: .*a pipe"):
        pfdp.read_labelled(table)


@posix
def test_a_pipe_that_is_named_is_read(tmp_path):
    fill(tmp_path, "a.png")
    reading, writing = os.pipe()
    with open(writing, "wb") as pipe:
        pipe.write((tmp_path / "a.png").read_bytes())
    with open(reading, "rb"):
        [source] = images_in([f"/dev/fd/{reading}"])()
        assert pfdp.read_image(source).shape == (8, 8, 3)
