import base64
import csv
import io
import json
import os
import re
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pillow_heif
import pytest
from PIL import Image

import pfdp
from pfdp.cli.synthetic import draw_throat
from pfdp.models.band import Band
from tests.cohorts import simulate
from tests.drawings import far_throat
from tests.io.images.scenes import saved
from tests.models.image.test_model import PATCHES, photo

RULE = ("--patches", "patches")


@pytest.fixture(autouse=True)
def files(tmp_path):
    contents = {
        "patches/white.png": saved(PATCHES[0]),
        "patches/green.png": saved(PATCHES[1]),
        "photos/a/spot.png": saved(photo()),
        "photos/clear.png": saved(photo(side=0)),
        "photos/labels.csv": b"path,label\n",
        "photos/._clear.png": b"\0\5\26\7",
    }
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)


def test_table(command):
    done = command("screen", "photos", *RULE)
    assert done.stdout.splitlines() == [
        "label        score  note        path",
        "pharyngitis   1.00  -           photos/a/spot.png",
        "normal        0.00  -           photos/clear.png",
    ]
    assert done.stderr == "2 screened: 1 normal, 1 pharyngitis, 0 with a problem\n"


def test_one_bad_image_is_one_row(command, tmp_path):
    (tmp_path / "photos/bad.jpg").write_bytes(b"")
    command("screen", "photos", *RULE, "--out", "r.csv", status=1)
    assert (tmp_path / "r.csv").read_text().splitlines() == [
        "path,label,score,problem,count_green,count_white,box,code,uncertain,turn",
        "photos/a/spot.png,pharyngitis,1.0,,0,4,,,false,0",
        "photos/bad.jpg,,,photos/bad.jpg: the file is empty,,,,unreadable,false,0",
        "photos/clear.png,normal,0.0,,0,0,,,false,0",
    ]


def test_options_reach_the_saved_model(command, tmp_path):
    options = ["--window", "1x3", "--roi", "0,0,99,99", "--templates", "white", "--min-count", "4"]
    command("screen", "photos", *RULE, *options, "--save-model", "m.json")
    command("screen", "photos", "--model", "m.json", "--out", "r.jsonl")
    row = json.loads((tmp_path / "r.jsonl").read_text().splitlines()[0])
    assert (row["label"], row["score"], row["problem"], row["counts"]) == ("normal", 0, None, {"white": 3})


@pytest.mark.skipif(sys.platform != "linux", reason="needs arbitrary bytes in file names")
def test_names_stay_text(command, tmp_path):
    names = ["=1+1.png", "@x.png", "a;=1.png", "two\nlines\x1b[2J.png", "喉.png", os.fsdecode(b"\xff.png")]
    for name in names:
        (tmp_path / name).write_bytes(b"")
    text = command("screen", *RULE, "--format", "csv", *names, status=1).stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["path"] for row in rows] == ["./=1+1.png", "./@x.png", *names[2:5], r"\udcff.png"]
    assert rows[0]["problem"].startswith("'=")
    assert '\n"a;=1.png"' in text
    assert r"two\nlines\x1b[2J.png" in command("screen", *RULE, *names, status=1).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing", *RULE], "does not exist"),
        (["empty", *RULE], "no images in empty"),
        (["photos", "--patches", "empty"], "no patch images"),
        (["photos", *RULE, "--window", "200"], "window 200 does not fit the 140x140 region"),
        (["photos", *RULE, "--templates", "blue"], "the names are green, white"),
        (["photos", "--model", "photos/labels.csv"], "no pfdp model"),
        (["photos", "--model", "m.json", "--window", "3"], "go with --patches"),
        (["photos", *RULE, "--save-model", "missing/m.json"], "missing/m.json: No such file"),
        (["photos", "--format", "csv", "--out", "photos/clear.png"], "would replace"),
        (["photos", "r.csv"], "would replace"),
        (["photos", *RULE, "--out", "photos/clear.png"], "must end in .csv or .jsonl"),
    ],
)
def test_a_failed_run_keeps_the_earlier_output(command, tmp_path, words, message):
    (tmp_path / "empty").mkdir()
    (tmp_path / "r.csv").write_text("earlier")
    assert message in command("screen", "--out", "r.csv", "--force", *words, status=2).stderr
    assert (tmp_path / "r.csv").read_text() == "earlier"


@pytest.mark.skipif(os.name != "posix", reason="needs pipes and signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_the_earlier_output(tmp_path, stop):
    (tmp_path / "r.csv").write_text("earlier")
    os.mkfifo(tmp_path / "slow.png")
    words = [
        sys.executable,
        "-m",
        "pfdp",
        "screen",
        "photos",
        "slow.png",
        *RULE,
        "--out",
        "r.csv",
        "--force",
        "--workers=1",
    ]
    with (
        subprocess.Popen(words, cwd=tmp_path, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)) as process,
        (tmp_path / "slow.png").open("wb"),
    ):
        process.send_signal(stop)
        assert process.wait(60) == 2
    assert (tmp_path / "r.csv").read_text() == "earlier"
    assert not list(tmp_path.rglob("*.part"))


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal(tmp_path):
    import termios

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    words = [sys.executable, "-m", "pfdp", "screen", "photos", *RULE, "--out", "r.csv"]
    subprocess.run(words, cwd=tmp_path, stderr=theirs, check=True, timeout=60)
    assert b"0/2" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)


def test_demo_and_info(command):
    lines = command("demo").stdout.splitlines()
    assert "synthetic" in lines[0]
    assert [line.split()[0] for line in lines[3:]] == ["normal"] * 3 + ["pharyngitis"] * 3
    assert "instruction set" in command("info").stdout


def test_the_papers_rule_on_real_photos(command, data):
    done = command("screen", data / "throat", "--patches", data / "throat_patches", "--format", "jsonl")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    flagged = [sum(row["score"] for row in rows if f"/{name}/" in row["path"]) for name in ("pharyngitis", "normal")]
    assert len(rows) == 271
    assert (flagged[0] / 110 + 1 - flagged[1] / 161) / 2 == pytest.approx(0.51, abs=0.02)


def test_heic(command, tmp_path):
    pillow_heif.from_pillow(Image.fromarray(photo(side=0))).save(tmp_path / "IMG.HEIC")
    assert "normal " in command("screen", "IMG.HEIC", *RULE).stdout


def test_the_bundled_model_is_the_default(command, tmp_path):
    Image.fromarray(draw_throat(True, 0)).save(tmp_path / "sore.png")
    lines = command("screen", "sore.png", "photos/clear.png", status=1).stdout.splitlines()
    assert lines[1].startswith("pharyngitis")
    assert lines[2].split()[:4] == ["problem", "-", "no_subject", "-"]
    assert "photos/clear.png: the photo does not show a throat" in lines[2]


def test_every_format_has_the_box_the_code_and_the_doubt(command, tmp_path):
    scene, true_box = far_throat(True)
    Image.fromarray(scene).save(tmp_path / "far.png")
    replace(pfdp.load_model("throat"), uncertain=Band(0, 1)).save(tmp_path / "m.json")
    words = ["screen", "far.png", "--model", "m.json"]
    row = json.loads(command(*words, "--format", "jsonl", "--report", "r.html").stdout)
    assert (row["code"], row["uncertain"], row["turn"]) == (None, True, 0)
    assert row["box"] == pytest.approx(true_box, abs=50)
    box = ",".join(map(str, row["box"]))
    assert command(*words, "--format", "csv").stdout.strip().endswith(f'"{box}",,true,0')
    assert command(*words).stdout.split()[-3:] == ["uncertain", box, "far.png"]
    page = (tmp_path / "r.html").read_text()
    assert f'class="box" style="top: {row["box"][0] / 9:.1f}%; left: {row["box"][1] / 7:.1f}%' in page
    for text in ("--aspect: 0.778", "1 uncertain", "0 pharyngitis", "no signs of pharyngitis were seen", "<details>"):
        assert text in page


def test_a_table_lists_the_images_and_is_never_replaced(command, tmp_path):
    (tmp_path / "photos/labels.csv").write_text("path\na/spot.png\ngone.png\n")
    lines = command("screen", "photos/labels.csv", *RULE, status=1).stdout.splitlines()
    assert [line.split()[0] for line in lines[1:]] == ["pharyngitis", "problem"]
    assert "would replace" in command("screen", "photos/labels.csv", "--out", "photos/labels.csv", status=2).stderr


def test_a_table_may_name_a_folder_and_a_bad_mask_names_its_image(command, tmp_path):
    (tmp_path / "t.csv").write_text("path,mask\nphotos,\nphotos/clear.png,gone.png\n")
    lines = command("screen", "t.csv", *RULE, status=1).stdout.splitlines()
    assert [line.split()[0] for line in lines[1:]] == ["pharyngitis", "normal", "problem"]
    assert "photos/clear.png: its mask cannot be used: gone.png: no such file" in lines[3]


def test_the_report_shows_marks_and_escapes_names(command, tmp_path):
    (tmp_path / "photos/a/spot.png").rename(tmp_path / "photos/<script>&.png")
    (tmp_path / "photos/<b>.jpg").write_bytes(b"")
    command("screen", "photos", *RULE, "--report", "r.html", status=1)
    page = (tmp_path / "r.html").read_text()
    assert ("<script>" in page, "/<b>" in page, "&lt;script&gt;&amp;.png" in page) == (False, False, True)
    assert (page.count("<article"), page.count("data:image/jpeg")) == (3, 2)
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}
    [marks] = re.findall(r"data:image/png;base64,([^\"]+)", page)
    assert Image.open(io.BytesIO(base64.b64decode(marks))).getbbox() == (50, 50, 53, 53)


def test_patients_go_through_the_same_rows_and_report(command, tmp_path):
    model = Path(__file__).parents[2] / "models/fixtures/v1-influenza.pfdp"
    table = simulate(tmp_path, 4)
    command("screen", table, "--model", model, "--out", "r.csv", "--report", "r.html", status=1)
    rows = list(csv.DictReader((tmp_path / "r.csv").read_text().splitlines()))
    assert [row["group"] for row in rows] == ["p0", "p1", "p2", "p3"]
    assert [row["views"] for row in rows] == ["0", "0", "0", "2"]  # the model knows the last one's ward alone
    page = (tmp_path / "r.html").read_text()
    assert (page.count("<article"), page.count("data:image/jpeg")) == (4, 3 + 2)
    assert "There are no heat maps: the model does not record how its networks are built." in page
