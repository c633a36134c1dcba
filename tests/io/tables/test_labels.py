import pytest

import pfdp
from tests.layouts import table, touch


@pytest.fixture
def read(tmp_path):
    def read(header, rows, *label, **options):
        touch(tmp_path, *(f"{number}.jpg" for number in range(len(rows))))
        lines = (f"{number}.jpg,{row}" for number, row in enumerate(rows))
        return pfdp.read_labelled(table(tmp_path, f"image,{header}", *lines), *label, **options).labels

    return read


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("1.0", "0.0"), ("TRUE", "FALSE"), ("x", "")])
def test_one_column_for_each_class(read, yes, no):
    assert read("MEL,NV", [f"{yes},{no}", f"{no},{yes}", f"{no},{yes}", f"{no},{no}"]) == ["MEL", "NV", "NV", "none"]


def test_marks_beside_a_column_that_may_hold_the_labels(read):
    rows = ["1,0,flu", "0,1,flu", "0,1,cold"]
    with pytest.raises(pfdp.TableError, match=r"such as 'diagnosis'.*--label 'male,female'"):
        read("male,female,diagnosis", rows)
    assert read("male,female,diagnosis", rows, "male, female") == ["male", "female", "female"]
    assert read("male,female,diagnosis", rows, "diagnosis") == ["flu", "flu", "cold"]


def test_several_findings_are_no_class_until_they_are_given_one(read):
    rows = ["A", "A|B", "B|A", "No Finding"]
    with pytest.raises(pfdp.TableError, match=r"row 3: .*several findings.*--relabel"):
        read("label", rows)
    with pytest.raises(pfdp.TableError, match=r"row 3: .*several findings"):
        read("A,B", ["1,0", "1,1", "0,1"])
    assert read("label", rows, relabel={"a|b": "A"}) == ["A", "A", "A", "No Finding"]
    assert read("label", rows, relabel={"No Finding": "normal", "*": "ill"}) == ["ill", "ill", "ill", "normal"]


def test_a_programs_list_of_findings_is_no_class(read):
    with pytest.raises(pfdp.TableError, match=r"row 3: .*several findings"):
        read("label", ["['A']", "\"['A', 'B']\""])
    assert read("label", ['"[0, 5]"', '"[6, 9]"']) == ["[0, 5]", "[6, 9]"]


def test_minus_one_is_uncertain_only_beside_zero_and_one(read):
    rows = ["1.0", "-1.0", "0.0"]
    with pytest.raises(pfdp.TableError, match=r"row 3: .*uncertain.*--relabel"):
        read("label", rows)
    assert read("label", rows, relabel={"-1": None}) == ["1", "0"]
    assert read("label", rows, relabel={-1: 1}) == ["1", "1", "0"]
    assert read("label", rows, relabel={"-1": "-1"}) == ["1", "-1", "0"]
    assert read("label", ["1", "-1"]) == ["1", "-1"]


def test_a_blank_gets_a_class_only_by_name(read):
    with pytest.raises(pfdp.TableError, match="row 3: its label is blank"):
        read("label", ["1", ""], relabel={"*": "ill"})
    assert read("label", ["1", ""], relabel={"": "0"}) == ["1", "0"]


def test_a_row_that_is_left_out_needs_no_file_and_no_patient(tmp_path):
    touch(tmp_path, "a.jpg")
    listed = table(tmp_path, "path,label,group", "lost.jpg,unsure,", "a.jpg,ill,7")
    assert pfdp.read_labelled(listed, relabel={"unsure": None}).groups == ["7"]


@pytest.mark.parametrize(
    ("relabel", "error", "message"),
    [
        ({"flue": "ill"}, ValueError, "no case has that label"),
        ({"*": None}, ValueError, "leaves out every case"),
        ("flu=ill", TypeError, "must map"),
    ],
)
def test_mistaken_relabelling(read, relabel, error, message):
    with pytest.raises(error, match=message):
        read("label", ["flu", "cold"], relabel=relabel)
