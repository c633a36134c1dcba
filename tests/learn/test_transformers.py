import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler

import pfdp
from pfdp import learn
from tests import drawings
from tests.io.images.scenes import saved

IMAGE = drawings.tongue("normal", 0)[0]
TEMPLATES = pfdp.Templates([[190, 90, 100], [0, 0, 0]], [[255, 130, 140], [90, 60, 60]])


def test_they_give_what_the_kernels_give():
    size, grey = IMAGE.shape[:2], pfdp.read_image(saved(IMAGE), gray=True)
    for transformer, expected in [
        (learn.MatchTransformer(TEMPLATES, window=3), pfdp.count_matches(IMAGE, TEMPLATES, window=3)),
        (learn.LbpTransformer(radius=(1, 2), grid=2), pfdp.lbp_histogram(grey, 8, (1, 2), grid=2, normalize=True)),
        (learn.KazeTransformer(strongest=3), pfdp.kaze(grey, max_keypoints=3).descriptors.ravel()),
        (learn.FilterTransformer(sigma=2), pfdp.gaussian(IMAGE, 2)),
    ]:
        np.testing.assert_array_equal(
            transformer.set_params(size=size).fit_transform([IMAGE, saved(IMAGE)]), [expected] * 2
        )


@pytest.mark.parametrize("kind", ["gaussian", "diffuse"])
def test_every_transformer_follows_a_filter(kind):
    grey = learn.MatchTransformer(pfdp.Templates([100], [200]), roi=np.array([0, 0, 50, 50]))
    steps = [learn.LbpTransformer(colour=True), learn.KazeTransformer(), learn.MatchTransformer(TEMPLATES), grey]
    for step in steps + [learn.ColourTransformer()] * (kind == "gaussian"):
        rows = make_pipeline(learn.FilterTransformer(kind), step).fit_transform([IMAGE] * 3)
        assert rows.shape == (3, len(step.get_feature_names_out()))


def test_other_forms_of_the_same_image():
    step = learn.LbpTransformer(colour=True, size=IMAGE.shape[:2])
    forms = [np.float16(IMAGE), np.float64(np.dstack([IMAGE, IMAGE[..., 0]]))]
    np.testing.assert_array_equal(step.transform(forms), step.transform(np.array([[saved(IMAGE)]] * 2, object)))
    grey = IMAGE[..., 0]
    assert learn.MatchTransformer(pfdp.Templates([0], [255]), size=20).transform([grey, IMAGE]).tolist() == [[361]] * 2


def test_names():
    union = make_union(learn.KazeTransformer(), learn.LbpTransformer(colour=True), learn.ColourTransformer())
    assert union.fit_transform([IMAGE]).shape == (1, len(set(union.get_feature_names_out()))) == (1, 1024 + 30 + 125)


def test_in_a_grid_search():
    labels = ["normal", "other"] * 6
    images = [drawings.chest(label, seed)[0] for seed, label in enumerate(labels)]
    pipeline = make_pipeline(learn.FilterTransformer(), learn.KazeTransformer(), StandardScaler(), LogisticRegression())
    grid = {"filtertransformer__kind": ["gaussian", "diffuse", "frangi"], "kazetransformer__grid": [2, 3]}
    assert GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(images, labels).best_score_ == 1


@pytest.mark.parametrize("kind", ["gaussian", "diffuse", "frangi"])
def test_filtered_images_as_a_table(kind):
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame({"photo": [saved(IMAGE), saved(IMAGE[::-1])]}, index=["a", "b"])
    step = learn.FilterTransformer(kind, size=32)
    expected = step.transform(table)
    assert isinstance(expected, list)
    filtered = step.set_output(transform="pandas").fit_transform(table)
    assert (list(filtered.columns), list(filtered.index)) == (["image"], ["a", "b"])
    np.testing.assert_array_equal(list(filtered["image"]), expected)
    with config_context(transform_output="pandas"):
        assert isinstance(step.set_output(transform="default").transform(table), list)


@pytest.mark.parametrize("kind", ["gaussian", "diffuse"])
def test_a_pipeline_under_pandas_output(kind):
    pytest.importorskip("pandas")
    images = [IMAGE, IMAGE[::-1]]
    pipeline = make_pipeline(learn.FilterTransformer(kind), learn.FilterTransformer(), learn.LbpTransformer())
    expected = pipeline.fit_transform(images)
    with config_context(transform_output="pandas"):
        by_setting = pipeline.fit_transform(images)
    by_method = clone(pipeline.set_output(transform="pandas")).fit(images).transform(images)
    for table in (by_setting, by_method):
        assert table.columns[0] == "LBP: radius 1 code 0"
        np.testing.assert_array_equal(table, expected)
