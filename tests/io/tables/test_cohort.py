import numpy as np
import pytest

import pfdp
from pfdp.cli.synthetic import draw_throat
from pfdp.io.tables import cells
from pfdp.models.patient.frames import FrameChooser


@pytest.fixture
def read(tmp_path):
    def run(*lines, **options):
        (tmp_path / "t.csv").write_text("\n".join(lines), encoding="utf-8")
        return pfdp.read_cohort(tmp_path / "t.csv", **options)

    return run


@pytest.mark.parametrize(
    ("cell", "marks", "value"),
    [("37,5", "", 37.5), ("1.234,5", "", 1234.5), ("1,234.5", "", 1234.5), ("1 234", "", 1234), ("1,234", ",", 1.234),
     ("1.234", "", 1.234), ("1,234", ".", 1234), ("1.234", ",", 1234),
     ("0,125", "", 0.125), ("\u22122", "", -2), ("N/A", "", None), ("1,234,567", "", 1234567)],
)  # fmt: skip
def test_numbers(cell, marks, value):
    assert cells.number(cell, marks) == value


@pytest.mark.parametrize(("cell", "marks"), [("1,234", ""), ("1.234", ".,"), ("38 C", ""), ("1e999", "")])
def test_unclear_numbers(cell, marks):
    with pytest.raises(ValueError, match=cell):
        cells.number(cell, marks)


def test_one_patient_from_several_rows(read):
    cohort = read("group;label;Temp;Cough;Ward", "a;no;37,5;;East", "A;;37.5;N;", "b;yes;39;TRUE;west", "c;yes;;1;EAST")
    assert cohort.labels == ["no", "yes", "yes"]
    assert cohort.kinds == {"temp": "number", "cough": "yes/no", "ward": "category"}
    assert cohort.patients[0].clinical == {"temp": 37.5, "cough": "no", "ward": "east"}
    assert cohort.patients[2].clinical == {"temp": None, "cough": "yes", "ward": "east"}


def test_columns_that_identify_rows_are_no_features(read):
    ages = np.random.default_rng(0).permutation(60)[:20] + 18
    rows = [f"{n % 2},{n + 100},v{n * 7 % 20},{n // 2},2024-03-{n % 15 + 1:02},{ages[n]},x,{n % 3}" for n in range(20)]
    cohort = read("label,number,visit,site_id,date,age,site,pcr", *rows, ignore=["PCR"], group="none")
    assert list(cohort.kinds) == ["age"]
    assert cohort.patients[0].name == "100"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["a,no,37", "a,yes,37"], "row 3: patient 'a' has label 'yes' here but 'no' in row 2"),
        (["a,no,37", "a,no,38", "b,yes,39"], "row 3: patient 'a' has temp '38'"),
        (["a,no,37", "b,yes,38", "c,no,high"], "row 4: in column 'temp', 'high' is not a number"),
        (["a,no,37", "b,,38"], "row 3: its label is blank"),
    ],
)
def test_errors_name_the_row(read, lines, message):
    with pytest.raises(pfdp.TableError, match=message):
        read("group,label,temp", *lines)


def test_a_mistyped_ignore(read):
    with pytest.raises(pfdp.TableError, match="no column 'pcr'"):
        read("label,pcr result", "no,0", ignore=["pcr"])


def test_the_best_frames_of_a_burst():
    good = [draw_throat(True, seed) for seed in range(7)]
    bad = [
        np.uint8(pfdp.gaussian(good[0], 2)),
        good[0] // 4,
        good[0] // 4 + 150,
        np.uint8(np.minimum(good[0] * 2.5, 255)),
    ]
    assert [photo.pixels is good[0] for photo in FrameChooser(None)([*bad * 7, good[0], b"junk"], 2)] == [True]
    assert len(FrameChooser(None)(bad + good)) == 5


def test_serial_numbers_in_any_order_but_not_measurements(read):
    random = np.random.default_rng(0)
    columns = [random.permutation(60) + 1.0, random.choice(9000, 60, False) + 1000, np.sort(random.integers(5, 90, 60))]
    rows = [f"{n % 2},{a},{b},{c},{n % 2}" for n, (a, b, c) in enumerate(zip(*columns, strict=True))]
    assert list(read("label,ticket,wbc,age,mask", *rows).kinds) == ["wbc", "age", "mask"]


def test_a_patient_column_under_another_name(read):
    assert [one.name for one in read("Patient ID,label,temp", "a,no,37", "a,no,37", "b,yes,39").patients] == ["a", "b"]


def test_signs_and_ticks(read):
    cohort = read("label,cough,rash", "yes,+,x", "no,-,", "no,,")
    assert cohort.kinds == {"cough": "plus/minus", "rash": "ticks"}
    assert [list(one.clinical.values()) for one in cohort.patients] == [["yes", "yes"], ["no", None], [None, None]]
    assert list(cohort.without("Rash").kinds) == ["cough"]


@pytest.mark.parametrize(
    ("cells", "message"), [(["950", "1.234", "7.800"], "thousands"), (["37 C", "38 C", "39 C"], "units")]
)
def test_unclear_columns(read, cells, message):
    with pytest.raises(pfdp.TableError, match=message):
        read("label;value", *(f"{n % 2};{cell}" for n, cell in enumerate(cells)))


@pytest.mark.parametrize("make", [str, lambda name: [name], lambda name: iter([name])])
def test_ignore_takes_a_name_or_any_iterable(read, make):
    assert list(read("label,pcr,temp", "no,0,37", "yes,1,39", ignore=make("pcr")).kinds) == ["temp"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"ignore": [2]}, TypeError, "a column's name or a list of names"),
        ({"kinds": {"temp": "numeric"}}, ValueError, "one of number, yes/no, .* not 'numeric'"),
        ({"kinds": ["temp"]}, TypeError, "kinds must map column names"),
    ],
)
def test_mistaken_options(read, options, error, message):
    with pytest.raises(error, match=message):
        read("label,temp", "no,37", "yes,39", **options)


def test_grades_stay_with_their_frames_when_a_file_is_spelled_in_two_ways(read, tmp_path):
    (tmp_path / "set").mkdir()
    for name in ("a.jpg", "b.jpg"):
        (tmp_path / "set" / name).touch()
    rows = ["set/a.jpg,p,no,good", "set\\a.jpg,p,no,good", "set/b.jpg,p,no,bad"]
    [patient] = read("path,group,label,quality", *rows).patients
    assert dict(zip(patient.frames, patient.quality, strict=True))[str(tmp_path / "set/b.jpg")] is False


def test_a_cohort_made_by_hand():
    patients = [pfdp.Patient(clinical={"Temp": 37}), pfdp.Patient(clinical={"temp": 39})]
    cohort = pfdp.Cohort(iter(patients), np.array([0, 1]), {"temp": "number"})
    assert (cohort.patients, cohort.labels) == (patients, ["0", "1"])
    assert (cohort.groups, cohort.sites, cohort.held_out) == (None, None, None)
    with pytest.raises(ValueError, match="2 patients but 1 sites"):
        pfdp.Cohort(patients, [0, 1], sites=["Leeds"])


@pytest.mark.parametrize(
    ("patients", "labels", "error", "message"),
    [
        ("t.csv", "label", TypeError, "read_cohort reads a table"),
        (pfdp.Patient(), ["no"], TypeError, "not one Patient"),
        (["a.jpg"], ["no"], TypeError, "must be a pfdp.Patient"),
        ([pfdp.Patient()] * 2, "no", TypeError, "labels must be a list"),
        ([pfdp.Patient()] * 2, ["no"], ValueError, "2 patients but 1 labels"),
    ],
)
def test_a_mistaken_cohort(patients, labels, error, message):
    with pytest.raises(error, match=message):
        pfdp.Cohort(patients, labels)


VISITS = [
    f"{patient},{visit},{(patient + visit) % 2},{37 + (3 * patient + visit) % 20 / 10},{'NS'[patient % 2]}x"
    for patient in range(1, 13)
    for visit in (1, 2)
]


def test_visits_are_cases_that_keep_their_patient(read):
    header = "record_id,instance,label,temp,clinic"
    with pytest.raises(pfdp.TableError, match=r"'record_id' looks like an identifier.*--group"):
        read(header, *VISITS, ignore="record_id")
    with pytest.raises(pfdp.TableError, match=r"row 3: .*--visit"):
        read(header, *VISITS, group="record_id")
    with pytest.raises(pfdp.TableError, match="--visit needs the patient's column"):
        read(header, *VISITS, group="none", visit="instance")

    cohort = read(header, *VISITS, group="Record_ID", visit="instance", site="clinic")
    assert (cohort.groups[:3], cohort.sites[:3], cohort.labels[:3]) == (
        ["1", "1", "2"],
        ["Sx", "Sx", "Nx"],
        list("011"),
    )
    assert (cohort.patients[1].name, cohort.patients[1].clinical) == ("1, visit 2", {"temp": 37.5})
    assert cohort.key_columns == {"group": "record_id", "visit": "instance"}


def test_labels_are_mapped_and_their_patients_left_out(read):
    rows = ["a,flu A,39,train", "a,,39,train", "b,none,37,test", "c,,36,test", "d,unsure,38,train", "e,flu B,40,test"]
    relabel = {"flu A": "flu", "flu B": "flu", "unsure": None, "": None}
    cohort = read("group,label,temp,part", *rows, relabel=relabel, splits="keep")
    assert [patient.name for patient in cohort.patients] == ["a", "b", "e"]
    assert (cohort.labels, cohort.held_out) == (["flu", "none", "flu"], [False, True, True])
    assert list(cohort.kinds) == ["temp"]


def test_one_column_for_each_class(read):
    cohort = read("flu,cold,temp", "1,0,39", "0,1,37", label="flu,cold")
    assert (cohort.labels, list(cohort.kinds)) == (["flu", "cold"], ["temp"])


def test_frames_by_another_title_in_another_folder(read, tmp_path):
    (tmp_path / "photos").mkdir()
    for name in "ab":
        (tmp_path / f"photos/{name}.jpg").touch()
    cohort = read("shot,label,temp", "a,no,37", "b,yes,39", path="shot", images=tmp_path / "photos")
    assert cohort.patients[1].frames == [str(tmp_path / "photos/b.jpg")]
    assert (list(cohort.kinds), cohort.key_columns) == (["temp"], {"path": "shot"})


def test_only_a_used_column_needs_its_encoding(tmp_path):
    towns = ["Li\xe8ge", "Gent"]
    rows = [f"{n % 2},Ren\xe9 {'abcdefghijkl'[n]},{towns[n // 6]},{37 + n / 10}" for n in range(12)]
    (table := tmp_path / "t.csv").write_text("\n".join(["label,who,town,temp", *rows]), encoding="cp1252")
    assert list(pfdp.read_cohort(table, ignore="town").kinds) == ["temp"]
    with pytest.raises(pfdp.TableError, match="--encoding"):
        pfdp.read_cohort(table)
    assert pfdp.read_cohort(table, encoding="cp1252").patients[0].clinical["town"] == "li\xe8ge"


def test_a_formula_without_its_value_is_no_blank(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in [["label", "age", "temp"], ["no", 30, "=36+1"], ["yes", 40, "=38+1"]]:
        book.active.append(row)
    book.save(path := tmp_path / "t.xlsx")
    with pytest.raises(pfdp.TableError, match="cell C2"):
        pfdp.read_cohort(path)
    assert list(pfdp.read_cohort(path, columns="age").kinds) == ["age"]


def test_a_folder_gives_frames_by_patient(tmp_path):
    for name in ["no/p1/a.jpg", "no/p1/b.jpg", "no/p2/a.jpg", "yes/p3/a.jpg", "yes/p4/a.jpg"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    cohort = pfdp.read_cohort(tmp_path, group="folder2", relabel={"yes": "flu"})
    assert ([len(one.frames) for one in cohort.patients], cohort.labels) == ([2, 1, 1, 1], ["no", "no", "flu", "flu"])
    with pytest.raises(ValueError, match="give a table"):
        pfdp.read_cohort(tmp_path, columns=["age"])


def test_labels_in_a_column_called_group_are_no_patients_in_screening(read):
    cohort = read("group,temp", "control,37", "flu,39", "control,36", label="group")
    assert (len(cohort.patients), cohort.key_columns) == (3, {"group": "none"})
