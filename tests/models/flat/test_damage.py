"""A damaged flat model gives an error or a sane answer, and never a crash.

`make test-checked` runs these under AddressSanitizer. Most changes get a new checksum, so that they reach the checks
behind it.
"""

import random
import struct
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import pfdp
from pfdp.cli.synthetic import draw_throat
from pfdp.models.flat import file
from pfdp.models.flat.texts import TEXTS_STRUCT
from pfdp.models.image.one_call import SCREENING_STRUCT
from pfdp.runtime import isa
from tests.models.flat.hosting import ROUNDS, assert_sane, bundled_file, opened, rule

#: It is small and turned, so that every stage of the finder runs.
IMAGE = np.rot90(pfdp.resize(draw_throat(True, 0), (90, 110))).copy()
UNSOUND = "do not fit together"


@cache
def original(name):
    """The block of a model whose checks let any photo through to the templates."""
    bundled = pfdp.load_model("throat")
    models = {
        "finder": replace(bundled, checks=None, finder=replace(bundled.finder, threshold=-1e6)),
        "weights": replace(bundled, checks=None, finder=None),
        "rule": rule(),
    }
    return isa.core.opened_flat(file.flat_bytes(models[name]))


def header_of(block):
    return np.frombuffer(block, SCREENING_STRUCT, 1)[0]


def texts_struct_of(block):
    return np.frombuffer(block, TEXTS_STRUCT, 1, header_of(block)["texts_at"])[0]


def screens_or_is_refused(content):
    """Whether it opened."""
    try:
        block = opened(content)
    except ValueError as error:
        assert "flat model" in str(error)  # noqa: PT017
        return False
    assert_sane(block, IMAGE)
    return True


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: b'{"format": "pfdp-model"}', "not a flat model; write one with pfdp export"),
        (lambda content: content[:8] + b"\2" + content[9:], "another version"),
        (lambda content: content[:-1], "cut short"),
        (lambda content: content + b"\n", "has changed"),
        (lambda content: content[:-1] + b"\1", "has changed"),
        (lambda content: file.packed(b""), UNSOUND),
        (lambda content: file.sealed(struct.pack("<I", 2**32 - 1)), UNSOUND),
        (lambda content: file.sealed(struct.pack("<III", 64, 2**32 - 2, 33)), UNSOUND),  # a sum that wraps in 32 bits
    ],
)
def test_the_message_names_the_cause(change, message):
    with pytest.raises(ValueError, match=message):
        opened(change(bundled_file()))


def test_a_file_that_is_cut_anywhere_is_refused():
    content = bundled_file()
    for size in [*range(100), *range(100, len(content), 997)]:
        with pytest.raises(ValueError, match="cut short"):
            opened(content[:size])
        if size >= file.HEADER.size + 4:
            with pytest.raises(ValueError, match=UNSOUND):
                opened(file.sealed(content[file.HEADER.size : size]))


def test_any_flipped_bit_is_refused():
    content, draw = file.flat_bytes(rule()), random.Random(0)
    for at in range(len(content)):
        changed = bytearray(content)
        changed[at] ^= 1 << draw.randrange(8)
        assert not screens_or_is_refused(changed)


def odd_words(word, size):
    """In place of 4 bytes: near misses, ends of ranges, and the bits of infinity and NaN as float32 or float64."""
    near = [word - 1, word + 1, word + 8, word + 64, 2 * word, size - 64, size]
    return {value % 2**32 for value in [*near, 0, -1, 2**31 - 1, 2**31, 0x7F800000, 0x7FF00000]} - {word}


def structure_of(block):
    """Where the 4-byte words lie that the core trusts: those of the structs, and the first few of each array."""
    header, strings = header_of(block), texts_struct_of(block)
    starts = [strings["table_at"]]
    for part in (header["counting"], header["findings"], header["findings"]["decision"]):
        starts += [part[name] for name in part.dtype.names if name.endswith("_at")]
    spans = [(0, SCREENING_STRUCT.itemsize), (header["texts_at"], TEXTS_STRUCT.itemsize)]
    spans += [(header["counting"]["passes_at"], 64), *((start, 16) for start in starts)]
    return sorted({at for start, size in spans for at in range(start, start + size, 4)})


def put_word(block, at, word):
    block[at : at + 4] = struct.pack("<I", word)


def word_at(block, at):
    return struct.unpack_from("<I", block, at)[0]


def words_to_change(name):
    """The finder's words for the model that has one, and all the others for the models that are quicker without."""
    block = original(name)
    finder = header_of(block)["finder"]
    start = SCREENING_STRUCT.fields["finder"][1]
    if name != "finder":
        return [at for at in structure_of(block) if not start <= at < start + finder.nbytes]
    never_read = finder["layers"][finder["depth"] :]
    return range(start, start + finder.nbytes - never_read.nbytes, 4)


@pytest.mark.parametrize("name", ["finder", "weights", "rule"])
def test_every_field_with_odd_values(name):
    block, outcomes = original(name), []
    for at in words_to_change(name):
        for word in odd_words(word_at(block, at), len(block)):
            changed = bytearray(block)
            put_word(changed, at, word)
            outcomes.append(screens_or_is_refused(file.packed(bytes(changed))))
    assert 0.1 < np.mean(outcomes) < 0.9


@pytest.mark.parametrize("name", ["finder", "rule"])
def test_random_changes_together(build, name):
    block, draw, outcomes = original(name), random.Random(0), []
    places = structure_of(block)
    for _ in range(ROUNDS):
        changed = bytearray(block)
        for at in draw.sample(places, draw.randint(0, 3)):
            odd = sorted(odd_words(word_at(block, at), len(block)))
            put_word(changed, at, draw.choice([*odd, draw.randrange(200)]))
        at = draw.randrange(len(block))
        changed[at : at + 40] = draw.randbytes(len(changed[at : at + 40]))
        outcomes.append(screens_or_is_refused(file.packed(bytes(changed))))
    assert any(outcomes)
    assert not all(outcomes)


def test_changed_pieces():
    body = bundled_file()[file.HEADER.size :]
    places, at = [0], 4  # the block's size, and each piece's two lengths
    while at < len(body):
        places += [at, at + 4]
        at += 8 + word_at(body, at) + word_at(body, at + 4)
    for at in places:
        for word in odd_words(word_at(body, at), len(body)):
            changed = bytearray(body)
            put_word(changed, at, word)
            assert not screens_or_is_refused(file.sealed(bytes(changed)))


@pytest.mark.parametrize("scale", [0, 1e9])
def test_a_finder_that_moves_its_windows_as_far_as_it_can(build, scale):
    draw = np.random.default_rng(0)
    for shape in [(1, 1), (2, 300), (300, 3), (50, 40)]:
        for _ in range(2):
            block = bytearray(original("finder"))
            finder = header_of(block)["finder"]
            finder["templates"]["smallest"], finder["templates"]["heights"] = 0.1, (0.4, 2)
            last = finder["layers"][finder["depth"] - 1]
            last["scale"] = scale
            np.frombuffer(block, np.float32, 5, last["biases_at"])[1:] = draw.choice([-1e9, 1e9], 4)
            assert_sane(opened(file.packed(bytes(block))), draw.integers(0, 256, (*shape, 3), np.uint8))


@pytest.mark.parametrize(
    "start",
    [b"\x80", b"\xc0\x80", b"\xe0\x9f\xbf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xf8\x88\x80\x80", b"\xe2\x82\0"],
    ids=["continuation", "long zero", "too long", "surrogate", "too high", "five bytes", "unfinished"],
)
def test_a_text_that_is_not_utf8_is_refused(start):
    block = bytearray(original("rule"))
    at = texts_struct_of(block)["pool_at"]
    block[at : at + len(start)] = start
    with pytest.raises(ValueError, match=UNSOUND):
        opened(file.packed(bytes(block)))


@pytest.mark.parametrize(("length", "opens"), [(2**14, True), (2**20, False)])
def test_one_text_cannot_be_repeated_until_a_host_runs_out_of_memory(length, opens):
    model = replace(rule(), classes=("x" * length, "y"), about={"cautions": ["z"] * 100})
    block = bytearray(isa.core.opened_flat(file.flat_bytes(model)))
    strings = texts_struct_of(block)
    np.frombuffer(block, np.int32, strings["starts"][-1], strings["table_at"])[:] = 0  # every row is the first text
    assert screens_or_is_refused(file.packed(bytes(block))) == opens


def test_a_file_over_the_limit_is_refused_before_its_checksum_is_taken():
    content = bytearray(file.sealed(bytes(2**24)))
    content[-1] = 1
    with pytest.raises(ValueError, match="over the limits"):
        opened(content)
