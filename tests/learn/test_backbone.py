from pathlib import Path

import numpy as np
import pytest

from pfdp.runtime.onnx_graph import Network

timm = pytest.importorskip("timm")
torch = pytest.importorskip("torch")
backbone = pytest.importorskip("pfdp.learn.backbone")


def test_an_export_is_kept_until_its_weights_change(tmp_path, monkeypatch):
    exports = []

    def export(network, examples):
        exports.append(network)
        return network

    monkeypatch.setattr(backbone, "Backbone", lambda name, path: Path(path).read_bytes())
    monkeypatch.setattr(backbone, "to_onnx", export)
    weights = tmp_path / "weights.pth"
    for content in (b"first", b"the second"):
        weights.write_bytes(content)
        assert [backbone.embedding_graph("any", weights, (8, 8)) for _ in range(2)] == [content] * 2
    assert exports == [b"first", b"the second"]


def test_a_transformer_is_given_the_one_size_that_it_takes(tmp_path):
    torch.save(timm.create_model("test_vit").state_dict(), tmp_path / "vit.pth")
    image = np.random.default_rng(0).uniform(0, 255, (1, 224, 200, 3)).astype(np.float32)
    with torch.no_grad():
        expected = backbone.Backbone("test_vit", tmp_path / "vit.pth").eval()(torch.tensor(image)).numpy()
    graph = backbone.embedding_graph("test_vit", tmp_path / "vit.pth", (224, 200))
    assert Network(graph)(image) == pytest.approx(expected, abs=1e-4)
