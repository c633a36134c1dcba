import openpyxl
import pytest

import pfdp
from tests.layouts import touch


def test_another_encoding_matters_only_in_a_column_that_is_used(tmp_path):
    touch(tmp_path, "a.jpg", "b.jpg")
    listed = tmp_path / "table.csv"
    listed.write_text("path;label;symptôme;note\na.jpg;ill;oui;fièvre\nb.jpg;normal;non;rien\n", encoding="cp1252")
    assert pfdp.read_labelled(listed).labels == ["ill", "normal"]
    for column, labels in {"note": ["fièvre", "rien"], "symptôme": ["oui", "non"]}.items():
        with pytest.raises(pfdp.TableError, match="--encoding"):
            pfdp.read_labelled(listed, column)
        assert pfdp.read_labelled(listed, column, encoding="cp1252").labels == labels
    with pytest.raises(pfdp.TableError, match="there is no encoding 'western'"):
        pfdp.read_labelled(listed, encoding="western")


@pytest.mark.parametrize(("cell", "column"), [("A3", "path"), ("B3", "label"), ("C3", "patient"), ("D3", None)])
def test_a_formula_without_a_value_matters_only_in_a_column_that_is_used(tmp_path, cell, column):
    touch(tmp_path, "a.jpg", "b.jpg")
    book = openpyxl.Workbook()
    for row in [["path", "label", "patient", "bmi"], ["a.jpg", "ill", 1, 20], ["b.jpg", "normal", 2, 21]]:
        book.active.append(row)
    book.active[cell] = "=1+1"
    book.save(tmp_path / "table.xlsx")
    if column is None:
        assert pfdp.read_labelled(tmp_path / "table.xlsx").labels == ["ill", "normal"]
    else:
        with pytest.raises(pfdp.TableError, match=f"cell {cell}, in the column '{column}', holds a formula"):
            pfdp.read_labelled(tmp_path / "table.xlsx")
