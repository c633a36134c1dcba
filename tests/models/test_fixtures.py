"""A model of each format version and recipe family keeps its answers. These files are never written again.

They were fitted on synthetic pictures, and hold tiny made-up networks in place of pretrained ones. Those of version 2,
and `v3-throat.json`, hold the bundled finder.
"""

import json
from pathlib import Path

import pytest

import pfdp
from pfdp.models import file, loading
from tests.models.test_bad_files import members

FIXTURES = Path(__file__).with_name("fixtures")
ANSWERS = json.loads((FIXTURES / "answers.json").read_text())


def contents(path):
    files = members(path)
    return json.loads(files.pop("model.json")), files


def holds(new, old):
    """Whether everything in the old content is still there."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old, strict=False))
    return new == old


@pytest.mark.parametrize("name", ANSWERS)
def test_opens_whole_and_keeps_its_answer(name, tmp_path):
    known, model = ANSWERS[name], pfdp.load_model(FIXTURES / name)
    image = FIXTURES / known["image"]
    if "mask" in known:
        image = pfdp.Masked(image, FIXTURES / known["mask"])
    case = pfdp.Patient([image], known["clinical"]) if "clinical" in known else image
    [result] = model.screen(case)
    assert (result.label, result.counts) == (known["label"], known["counts"])
    assert result.probabilities == pytest.approx(known["probabilities"], abs=0.002)
    assert (list(result.box or []), result.uncertain) == (known.get("box", []), known.get("uncertain", False))
    assert result.turn == known.get("turn", 0)
    model.save(tmp_path / name)
    (before, arrays), (after, saved_arrays) = contents(FIXTURES / name), contents(tmp_path / name)
    assert saved_arrays == arrays
    assert holds(after, before | {"version": file.VERSION})
    assert pfdp.load_model(tmp_path / name).screen(case) == [result]


def test_every_version_and_kind_of_part_has_one():
    assert {name.split("-")[0] for name in ANSWERS} == {f"v{version + 1}" for version in range(file.VERSION)}
    everything = b"".join((FIXTURES / name).read_bytes() for name in ANSWERS)
    assert [kind for kind in [*loading._PARTS, "patients"] if f'"kind": "{kind}"'.encode() not in everything] == []
