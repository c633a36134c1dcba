"""Damaged and hostile models and tables give an error of ours, and never a crash, a hang or a flood of memory."""

import io
import json
import os
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnx
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pfdp
from pfdp.learn.onnx_export import graph_from_text
from pfdp.models.image.decisions import Exported
from pfdp.runtime import onnx_graph as network
from tests.awkward import run_python
from tests.io.images.scenes import saved

FIXTURES = Path(__file__).with_name("fixtures")
MODELS = sorted(FIXTURES.glob("v*-*.*"))
ODD = [
    None,
    True,
    -1,
    0,
    1,
    3,
    4096,
    10**9,
    10**400,
    1e300,
    -0.5,
    float("nan"),
    "",
    "x",
    "eye",
    [],
    [[]],
    [1],
    {},
    {"a": 1},
]
TABLE = b"path,label,group,temp,cough\na.jpg,normal,p1,37.5,yes\nb.jpg,ill,p2,38,no\nb.jpg,ill,p2,38,\n"


def members(path):
    if not zipfile.is_zipfile(path):
        return {"model.json": path.read_bytes()}
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def archived(files, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def opens_and_screens_or_is_refused(path, original):
    try:
        model = pfdp.load_model(path)
    except pfdp.ModelError:
        return False
    image = FIXTURES / json.loads((FIXTURES / "answers.json").read_text())[original.name]["image"]
    patient = isinstance(model, pfdp.PatientModel)
    [result] = model.screen(pfdp.Patient([image], dict.fromkeys(model.kinds)) if patient else image)
    assert result.problem or 0 <= result.score <= 1
    return True


@pytest.mark.parametrize("original", MODELS, ids=lambda path: path.stem)
def test_models_with_a_value_changed(original, tmp_path):
    files, draw, opened = members(original), random.Random(0), []
    for _ in range(int(os.environ.get("PFDP_FUZZ", 120))):
        content = place = json.loads(files["model.json"])
        while True:
            key = draw.choice(list(place) if isinstance(place, dict) else range(len(place)))
            if not (isinstance(place[key], dict | list) and place[key] and draw.random() < 0.85):
                break
            place = place[key]
        place[key] = draw.choice(ODD)
        if draw.random() < 0.1:
            del place[key]
        (tmp_path / "m").write_bytes(archived(files | {"model.json": json.dumps(content)}))
        opened.append(opens_and_screens_or_is_refused(tmp_path / "m", original))
    assert set(opened) == {False, True}


def damaged(data, draw):
    data = bytearray(data)
    for _ in range(draw.randint(1, 3)):
        at = draw.choice([draw.randrange(len(data)), len(data) - 1 - draw.randrange(min(len(data), 300))])
        data[at : at + draw.choice([1, 1, 1, 9])] = draw.randbytes(1)
    return bytes(data)


@pytest.mark.parametrize("original", MODELS, ids=lambda path: path.stem)
def test_models_with_bytes_changed(original, tmp_path):
    draw, data = random.Random(0), original.read_bytes()
    for _ in range(int(os.environ.get("PFDP_FUZZ", 120))):
        (tmp_path / "m").write_bytes(damaged(data, draw))
        opens_and_screens_or_is_refused(tmp_path / "m", original)
    (tmp_path / "m").write_bytes(data[:-30])
    assert not opens_and_screens_or_is_refused(tmp_path / "m", original)


def workbook():
    book = openpyxl.Workbook()
    for line in TABLE.decode().splitlines():
        book.active.append(line.split(","))
    book.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def read_both_ways(folder, content):
    for name, data in {"a.jpg": b"", "b.jpg": b"", "t.csv": content}.items():
        (folder / name).write_bytes(data)
    for read in (pfdp.read_labelled, pfdp.read_cohort):
        with suppress(pfdp.TableError):
            assert all(read(folder / "t.csv").labels)


PIECES = [*'",;\t\n\r\0\\/.-é\ufeff ', "path", "label", "C:\\", "..", "1,234", "9" * 400, "٣", "²", "nan", "\n\n"]


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, len(TABLE)), st.integers(0, 6), st.sampled_from(PIECES)), max_size=5))
def test_tables_with_text_changed(tmp_path, edits):
    content = TABLE
    for at, length, piece in edits:
        content = content[:at] + piece.encode() + content[at + length :]
    read_both_ways(tmp_path, content)


def test_workbooks_with_bytes_changed(tmp_path):
    files, draw = workbook(), random.Random(0)
    for _ in range(int(os.environ.get("PFDP_FUZZ", 120))):
        name = draw.choice([*files, *["xl/worksheets/sheet1.xml"] * 9])
        read_both_ways(tmp_path, archived(files | {name: damaged(files[name], draw)}))


def test_a_graph_reads_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = onnx.load_from_string(graph_from_text("chances = MatMul(values, w)", 2, 2, {"w": np.eye(2)}))
    assert Exported(model.SerializeToString())(np.array([0.25, 0.75])).tolist() == [0.25, 0.75]
    onnx.save(model, "m.onnx", save_as_external_data=True, location="private", size_threshold=0)
    with pytest.raises(ValueError, match="cannot be loaded"):
        Exported(Path("m.onnx").read_bytes())


def test_a_graph_that_would_run_for_an_hour(monkeypatch):
    monkeypatch.setattr(network, "SECONDS", 0.2)
    chain = " ".join(f"x{n + 1} = MatMul(x{n}, x{n})" for n in range(3000))
    nodes = f"s = ReduceSum(values) x0 = Expand(s, shape) {chain} t = ReduceSum(x3000) chances = Add(values, t)"
    with pytest.raises(ValueError, match="network"):
        Exported(graph_from_text(nodes, 2, 2, {"shape": [2000, 2000]}))


def hostile_files():
    sheet, files = "xl/worksheets/sheet1.xml", workbook()
    far = b'<row r="999999999"><c r="XFD999999999"><v>1</v></c></row></sheetData>'
    throat, hierarchy = (
        json.loads((FIXTURES / "v1-throat.json").read_bytes()),
        members(FIXTURES / "v1-pallor-paper.pfdp"),
    )
    probe = throat["features"]["templates"][0] | {"zones": [[0, 0, 2048 - n, 2048] for n in range(2000)]}
    probes = [probe | {"name": str(n)} for n in range(40)]
    flood = graph_from_text("s = Expand(values, shape) chances = ReduceSum(s)", 108, 2, {"shape": [10**9, 108]})
    vast = io.BytesIO()
    np.lib.format.write_array_header_1_0(vast, {"descr": "<f8", "fortran_order": False, "shape": (10**12,)})
    png = bytearray(saved(np.zeros((4, 4), np.uint8)))
    png[16:24] = (10**5).to_bytes(4) * 2
    png[29:33] = zipfile.crc32(png[12:29]).to_bytes(4)
    return {
        "swells.pfdp": archived({"model.json": b" " * 10**8}, zipfile.ZIP_DEFLATED),
        "deep.pfdp": b"[" * 10**6,
        "array.pfdp": archived({"model.json": b'{"a": {"$file": "0.npy"}}', "0.npy": vast.getvalue()}),
        "busy.pfdp": json.dumps(
            throat | {"size": 4096, "features": throat["features"] | {"templates": probes}}
        ).encode(),
        "flood.pfdp": archived(hierarchy | {"0.onnx": flood}),
        "far.xlsx": archived(files | {sheet: files[sheet].replace(b"</sheetData>", far)}),
        "swells.xlsx": archived(files | {"xl/sharedStrings.xml": b" " * 3 * 10**8}, zipfile.ZIP_DEFLATED),
        "wide.csv": b"path,label" + b"," * 10**7,
        "blank.csv": b"path,label\n" + b"\n" * 10**8,
        "cell.csv": b"path,label\n" + b"x" * 10**8,
        "vast.png": bytes(png),
    }


@pytest.mark.skipif(not os.path.exists("/proc/self/status"), reason="needs Linux's limits")
def test_hostile_files_under_a_cap_on_memory_and_time(tmp_path):
    files = hostile_files()
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    for name in ("huge.pfdp", "huge.csv", "huge.png"):
        with open(tmp_path / name, "wb") as file:
            file.truncate(10**10)  # a hole, which takes no room
    done = run_python(f"""
        import pathlib, resource, pfdp, onnxruntime, openpyxl, cv2
        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        for path in pathlib.Path({str(tmp_path)!r}).iterdir():
            try:
                {{".pfdp": pfdp.load_model, ".png": pfdp.read_image}}.get(path.suffix, pfdp.read_labelled)(path)
            except (pfdp.ModelError, pfdp.TableError, pfdp.ImageError) as error:
                print(path.name in str(error))
    """)
    assert done.stdout.split() == ["True"] * (len(files) + 3), done.stderr
