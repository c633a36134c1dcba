"""One answer for a patient's photos or a clip, from a model of images."""

import io
import weakref
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, logit

import pfdp
from pfdp.cli.synthetic import draw_throat
from pfdp.models.image.decisions import Linear
from tests.cameras import clip_of, frame_of

FIXTURES = Path(__file__).parents[1] / "fixtures"
NORMAL, SORE = draw_throat(False, seed=0), draw_throat(True, seed=0)
DARK = SORE // 10
SOFT = pfdp.gaussian(SORE, 2).round().astype(np.uint8)


@pytest.fixture(scope="module")
def model():
    return pfdp.load_model("throat")


def answer(model, *frames, **options):
    [result] = model.screen(pfdp.Patient(frames, name="Ana"), **options)
    return result


def test_one_photo_keeps_its_answer(model):
    for photo in (SORE, DARK, b"junk"):
        [alone], pooled = model.screen(photo), answer(model, photo)
        assert all(getattr(pooled, field.name) == getattr(alone, field.name) for field in fields(alone))
        assert (pooled.name, pooled.seen) == ("Ana", 1)


def test_the_score_is_the_mean_of_the_log_odds(model, build):
    photos = [NORMAL, SORE, SORE[:, ::-1], SORE[4:]]
    alone = model.screen(photos)
    result = answer(model, *photos, DARK)
    assert (result.seen, result.usable, len(result.frames)) == (5, 4, 4)
    assert result.score == pytest.approx(expit(np.mean([logit(one.score) for one in alone])), abs=1e-12)
    assert sum(result.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize(("threshold", "label"), [(1e-5, "pharyngitis"), (1 - 1e-5, "normal")])
def test_the_reasons_come_from_a_frame_that_agrees(model, threshold, label):
    low, high = (result.score for result in model.screen([NORMAL, SORE]))
    moved = model.adjusted(threshold=float(np.clip(threshold, low * 1.01, high * 0.99)))
    [agreeing] = [result for result in moved.screen([NORMAL, SORE]) if result.label == label]
    for photos in ([NORMAL, SORE], [SORE, NORMAL]):
        result = answer(moved, *photos)
        assert (result.label, result.reasons, result.counts) == (label, agreeing.reasons, agreeing.counts)


def test_a_sharp_frame_outranks_soft_ones(model):
    lenient = replace(model, checks=None)
    result = answer(lenient, SOFT, SOFT, SORE, SOFT)
    assert (result.usable, len(result.frames), result.score) == (4, 1, lenient.screen(SORE)[0].score)


def test_without_a_usable_frame_the_commonest_problem_is_given(model):
    assert answer(model, b"junk", DARK, DARK).code == "too_dark"
    assert answer(model, DARK, b"junk", b"").code == "unreadable"
    assert answer(model, DARK, *(SORE[:side] for side in range(20, 60))).code == "too_small"
    assert answer(model, DARK, b"junk").code == "too_dark"
    assert answer(model).code == "no_photo"


@pytest.mark.parametrize(("unseen", "needed"), [(9, 1), (10, 2), (35, 4), (200, 15)])
def test_a_few_sightings_among_many_frames_are_not_believed(model, unseen, needed):
    wall = [np.full((96, 96, 3), 128, np.uint8)] * unseen
    too_few = answer(model, *wall, *[SORE] * (needed - 1))
    assert (too_few.code, too_few.usable, too_few.frames) == ("no_subject", needed - 1, ())
    assert answer(model, *wall, *[SORE] * needed).label == "pharyngitis"
    assert answer(model, *[DARK] * 20, SORE).label == "pharyngitis"


def test_a_file_that_is_passed_over_is_named(model):
    result = answer(model, "missing.jpg", SORE)
    assert (result.label, result.unread) == ("pharyngitis", ("missing.jpg: no such file or directory",))


def test_threads_and_executors_change_nothing(model):
    cases = [pfdp.Patient([SORE[shift:] for shift in range(20)]), NORMAL, clip_of([SORE] * 3), frame_of(SORE, "nv21")]
    expected = model.screen(cases, workers=1)
    assert len(expected[0].frames) == 15
    assert model.screen(cases, workers=3) == expected
    assert [model.screen(case, workers=3)[0] for case in cases] == expected
    with ThreadPoolExecutor(2) as executor:
        assert model.screen(cases, executor=executor) == expected


def test_frames_are_let_go_as_they_are_judged(model):
    alive, most = weakref.WeakValueDictionary(), []

    class Camera(Sequence):
        def __len__(self):
            return 60

        def __getitem__(self, number):
            alive[range(60)[number]] = frame = SORE.copy()
            most.append(len(alive))
            return frame

    assert model.screen(pfdp.Patient(Camera()), workers=1)[0].usable == 60
    assert max(most) <= 3


def test_a_clip_gets_one_answer_and_shows_its_frame(model, tmp_path):
    path = tmp_path / "clip.mp4"
    stored = [np.rot90(picture) for picture in [DARK] * 3 + [SORE] * 2 + [DARK]]
    path.write_bytes(clip_of(stored, prepare=lambda stream: stream.set_display_rotation(-90)))
    [result] = model.screen(tmp_path)
    assert (result.name, result.label, result.turn) == (str(path), "pharyngitis", 0)
    assert (result.seen, result.usable, sorted(result.frame_numbers)) == (6, 2, [3, 4])
    assert result.box == pytest.approx(model.screen(SORE)[0].box, abs=8)
    overview, judged = model.views(str(path), result)
    assert overview.pixels.mean() == pytest.approx(SORE.mean(), abs=3)
    assert judged.marks
    assert model.screen(io.BytesIO(path.read_bytes()))[0].score == result.score


def test_a_cut_clip(model):
    clip = clip_of([np.roll(SORE, shift, axis=1) for shift in range(6)], "avi", "mpeg4")
    [result] = model.screen(clip[: len(clip) * 3 // 4])
    assert (result.label, len(result.unread)) == ("pharyngitis", 1)
    assert 0 < result.usable < 6
    assert model.screen(clip_of([SORE])[:500])[0].code == "unreadable"


def test_a_model_in_steps_with_three_classes(model):
    weights = np.random.default_rng(0).normal(0, 0.02, (3, model.decision.inputs))
    three = replace(model, classes=("a", "b", "c"), decision=Linear(weights, model.decision.usual, [0, 0, 0], True))
    alone = [list(result.probabilities.values()) for result in three.screen([NORMAL, SORE])]
    expected = np.sqrt(np.prod(alone, axis=0))
    result = answer(three, frame_of(NORMAL, "bgra"), DARK, SORE)
    assert list(result.probabilities.values()) == pytest.approx(expected / expected.sum())
    assert (result.label, result.score) == ("abc"[expected.argmax()], max(result.probabilities.values()))


def test_a_rules_frames_vote():
    rule = pfdp.paper_rule([SORE[116:124, 66:74]])
    labels = [result.label for result in rule.screen([NORMAL, SORE])]
    assert labels[0] != labels[1]
    assert [answer(rule, NORMAL, SORE, third).label for third in (NORMAL, SORE)] == labels


def test_a_model_of_patients_takes_frames_and_clips(tmp_path):
    model = pfdp.load_model(FIXTURES / "v1-influenza.pfdp")
    clinical = dict.fromkeys(model.kinds)
    path = tmp_path / "clip.mp4"
    path.write_bytes(clip_of([DARK, SORE]))
    patients = [pfdp.Patient(frames, clinical) for frames in (SORE, frame_of(SORE, "bgra"), str(path))]
    of_array, of_frame, of_clip = model.screen(patients)
    assert of_frame == of_array
    assert of_clip.score == pytest.approx(of_array.score, abs=0.05)
    assert (of_clip.frames, of_clip.frame_numbers, of_clip.seen) == ((str(path),), (1,), 2)
    assert len(model.views(patients[2], of_clip)) == 1
