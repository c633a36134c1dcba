"""A timm network as a feature extractor, and its export to ONNX."""

import io
import logging
import os
import warnings
from contextlib import redirect_stdout
from functools import lru_cache
from typing import Any

import timm
import torch
from torch import Tensor, nn

from pfdp.errors import one_line
from pfdp.learn.onnx_export import OPSETS, graph_bytes

Weights = str | os.PathLike[str] | None


class Backbone(nn.Module):
    """From RGB (N, H, W, 3) between 0 and 255 to pooled features (N, `width`)."""

    input_mean: Tensor
    input_deviation: Tensor

    def __init__(self, name: str, weights: Weights = None, *, blank: bool = False) -> None:
        """The weights are downloaded by `name`, unless `weights` is a file of them or the network is left `blank`."""
        super().__init__()
        if blank and name not in timm.list_models():  # other names can reach for the hub or the disk
            raise ValueError(f"timm has no architecture {name!r}")
        source: Any = {} if weights is None else {"pretrained_cfg_overlay": {"file": os.fspath(weights)}}
        try:
            net: Any = timm.create_model(name, pretrained=not blank, num_classes=0, **source)
        except Exception as error:  # the hub, the file readers and timm share no error type
            cause = one_line(error)
            raise ValueError(f"cannot load the network {name}: {cause} (--weights takes a local file)") from None
        self.net = net.to(memory_format=torch.channels_last)
        self.architecture: str = net.pretrained_cfg["architecture"]
        self.width: int = getattr(net, "head_hidden_size", net.num_features)
        for buffer, key in (("input_mean", "mean"), ("input_deviation", "std")):
            self.register_buffer(buffer, 255 * torch.tensor(net.pretrained_cfg[key]))

    def normalised(self, images: Tensor) -> Tensor:
        return ((images - self.input_mean) / self.input_deviation).permute(0, 3, 1, 2)

    def forward(self, images: Tensor) -> Tensor:
        features: Tensor = self.net(self.normalised(images))
        return features


def to_onnx(module: nn.Module, examples: tuple[Tensor, ...], varying_axes: Any = None) -> bytes:
    """One self-contained graph, whose weights keep their names; ONNX Runtime optimises it on loading."""
    log = logging.getLogger("torch.onnx")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            options: dict[str, Any] = {
                "opset_version": OPSETS[""],
                "dynamic_shapes": varying_axes,
                "external_data": False,
            }
            program = torch.onnx.export(module.eval(), examples, dynamo=True, optimize=False, verbose=False, **options)
    finally:
        log.setLevel(level)
    assert program is not None
    return graph_bytes(program.model_proto)


@lru_cache(maxsize=2)
def embedding_graph(name: str, weights: Weights, size: tuple[int, int]) -> bytes:
    return to_onnx(Backbone(name, weights), (torch.zeros(1, *size, 3),))
