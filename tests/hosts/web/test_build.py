"""The folder, and its table of texts."""

import json
import re
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

import pfdp
from hosts.web import build
from pfdp.cli.synthetic import draw_throat
from pfdp.features.checks import FAULTS, THROAT
from pfdp.models.image.findings import PHRASES
from tests.hosts.web import rig


@pytest.fixture
def texts():
    return build.read_texts(build.ENGLISH)


@pytest.fixture
def make(tmp_path, texts):
    """Builds into the server's /made/, with the table as the test has left it."""

    def make(*options):
        (tmp_path / "texts.json").write_text(json.dumps(texts))
        words = [rig.BUILT / "pfdp.wasm", tmp_path / "site/made", "--texts", tmp_path / "texts.json", *options]
        return CliRunner().invoke(build.main, list(map(str, words)), catch_exceptions=False)

    return make


def test_the_folder_is_under_200_kb():
    sizes = {path.name: path.stat().st_size for path in rig.BUILT.iterdir()}
    assert sizes.keys() >= {"index.html", "pfdp.js", "pfdp.wasm", "model.bin"}
    assert sum(sizes.values()) < 200_000


def test_the_table_has_the_cores_codes_and_phrases(texts):
    assert texts["problems"].keys() == {THROAT.refusal(fault).code for fault in FAULTS} | {"unreadable", "failed"}
    assert [amount.format(finding="{}") for amount in texts["amounts"]] == list(PHRASES)


def in_capitals(table):
    if isinstance(table, dict):
        return {key: in_capitals(part) for key, part in table.items()}
    if isinstance(table, list):
        return [in_capitals(part) for part in table]
    return re.sub(r"\{\w+\}", lambda name: name[0].lower(), table.upper())


def test_a_translation_leaves_no_english(texts, make, phone, server, choose, film):
    texts |= in_capitals(texts) | {"language": "ur", "direction": "rtl"}
    refusal = make()
    assert refusal.exit_code == 1
    texts["model"] = {text: text.upper() for text in json.loads(refusal.output[refusal.output.index("{") :])}
    assert make().exit_code == 0

    page = phone.new_page()
    page.goto(server.url + "made/")
    expect(page.locator("#status")).to_contain_text("READY")
    expect(page.locator("html")).to_have_attribute("lang", "ur")
    expect(page.locator("main")).to_have_css("direction", "rtl")
    film([rig.scene(True)])
    page.click("#use-camera")
    expect(page.locator("#verdict-title")).to_have_text("SIGNS OF PHARYNGITIS")
    # The hidden views too, and the names that only a screen reader gets.
    words = page.evaluate("""[...document.querySelectorAll("main *:not(noscript)")].map(
        (one) => [one.children.length ? "" : one.textContent, one.ariaLabel, one.alt].join(" "))""")
    assert not re.search("[a-z]", re.sub(r"VERSION \w+", "", " ".join(words)))


def test_another_model_and_markup_in_texts(texts, make, model, phone, server, choose, tmp_path):
    name = "<b>$& {score}</script>"
    rig.renamed(model, name).save(tmp_path / "my model.json")
    texts["start"]["title"] = "</script><i>Title"
    assert make("--model", tmp_path / "my model.json").exit_code == 0
    page = phone.new_page()
    page.goto(server.url + "made/")
    expect(page.get_by_role("heading")).to_have_text("</script><i>Title")
    assert choose(page, rig.scene(True)) == f"Signs of {name}"


def test_a_rule_has_no_box_and_no_reasons(make, phone, server, choose, tmp_path):
    rule = pfdp.paper_rule([np.full((4, 4, 3), 230, np.uint8)])
    rule.save(tmp_path / "rule.json")
    assert make("--model", tmp_path / "rule.json").exit_code == 0
    page = phone.new_page()
    page.goto(server.url + "made/")
    photo = draw_throat(False, 0)
    photo[100:130, 100:130] = 230
    assert choose(page, photo) == f"Signs of {rule.classes[1]}"
    expect(page.locator("#limits")).to_contain_text("It is not a probability")
    assert not re.search("Reasons|box", page.inner_text("main"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda texts: texts["problems"].pop("glare"), "no text at /problems/glare/title"),
        (lambda texts: texts["amounts"].pop(), "no text at /amounts/26"),
        (lambda texts: texts["answer"].update(score="{alama}"), "names between braces at /answer/score"),
        (lambda texts: texts.update(language="Kiswahili"), "as a tag"),
    ],
)
def test_a_faulty_table_is_refused(texts, make, tmp_path, change, message):
    change(texts)
    assert message in make().output
    assert not (tmp_path / "site").exists()


def test_a_model_that_cannot_be_exported_is_refused(make, tmp_path):
    assert "not supported" in make("--model", rig.ROOT / "tests/models/fixtures/v1-influenza.pfdp").output
    assert "absent.json" in make("--model", "absent.json").output
    assert not (tmp_path / "site").exists()


def test_a_missing_extra_is_named(make, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "'onnx' extra" in make("--model", rig.ROOT / "tests/models/fixtures/v1-influenza.pfdp").output
