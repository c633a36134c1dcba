"""What an exported model holds, and which models can be exported."""

import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import pfdp
from pfdp.cli.synthetic import draw_throat
from pfdp.features.counts import MatchCounts, Probe
from pfdp.models.flat import file
from pfdp.models.flat.texts import TEXTS_STRUCT, TextKind
from pfdp.models.image.decisions import Linear, Rules
from pfdp.models.image.findings import PHRASES
from pfdp.models.image.one_call import SCREENING_STRUCT
from pfdp.recipes import ThroatClassifier
from pfdp.runtime import isa
from tests import awkward
from tests.drawings import far_throat
from tests.models.flat.hosting import bundled_file, opened, rule, texts, verdict_of

FIXTURES = Path(__file__).parents[1] / "fixtures"
BUNDLED = pfdp.load_model("throat")
IMAGES = [
    draw_throat(False, 0),
    draw_throat(True, 0),
    np.rot90(far_throat(True)[0]),
    draw_throat(True, 0) // 6,
    awkward.blobs((200, 300, 3)),
]


def assert_same_answers(model, block):
    findings = texts(block, TextKind.FINDING)
    for image in IMAGES:
        result, verdict = model.judge(image), verdict_of(block, image)
        assert (verdict.box, verdict.turn) == (result.box, result.turn)
        assert texts(block, TextKind.CODE)[verdict.fault] == (result.code or "")
        assert texts(block, TextKind.PROBLEM)[verdict.fault] == (result.problem or "")
        if result.problem:
            continue
        assert texts(block, TextKind.CLASS)[verdict.positive] == result.label
        assert (verdict.probabilities[1], verdict.uncertain) == (result.score, result.uncertain)
        assert dict(zip(texts(block, TextKind.TEMPLATE), verdict.counts, strict=True)) == result.counts
        if findings:
            group_of = {one: at for at, group in enumerate(model._findings.groups) for one in group.templates}
            rows = [group_of[template] * len(PHRASES) + amount for template, amount in verdict.findings]
            assert tuple(texts(block, TextKind.REASON)[row] for row in rows) == result.reasons
            assert all(findings[row // len(PHRASES)] in text for row, text in zip(rows, result.reasons, strict=True))


def test_the_file_alone_gives_pythons_answers(build):
    assert_same_answers(BUNDLED, opened(bundled_file()))


@pytest.mark.parametrize("options", [{"templates": 4}, {"decision": "any", "finder": False}, {"paper": True}], ids=str)
def test_every_kind_that_the_throat_recipe_fits_is_served(throats, options, tmp_path):
    photos, labels = throats
    copies = {} if "paper" in options else {"copies": 1}
    model = ThroatClassifier(**options, **copies).fit(photos[:10], labels[:10], groups=range(10)).model_
    model.export(tmp_path / "model.bin")
    assert_same_answers(model, opened((tmp_path / "model.bin").read_bytes()))


def test_a_model_of_format_2_is_served():
    model = pfdp.load_model(FIXTURES / "v2-throat.json")
    assert_same_answers(model, opened(file.flat_bytes(model)))


def test_exporting_again_gives_the_same_small_file():
    assert file.flat_bytes(BUNDLED) == file.flat_bytes(BUNDLED) == bundled_file()
    assert len(bundled_file()) < 80_000


def test_the_version_rises_with_the_layout():
    """A host that was built earlier would read other structs wrongly. After a change, raise both `VERSION`s."""
    layout = repr([SCREENING_STRUCT.descr, TEXTS_STRUCT.descr, [kind.name for kind in TextKind], len(PHRASES)])
    assert (file.VERSION, zlib.crc32(layout.encode())) == (1, 539513203)


def test_every_field_lies_where_32_bit_compilers_put_it():
    """They align 8-byte numbers to 4 or to 8 bytes, so the layout is the same only if it needs no padding."""

    def fields_of(dtype, start):
        if not dtype.base.names:
            return [(start, dtype)]
        starts = range(start, start + dtype.itemsize, dtype.base.itemsize)
        members = dtype.base.fields.values()
        return [field for at in starts for member, offset in members for field in fields_of(member, at + offset)]

    reached = 0
    for offset, dtype in fields_of(SCREENING_STRUCT, 0):
        assert offset == reached
        assert offset % dtype.base.itemsize == 0
        reached += dtype.itemsize
    assert reached == SCREENING_STRUCT.itemsize == isa.core.screening_size()


def test_any_text_arrives_as_a_whole_c_string():
    about = {"cautions": ["one\0two", "caf\udce9"], "limits": "no list", "fitted on": 3}
    block = opened(file.flat_bytes(replace(rule(), classes=("正常", "enrojecida 🤒"), about=about)))
    assert texts(block, TextKind.CLASS) == ["正常", "enrojecida 🤒"]
    assert texts(block, TextKind.CAUTION) == [r"one\x00two", r"caf\udce9"]


@pytest.mark.parametrize(("kind", "index"), [(-1, 0), (len(TextKind), 0), (TextKind.CLASS, -1), (TextKind.CLASS, 2)])
def test_a_text_out_of_range_is_none(kind, index):
    assert isa.core.flat_text(opened(bundled_file()), kind, index) is None


def test_the_limits_follow_the_model():
    bundled = " ".join(texts(opened(bundled_file()), TextKind.LIMIT))
    for words in ("not a diagnosis", "strep", "The box", "equally common", "271 training photos"):
        assert words in bundled
    published = " ".join(texts(opened(file.flat_bytes(rule())), TextKind.LIMIT))
    for words in ("not a diagnosis", "upright close-up", "not a probability", "not measured"):
        assert words in published
    assert "strep" not in published


def counting(size=256, templates=1, channels=3, zones=1):
    boxes = [(0, 0, size, size - zone) for zone in range(zones)]
    probes = [Probe(str(name), [0] * channels, [9] * channels, (1, 1), boxes) for name in range(templates)]
    features = MatchCounts(probes, (size, size))
    return pfdp.Model(size=(size, size), features=features, decision=Rules([1] * templates), classes=("no", "yes"))


UNSUPPORTED = {
    "it judges patients": lambda: pfdp.load_model(FIXTURES / "v3-influenza.pfdp"),
    "are not counts of templates": lambda: pfdp.load_model(FIXTURES / "v3-xray.json"),
    "Pillow's resizing": lambda: pfdp.load_model(FIXTURES / "v1-throat.json"),
    "grey": lambda: counting(channels=1),
    "3 classes": lambda: replace(counting(), decision=Linear([[1], [2], [3]], [0], [0] * 3), classes=tuple("abc")),
    "under 20 pixels": lambda: counting(size=19),
    "the limit is 1024": lambda: counting(size=1025),
    "the limit is 4096": lambda: counting(templates=4097),
    "too large": lambda: replace(counting(), about={"cautions": ["few photos"] * 257}),
    "too long for each photo": lambda: counting(size=1024, templates=1024, zones=4),
}


@pytest.mark.parametrize("cause", UNSUPPORTED)
def test_another_model_is_refused_with_the_cause(cause, tmp_path):
    (tmp_path / "model.bin").write_bytes(b"earlier")
    with pytest.raises(pfdp.ModelError, match=f"not supported.*{cause}.*pfdp fit throat"):
        UNSUPPORTED[cause]().export(tmp_path / "model.bin")
    assert (tmp_path / "model.bin").read_bytes() == b"earlier"


@pytest.mark.parametrize("model", [{"size": 20}, {"size": file.MOST_SIDE}, {"templates": file.MOST_TEMPLATES}], ids=str)
def test_a_model_at_a_limit_is_served(model):
    model = counting(**model)
    image = np.zeros((*model.size, 3), np.uint8)
    assert set(verdict_of(opened(file.flat_bytes(model)), image).counts) == {image.size // 3}


def test_python_says_that_it_cannot_open_one(tmp_path):
    BUNDLED.export(tmp_path / "model.bin")
    with pytest.raises(pfdp.ModelError, match="it is a flat model"):
        pfdp.load_model(tmp_path / "model.bin")
