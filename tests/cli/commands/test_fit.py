import json
import re
import subprocess
import sys

import pytest
from PIL import Image

from tests.learn.test_evaluation import flesh


@pytest.fixture(autouse=True)
def folder(tmp_path):
    for seed in range(12):
        place = tmp_path / "set" / ["normal", "<i>ill"][seed % 2]
        place.mkdir(parents=True, exist_ok=True)
        image = flesh(seed)
        image[100:180:8, 40:100] = image[101:180:8, 40:100] = 230 if seed % 2 else image[100:180:8, 40:100]
        Image.fromarray(image).save(place / f"{seed}.png")


def test_fit_then_screen_without_the_learning_libraries(command, tmp_path):
    (tmp_path / "set/normal/broken.jpg").write_bytes(b"junk")
    done = command("fit", "throat", "set", "--no-finder", "--out", "m.json", status=1)
    assert "left out set/normal/broken.jpg" in done.stderr
    script = (
        "import sys, pfdp; print(pfdp.load_model('m.json').screen('set/<i>ill/1.png')[0].label, "
        "{'numba', 'sklearn', 'scipy', 'cv2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "<i>ill set()\n"
    assert "balanced accuracy  1.000" in command("evaluate", "--model", "m.json", "set", status=1).stdout


def test_fit_replaces_a_model_and_nothing_else(command, tmp_path):
    words = ["fit", "throat", "set", "--no-finder", "--copies=1", "--out", "set/m.json"]
    (out := tmp_path / "set/m.json").write_text('{"my": "settings"}')
    assert "add --force" in command(*words, status=2).stderr
    assert out.read_text() == '{"my": "settings"}'
    command(*words, "--force")
    command(*words)
    assert json.loads(out.read_text())["about"]["fitted on"] == {"normal": 6, "<i>ill": 6}


def test_evaluate(command, tmp_path):
    words = [
        "throat",
        "set",
        "--no-finder",
        "--folds",
        "3",
        "--repeats",
        "2",
        "--copies",
        "1",
        "--json",
        "--report",
        "r.html",
    ]
    summary = json.loads(command("evaluate", *words).stdout)
    assert (summary["balanced_accuracy"], summary["auroc"], len(summary["runs"])) == (1, 1, 2)
    assert summary["baselines"]["majority"]["balanced_accuracy"] == 0.5
    assert summary["baselines"]["border"]["auroc"] < 0.9
    page = (tmp_path / "r.html").read_text()
    assert ("<polyline" in page, "<i>" in page, "&lt;i&gt;ill" in page) == (True, False, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("fit lung set --out m.json", "choose from custom, influenza, pallor-eye, pallor-tongue, throat"),
        ("fit throat set --out set/labels.csv", "names the model to write"),
        ("fit throat set --out missing/m.json", "missing or read-only"),
        ("fit throat set --out m.json --positive sore", "'sore' is not one of"),
        ("fit throat set --out m.json", "give --no-finder"),
        ("evaluate set", "either RECIPE DATA"),
        ("evaluate --model throat set --paper", "--paper goes with a recipe"),
        ("evaluate --model lung set", "bundled: throat"),
    ],
)
def test_mistakes(command, words, message):
    assert message in command(*words.split(), status=2).stderr


def test_the_papers_sweeps(command, data):
    words = ["throat", data / "throat", "--paper", "--patches", data / "throat_patches", "--sweep", "--repeats", "1"]
    summary = json.loads(command("evaluate", *words, "--json", status=1).stdout)
    assert len(summary["sweeps"]) == 19
    assert summary["sweeps"]["window 2"]["balanced_accuracy"] == pytest.approx(0.51, abs=0.02)
    assert summary["sweeps"]["window 10"]["specificity"] > 0.2


def test_copies_with_groups_of_their_own_do_not_flatter_a_fit(command, tmp_path):
    rows = ["path,label,group"]
    for seed in range(24):
        for quality in (60, 75, 90):
            Image.fromarray(flesh(seed)).save(tmp_path / (name := f"{seed}-{quality}.jpg"), quality=quality)
            rows.append(f"{name},{seed % 2},{name}")
    (tmp_path / "t.csv").write_text("\n".join(rows))
    command("fit", "xray", "t.csv", "--out", "m.json")
    assert json.loads((tmp_path / "m.json").read_text())["about"]["measured"]["auroc"] < 0.8


def test_fit_prints_its_groups_and_intervals_and_refuses_one_patient_a_class(command, tmp_path):
    rows = [f"{file.relative_to(tmp_path)},{file.parent.name},{file.parent.name}" for file in tmp_path.glob("set/*/*")]
    (tmp_path / "t.csv").write_text("\n".join(["path,label,who", *rows]))
    words = ["fit", "xray", "t.csv", "--out", "m.json"]
    assert "too few to cross-validate" in command(*words, "--group", "who", status=2).stderr
    assert not (tmp_path / "m.json").exists()
    said = command(*words, "--group", "none").stderr
    assert "groups: " in said
    assert re.search(r"AUROC \d\.\d\d \(0\.\d\d to \d\.\d\d\)", said)


def test_a_shortcut_is_told_by_the_fit_and_by_all_that_uses_its_model(command, tmp_path):
    for file in tmp_path.glob("set/normal/*.png"):
        Image.open(file).save(file, "JPEG")
    said = [command("fit", "throat", "set", "--no-finder", "--copies=1", "--out", "m.json").stderr]
    said.append(command("screen", "set", "--model", "m.json", "--report", "s.html", "--out", "s.csv").stderr)
    relabelling = ["--relabel", "0=normal", "--relabel", "1=<i>ill"]
    (tmp_path / "t.csv").write_text("path,label\nset/normal/0.png,0\nset/<i>ill/1.png,1")
    assert "--relabel '0=" in command("evaluate", "--model", "m.json", "t.csv", status=2).stderr
    said.append(command("evaluate", "--model", "m.json", "t.csv", *relabelling, "--report", "e.html").stdout)
    said += [(tmp_path / page).read_text() for page in ("s.html", "e.html")]
    assert ["will not carry over to other sources" in text for text in said] == [True] * 5


def test_it_is_said_when_most_images_are_refused(command, tmp_path):
    for number in range(14):
        (tmp_path / f"set/normal/empty{number}.png").touch()
    said = [command("fit", "throat", "set", "--no-finder", "--copies=1", "--out", "m.json", status=1).stderr]
    said.append(command("screen", "set", "--model", "m.json", "--report", "s.html", status=1).stderr)
    said.append(command("evaluate", "--model", "m.json", "set", status=1).stdout)
    said.append((tmp_path / "s.html").read_text())
    assert ["Most cases were refused: 14 of 26, 14 of them as unreadable" in text for text in said] == [True] * 4
