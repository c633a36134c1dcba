import csv
import fcntl
import html
import io
import json
import os
import pty
import re
import shutil
import struct
import subprocess
import sys
import termios

import pytest
from PIL import Image

import pfdp
from pfdp.cli.jobs.copy_rows import CopyRow
from pfdp.cli.outputs import kinds
from pfdp.cli.reports import copies as report
from tests.drawings import scene

GROUPS = [(1, "photos/1.png"), (1, "photos/more/crop.jpg"), (2, "photos/2.png"), (2, "photos/more/same.png")]


@pytest.fixture(autouse=True)
def photos(tmp_path):
    (folder := tmp_path / "photos/more").mkdir(parents=True)
    for seed in 1, 2, 3:
        Image.fromarray(scene(seed)).save(folder.parent / f"{seed}.png", compress_level=1)
    Image.fromarray(scene(1)[20:, :30:-1]).save(folder / "crop.jpg")
    shutil.copy(folder.parent / "2.png", folder / "same.png")


def rows_in(text):
    return [(int(row["group"]), row["path"]) for row in csv.DictReader(io.StringIO(text))]


def test_the_table(command):
    done = command("copies", "photos")
    lines = done.stdout.splitlines()
    assert lines[0] == "group  score  path"
    assert lines[3:] == ["    2   1.00  photos/2.png", "    2   1.00  photos/more/same.png"]
    assert done.stderr == "5 images compared: 4 of them in 2 groups of copies\n"


def test_files_hold_what_python_gives(command, tmp_path):
    scores = [score for group in pfdp.find_copies(tmp_path / "photos") for score in group.scores]
    expected = [
        {"group": group, "path": path, "score": score} for (group, path), score in zip(GROUPS, scores, strict=True)
    ]
    assert command("copies", "photos", "--out", "c.jsonl", "--workers", 1).stdout == ""
    assert list(map(json.loads, (tmp_path / "c.jsonl").read_text().splitlines())) == expected
    command("copies", "photos", "--out", "c.csv")
    lines = ["{group},{path},{score}".format(**row) for row in expected]
    assert (tmp_path / "c.csv").read_text().splitlines() == ["group,path,score", *lines]


def test_no_copies(command, tmp_path):
    done = command("copies", "photos/more", "--report", "r.html")
    assert (done.stdout, done.stderr) == ("", "2 images compared: no copies\n")
    assert "No copies among 2 images" in (tmp_path / "r.html").read_text()
    for _ in range(2):  # the second run knows the first one's file
        command("copies", "photos/more", "--out", "c.csv")
    assert (tmp_path / "c.csv").read_text() == "group,path,score\n"


def test_a_table_with_a_missing_file_and_a_pipe(command, tmp_path):
    os.mkfifo(tmp_path / "photos/pipe.png")
    (tmp_path / "list.csv").write_text("file,age\n2.png,3\ngone.png,4\npipe.png,5\nmore/same.png,6\n1.png,7\n")
    done = command("copies", "list.csv", "--images", "photos", "--format", "csv", "--report", "r.html", status=1)
    assert rows_in(done.stdout) == [(1, "photos/2.png"), (1, "photos/more/same.png")]
    missing, pipe, summary = done.stderr.splitlines()
    assert missing == "passed over photos/gone.png: no such file or directory"
    assert pipe.startswith("passed over photos/pipe.png: it is a pipe")
    assert summary == "3 images compared: 2 of them in 1 group of copies; 2 could not be read"
    assert "<li>photos/gone.png: no such file" in (tmp_path / "r.html").read_text()


def test_a_file_is_no_copy_of_itself(command, tmp_path):
    (tmp_path / "alias").symlink_to("photos")
    done = command("copies", "photos", "photos/more", "./photos/3.png", "alias", "--format", "csv")
    assert rows_in(done.stdout) == GROUPS


def test_a_link_is_named_if_its_file_is_listed_too(command, tmp_path):
    (tmp_path / "links").mkdir()
    for name in "1.png", "more/crop.jpg":
        (tmp_path / "links" / os.path.basename(name)).symlink_to(f"../photos/{name}")
    done = command("copies", "links", "photos/1.png", "--report", "r.html")
    assert done.stderr.splitlines()[:-1] == ["links/1.png is only a link to photos/1.png, so keep that file"]
    assert "most pixels" not in (tmp_path / "r.html").read_text()

    assert "link" not in command("copies", "links", "--report", "r.html").stderr
    assert "most pixels" in (tmp_path / "r.html").read_text()


def test_names_stay_text(command, tmp_path):
    names = ["=1+1.png", 'a;=b,"\n<img>.png', "\x1b[2J\udcff.png"]
    for name in names:
        shutil.copy(tmp_path / "photos/1.png", tmp_path / name)
    for out in ["c.csv"], ["c.jsonl"], ["c.txt", "--format", "table"]:
        command("copies", *names, "--out", *out, "--report", "r.html")
        assert kinds.COPIES.is_in(tmp_path / out[0])
    assert rows_in((tmp_path / "c.csv").read_text())[:2] == [(1, "./=1+1.png"), (1, names[1])]
    assert [json.loads(line)["path"] for line in (tmp_path / "c.jsonl").read_text().splitlines()] == names
    assert "\x1b" not in (tmp_path / "c.txt").read_text()
    assert "<img>" not in (page := (tmp_path / "r.html").read_text())
    assert names[1] in html.unescape(page)


@pytest.mark.parametrize(
    "content",
    [
        "group,path,score,keep\r\n1,a.png,1.0,yes\r\n1,b.png,1.0,\r\n",
        "group,path,score\r\n1,a.png,1.0,keep\r\n1,b.png,1.0\r\n",
        "group,path,score\r\n1,a.png,1.0\r\n1,b.png,1.0\r\nchecked on Monday\r\n",
        "group,path,score\r\n1,a.png,0.3\r\n2,b.png,0.5\r\n",
        "group,path,score\r\n2,a.png,1.0\r\n2,b.png,1.0\r\n",
        "group,path,score\r\n1,a.png,4\r\n1,b.png,5\r\n",
        '{"group": 1, "path": "a", "score": 1.0}\n{"group": 1, "path": "b", "score": 1.0, "keep": true}\n',
    ],
)
def test_a_users_table_is_not_taken_for_an_earlier_output(tmp_path, content):
    (tmp_path / "c").write_bytes(content.encode())
    assert not kinds.COPIES.is_in(tmp_path / "c")


@pytest.mark.parametrize(("option", "name"), [("--out", "c.csv"), ("--report", "r.html")])
def test_a_users_file_needs_force(command, tmp_path, option, name):
    (tmp_path / name).write_text("my notes")
    assert "add --force" in command("copies", "photos", option, name, status=2).stderr
    assert (tmp_path / name).read_text() == "my notes"
    command("copies", "photos", option, name, "--force")
    assert "same.png" in (tmp_path / name).read_text()


def test_a_photo_is_never_replaced(command):
    done = command("copies", "photos", "--format", "csv", "--out", "photos/3.png", "--force", status=2)
    assert "would replace a photo" in done.stderr


def test_a_terminal_gets_a_bar(tmp_path):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    line = [sys.executable, "-m", "pfdp", "copies", "photos"]
    every_step = {**os.environ, "TQDM_MININTERVAL": "0", "TQDM_MINITERS": "1"}
    subprocess.run(line, cwd=tmp_path, env=every_step, stdout=terminal, stderr=terminal, check=True, timeout=600)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b" 5/5 " in shown


def test_the_report(command, tmp_path):
    (tmp_path / "photos/0.png").symlink_to("2.png")
    command("copies", "photos", "--report", "r.html")
    page = (tmp_path / "r.html").read_text()
    assert ("<script" in page, page.count("data:image/jpeg")) == (False, 5)
    cropped, equal = (" ".join(re.sub("<.*?>", "", card).split()) for card in page.split("<article>")[1:])
    assert re.match(
        r"Group 2, 2 images Score 0.\d\d most pixels 400 by 300, [\d.]+ kB photos/1.png .* 369 by 280", cropped
    )
    assert equal.startswith("Group 1, 3 images Score 1.00 a link 400 by 300")
    assert "most pixels" not in equal


def test_a_long_report_is_folded_and_names_every_image(tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MOST_THUMBNAILS", 4)
    rows = [CopyRow(1, str(tmp_path / "photos/1.png"), 0.6)] * 15
    rows += [CopyRow(group, f"gone-{group}-{copy}.png", 1 - group / 1000) for group in range(2, 251) for copy in "ab"]
    report.write_copies(file := io.StringIO(), rows, 600, [], threads=2)
    page = file.getvalue()
    assert page.count("data:image/jpeg") == 4
    assert re.findall("<summary>(\\d+ \\w+)", page) == ["100 groups", "3 more", "100 groups", "50 groups"]
    assert page.count("<details open>") == 1
    assert re.findall(r"Group (\d+)|gone-(\d+)", page)[1:] == [
        found for group in map(str, range(250, 1, -1)) for found in [(group, ""), ("", group), ("", group)]
    ]
