from pathlib import Path

import pytest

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
