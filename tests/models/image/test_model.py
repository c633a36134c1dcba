import io
import json
import os
from dataclasses import replace

import numpy as np
import pytest

import pfdp
from tests.io.images.scenes import saved

WHITE, GREEN = (230, 230, 220), (20, 200, 20)
PATCHES = [np.full((3, 3, 3), colour, np.uint8) for colour in (WHITE, GREEN)]


def photo(top=50, side=3):
    image = np.full((256, 256, 3), (150, 60, 60), np.uint8)
    image[top : top + side, 50 : 50 + side] = WHITE
    return image


@pytest.mark.parametrize(
    ("image", "options", "label"),
    [
        (photo(), {}, "pharyngitis"),
        (photo(side=1), {}, "normal"),
        (photo(top=158), {}, "pharyngitis"),
        (photo(top=159), {}, "normal"),
        (photo(top=200), {"roi": (0, 0, 256, 256)}, "pharyngitis"),
        (photo(), {"window": 4}, "normal"),
        (photo(), {"chosen": [2]}, "normal"),
        (photo(), {"min_count": 4}, "pharyngitis"),
        (photo(), {"min_count": [5, 1]}, "normal"),
        (photo(), {"at_least": 2}, "normal"),
    ],
)
def test_the_papers_rule_before_and_after_saving(image, options, label, tmp_path):
    model = pfdp.paper_rule(PATCHES, **options)
    [result] = model.screen(image)
    assert (result.label, result.score, result.problem) == (label, float(label != "normal"), None)
    model.save(tmp_path / "m.json")
    assert pfdp.load_model(tmp_path / "m.json").screen(image) == [result]


def test_every_kind_of_source(tmp_path):
    file = saved(photo())
    (tmp_path / "a.png").write_bytes(file)
    sources = [tmp_path, str(tmp_path / "a.png"), file, io.BytesIO(file), photo(), b"junk", photo() / 2]
    results = pfdp.paper_rule(PATCHES).screen(iter(sources), workers=3)
    assert [result.counts for result in results] == [{"1": 4, "2": 0}] * 5 + [{}] * 2
    assert results[0].path == str(tmp_path / "a.png")
    assert results[0].reasons == ("1: count 4 (needs 1)",)
    assert (results[5].label, results[5].score) == (None, None)
    assert "not an image" in results[5].problem
    assert "uint8" in results[6].problem


def test_a_failed_save_keeps_the_earlier_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "m.json").write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        pfdp.paper_rule(PATCHES).save(tmp_path / "m.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda m: m.update(version=99), "upgrade pfdp"),
        (lambda m: m.pop("format"), "not a pfdp model"),
        (lambda m: m.pop("size"), "'size' is missing"),
        (lambda m: m.update(size=[10**6, 10**6]), "at most 4096"),
        (lambda m: m.update(size=[64, 64]), "outside the 64x64"),
        (lambda m: m.update(classes=["one"]), "2 class names"),
        (lambda m: m["decision"].update(minimum=[1]), "takes 1 values, not 2"),
        (lambda m: m["decision"].update(kind="pickle"), "'pickle' is not one of"),
        (lambda m: m["features"]["templates"][0].update(low=[0, 0, 999]), "0 to 255"),
        (lambda m: m.update(checks={"subject": "", "min_side": 1, "limits": {}, "layouts": [[1]]}), "64 numbers"),
        (lambda m: m.update(features=None), "damaged"),
    ],
)
def test_damaged_models(damage, message, tmp_path):
    path = tmp_path / "m.json"
    pfdp.paper_rule(PATCHES).save(path)
    content = json.loads(path.read_text())
    damage(content)
    path.write_text(json.dumps(content))
    with pytest.raises(pfdp.ModelError, match=rf"m\.json: .*{message}"):
        pfdp.load_model(path)


@pytest.mark.parametrize("content", [b"", b'{"format": "pfdp-mo', b"\x80\x04pickle", b"[" * 10**5], ids=len)
def test_files_that_are_no_models(content, tmp_path):
    (tmp_path / "m.json").write_bytes(content)
    with pytest.raises(pfdp.ModelError, match="damaged, or no pfdp model"):
        pfdp.load_model(tmp_path / "m.json")


def test_a_model_too_large_to_open_cannot_be_made():
    with pytest.raises(ValueError, match="at most 4096"):
        replace(pfdp.paper_rule(PATCHES), size=(5000, 256))
