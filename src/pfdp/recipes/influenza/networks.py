"""Fits the ensemble's networks fold by fold, and makes members of them."""

from __future__ import annotations

import copy
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from pfdp.array_types import Array
from pfdp.learn.backbone import Backbone, to_onnx
from pfdp.learn.folds import Folds
from pfdp.models.patient.ensemble import IMAGES, MULTIMODAL
from pfdp.models.patient.frames import SIZE
from pfdp.recipes.influenza.members import Fitted
from pfdp.recipes.influenza.multiview import MultiView
from pfdp.recipes.influenza.training import Examples, train

_TEMPLATES: dict[Any, bytes] = {}


@dataclass
class Trainer:
    backbone: Backbone
    #: One network is fitted for each entry, at those image sizes.
    sizes: Sequence[Sequence[int]]
    pooling: str
    contrast: bool
    epochs: int
    rate: float
    seed: int
    checkpoints: Path | None = None
    tick: Callable[[], object] = int

    @property
    def later_epochs(self) -> int:
        """For a multimodal network, which starts from fitted weights."""
        return max(self.epochs // 2, 1)

    def fit(self, examples: Examples, sizes: Sequence[int]) -> MultiView:
        return self._train(
            MultiView(copy.deepcopy(self.backbone), sizes, self.pooling, self.contrast),
            examples,
            self.epochs,
            self.rate,
        )

    def fit_folds(self, examples: Examples, folds: Folds) -> tuple[list[dict[str, list[Fitted]]], dict[str, Array]]:
        """Each fold's members by their field of `Stack`, and each kind's chances out of fold."""
        width = examples.values.shape[1]
        members, chances = [], {name: np.zeros(len(examples.truth)) for name in (IMAGES, MULTIMODAL)[: 1 + bool(width)]}
        for train_rows, test_rows in folds:
            seen, own = examples[train_rows], dict[str, list[Fitted]](images=[], multimodal=[])
            for sizes in self.sizes:
                network = self.fit(seen, sizes)
                own["images"].append(member(network))
                if width:
                    with torch.random.fork_rng(devices=[]):
                        torch.manual_seed(self.seed)
                        grown = network.multimodal(width)
                    own["multimodal"].append(member(self._train(grown, seen, self.later_epochs, self.rate / 10), width))
            for row in test_rows:
                inputs = np.array(examples.views[row], np.float32), examples.values[row : row + 1]
                for count, (name, fitted) in enumerate(zip(chances, own.values(), strict=False), 1):
                    chances[name][row] = np.mean([one(*inputs[:count])[0, 1] for one in fitted])
            members.append(own)
        return members, chances

    def _train(self, network: MultiView, examples: Examples, epochs: int, rate: float) -> MultiView:
        checkpoint = None
        if self.checkpoints:  # named by all that decides the result, so that another fit's is never taken up
            digest = hashlib.sha256(
                repr((network.sizes, self.pooling, self.contrast, epochs, rate, self.seed)).encode()
            )
            counts, start = np.array([len(own) for own in examples.views]), network.state_dict().values()
            views = (view for own in examples.views for view in own)
            for array in (*(one.numpy() for one in start), counts, examples.values, examples.truth, *views):
                digest.update(array.tobytes())
            self.checkpoints.mkdir(parents=True, exist_ok=True)
            checkpoint = self.checkpoints / f"{digest.hexdigest()[:32]}.checkpoint"
        return train(network, examples, epochs, rate, self.seed, checkpoint, self.tick)


def member(network: MultiView, width: int = 0) -> Fitted:
    def predict(*inputs: Array) -> Array:
        with torch.no_grad():
            return np.asarray(network(*map(torch.tensor, inputs)).numpy())

    return Fitted(predict, lambda: _graph(network, width))


def _graph(network: MultiView, width: int) -> bytes:
    """Tracing takes seconds, so each shape of network is traced once, and its weights are put in by name."""
    shape = network.backbone.architecture, network.sizes, network.pooling, network.contrast, width
    if shape not in _TEMPLATES:
        examples = (torch.zeros(2, *SIZE, 3), torch.zeros(1, width))[: 1 + bool(width)]
        axes = ({0: torch.export.Dim.DYNAMIC}, None)[: len(examples)]
        _TEMPLATES[shape] = to_onnx(network, examples, axes)
    model, weights = onnx.load_from_string(_TEMPLATES[shape]), network.state_dict()
    for tensor in model.graph.initializer:
        if tensor.name in weights:
            tensor.CopyFrom(onnx.numpy_helper.from_array(weights.pop(tensor.name).numpy(), tensor.name))
    if lost := [name for name, one in weights.items() if one.is_floating_point() and ".input_" not in name]:
        raise ValueError(f"the network {shape[0]} cannot be exported: its graph lacks {lost[0]}")
    return bytes(model.SerializeToString())
