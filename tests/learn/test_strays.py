import numpy as np
import pytest
import skimage.data
from PIL import Image

import pfdp
from pfdp import recipes
from pfdp.cli.synthetic import draw_throat
from pfdp.features.checks import CLOSE_UP, Checks
from pfdp.io.images.reading import read_photo
from pfdp.learn.strays import find_strays
from pfdp.learn.training import Example, Training
from tests import drawings

TONGUES = [drawings.tongue("normal", seed)[0] for seed in range(36)]
FILMS = [drawings.upright_chest("normal", seed) for seed in range(36)]
EYES = [drawings.eye("normal", seed)[0] for seed in range(12)]


def strays_among(images, truth=None, groups=None):
    training = Training(
        examples=[Example(read_photo(image, 128)) for image in images],
        truth=np.arange(len(images)) % 2 if truth is None else np.array(truth),
        classes=("normal", "other"),
        groups=np.arange(len(images)) if groups is None else np.array(groups),
        seed=0,
        threads=1,
    )
    faults = find_strays(training, Checks("a subject", 64, CLOSE_UP))
    return [row for row, fault in enumerate(faults) if fault]


@pytest.mark.parametrize(
    ("odd", "usual"),
    [
        ([], TONGUES),
        (FILMS[:5], TONGUES),
        (EYES[:3], TONGUES),
        ([TONGUES[0] // 12, TONGUES[1][::8, ::8]], TONGUES),
        (TONGUES[:5], FILMS),
        ([~FILMS[0], skimage.data.camera()], FILMS),
        (FILMS[:1], TONGUES[:7]),
    ],
    ids=["none", "grey", "eyes", "spoilt", "colour", "negative and scene", "in a small set"],
)
def test_strays_are_found_and_nothing_else(odd, usual):
    assert strays_among(odd + usual) == list(range(len(odd)))


def test_one_patients_images_do_not_vouch_for_each_other():
    assert strays_among(EYES[:6] + TONGUES, groups=[0] * 6 + list(range(1, 37))) == list(range(6))


def test_a_second_kind_of_image_from_many_patients_is_kept():
    assert strays_among(EYES + TONGUES) == []


def test_a_rare_class_is_kept_however_it_looks():
    assert strays_among(FILMS[:2] + TONGUES, truth=[1] * 2 + [0] * 36) == []


def test_films_among_throats_are_listed_and_change_no_limit(tmp_path):
    images = {f"{'sore' if seed % 2 else 'normal'}/{seed}.png": draw_throat(seed % 2 == 1, seed) for seed in range(20)}
    images |= {f"normal/film{row}.png": FILMS[row] for row in range(2)}
    for name, image in images.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(image).save(tmp_path / name)
    recipe = recipes.ThroatClassifier(finder=False, copies=1, templates=2)
    left_out = recipe.fit_data(tmp_path)
    assert [result.path for result in left_out] == [str(tmp_path / f"normal/film{row}.png") for row in range(2)]
    assert "unlike the other images" in left_out[0].problem
    assert recipe.model_.about["fitted on"] == {"normal": 10, "sore": 10}
    assert recipe.model_.screen(FILMS[5])[0].code == "no_colour"


def test_real_films_among_real_throats(data):
    throats, films = (pfdp.read_labelled(data / name / "labels.csv") for name in ("throat", "xray"))
    assert strays_among(films.images[:750:250] + throats.images[:200:2]) == [0, 1, 2]
