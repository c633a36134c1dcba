import openpyxl
import pytest

import pfdp
from pfdp.io.tables import table as tables
from pfdp.io.tables.labels import ordered_classes

CLEAN = "path,label,group\nnormal/a.jpg,normal,p1\nnormal/b.jpg,normal,p1\nill/é.jpg,ill,p2\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("normal/a.jpg", "normal/b.jpg", "ill/é.jpg"):
        (tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "set" / name).touch()


def read(content, name="set/table.csv"):
    with open(name, "wb") as file:
        file.write(content if isinstance(content, bytes) else content.encode())
    return pfdp.read_labelled(name)


SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "a mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "a title": "Throat photos, March; by label\n\n" + CLEAN,
    "sep": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("\n", "\n,,\n\n"),
    "case": CLEAN.replace("path,label", "PATH,Label").replace("normal/b.jpg,normal,p1", "Normal/B.JPG,NORMAL,P1"),
    "spaces": CLEAN.replace(",", " ,\xa0"),
    "quotes": CLEAN.replace(",ill,", ', "ill",'),
    "backslashes": CLEAN.replace("/", "\\"),
    "drive": CLEAN.replace("ill/", "C:\\Users\\x\\set\\ill\\"),
    "accents apart": CLEAN.replace("é", "e\u0301"),
    "joined": CLEAN + CLEAN,
    "a full stop and a NUL": CLEAN.replace("b.jpg,normal", "b.jpg,normal.\0"),
}


@pytest.mark.parametrize("way", SAVED)
def test_tables_as_people_save_them(way):
    found = read(SAVED[way])
    assert found.images == ["set/normal/a.jpg", "set/normal/b.jpg", "set/ill/é.jpg"]
    assert (found.labels, found.groups) == (["normal", "normal", "ill"], ["p1", "p1", "p2"])


def test_workbooks():
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Photos")
    for row in [
        ["Study"],
        [],
        [None, "Path", "Label", "Group"],
        [None, "normal/a.jpg", 0, 7.0],
        [None, "ill/é.jpg", 1, 8],
    ]:
        sheet.append(row)
    book.save("set/t.xlsx")
    found = pfdp.read_labelled("set/t.xlsx")
    assert (found.labels, found.groups) == (["0", "1"], ["7", "8"])
    book.copy_worksheet(sheet)
    book.save("set/t.xlsx")
    with pytest.raises(pfdp.TableError, match="both look like the table"):
        pfdp.read_labelled("set/t.xlsx")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n" + CLEAN.replace("b.jpg", "c.jpg"), "row 4: there is no file 'normal/c.jpg'"),
        (CLEAN.replace(",ill,", ",,"), "row 4: its label is blank"),
        (CLEAN.replace("p2", ""), "row 4: its group is blank"),
        (CLEAN + "normal/a.jpg,ill,p1\n", "row 5: row 2 gives .* another label"),
        (CLEAN.replace("ill,", "ill, very,"), "row 4 has more cells"),
        (CLEAN.replace("group", "Label"), "two columns are named 'label'"),
        (CLEAN.replace("label", "class"), "no column 'label'; it has path, class, group"),
        (CLEAN.replace("a.jpg,normal,p1", 'a.jpg,normal,"p1'), "row 2.*never closed"),
        (CLEAN.replace("b.jpg,normal,p1", 'b.jpg,normal,"p1'), "row 3.*never closed"),
        (CLEAN.encode("cp1252"), "row 4 is not UTF-8"),
        (CLEAN.replace("ill/", "C:\\other\\"), "row 4: there is no file"),
        (b"PK\3\4junk", "cannot be read as .xlsx"),
        ("", "header"),
        ("fever,flu\n38,yes\n", "--label names"),
    ],
)
def test_ambiguous_tables_name_the_cause(content, message):
    with pytest.raises(pfdp.TableError, match=rf"table\.csv.*{message}"):
        read(content)


def test_limits(monkeypatch):
    monkeypatch.setattr(tables, "MAX_CELLS", 8)
    with pytest.raises(pfdp.TableError, match="limit of 8 cells"):
        read(CLEAN)


def test_a_folder_takes_its_groups_and_masks_from_a_table_inside(tmp_path):
    assert pfdp.read_labelled("set").groups is None
    (tmp_path / "set/masks").mkdir()
    (tmp_path / "set/masks/a.png").touch()
    read("path,label,group,mask\nnormal/a.jpg,x,p1,masks/a.png\nnormal/b.jpg,x,p1,\n", "set/labels.csv")
    found = pfdp.read_labelled("set")
    assert (found.labels, found.groups[1:]) == (["ill", "normal", "normal"], ["p1", "p1"])
    assert found.images[1].mask == "set/masks/a.png"


def test_an_image_in_no_class(tmp_path):
    (tmp_path / "set/loose.jpg").touch()
    with pytest.raises(ValueError, match=r"loose\.jpg is in none"):
        pfdp.read_labelled("set")


def test_the_positive_class():
    assert ordered_classes(["anaemic", "Normal"]) == ("Normal", "anaemic")
    assert ordered_classes(["TRUE", "FALSE"]) == ("FALSE", "TRUE")
    assert ordered_classes(["viral", "bacterial"], "Bacterial") == ("viral", "bacterial")
    with pytest.raises(ValueError, match="--positive"):
        ordered_classes(["viral", "bacterial"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace(".jpg", ".png"), "nor any other"),
        (CLEAN.replace("b.jpg", "bb.jpg"), "row 3: there is no file .*no row gives the patient of set/normal/b.jpg"),
        (CLEAN.replace("b.jpg,normal", "b.jpg,ill"), "unlike its folder"),
        (CLEAN.replace(",normal,", ",x,").replace(",ill,", ",normal,").replace(",x,", ",ill,"), "unlike its folder"),
    ],
)
def test_a_table_inside_a_folder_must_agree_with_it(tmp_path, content, message):
    (tmp_path / "set/labels.csv").write_text(content, encoding="utf-8")
    with pytest.raises(pfdp.TableError, match=message):
        pfdp.read_labelled("set")


@pytest.mark.parametrize(
    "name",
    ["patient_id", "Patient No.", "patient #", "Patienten-Nr.", "Pat ID", "ID paciente", "group_id", "Case ID", "ID"],
)
def test_the_patient_under_another_name(name):
    assert read(CLEAN.replace("group", name)).groups == ["p1", "p1", "p2"]


@pytest.mark.parametrize("name", ["PT", "case", "patient age", "age group"])
def test_columns_that_are_not_the_patient(name):
    assert read(CLEAN.replace("group", name)).groups is None


def test_a_table_inside_a_folder_in_another_case():
    read(CLEAN, "set/Labels.CSV")
    assert pfdp.read_labelled("set").groups == ["p2", "p1", "p1"]


def test_labelled_takes_any_iterables():
    found = pfdp.Labelled(iter(["a.jpg", "b.jpg"]), range(2), iter([7, 7]))
    assert (found.images, found.labels, found.groups) == (["a.jpg", "b.jpg"], ["0", "1"], ["7", "7"])


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (("folder", "labels"), TypeError, "read_labelled reads a folder"),
        ((b"ab", ["x", "y"]), TypeError, "not one image"),
        ((["a.jpg", "b.jpg"], "no"), TypeError, "labels must be a list"),
        ((["a.jpg", "b.jpg"], ["x", "y"], "p1"), TypeError, "groups must be a list"),
        ((["a.jpg", "b.jpg"], ["x"]), ValueError, "2 images but 1 labels"),
    ],
)
def test_mistaken_labelled(arguments, error, message):
    with pytest.raises(error, match=message):
        pfdp.Labelled(*arguments)
