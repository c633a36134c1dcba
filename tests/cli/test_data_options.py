import csv

import click
import pytest
from click.testing import CliRunner

from pfdp.cli.data_options import data_options, take_data_options
from tests.layouts import photos


def taken(*words):
    @click.command()
    @data_options
    def command(**keywords):
        return take_data_options(keywords), keywords

    with CliRunner().isolation():
        return command.main(words, standalone_mode=False)


def test_only_the_options_that_are_given_are_passed_on():
    assert taken() == ({}, {})
    options, _ = taken("--group", "none", "--relabel", ">=2=ill", "--relabel=-1=", "--relabel", "* = normal")
    assert options == {"group": "none", "relabel": {">=2": "ill", "-1": None, "*": "normal"}}


@pytest.mark.parametrize(
    ("pairs", "message"), [(["flu"], "OLD=NEW"), (["a=x,b=y"], "once for each"), (["a=x", "a=y"], "two new labels")]
)
def test_mistaken_pairs(pairs, message):
    with pytest.raises(click.BadParameter, match=message):
        taken(*(f"--relabel={pair}" for pair in pairs))


@pytest.mark.parametrize("words", [["screen"], ["features", "lbp"]])
def test_a_table_is_read_as_the_options_say(command, tmp_path, words):
    photos(tmp_path, "new/é.png", "old/é.png", "new/b.png")
    (tmp_path / "visits.csv").write_text("before;after\nb;é\n", encoding="cp1252")
    options = ["--path", "after", "--images", "new", "--encoding", "cp1252"]
    command(*words, "visits.csv", *options, "--out", "out.csv", status=1 if words == ["screen"] else 0)
    with open(tmp_path / "out.csv", encoding="utf-8-sig", newline="") as file:
        assert [row["path"] for row in csv.DictReader(file)] == ["new/é.png"]
