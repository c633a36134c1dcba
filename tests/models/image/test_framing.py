"""Photos as people take them, through the bundled model."""

import io
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import ExifTags, Image

import pfdp
from pfdp.cli.synthetic import draw_throat
from pfdp.models.band import Band
from pfdp.models.image.one_call import SCREENING_STRUCT
from pfdp.recipes import ThroatClassifier
from pfdp.runtime import isa
from tests import awkward
from tests.drawings import far_throat

MODEL = pfdp.load_model("throat")


def encoded(image, kind, **options):
    Image.fromarray(image).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def test_python_lays_the_model_out_as_the_core_does(build):
    assert SCREENING_STRUCT.itemsize == isa.core.screening_size()


@pytest.mark.parametrize("turn", range(4))
@pytest.mark.parametrize("label", MODEL.classes)
def test_a_small_turned_throat_keeps_its_label(build, label, turn):
    result = MODEL.judge(np.rot90(far_throat(label != "normal")[0], -turn))
    assert (result.label, result.turn, result.code) == (label, turn, None)


def test_one_call_gives_what_the_steps_give(build):
    for image in (far_throat(True)[0], draw_throat(False, 0), draw_throat(True, 0) // 6, awkward.blobs((200, 300, 3))):
        assert MODEL.judge(image) == MODEL._judge_in_steps(None, MODEL.prepare(image))


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_the_box_is_in_the_upright_photos_own_pixels(kind):
    scene, box = far_throat(True, (4000, 3000), (900, 1200, 1800, 2300))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    result = MODEL.judge(encoded(np.rot90(scene), kind, exif=exif, compress_level=1))
    assert (result.label, result.turn) == ("pharyngitis", 0)
    assert result.box == pytest.approx(box, abs=200)
    assert result.box == pytest.approx(MODEL.judge(scene).box, abs=60)


def test_the_crop_keeps_detail_that_a_small_copy_would_lose():
    scene, _ = far_throat(False, (3000, 4000), (900, 1200, 1800, 2200))
    scene[:, np.arange(4000) % 16 < 8] //= np.uint8([1, 1, 2])  # stripes of half a pixel in a copy 256 wide
    blue = MODEL.prepare(encoded(scene, "JPEG", quality=95, subsampling=0)).pixels[..., 2].astype(int)
    assert abs(np.diff(blue, axis=1)).mean() > 8


def test_a_frame_with_opaque_alpha_is_judged_as_rgb():
    scene = far_throat(True)[0]
    assert MODEL.judge(np.dstack([scene, np.full(scene.shape[:2], 255, np.uint8)])) == MODEL.judge(scene)


def test_advice_fits_the_cause():
    glaring = draw_throat(False, 0)
    for row, col in np.random.default_rng(0).integers((90, 50), (200, 200), (70, 2)):
        glaring[row : row + 5, col : col + 5] = 255
    cases = {
        "no_subject": (awkward.blobs((300, 400, 3), sigma=9), "show the back of the throat"),
        "too_far": (far_throat(False, (150, 200), (40, 60, 105, 135))[0], "move closer"),
        "glare": (glaring, "less glare"),
        "too_dark": (far_throat(False)[0] // 8, "more light"),
        "unreadable": (b"no photo", "not an image"),
    }
    for code, (image, advice) in cases.items():
        result = MODEL.judge(image)
        assert (result.code, result.label, result.uncertain) == (code, None, False)
        assert advice in result.problem
        assert code == "too_dark" or (result.box is not None) == (code in ("too_far", "glare"))


def test_a_bluish_light_is_judged():
    assert MODEL.judge(np.uint8((draw_throat(True, 0) * [0.8, 1, 1.3]).clip(0, 255))).label == "pharyngitis"


@pytest.mark.parametrize(
    "judge",
    [
        lambda model, image: model.judge(image),
        lambda model, image: model.conclude(None, model.features(model.prepare(image))),
    ],
)
def test_a_score_inside_the_band_is_uncertain(judge):
    image = draw_throat(False, 0)
    score = MODEL.judge(image).score
    assert judge(replace(MODEL, uncertain=Band(score / 2, 0.9)), image).uncertain is True
    assert judge(replace(MODEL, uncertain=Band(score, 0.9)), image).uncertain is False


def test_reasons_are_in_a_clinicians_words():
    assert any(
        reason.startswith("pale patches on the tonsils, ") and reason.endswith(" times the usual area")
        for reason in MODEL.judge(draw_throat(True, 0)).reasons
    )


def test_reasons_agree_with_the_verdict_and_with_every_count(data):
    by_finding = {probe.name: probe.finding for probe in MODEL.features.probes}
    results = [result for result in MODEL.screen([data / "throat", data / "mouths"]) if result.label]
    for result in results:
        seen = {by_finding[name] for name, count in result.counts.items() if count}
        for reason in result.reasons:
            assert reason.removeprefix("no ") not in seen or "a normal look" in reason
            if result.label == "normal":
                assert not re.search("times the|twice the|less of", reason), result.path
            else:
                assert not re.search("^(no|few|a normal) ", reason), result.path


def test_a_fit_leaves_out_what_shows_no_throat(throats):
    images, labels = [*throats[0][:6], np.zeros((99, 99, 3), np.uint8)], [*throats[1][:6], "normal"]
    fitted = ThroatClassifier(copies=1).fit(images, labels, range(7))
    assert fitted.model_.about["fitted on"] == {"normal": 3, "pharyngitis": 3}
    assert [result.code for result in fitted.problems_] == ["too_dark"]


def test_fitting_on_other_things_names_the_way_without_the_finder():
    images, labels = [awkward.blobs((100, 100, 3), seed, 4) for seed in range(6)], ["normal", "ill"] * 3
    with pytest.raises(ValueError, match=r"of 6 photos do not show a throat.*--no-finder"):
        ThroatClassifier().fit(images, labels)
    model = ThroatClassifier(finder=False, copies=1).fit(images, labels).model_
    assert model.finder is None
    assert model.judge(images[0]).box is None


def test_real_photos(data):
    """The bundled finder has seen most of these, so this guards against faults, and measures nothing."""
    in_view = MODEL.screen([data / "mouths/class1", data / "mouths/class2"])
    judged = [result for result in in_view if result.label]
    assert len(judged) >= 0.9 * len(in_view)
    assert sum(result.label == "pharyngitis" for result in judged) <= 0.1 * len(judged)
    for folder in ("mouths/class4", "not_throat", "tongue_colour", "tongue_fissure", "eye_cutouts", "xray_adults"):
        results = MODEL.screen(data / folder)
        assert sum(result.label is not None for result in results) <= 0.03 * len(results), folder
