import csv
import re

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import pfdp
from pfdp.cli.main import main
from pfdp.learn import evaluate
from pfdp.recipes import CustomClassifier
from pfdp.recipes.custom import FAMILIES
from tests.features.segmentation.test_without_opencv import without_extras
from tests.lesions import lesion, with_other_surroundings

THREE = ["blue", "normal", "rough"]


def fitted(classes, draw=lambda label, seed: lesion(label, seed)[0], **options):
    labels = classes * 8
    images = [draw(label, seed) for seed, label in enumerate(labels)]
    return CustomClassifier(**options).fit(images, labels, range(len(labels)))


def small_masked(label, seed):
    return pfdp.Masked(*lesion(label, seed, 600, 40))


@pytest.fixture(scope="module")
def with_all():
    return fitted(THREE, features=FAMILIES).model_


@pytest.fixture(scope="module")
def on_masks():
    return fitted(["normal", "rough"], small_masked).model_


def test_every_family_screens_on_the_base_install(with_all, tmp_path):
    assert with_all.about["features"] == "ranges, colour, kaze, lbp, frangi"
    with_all.save(tmp_path / "model.pfdp")
    paths = [str(tmp_path / f"{label}.png") for label in THREE]
    for label, path in zip(THREE, paths, strict=True):
        Image.fromarray(lesion(label, 100)[0]).save(path)
    assert pfdp.load_model(tmp_path / "model.pfdp").screen(paths) == with_all.screen(paths)
    script = (
        f"import pfdp; print(*[one.label for one in pfdp.load_model({str(tmp_path / 'model.pfdp')!r}).screen({paths})])"
    )
    assert without_extras(script).split() == THREE


def test_by_default_it_keeps_what_helps():
    assert fitted(["normal", "blue"]).model_.about["features"] in ("colour", "ranges")


@pytest.mark.parametrize("name", ["ranges", "kaze", "lbp", "frangi"])
def test_each_texture_alone_on_grey_images(name):
    def draw(label, seed):
        return lesion(label, seed)[0][..., 1]

    model = fitted(["normal", "rough"], draw, features=name).model_
    assert [result.label for result in model.screen([draw("rough", 100), draw("normal", 101)])] == ["rough", "normal"]


def test_its_messages_name_no_organ(with_all):
    image = lesion("normal", 100)[0]
    noise = np.random.default_rng(0).integers(0, 256, image.shape, np.uint8)
    results = with_all.screen([image // 9, image | 255, image[:30, :30], image[..., 0], noise, image])
    assert [result.problem is not None for result in results] == [True] * 5 + [False]
    text = " ".join(result.problem or " ".join(result.reasons) for result in results)
    assert not re.search("throat|tonsil|tongue|mouth|chest|x-ray|eye", text, re.IGNORECASE)


def test_a_small_region_is_measured_in_full_detail_and_alone(on_masks):
    for label in ("normal", "rough"):
        image, mask = lesion(label, 100, 600, 40)
        elsewhere = np.roll(image, 150, axis=0), np.roll(mask, 150, axis=0)
        result, moved = on_masks.screen([pfdp.Masked(image, mask), pfdp.Masked(*elsewhere)])
        assert (result.label, result.score) == (label, moved.score)
        assert np.subtract(moved.box, result.box).tolist() == [150, 0, 150, 0]
        other = pfdp.Masked(with_other_surroundings(image, mask), mask)
        assert on_masks.conclude(None, on_masks.features(on_masks.prepare(other))).score == result.score


def test_a_model_judges_only_the_form_that_it_was_fitted_on(with_all, on_masks):
    image, mask = lesion("normal", 100)
    [bare], [masked] = on_masks.screen(image), with_all.screen(pfdp.Masked(image, mask))
    assert (bare.code, masked.code) == ("bad_mask", "bad_mask")
    assert "fitted on masked images" in bare.problem
    assert "fitted on whole images" in masked.problem
    assert with_all.screen(pfdp.Masked(image, mask | True)) == with_all.screen(image)


def test_two_regions_of_one_photo_share_a_fold():
    labels = ["normal", "blue"] * 5
    halves = np.zeros((2, 224, 224), bool)
    halves[0, 50:170, 50:110] = halves[1, 50:170, 114:170] = True
    photos = [lesion(label, seed)[0] for seed, label in enumerate(labels)]
    data = pfdp.Labelled([pfdp.Masked(photo, half) for half in halves for photo in photos], labels * 2)
    groups = evaluate(CustomClassifier(features="colour"), data, folds=2, repeats=1).groups
    assert groups[:10].tolist() == groups[10:].tolist()
    assert len(set(groups)) == 10


@pytest.mark.parametrize("healthy", [lambda image, mask: image, lambda image, mask: pfdp.Masked(image, mask | True)])
def test_masks_for_one_class_alone_are_refused(healthy):
    def draw(label, seed):
        return (healthy if label == "normal" else pfdp.Masked)(*lesion(label, seed))

    with pytest.raises(ValueError, match="100% of class 'rough' has masks and 0% of class 'normal'"):
        fitted(["normal", "rough"], draw)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"features": "kaze,sift"}, "sift"), ({"features": []}, "at least one"), ({"paper": True}, "follows no paper")],
)
def test_wrong_options(options, message):
    with pytest.raises(ValueError, match=message):
        fitted(["normal", "rough"], **options)


def test_from_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = ["path,label,mask,group"]
    for seed, label in enumerate(["normal", "blue"] * 8):
        image, mask = lesion(label, seed)
        Image.fromarray(image).save(f"{seed}.png")
        Image.fromarray(mask & (seed != 3)).save(f"{seed}-outline.png")
        rows.append(f"{seed}.png,{label},{seed}-outline.png,{seed}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    fit = CliRunner().invoke(main, "fit custom labels.csv --features lbp,Color --out model.json")
    assert "3.png: its mask is empty" in fit.output
    assert pfdp.load_model("model.json").about["features"] == "colour, lbp"
    screen = CliRunner().invoke(main, "screen labels.csv --model model.json --format csv --report report.html")
    assert [row["label"] for row in csv.DictReader(screen.stdout.splitlines())][:4] == ["normal", "blue", "normal", ""]
    assert "the region measured" in (tmp_path / "report.html").read_text()


def test_accuracy_on_real_fissures(data):
    recipe = CustomClassifier(positive="severe")
    assert evaluate(recipe, data / "tongue_fissure", folds=3, repeats=1).summary["auroc"] >= 0.9
