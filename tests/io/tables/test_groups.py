import numpy as np
import pytest

import pfdp
from pfdp.io.tables.groups import groups_in
from pfdp.io.tables.table import read_table
from tests.layouts import table, touch

IDENTIFIERS = {
    "serial": lambda number: number + 1,
    "with gaps": lambda number: 3 * number + number % 2,
    "record number": lambda number: 1_000_000 + number**4,
    "code": lambda number: f"P{number}",
    "site and number": lambda number: f"{number % 3 + 1}-{number + 1}",
    "number and letter": lambda number: f"{100 + number}{'ABC'[number % 3]}",
    "name": lambda number: f"{'ABCDEF'[number % 6]}nn {'GHIJK'[number // 6]}ay",
}
MEASUREMENTS = {
    "age": lambda rng, ill: rng.integers(18, 90, len(ill)),
    "pulse": lambda rng, ill: rng.normal(75 + 30 * ill, 8).astype(int),
    "haemoglobin": lambda rng, ill: rng.normal(13 - 3 * ill, 1).round(1),
    "white cells": lambda rng, ill: rng.normal(70 + 40 * ill, 15).astype(int) * 100,
    "score": lambda rng, ill: rng.integers(0, 5, len(ill)) + 5 * ill,
    "view": lambda rng, ill: rng.choice(["PA", "AP", "lateral"], len(ill)),
    "date": lambda rng, ill: [f"2024-03-{1 + row // 8:02}" for row in range(len(ill))],
}


def written(folder, name, values, labels):
    rows = (f"{value},{label}" for value, label in zip(values, labels, strict=True))
    return read_table(table(folder, f"{name},label", *rows), ["label"])


@pytest.mark.parametrize("kind", IDENTIFIERS)
@pytest.mark.parametrize("shuffled", [False, True])
def test_an_identifier_is_known_by_its_values_whatever_its_name(tmp_path, kind, shuffled):
    rng = np.random.default_rng(0)
    patients = np.repeat(np.arange(30), rng.integers(1, 6, 30))
    if shuffled:
        rng.shuffle(patients)
    values = [str(IDENTIFIERS[kind](patient)) for patient in patients]
    rows = written(tmp_path, "Akte", values, rng.integers(0, 2, 30)[patients])
    with pytest.raises(pfdp.TableError, match=r"'akte' looks like an identifier.*--group 'akte'.*--group none") as stop:
        groups_in(rows)
    assert not set(values) & set(str(stop.value).replace("'", " ").split())
    assert groups_in(rows, "AKTE") == values
    assert groups_in(rows, "none") is None


@pytest.mark.parametrize("kind", MEASUREMENTS)
@pytest.mark.parametrize("count", [24, 200])
def test_a_measurement_that_repeats_is_no_identifier(tmp_path, kind, count):
    rng = np.random.default_rng(0)
    ill = np.sort(rng.integers(0, 2, count))
    assert groups_in(written(tmp_path, kind, MEASUREMENTS[kind](rng, ill), ill)) is None


@pytest.mark.parametrize("name", ["study_id", "lesion_id", "RecordID", "ID visite"])
def test_a_column_that_calls_itself_an_identifier_needs_few_rows(tmp_path, name):
    with pytest.raises(pfdp.TableError, match="--group"):
        groups_in(written(tmp_path, name, "112233", "000011"))
    assert groups_in(written(tmp_path, name, "123456", "000011")) is None


@pytest.mark.parametrize("kind", ["serial", "code", "name"])
def test_patients_whose_two_eyes_differ(tmp_path, kind):
    values = [IDENTIFIERS[kind](row // 2) for row in range(40)]
    with pytest.raises(pfdp.TableError, match="--group"):
        groups_in(written(tmp_path, "Akte", values, [0, 1] * 20))


def test_categories_in_a_table_that_is_sorted_by_class(tmp_path):
    wards = [f"W{row % 20}" for row in range(200)]
    assert groups_in(written(tmp_path, "ward", wards, [0] * 100 + [1] * 100)) is None


def test_the_classes_by_number_are_no_patients(tmp_path):
    assert groups_in(written(tmp_path, "class_id", "112233", "aabbcc")) is None


def test_a_forms_section_is_passed_over(tmp_path):
    assert groups_in(written(tmp_path, "intake/patient_id", "aab", "001")) == ["a", "a", "b"]


def test_the_groups_and_their_source_reach_the_data(tmp_path):
    touch(tmp_path, "a.jpg", "b.jpg", "c.jpg")
    listed = table(tmp_path, "path,label,study_id,clinic", "a,x,7,Leeds", "b,x,7.0,Leeds", "c,y,8,York")
    data = pfdp.read_labelled(listed, group="study_id", site="clinic")
    assert (data.groups, data.sites) == (["7", "7", "8"], ["Leeds", "Leeds", "York"])
    assert data.grouping == "the column 'study_id' gives the patients"
    for option in ("group", "site"):
        with pytest.raises(pfdp.TableError, match=f"no column 'ward'.*--{option}"):
            pfdp.read_labelled(listed, **{"group": "none", option: "ward"})


def study(folder, first, values, second="patient_id"):
    """Twelve patients, with two rows each."""
    rows = (f"{value},P{row // 2},{row // 2 % 2}" for row, value in enumerate(values))
    return read_table(table(folder, f"{first},{second},label", *rows), ["label"])


@pytest.mark.parametrize("second", ["patient_id", "study_id"])
@pytest.mark.parametrize(
    ("first", "values"), [("group", "AB" * 12), ("group", "A" * 12 + "B" * 12), ("pid", range(24))]
)
def test_an_arm_or_a_pictures_number_does_not_overrule_the_patients(tmp_path, first, values, second):
    with pytest.raises(pfdp.TableError, match=f"--group '{second}'"):
        groups_in(study(tmp_path, first, values, second))


def test_groups_that_join_a_few_patients_are_used(tmp_path):
    families = [f"F{row // 4}" for row in range(24)]
    assert groups_in(study(tmp_path, "group", families)) == families


def test_a_column_called_group_may_hold_the_labels_or_the_sites(tmp_path):
    rows = (f"{'flu' if number % 2 else 'control'},P{number},{number % 3 == 0}" for number in range(12))
    listed = table(tmp_path, "group,patient_id,label", *rows)
    patients = [f"P{number}" for number in range(12)]
    for cohort in (pfdp.read_cohort(listed, "group"), pfdp.read_cohort(listed, site="group")):
        assert [patient.name for patient in cohort.patients] == patients
