import json

import pytest

import pfdp
from pfdp.models.loading import BUNDLED


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["features", "templates", 0, "colour"], 1, "a template has the unknown key 'colour'"),
        (["features", "templates", 0], {}, "a template lacks the key 'name'"),
        (["features", "templates", 0], 7, "a template must hold keys and values"),
        (["features", "templates", 0, "zones"], 7, "in 'features', a value is of the wrong kind"),
        (["decision", "slope"], 1, "the decision has the unknown key 'slope'"),
        (["checks", "limit"], 1, "the record of checks has the unknown key 'limit'"),
        (["finder", "layers", 0], {}, "in 'finder', 'weights' is missing"),
        (["colour"], 1, "the model has the unknown key 'colour'"),
    ],
)
def test_damage_is_told_in_the_files_own_terms(tmp_path, place, value, message):
    content = record = json.loads(BUNDLED["throat"].read_text())
    for key in place[:-1]:
        record = record[key]
    record[place[-1]] = value
    (tmp_path / "m.json").write_text(json.dumps(content))
    with pytest.raises(pfdp.ModelError, match=f"it is damaged: {message}$"):
        pfdp.load_model(tmp_path / "m.json")


def test_results_are_built_by_keyword():
    with pytest.raises(TypeError, match="positional"):
        pfdp.PatientResult("a.jpg", "yes")
