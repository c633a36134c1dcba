import io
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pfdp
from pfdp.io.tables.patients import read_patients

ONE_FRAME = {
    "a name": "a.png",
    "a path": Path("a.png"),
    "bytes": b"\x89PNG",
    "a file": io.BytesIO(b"one\ntwo"),
    "grey": np.zeros((8, 9), np.uint8),
    "RGB": np.zeros((8, 9, 3), np.uint8),
    "RGBA": np.zeros((8, 9, 4), np.uint8),
    "Pillow's": Image.new("RGB", (9, 8)),
    "masked": pfdp.Masked("a.png", "b.png"),
}


@pytest.mark.parametrize("name", ONE_FRAME)
def test_one_image_is_one_frame(name):
    [frame] = pfdp.Patient(ONE_FRAME[name]).frames
    assert frame is ONE_FRAME[name]


def test_several_frames():
    assert [frame.shape for frame in pfdp.Patient(np.zeros((2, 8, 9, 3), np.uint8)).frames] == [(8, 9, 3)] * 2
    assert [frame.shape for frame in pfdp.Patient(np.zeros((2, 8, 9), np.uint8)).frames] == [(8, 9)] * 2
    assert pfdp.Patient(np.array(["a.png", "b.png"])).frames == ["a.png", "b.png"]
    assert pfdp.Patient(name for name in ("a.png", "b.png")).frames == ["a.png", "b.png"]
    assert pfdp.Patient().frames == pfdp.Patient(None).frames == ()


def test_a_patient_can_be_copied_and_sent():
    patient = pickle.loads(pickle.dumps(replace(pfdp.Patient("a.png", {"age": 7}, quality=[True]), name="Ann")))
    assert vars(patient) == {"frames": ["a.png"], "clinical": {"age": 7}, "name": "Ann", "quality": [True]}


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"frames": {"age": 7}}, TypeError, "clinical="),
        ({"frames": 7}, TypeError, "an image or a list of images, not int"),
        ({"frames": "a.png", "clinical": "b.png"}, TypeError, "several frames go in one list"),
        ({"frames": "a.png", "quality": "good"}, TypeError, "for each frame, not 'good'"),
        ({"frames": ["a.png", "b.png"], "quality": [True]}, ValueError, "2 frames but 1 grades"),
    ],
)
def test_misuse(arguments, error, message):
    with pytest.raises(error, match=message):
        pfdp.Patient(**arguments)


def values_for_screening(folder, *cells):
    (folder / "t.csv").write_text("\n".join(["platelets", *(f'"{cell}"' for cell in cells)]))
    patients = read_patients(folder / "t.csv", {"platelets": "number"}, None, frames=False)
    return [patient.clinical["platelets"] for patient in patients]


@pytest.mark.parametrize("text", ["many", "thousands", "3 thousands"])
def test_a_cell_that_is_no_number_spoils_only_its_patient(tmp_path, text):
    assert values_for_screening(tmp_path, "250", text, "300") == [250, text, 300]


def test_an_ambiguous_number_stops_the_screening(tmp_path):
    with pytest.raises(pfdp.TableError, match=r"row 3: .*'1,234' could have a decimal or a thousands mark"):
        values_for_screening(tmp_path, "250", "1,234")


def test_a_table_is_screened_by_the_columns_of_the_fit(tmp_path):
    (table := tmp_path / "t.csv").write_text("study_id,day,shot,temp\n7,1,a.jpg,37\n7,1,b.jpg,\n7,2,c.jpg,39\n")

    def read(**key_columns):
        patients = read_patients(table, {"temp": "number"}, None, frames=True, key_columns=key_columns)
        return [(patient.name, len(patient.frames), patient.clinical["temp"]) for patient in patients]

    assert read(group="study_id", visit="day") == [("7, visit 1", 2, 37), ("7, visit 2", 1, 39)]
    alone = [("row 2", 1, 37), ("row 3", 1, None), ("row 4", 1, 39)]
    assert read(group="none") == read(group="a column of another clinic") == alone


def test_text_that_differs_between_rows_is_not_shown(tmp_path):
    (table := tmp_path / "t.csv").write_text("group,notes\na,divorcing\na,in debt\n")
    with pytest.raises(pfdp.TableError, match="row 3: patient 'a' has another notes here than in row 2;"):
        read_patients(table, {"notes": "category"}, None, frames=False)
