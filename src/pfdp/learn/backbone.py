"""A timm network as a feature extractor, and its export to ONNX."""

import io
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import lru_cache
from typing import Any

import timm
import torch
from torch import Tensor, nn

from pfdp.errors import one_line
from pfdp.learn.onnx_export import OPSETS, graph_bytes

#: A local file of weights, or None to download them.
type Weights = str | os.PathLike[str] | None


class Backbone(nn.Module):
    """From RGB (N, H, W, 3) between 0 and 255 to pooled features (N, `width`)."""

    input_mean: Tensor
    input_deviation: Tensor

    def __init__(self, name: str, weights: Weights = None, *, blank: bool = False) -> None:
        """The weights are downloaded by `name`, unless `weights` is a file of them or the network is left `blank`."""
        super().__init__()
        if blank and name not in timm.list_models():  # other names can reach for the hub or the disk
            raise ValueError(f"timm has no architecture {name!r}")
        overlay = None if weights is None else {"file": os.fspath(weights)}
        try:
            net: Any = timm.create_model(name, pretrained=not blank, num_classes=0, pretrained_cfg_overlay=overlay)
        except Exception as error:  # the hub, the file readers and timm share no error type
            cause = one_line(error)
            raise ValueError(f"cannot load the network {name}: {cause} (--weights takes a local file)") from None
        self.net = net.to(memory_format=torch.channels_last)
        self.architecture: str = net.pretrained_cfg["architecture"]
        self.width: int = getattr(net, "head_hidden_size", net.num_features)
        #: The side of the one square that it takes, as a transformer does; or None if it takes any size.
        self.only_side: int | None = None
        if net.pretrained_cfg.get("fixed_input_size"):
            self.only_side = net.pretrained_cfg["input_size"][-1]
        # timm gives these for pixels from 0 to 1.
        self.register_buffer("input_mean", 255 * torch.tensor(net.pretrained_cfg["mean"]))
        self.register_buffer("input_deviation", 255 * torch.tensor(net.pretrained_cfg["std"]))

    def normalised(self, images: Tensor) -> Tensor:
        """RGB (N, H, W, 3) as the network was trained to take it: standardised, and (N, 3, H, W)."""
        standardised = (images - self.input_mean) / self.input_deviation
        return standardised.permute(0, 3, 1, 2)

    def forward(self, images: Tensor) -> Tensor:
        planes = self.normalised(images)
        if self.only_side:
            planes = nn.functional.interpolate(planes, (self.only_side, self.only_side), mode="bilinear")
        features: Tensor = self.net(planes)
        return features


def to_onnx(module: nn.Module, examples: tuple[Tensor, ...], varying_axes: Any = None) -> bytes:
    """One self-contained graph, whose weights keep their names; ONNX Runtime optimises it on loading."""
    with _quiet_exporter():
        program = torch.onnx.export(
            module.eval(),
            examples,
            dynamo=True,
            optimize=False,
            verbose=False,
            opset_version=OPSETS[""],
            dynamic_shapes=varying_axes,
            external_data=False,
        )
    assert program is not None
    return graph_bytes(program.model_proto)


@contextmanager
def _quiet_exporter() -> Iterator[None]:
    """PyTorch's exporter logs, warns and prints about its own workings."""
    log = logging.getLogger("torch.onnx")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            yield
    finally:
        log.setLevel(level)


def embedding_graph(name: str, weights: Weights, size: tuple[int, int]) -> bytes:
    """A backbone as ONNX. An export takes seconds and every fold asks for the same one, so the last two are kept."""
    path = None
    file_state = None
    if weights is not None:
        path = os.fspath(weights)
        with suppress(OSError):  # `Backbone` reports it
            status = os.stat(path)
            file_state = (status.st_ino, status.st_size, status.st_mtime_ns)
    return _exported_backbone(name, path, file_state, size)


@lru_cache(maxsize=2)
def _exported_backbone(name: str, path: str | None, file_state: object, size: tuple[int, int]) -> bytes:
    """`file_state` is only part of the cache's key, so that a file which has changed is read again."""
    return to_onnx(Backbone(name, path), (torch.zeros(1, *size, 3),))
