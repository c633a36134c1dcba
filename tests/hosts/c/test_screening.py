import dataclasses
import zlib
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageFilter

import pfdp
from pfdp.cli.synthetic import draw_throat
from pfdp.models.flat.file import flat_bytes
from pfdp.models.flat.texts import TextKind
from tests.drawings import far_throat
from tests.hosts.c.cameras import FORMATS, both_frames, in_one_buffer, padded, planes_of
from tests.hosts.c.driver import CONSTANTS, Frame, LibraryError, assert_same, refusal, rgb_frame
from tests.models.flat import hosting

#: Both sides are odd.
SCENE = far_throat(True, (481, 383), (100, 70, 320, 320))[0]
HEIGHT, WIDTH = SCENE.shape[:2]
PHOTOS = {
    "sore": draw_throat(True, 0),
    "healthy": draw_throat(False, 1),
    "far": SCENE,
    "on its side": np.rot90(SCENE),
    "dark": SCENE // 12,
    "blurred": np.asarray(Image.fromarray(SCENE).filter(ImageFilter.GaussianBlur(7))),
    "plain": np.full((200, 300, 3), (150, 110, 85), np.uint8),
    "one pixel": SCENE[:1, :1],
    "one row": np.tile(SCENE[200:201], (1, 80, 1)),
    "one column": SCENE[:, 200:201],
}


def test_photos_get_pythons_answers(library, model):
    results = model.screen(list(PHOTOS.values()))
    assert {result.label for result in results} == {None, "normal", "pharyngitis"}
    assert {result.code for result in results} >= {"too_dark", "too_small", "no_subject"}
    for photo, python in zip(PHOTOS.values(), results, strict=True):
        ours = library.screen(rgb_frame(photo))
        assert_same(ours, python)
        assert ours.positive == (python.label == "pharyngitis")
        assert all(finding in reason for finding, reason in zip(ours.findings, ours.reasons, strict=True))


@pytest.mark.parametrize("format", FORMATS)
def test_formats_with_strides_and_rotations(library, model, format):
    for rotation in (0, 90, 180, 270):
        stored = np.rot90(SCENE, rotation // 90)
        planes = [padded(plane, 13) for plane in planes_of(stored, format)]
        if rotation == 0:
            planes = [(in_one_buffer(stored, format), 0, 0)]
        ours, theirs = both_frames(format, stored.shape[1], stored.shape[0], planes, rotation)
        result = library.screen(ours)
        assert (result.label, result.turn) == ("pharyngitis", 0)
        assert_same(result, model.screen(theirs)[0])


def test_androids_planes_of_chroma_overlap(library):
    luma, pairs = planes_of(SCENE, "nv21")
    data, stride, _ = padded(pairs, 6)
    planes = [padded(luma, 1), (data[1:], stride, 2), (data[:-1], stride, 2)]
    android, _ = both_frames("i420", WIDTH, HEIGHT, planes)
    plain, _ = both_frames("nv21", WIDTH, HEIGHT, [(in_one_buffer(SCENE, "nv21"), 0, 0)])
    assert library.screen(android) == library.screen(plain)


def test_each_matrix_is_pythons(library, model):
    scores = set()
    for matrix, full_range in product(("bt601", "bt709", "bt2020"), (True, False)):
        planes = [(in_one_buffer(SCENE, "nv12"), 0, 0)]
        ours, theirs = both_frames("nv12", WIDTH, HEIGHT, planes, 0, matrix, full_range)
        [python] = model.screen(theirs)
        assert_same(library.screen(ours), python)
        scores.add(python.score)
    assert len(scores) == 6


def test_bad_frames_are_refused(library):
    data = bytes(40 * 30 * 3 // 2)
    good = Frame(CONSTANTS["NV21"], 40, 30, [(data, 0, 0)], matrix=CONSTANTS["BT601_FULL"])
    assert library.screen(good).code == "too_small"
    lowest, highest = -(2**31), 2**31 - 1
    for status, field, values in [
        ("BAD_FORMAT", "format", [0, 7, -1]),
        ("BAD_MATRIX", "matrix", [0, 7, lowest, highest]),
        ("BAD_ROTATION", "rotation", [1, -90, 360]),
        ("BAD_SIZE", "width", [0, lowest, 32769, highest]),
        ("BAD_SIZE", "height", [0, -30, highest]),
        ("BAD_STRIDE", "planes", [[(data, 39, 0)], [(data, -40, 0)], [(data, highest, 0)], [(data, 0, highest)]]),
        ("SHORT_PLANE", "planes", [[(data[:-1], 0, 0)], [(data, 2**30, 0)], [(data, 0, 0), (b"ab", 0, 0)]]),
        ("SHORT_PLANE", "format", [CONSTANTS["RGBA"]]),
        ("NULL_ARGUMENT", "planes", [[]]),
    ]:
        for value in values:
            with refusal(status):
                library.screen(dataclasses.replace(good, **{field: value}))


def test_a_burst_gives_a_patients_answer(library, model):
    frames = [SCENE[shift:, shift // 2 :] for shift in range(17)]
    frames[2] = PHOTOS["dark"]
    kept = {}
    for number, frame in enumerate(frames):
        result, slot = library.add_frame(rgb_frame(frame))
        kept[slot] = number
        assert (result.label is None) == (number == 2)
    with refusal("BAD_SIZE"):
        library.add_frame(dataclasses.replace(rgb_frame(SCENE), width=0))
    answer, progress = library.burst_answer()
    assert_same(answer, model.screen(pfdp.Patient(frames))[0])
    assert (progress["seen"], progress["usable"]) == (17, 16)
    assert 1 < progress["used"] <= progress["slots"]
    assert kept[progress["slot"]] == progress["number"]


def test_a_burst_without_a_usable_frame_gives_the_commonest_problem(library):
    assert library.burst_answer()[0].code == "no_subject"
    for name in ("plain", "dark", "dark"):
        assert library.add_frame(rgb_frame(PHOTOS[name]))[1] == -1
    answer, progress = library.burst_answer()
    assert (answer.label, answer.code, progress["slot"], progress["used"]) == (None, "too_dark", -1, 0)


def test_a_model_without_a_finder(library):
    rule = hosting.rule()
    library.open_model(flat_bytes(rule))
    photos = [np.full((256, 256, 3), 230, np.uint8), np.full((300, 200, 3), 20, np.uint8)]
    ours = [library.screen(rgb_frame(photo)) for photo in photos]
    assert [(result.label, result.box) for result in ours] == [(result.label, None) for result in rule.screen(photos)]
    assert ours[0].label != ours[1].label


@pytest.mark.parametrize("kind", ["CLASS", "CAUTION", "LIMIT"])
def test_the_models_texts(library, kind):
    texts = hosting.texts(hosting.opened(hosting.bundled_file()), TextKind[kind])
    found = [library.model_text(CONSTANTS[f"TEXT_{kind}"], index) for index in range(-1, len(texts) + 1)]
    assert found == [None, *texts, None]


def test_damaged_models_are_refused_in_pythons_words(library):
    file = hosting.bundled_file()
    for status, damaged in [
        ("NOT_A_MODEL", b"PK" + file),
        ("MODEL_OTHER_VERSION", file[:8] + b"\xff" + file[9:]),
        ("MODEL_CUT_SHORT", file[:-1]),
        ("MODEL_CUT_SHORT", b""),
        ("MODEL_ALTERED", file[:999] + bytes([file[999] ^ 1]) + file[1000:]),
        ("MODEL_UNSOUND", with_checksum(file[:20] + b"\0\0\1\0" + file[24:])),
    ]:
        with refusal(status) as ours:
            library.open_model(damaged)
        with pytest.raises(ValueError, match="flat model") as python:
            hosting.opened(damaged)
        assert str(ours.value) == str(python.value)


def test_a_model_with_a_mended_checksum_is_refused_or_safe(library):
    """The core's own fuzzing has 64-bit sizes. This has each processor's."""
    file, random = hosting.bundled_file(), np.random.default_rng(0)
    refused = 0
    for at in random.integers(0, 150, 60) * 4 + 32:  # within the struct that starts the block
        value = np.int32(random.choice([0, -1, 1, 64, 2**16, 2**30, 2**31 - 1])).tobytes()
        try:
            library.open_model(with_checksum(file[:at] + value + file[at + 4 :]))
        except LibraryError:
            refused += 1
            continue
        result = library.screen(rgb_frame(PHOTOS["sore"][::2, ::2]))
        assert result.code or 0 <= result.score <= 1
    assert 0 < refused < 60


def with_checksum(file):
    return file[:16] + zlib.crc32(file[20:]).to_bytes(4, "little") + file[20:]
