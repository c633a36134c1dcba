"""Multi-view networks as ONNX."""

from typing import NamedTuple

import onnx
import torch

from pfdp.learn.backbone import to_onnx
from pfdp.models.patient.frames import SIZE
from pfdp.recipes.influenza.multiview import MultiView, Pooling

#: PyTorch would take an axis of length 1 for a fixed one.
_EXAMPLE_VIEWS = 2


class _Design(NamedTuple):
    """All that decides a network's graph, but for its weights."""

    architecture: str
    sizes: tuple[int, ...]
    pooling: Pooling
    contrast: bool
    clinical_values: int


class Exporter:
    """Tracing takes seconds, so each design of network is traced once, and its weights are put in by name."""

    def __init__(self) -> None:
        self._traced: dict[_Design, bytes] = {}

    def graph(self, network: MultiView, clinical_values: int) -> bytes:
        architecture = network.backbone.architecture
        design = _Design(architecture, network.sizes, network.pooling, network.contrast, clinical_values)
        if design not in self._traced:
            self._traced[design] = _trace(network, clinical_values)
        model = onnx.load_from_string(self._traced[design])
        _put_weights(network, model.graph)
        return bytes(model.SerializeToString())


def _trace(network: MultiView, clinical_values: int) -> bytes:
    views = torch.zeros(_EXAMPLE_VIEWS, *SIZE, 3)
    any_number_of_views = {0: torch.export.Dim.DYNAMIC}
    if clinical_values:
        return to_onnx(network, (views, torch.zeros(1, clinical_values)), (any_number_of_views, None))
    return to_onnx(network, (views,), (any_number_of_views,))


def _put_weights(network: MultiView, graph: onnx.GraphProto) -> None:
    weights = network.state_dict()
    for tensor in graph.initializer:
        if tensor.name in weights:
            tensor.CopyFrom(onnx.numpy_helper.from_array(weights.pop(tensor.name).numpy(), tensor.name))

    # A graph needs no counter of batches, and with `contrast` it does not use the backbone's normalisation.
    normalisation = dict(network.backbone.named_buffers(prefix="backbone", recurse=False))
    for name, weight in weights.items():
        if weight.is_floating_point() and name not in normalisation:
            raise ValueError(f"the network {network.backbone.architecture} cannot be exported: its graph lacks {name}")
