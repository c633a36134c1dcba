"""`pfdp export`."""

from dataclasses import replace
from pathlib import Path

import pfdp
from tests.models.flat.hosting import bundled_file, rule

FIXTURES = Path(__file__).parents[2] / "models/fixtures"


def test_it_writes_a_flat_model_and_replaces_an_earlier_one(command, tmp_path):
    replace(rule(), about={"cautions": ["few photos"]}).save(tmp_path / "rule.json")
    assert "caution: few photos" in command("export", "rule.json", "--out", "model.bin").stderr
    assert "normal and pharyngitis" in command("export", "throat", "--out", "model.bin").stderr
    assert (tmp_path / "model.bin").read_bytes() == bundled_file()
    assert {path.name for path in tmp_path.iterdir()} == {"rule.json", "model.bin"}


def test_a_fitted_model_is_not_lost_to_it(command, tmp_path):
    rule().save(tmp_path / "rule.json")
    assert "--force" in command("export", "throat", "--out", "rule.json", status=2).stderr
    command("export", "rule.json", "--out", "rule.json", "--force", status=2)
    assert pfdp.load_model(tmp_path / "rule.json").counted == ["1", "2"]


def test_it_says_what_is_not_supported(command, tmp_path):
    done = command("export", FIXTURES / "v3-xray.json", "--out", "model.bin", status=2)
    assert "not supported" in done.stderr
    assert list(tmp_path.iterdir()) == []
