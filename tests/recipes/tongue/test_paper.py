import zipfile

import numpy as np
import pytest
import timm
import torch

import pfdp
from pfdp.learn.backbone import Backbone
from pfdp.recipes import TongueClassifier
from tests import drawings
from tests.recipes.test_papers import screened_elsewhere

SMALL = "mobilenetv3_small_100.lamb_in1k"


def test_the_papers_method(tmp_path):
    labels = ["normal", "other"] * 12
    images = [drawings.tongue(label, seed)[0] for seed, label in enumerate(labels)]
    model = TongueClassifier(paper=True).fit(images, labels).model_
    assert len(model.features.names) == 3 * 256 + 1280
    assert screened_elsewhere(model, images[:6], tmp_path) == labels[:6]
    photo = model.prepare(images[0])
    with torch.no_grad():
        expected = Backbone("mobilenetv2_100.ra_in1k").eval()(torch.from_numpy(pfdp.gaussian(photo.pixels, 1))[None])
    np.testing.assert_allclose(model.features(photo)[768:], expected[0], atol=1e-3)
    assert sorted(zipfile.ZipFile(tmp_path / "model.pfdp").namelist()) == ["0.onnx", "1.onnx", "model.json"]
    assert b"site-packages" not in (tmp_path / "model.pfdp").read_bytes()


def test_local_weights(tmp_path):
    net = timm.create_model(SMALL)
    torch.save(net.state_dict(), tmp_path / "own.pth")
    assert torch.equal(Backbone(SMALL, tmp_path / "own.pth").net.conv_stem.weight, net.conv_stem.weight)
    with pytest.raises(ValueError, match="cannot load the network no_such_net"):
        Backbone("no_such_net")
