"""Fits the ensemble's networks fold by fold, and makes members of them."""

import copy
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

from pfdp.array_types import Array
from pfdp.learn.backbone import Backbone
from pfdp.learn.folds import Folds
from pfdp.models.patient.ensemble import IMAGES, MULTIMODAL
from pfdp.recipes.influenza.export import Exporter
from pfdp.recipes.influenza.members import Fitted
from pfdp.recipes.influenza.multiview import MultiView, Pooling
from pfdp.recipes.influenza.training import Examples, train

#: A multimodal network starts from fitted weights, so it has half the epochs and a tenth of the rate.
_LATER_EPOCHS_DIVISOR = 2
_LATER_RATE_DIVISOR = 10
#: Hexadecimal digits in a checkpoint's name: 128 bits, which no two fits will share.
_NAME_LENGTH = 32


@dataclass
class Trainer:
    backbone: Backbone
    #: One network is fitted for each entry, at those image sizes.
    sizes: Sequence[Sequence[int]]
    pooling: Pooling
    contrast: bool
    epochs: int
    #: The highest learning rate.
    rate: float
    seed: int
    #: A folder in which to keep each network after every epoch.
    checkpoints: Path | None = None
    #: Called after every epoch.
    tick: Callable[[], object] | None = None
    #: All members share it, so that the folds' networks are traced once.
    exporter: Exporter = field(default_factory=Exporter)

    @property
    def later_epochs(self) -> int:
        """The epochs of a multimodal network."""
        return max(self.epochs // _LATER_EPOCHS_DIVISOR, 1)

    def fit(self, examples: Examples, sizes: Sequence[int]) -> MultiView:
        """A network on the views alone."""
        network = MultiView(copy.deepcopy(self.backbone), sizes, self.pooling, self.contrast)
        return self._train(network, examples, self.epochs, self.rate)

    def fit_folds(self, examples: Examples, folds: Folds) -> tuple[list[dict[str, list[Fitted]]], dict[str, Array]]:
        """Each fold's members by their field of `Stack`, and each component's probabilities out of fold."""
        probabilities = {IMAGES: np.zeros(len(examples.truth))}
        if examples.clinical_values:
            probabilities[MULTIMODAL] = np.zeros(len(examples.truth))
        members = []
        for train_rows, test_rows in folds:
            images, multimodal = self._fit_members(examples[train_rows])
            members.append({"images": images, "multimodal": multimodal})
            for row in test_rows:
                views = np.array(examples.views[row], np.float32)
                probabilities[IMAGES][row] = _mean_probability(images, views)
                if multimodal:
                    probabilities[MULTIMODAL][row] = _mean_probability(multimodal, views, examples.values[[row]])
        return members, probabilities

    def _fit_members(self, examples: Examples) -> tuple[list[Fitted], list[Fitted]]:
        """The networks on the views and, if there are clinical values, the multimodal ones."""
        images = []
        multimodal = []
        for sizes in self.sizes:
            network = self.fit(examples, sizes)
            images.append(member(network, exporter=self.exporter))
            if examples.clinical_values:
                grown = self._fit_multimodal(network, examples)
                multimodal.append(member(grown, examples.clinical_values, self.exporter))
        return images, multimodal

    def _fit_multimodal(self, network: MultiView, examples: Examples) -> MultiView:
        with torch.random.fork_rng(devices=[]):  # the caller's generator is left as it was
            torch.manual_seed(self.seed)
            grown = network.multimodal(examples.clinical_values)
        return self._train(grown, examples, self.later_epochs, self.rate / _LATER_RATE_DIVISOR)

    def _train(self, network: MultiView, examples: Examples, epochs: int, rate: float) -> MultiView:
        checkpoint = None
        if self.checkpoints:
            self.checkpoints.mkdir(parents=True, exist_ok=True)
            checkpoint = self.checkpoints / f"{self._fingerprint(network, examples, epochs, rate)}.checkpoint"
        return train(network, examples, epochs, rate, self.seed, checkpoint, self.tick)

    def _fingerprint(self, network: MultiView, examples: Examples, epochs: int, rate: float) -> str:
        """Of all that decides a fit's result, so that another fit's checkpoint is never taken up."""
        settings = (network.sizes, self.pooling, self.contrast, epochs, rate, self.seed)
        digest = hashlib.sha256(repr(settings).encode())
        for weights in network.state_dict().values():
            digest.update(weights.numpy().tobytes())
        view_counts = np.array([len(views) for views in examples.views])
        for array in (view_counts, examples.values, examples.truth):
            digest.update(array.tobytes())
        for views in examples.views:
            for view in views:
                digest.update(view.tobytes())
        return digest.hexdigest()[:_NAME_LENGTH]


def member(network: MultiView, clinical_values: int = 0, exporter: Exporter | None = None) -> Fitted:
    """A fitted network, which takes this many clinical values after the views."""
    graphs = exporter or Exporter()

    def predict(*inputs: Array) -> Array:
        with torch.no_grad():
            return np.asarray(network(*map(torch.tensor, inputs)).numpy())

    return Fitted(predict, lambda: graphs.graph(network, clinical_values))


def _mean_probability(members: Sequence[Fitted], *inputs: Array) -> float:
    """Of the positive class, for one patient."""
    return float(np.mean([network(*inputs)[0, 1] for network in members]))
