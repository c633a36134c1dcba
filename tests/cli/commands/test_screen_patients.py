"""`pfdp screen` with clips, `--group`, an operating point and a prevalence."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

import pfdp
from pfdp.cli.jobs.screening import ScreeningJob
from pfdp.cli.synthetic import draw_throat
from tests.cameras import clip_of


@pytest.fixture
def photos(tmp_path):
    for name in ("ana", "ben"):
        (tmp_path / "photos" / name).mkdir(parents=True)
    for number in range(2):
        Image.fromarray(draw_throat(False, number)).save(tmp_path / f"photos/ana/{number}.png")
    (tmp_path / "photos/ana/broken.jpg").write_bytes(b"junk")
    (tmp_path / "photos/ben/clip.mp4").write_bytes(clip_of([draw_throat(True, 0)] * 3))
    return tmp_path / "photos"


def test_one_row_and_one_card_for_each_patient(command, photos, tmp_path):
    for _ in range(2):  # the second run knows the first one's output for its own
        done = command("screen", "photos", "--group", "folder1", "--out", "out.csv", "--report", "out.html")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert list(rows[0])[-3:] == ["turn", "group", "views"]
    found = [(row["group"], row["label"], row["views"]) for row in rows]
    assert found == [("ana", "normal", "2"), ("ben", "pharyngitis", "3")]
    assert "ana was judged on the frames that could be read; photos/ana/broken.jpg: not an image" in done.stderr
    page = (tmp_path / "out.html").read_text()
    assert page.count('alt="The part that was judged"') == 2
    assert "2 of 3 frames usable, 2 used" in page
    assert "Passed over: photos/ana/broken.jpg" in page


def test_a_clip_among_photos_and_a_local_model(command, photos, tmp_path):
    options = ["--sensitivity", 0.95, "--prevalence", 0.05, "--save-model", "local.json"]
    done = command("screen", "photos", "--format", "jsonl", *options, status=1)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    expected = pfdp.load_model("throat").screen(photos, sensitivity=0.95, prevalence=0.05)
    assert [row["score"] for row in rows] == [result.score for result in expected]
    assert pfdp.load_model(tmp_path / "local.json").screen(photos) == expected
    assert [row.get("seen") for row in rows] == [None, None, None, 3]
    assert "assumes a prevalence of 5%; its fit measured a sensitivity of 9" in done.stderr


def test_pooled_results_survive_the_journal(photos):
    model = pfdp.load_model("throat")
    job = ScreeningJob(model, list)
    for result in model.screen([photos, *model.cases_in([str(photos)], "folder1")()]):
        assert job.unpack(job.pack(result)) == result


def test_group_names_the_column_for_a_model_of_patients(photos):
    shutil.copy(Path(__file__).parents[2] / "models/fixtures/v1-influenza.pfdp", photos / "flu.pfdp")
    model = pfdp.load_model(photos / "flu.pfdp")
    blanks = "," * len(model.kinds)
    table = photos / "visits.csv"
    table.write_text(f"path,group,bed,{','.join(model.kinds)}\nana/0.png,a,4{blanks}\nana/1.png,b,4{blanks}\n")
    assert [patient.name for patient in model.cases_in([str(table)])()] == ["a", "b"]
    assert [patient.name for patient in model.cases_in([str(table)], "bed")()] == ["4"]
