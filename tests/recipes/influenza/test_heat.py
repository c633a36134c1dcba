from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import pfdp
from pfdp.models.views import View
from pfdp.recipes.influenza.explanation import HeatMaps, heat_maps_for


def test_only_the_judged_views_get_a_map():
    def view(level, judged):
        return View(pixels=np.full((1, 1, 3), level), aspect=1, description="", judged=judged)

    def mapper(frames, positive):
        return [(frame.max(), positive) for frame in frames]

    maps = HeatMaps(mapper=mapper, positive_class="yes")
    views = [view(1, judged=False), view(2, judged=True), view(3, judged=True)]
    assert maps.over(views, pfdp.Result(path=None, label="yes")) == [None, (2, True), (3, True)]
    assert maps.over(views[:1], pfdp.Result(path=None, problem="too dark")) == [None]


def test_an_image_model_has_neither_maps_nor_a_note():
    assert heat_maps_for(pfdp.load_model("throat")) == HeatMaps()


def test_a_transformer_gives_a_note_and_does_not_fail_the_screening():
    pytest.importorskip("timm")
    model = pfdp.load_model(Path(__file__).parents[2] / "models/fixtures/v1-influenza.pfdp")
    network = {"architecture": "test_vit", "sizes": [[160]], "pooling": "mean", "contrast": False}
    maps = heat_maps_for(replace(model, about={"network": network}))
    assert maps == HeatMaps(note="There are no heat maps: they need a convolutional backbone.")
