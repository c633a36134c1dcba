"""Which columns of a table become clinical data, and with what values."""

import numpy as np
import pytest

import pfdp

RANDOM = np.random.default_rng(0)
NAMES = [first + last for first in ("Al", "Bo", "Cy", "Di") for last in ("ana", "ben", "cal", "dot", "eli")]


@pytest.fixture
def read(tmp_path):
    """A table of a label and these columns."""

    def run(columns_by_title, separator=",", **options):
        rows = [["label", *columns_by_title]]
        rows += [[n % 2, *cells] for n, cells in enumerate(zip(*columns_by_title.values(), strict=True))]
        (tmp_path / "t.csv").write_text("\n".join(separator.join(f'"{cell}"' for cell in row) for row in rows))
        return pfdp.read_cohort(tmp_path / "t.csv", **options)

    return run


def values(cohort, column):
    return [patient.clinical[column] for patient in cohort.patients]


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("remark", ["in debt", "divorcing", *[""] * 58]),
        ("remark", ["in debt"] * 4 + ["divorcing"] * 4 + [""] * 52),
        ("who", NAMES * 6),
        ("Surname", NAMES[:4] * 15),
    ],
)
def test_private_text_is_left_out(read, title, cells):
    cohort = read({title: cells}, group="none")
    assert (cohort.kinds, list(cohort.left_out)) == ({}, [title.lower()])


def test_many_rows_of_one_patient_share_nothing(read):
    table = {"group": [f"p{n % 12}" for n in range(72)], "job": ["baker", "judge", "", "", "", ""] * 12}
    assert "private" in read(table).left_out["job"]
    with pytest.raises(pfdp.TableError, match=r"'job' cannot be used.*private"):
        read(table, columns="job")


def test_columns_chooses(read):
    table = {"age": [30, 41, 52] * 20, "Ward": NAMES[:10] * 6, "pcr": [0, 1] * 30}
    assert read(table, group="none", columns=["ward", "AGE"]).kinds == {"ward": "category", "age": "number"}
    for columns, message in [("aeg", "no column 'aeg'"), ("label", "another use")]:
        with pytest.raises(pfdp.TableError, match=message):
            read(table, group="none", columns=columns)
    with pytest.raises(ValueError, match="not both"):
        read(table, columns="age", kinds={"age": "number"})


@pytest.mark.parametrize(
    "cells",
    [RANDOM.normal(4.8e6, 4e5, 60).astype(int), np.sort(RANDOM.normal(250_000, 50_000, 200).astype(int))],
    ids=["of one length", "sorted"],
)
def test_a_measurement_like_an_identifier_is_asked_about(read, cells):
    with pytest.raises(pfdp.TableError, match=r"may be a measurement.*--columns.*--ignore 'cells'"):
        read({"cells": cells})
    assert values(read({"cells": cells}, columns="cells"), "cells") == cells.tolist()


@pytest.mark.parametrize(
    "cells",
    [
        RANDOM.normal(3400, 500, 300).astype(int),
        RANDOM.normal(250_000, 50_000, 60).astype(int),
        RANDOM.choice(np.arange(3000, 6000), 60, False) * 10**9,
        RANDOM.lognormal(10, 2, 60).astype(int),
    ],
    ids=["birth weight", "platelets", "red cells in a litre", "viral load"],
)
def test_fine_measurements_are_used(read, cells):
    assert read({"value": cells}).kinds == {"value": "number"}


@pytest.mark.parametrize(
    "cells",
    [RANDOM.integers(7 * 10**9, 8 * 10**9, 60), [f"{n * 7919 % 10**5:05}" for n in range(60)], range(160, 100, -1)],
    ids=["phone", "padded", "newest first"],
)
def test_codes_are_left_out(read, cells):
    assert read({"value": cells}).left_out == {"value": "it identifies rows"}


@pytest.mark.parametrize(
    ("title", "first", "step"),
    [("seen", 45720, 1), ("seen", 45720.375, 0.25), ("seen", 20250301, 1), ("seen", 1741000000, 86400),
     ("Date of birth", 21000, 700)],
)  # fmt: skip
def test_dates_that_are_numbers(read, title, first, step):
    cohort = read({title: [first + step * (n * 5 % 9) for n in range(30)]}, group="none")
    assert cohort.left_out == {title.lower(): "it is dates"}


@pytest.mark.parametrize("code", ["-999", "999", "99.9", "-9", "-1", "UNK", "Not done"])
def test_a_code_for_not_known_is_a_blank(read, code):
    temperatures = [36.6, 38.4, 37.1, code, 36.9, 38.8, 37.4, code, 36.5, 39.0]
    cohort = read({"temp": temperatures})
    assert values(cohort, "temp") == [None if cell == code else cell for cell in temperatures]
    assert len(cohort.notes) == code[-1].isdigit()


def test_a_code_among_flags(read):
    cohort = read({"cough": [0, 1, 9, 1, 0, "UNK"]})
    assert values(cohort, "cough") == ["no", "yes", None, "yes", "no", None]
    assert "9 was read as a blank (1 of its cells, the first in row 4)" in cohort.notes[0]
    assert values(read({"cough": [0, 1, 9]}, keep_extremes="cough"), "cough") == [0, 1, 9]


@pytest.mark.parametrize("cells", [[94, 99, 97, 88, 92, 95, 98], [-1, 0, 1, 0], [-4, -3, -2, -1, *range(0, 14, 2)]])
def test_real_values_that_look_like_codes(read, cells):
    cohort = read({"value": cells * 2}, group="none")
    assert (values(cohort, "value"), cohort.notes) == (cells * 2, [])


def test_the_separator_tells_what_a_comma_is(read):
    counts = ["7,400", "950", "10,100"]
    assert values(read({"wbc": counts}), "wbc") == [7400, 950, 10100]
    for table, separator in [({}, ";"), ({}, "\t"), ({"temp": ["37,5", "38", "39"]}, ",")]:
        with pytest.raises(pfdp.TableError, match="decimal or a thousands mark"):
            read({"wbc": counts, **table}, separator)


@pytest.mark.parametrize(("title", "people"), [("who", NAMES[:12]), ("record_id", range(12))])
def test_one_persons_rows_do_not_make_a_note_common(read, title, people):
    columns = {
        title: np.repeat(people, 6),
        "memo": ["in debt"] * 6 + ["fine"] * 66,
        "ward": ["north"] * 36 + ["south"] * 36,
    }
    cohort = read(columns, group="none")
    assert (list(cohort.kinds), "--columns" in cohort.left_out["memo"]) == (["ward"], True)
    assert list(read(columns, group="none", ignore=title).kinds) == ["ward"]
