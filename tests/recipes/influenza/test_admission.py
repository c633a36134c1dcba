"""What a fit on clinical data keeps, leaves out and refuses."""

import re
import zipfile
from dataclasses import replace

import numpy as np
import onnx
import pytest

import pfdp
from pfdp.learn import evaluate
from pfdp.recipes import InfluenzaClassifier
from tests.cli.conftest import command  # noqa: F401

COUNT = 60
LABELS = ["no", "yes"] * (COUNT // 2)
USUAL = {"temp": 38.0, "age": 40, "pulse": 80, "cough": True, "ward": "north"}


def records(**columns):
    """Made-up patients, with further columns or other values."""
    random = np.random.default_rng(0)
    table = {
        "temp": (37.3 + 0.5 * (np.arange(COUNT) % 2) + random.normal(0, 0.6, COUNT)).round(1),
        "age": random.integers(18, 60, COUNT),
        "pulse": random.integers(60, 100, COUNT),
        "cough": random.random(COUNT) < 0.5,
        "ward": random.choice(["North", "South"], COUNT),
    } | columns
    return [{name: cells[row] for name, cells in table.items()} for row in range(COUNT)]


def fit(rows, **options):
    return InfluenzaClassifier(inner_folds=2, **options).fit([pfdp.Patient(clinical=row) for row in rows], LABELS)


def write(path, rows, labels=LABELS):
    lines = [[*rows[0], "label"], *([*row.values(), label] for row, label in zip(rows, labels, strict=True))]
    path.write_text("\n".join(",".join(map(str, line)) for line in lines))
    return path


def text_of(model_file):
    with zipfile.ZipFile(model_file) as archive:
        return b"".join(map(archive.read, archive.namelist())).lower()


@pytest.fixture(scope="module")
def model():
    return fit(records()).model_


def judged(model, **changes):
    return model.judge(pfdp.Patient(clinical=USUAL | changes))


def test_nothing_rare_is_stored_or_shown(command, tmp_path):  # noqa: F811
    rows = records(
        name=[f"Secret{chr(97 + n // 3)}" for n in range(COUNT)],
        notes=["secret debts", "secret divorce", *[""] * (COUNT - 2)],
        job=["secret agent", *["baker", "nurse", "nurse"] * COUNT],
    )
    write(tmp_path / "t.csv", rows)
    fitting = command("fit", "influenza", "t.csv", "--group", "none", "--inner-folds", 2, "--out", "m.pfdp")
    assert re.search(r"temp.*age.*pulse.*cough.*ward.*job", fitting.stderr)
    assert re.search(r"'notes': .*private", fitting.stderr)

    write(tmp_path / "new.csv", [USUAL | {"job": "pilot"}, USUAL | {"ward": "west", "job": "baker"}], ["no"] * 2)
    screening = command("screen", "new.csv", "--model", "m.pfdp", "--format", "csv", "--report", "r.html", status=1)
    assert "job: a rare or unknown category" in (tmp_path / "r.html").read_text()
    assert "known: north, south" in screening.stdout
    assert "secret" not in (fitting.stderr + screening.stdout + (tmp_path / "r.html").read_text()).lower()
    assert b"secret" not in text_of(tmp_path / "m.pfdp")


def test_patients_from_python_are_as_private(tmp_path):
    names = [f"Secret{chr(97 + n % 10)}" for n in range(COUNT)]
    recipe = fit(records(who=names, notes=["secret", *[None] * COUNT], transplants=[2, *[0] * COUNT]))
    assert set(recipe.model_.about["columns left out"]) == {"who", "notes", "transplants"}
    recipe.save(tmp_path / "m.pfdp")
    assert b"secret" not in text_of(tmp_path / "m.pfdp")


def test_visits_of_one_patient_do_not_make_a_value_common():
    rows = records(job=["judge" if n % 10 == 0 else "baker" for n in range(COUNT)])
    patients = [pfdp.Patient(clinical=row, name=f"p{n % 10}") for n, row in enumerate(rows)]
    model = InfluenzaClassifier(inner_folds=2, columns=["temp", "job"]).fit(patients, LABELS).model_
    assert [column.categories for column in model.clinical_columns] == [[], ["baker"]]


def test_the_limits_do_not_give_the_extreme_patients_away():
    rows, other = records(), records()
    rows[0]["age"], other[0]["age"] = 71, 70
    assert fit(rows).model_.clinical_columns[1].limits == fit(other).model_.clinical_columns[1].limits


@pytest.mark.parametrize("member", ["LightGBM", "CatBoost"])
def test_trees_split_on_a_grid_and_not_between_two_patients(model, member):
    graph = onnx.load_from_string(model.folds[0].tabular[member].graph).graph
    [splits] = [part.floats for node in graph.node for part in node.attribute if part.name == "nodes_values"]
    steps = 32 * np.array(splits)
    assert len(set(steps)) > 5
    assert steps == pytest.approx(steps.round(), abs=1e-4)


@pytest.mark.parametrize(("column", "value"), [("temp", 100.4), ("temp", -999), ("temp", 0), ("age", 999)])
def test_a_value_far_outside_the_range_is_that_patients_problem(model, column, value):
    result = judged(model, **{column: value})
    assert (result.label, result.code) == (None, "bad_data")
    assert f"in column {column!r}, {value} is far outside" in result.problem


def test_a_value_a_little_outside_is_judged(model):
    assert judged(model, temp=41.0, age=85).label == "yes"


def test_a_nearly_empty_row_is_a_problem(model):
    assert "only 1 of the patient's 5" in judged(model, temp=None, age="", pulse="NA", ward=None).problem
    assert judged(model, age=None, pulse=None, ward=None).label


def test_a_model_of_an_older_format_shows_no_category_and_points_out_far_values(model):
    columns = [replace(column, limits=None, shared_by=1) for column in model.clinical_columns]
    old = replace(model, clinical_columns=columns)
    assert judged(old, ward="west").problem == "column 'ward' has an unknown category"
    assert "temp: 100.4 is far from the usual values; check it" in judged(old, temp=100.4).reasons
    assert "north" not in repr(columns)


def test_unk_stays_a_category_in_a_model_that_has_it(model, tmp_path):
    *others, ward = model.clinical_columns
    old = replace(model, clinical_columns=[*others, replace(ward, categories=["north", "unk"])])
    table = write(tmp_path / "t.csv", [USUAL | {"ward": "UNK"}, USUAL | {"ward": ""}], ["no"] * 2)
    south, blank = (judged(model, ward=name).score for name in ("south", None))
    assert south != blank
    assert [result.score for result in old.screen(table)] == [south, blank]
    assert [result.score for result in model.screen(table)] == [blank, blank]


def test_slips_and_empty_rows_are_left_out_of_a_fit(model):
    rows = records()
    rows[3]["temp"], rows[8]["age"], rows[9] = 101.3, -999, {"cough": True}
    recipe = fit(rows)
    assert [result.name for result in recipe.problems_] == ["patient 3", "patient 8", "patient 9"]
    assert recipe.model_.about["fitted on"] == {"no": 29, "yes": 28}
    assert judged(recipe.model_, temp=101.3).code == "bad_data"


def test_a_code_in_a_table_is_noted_but_not_stored(tmp_path):
    rows = records()
    rows[3]["temp"] = -999
    recipe = InfluenzaClassifier(inner_folds=2)
    assert recipe.fit_data(write(tmp_path / "t.csv", rows)) == []
    assert "-999 was read as a blank" in " ".join(recipe.notes_)
    assert "-999" not in str(recipe.model_.about)


def test_two_units_in_a_column_stop_a_fit():
    rows = records()
    for row in rows[:20]:
        row["temp"] = row["temp"] * 1.8 + 32
    with pytest.raises(ValueError, match=r"another unit.*--keep-extremes 'temp'"):
        fit(rows, columns=["temp"])
    assert fit(rows, keep_extremes=["Temp"]).problems_ == []


def test_columns_are_chosen_among_patients():
    assert fit(records(), columns=["Ward", "temp"]).model_.about["columns used"] == {
        "temp": "number",
        "ward": "category",
    }
    with pytest.raises(ValueError, match="no clinical column 'tmep'"):
        fit(records(), columns=["tmep"])
    with pytest.raises(ValueError, match=r"nothing to fit on.*'notes' is left out.*--columns"):
        fit([{"notes": text} for text in ["a", "b", *[None] * (COUNT - 2)]])


@pytest.mark.parametrize(
    "cells",
    [LABELS, [None, 75, None, 150] * 15, ["home", "icu", "clinic", "isolation"] * 15, [5, 1, 5, 9] * 15],
    ids=["yes or no", "given at all", "categories", "both ends"],
)
def test_a_column_that_gives_the_answer_is_named(cells, model):
    [caution] = fit(records(care=cells)).model_.about["cautions"]
    assert caution.startswith("The column 'care' alone gives the answer")
    assert not model.about["cautions"]


def test_an_evaluation_names_it_too(tmp_path):
    table = write(tmp_path / "t.csv", records(treated=LABELS))
    summary = evaluate(InfluenzaClassifier(inner_folds=2), table, folds=2, repeats=1).summary
    assert next(iter(summary["single_columns"].items())) == ("treated", 1)
    assert any("--ignore 'treated'" in caution for caution in summary["cautions"])


def test_a_class_of_one_patient_is_not_split_to_make_folds():
    patients = [pfdp.Patient(clinical=row) for row in records()]
    groups = [row if label == "no" else -1 for row, label in enumerate(LABELS)]
    with pytest.raises(ValueError, match="class 'yes' has usable cases in only 1 group"):
        InfluenzaClassifier().fit(patients, LABELS, groups)


def test_visits_stay_in_one_fold(tmp_path):
    """The labels are shuffled by patient, so only knowing a patient again could beat chance."""
    random = np.random.default_rng(0)
    people = random.normal(10, 2, (80, 4)).round(2)
    labels = np.repeat(random.permutation(["no", "yes"] * 40), 4)
    rows = [
        {"study_id": f"s{person}", "day": day, **dict(zip("abcd", values, strict=True))}
        for person, values in enumerate(people)
        for day in range(4)
    ]
    table = write(tmp_path / "t.csv", rows, labels)
    recipe = InfluenzaClassifier(inner_folds=2, visit="day")
    together = evaluate(recipe, table, folds=3, repeats=1, group="study_id").summary
    split = evaluate(recipe.set_params(visit=None), table, folds=3, repeats=1, group="none").summary
    assert (together["cases"], together["groups"]) == (320, 80)
    assert together["auroc"] < 0.65 < 0.8 < split["auroc"]


def test_a_model_is_tested_by_the_columns_of_its_fit_where_a_table_has_them(tmp_path):
    temperatures = [f"{37 + row % 2 + row % 7 / 10:.1f}" for row in range(40)]
    rows = [f"R{row // 2},{row % 2},{LABELS[row]},{temperatures[row]}" for row in range(40)]
    (own := tmp_path / "own.csv").write_text("\n".join(["record,day,label,temp", *rows]))
    recipe = InfluenzaClassifier(inner_folds=2, visit="day")
    recipe.fit_data(own, "label", group="record")
    summary = evaluate(recipe.model_, own).summary
    assert (summary["cases"], summary["groups"]) == (40, 20)
    assert evaluate(recipe.model_, own, group="none").summary["groups"] == 40

    (other := tmp_path / "other.csv").write_text("label,temp\nno,37.1\nyes,38.4\nno,37.3\n")
    assert evaluate(recipe.model_, other).summary["confusion"] == [[2, 0], [0, 1]]
