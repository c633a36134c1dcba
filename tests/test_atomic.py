import errno
import io
import os
import stat
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import pfdp
from pfdp.atomic import replacing

posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes, links and limits")


def test_a_failed_block_keeps_the_earlier_file(tmp_path):
    (path := tmp_path / "file").write_text("earlier")

    def write():
        with replacing(path) as file:
            file.write("later")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write()
    assert (path.read_text(), os.listdir(tmp_path)) == ("earlier", ["file"])


@posix
def test_a_link_and_the_permissions_stay(tmp_path):
    (target := tmp_path / "file").touch(0o600)
    (link := tmp_path / "link").symlink_to("file")
    with replacing(link) as file:
        file.write("later")
    assert (link.is_symlink(), target.read_text(), stat.S_IMODE(target.stat().st_mode)) == (True, "later", 0o600)


@posix
@pytest.mark.parametrize("name", ["v2-throat.json", "v1-influenza.pfdp"])
def test_a_model_is_saved_through_a_pipe(tmp_path, request, name):
    model = pfdp.load_model(request.path.parent / "models/fixtures" / name)
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as executor:
        saving = executor.submit(model.save, pipe)
        (tmp_path / "received").write_bytes(pipe.read_bytes())
        saving.result()
    model.save(tmp_path / "direct")
    pfdp.load_model(tmp_path / "received").save(tmp_path / "again")
    assert pipe.is_fifo()
    assert (tmp_path / "again").read_bytes() == (tmp_path / "direct").read_bytes()


@posix
def test_an_archive_is_appended_to_an_open_file(tmp_path):
    (log := tmp_path / "log").write_bytes(b"earlier")
    with (
        log.open("ab") as opened,
        replacing(f"/dev/fd/{opened.fileno()}", "wb") as file,
        zipfile.ZipFile(file, "w") as archive,
    ):
        archive.writestr("member", "content")
    assert log.read_bytes().startswith(b"earlierPK")
    assert zipfile.ZipFile(io.BytesIO(log.read_bytes())).read("member") == b"content"


@posix
def test_a_full_disk_is_named_though_the_writer_hides_it(tmp_path):
    """As `torch.save` does, with a checkpoint."""
    script = """
import resource
from pfdp.atomic import replacing
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
try:
    with replacing("epoch.checkpoint", "wb") as file:
        try:
            file.write(bytes(100_000))
        finally:
            raise RuntimeError("unexpected position")
except OSError as error:
    print(error.errno, error.filename)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert (printed, os.listdir(tmp_path)) == (f"{errno.EFBIG} epoch.checkpoint\n", [])
