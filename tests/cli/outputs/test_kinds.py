"""What an output may replace."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from pfdp.cli.outputs import kinds

FIXTURES = Path(__file__).parents[2] / "models/fixtures"
PATCHES = "--patches=photos/normal/0.jpg"
WRITERS = {
    "screen photos --out r.csv": kinds.RESULTS,
    "screen photos --out r.jsonl": kinds.RESULTS,
    "screen photos --format table --out r.txt": kinds.RESULTS,
    "screen photos --report r.html": kinds.SCREENING_REPORT,
    "screen photos --save-model r.json": kinds.MODEL,
    "features kaze photos --max-keypoints=2 --out r.csv": kinds.FEATURES,
    "features kaze photos --max-keypoints=2 --out r.npz": kinds.FEATURES,
    "features lbp photos --out r.csv": kinds.FEATURES,
    "features lbp photos --out r.npz": kinds.FEATURES,
    f"features matches photos {PATCHES} --out r.csv": kinds.FEATURES,
    f"features matches photos {PATCHES} --out r.npz": kinds.FEATURES,
    "evaluate --model throat photos --report r.html": kinds.EVALUATION_REPORT,
}


@pytest.mark.parametrize("line", WRITERS)
def test_a_users_file_needs_force_and_an_earlier_output_does_not(command, tmp_path, line):
    (tmp_path / "photos/normal/a, b;.jpg").write_bytes(b"junk")
    words = line.split()
    (out := tmp_path / words[-1]).write_text("my notes")
    refused = command(*words, status=2)
    assert (refused.stdout, refused.stderr.count("\n"), out.read_text()) == ("", 1, "my notes")
    assert "add --force" in refused.stderr
    command(*words, "--force", status=1)
    assert {kind for kind in WRITERS.values() if kind.is_in(out)} == {WRITERS[line]}
    earlier = out.stat().st_ino
    command(*words, status=1)
    assert out.stat().st_ino != earlier
    assert sorted(os.listdir(tmp_path)) == ["photos", out.name]


def test_the_labels_of_a_folder_above_are_kept(command, tmp_path):
    (labels := tmp_path / "photos/labels.csv").write_text("path,label\nnormal/0.jpg,normal\n")
    assert "holds a folder's labels" in command("screen", "photos/normal", "--out", labels, status=2).stderr
    assert "would replace" in command("screen", "photos", "--out", labels, "--force", status=2).stderr
    assert labels.read_text() == "path,label\nnormal/0.jpg,normal\n"


def test_labels_that_began_as_results_are_kept(command, tmp_path):
    command("screen", "photos/normal", "--out", "Labels.csv")
    assert "--force" in command("screen", "photos/normal", "--out", "Labels.csv", status=2).stderr


@pytest.mark.parametrize("line", ["screen photos --format csv", "features lbp photos --format csv", "fit xray photos"])
def test_a_photo_without_an_extension_is_kept(command, tmp_path, line):
    photo = shutil.copy(tmp_path / "photos/normal/0.jpg", tmp_path / "photos/normal/IM0001")
    assert "--force" in command(*line.split(), "--out", photo, status=2).stderr
    assert photo.read_bytes() == (tmp_path / "photos/normal/0.jpg").read_bytes()


@pytest.mark.parametrize(
    ("line", "pattern", "edit"),
    [
        ("screen photos --out r.csv", rb"\r\n", rb",notes\r\n"),
        ("screen photos --out r.csv", rb"problem,", rb"problem,seen by,"),
        ("screen photos --out r.csv", rb"\r\n\Z", rb",call back\r\n"),
        ("screen photos --out r.csv", rb"(3\.jpg,\w+,[\d.]+,)", rb"\1call back"),
        ("screen photos --out r.csv", rb"\Z", rb"checked on Monday\r\n"),
        ("screen photos --out r.csv", rb"\A", b"\xef\xbb\xbf"),  # saved by a spreadsheet
        ("screen photos --out r.jsonl", rb"}\n\Z", rb', "culture": true}\n'),
        ("screen photos --format table --out r.txt", rb"\Z", rb"checked on Monday\n"),
        ("screen photos --report r.html", rb"\Z", rb"<p>checked on Monday"),
        ("features lbp photos --out r.csv", rb"\r\n", rb",label\r\n"),
    ],
)
def test_an_output_that_the_user_added_to_is_kept(command, tmp_path, line, pattern, edit):
    command(*line.split())
    out = tmp_path / line.split()[-1]
    out.write_bytes(edited := re.sub(pattern, edit, out.read_bytes()))
    assert "--force" in command(*line.split(), status=2).stderr
    assert out.read_bytes() == edited


def test_a_users_arrays_are_kept(command, tmp_path):
    command("features", "lbp", "photos", "--out", "r.npz")
    with np.load(tmp_path / "r.npz") as arrays:
        np.savez(tmp_path / "more.npz", label=np.arange(4), **arrays)
    assert "--force" in command("features", "lbp", "photos", "--out", "more.npz", status=2).stderr


@pytest.mark.parametrize(
    "content",
    [
        "",
        "path,label,score,problem,count_white\r\na.jpg,normal,0.1,,3\r\nb.jpg,,,too dark,\r\n",
        "path,label,score,problem,group,views,box,code,uncertain,turn\r\na.jpg,no,0.1,,p1,2,,,false,0\r\n",
    ],
    ids=["empty", "before the finder", "patients"],
)
def test_other_files_that_hold_nobodys_work(command, tmp_path, content):
    (tmp_path / "r.csv").write_bytes(content.encode())
    command("screen", "photos", "--out", "r.csv")
    assert (tmp_path / "r.csv").read_text().count("photos") == 4


def test_a_read_only_output_is_kept(command, tmp_path):
    command("screen", "photos", "--out", "r.csv")
    (tmp_path / "r.csv").chmod(0o444)
    assert "r.csv is read-only" in command("screen", "photos", "--out", "r.csv", status=2).stderr


def test_every_saved_model_is_a_model():
    models = [*FIXTURES.glob("v*.json"), *FIXTURES.glob("v*.pfdp")]
    assert {kinds.MODEL.is_in(path) for path in models} == {True}
    assert not kinds.MODEL.is_in(FIXTURES / "answers.json")
