"""Fine-tunes a multi-view network, with a checkpoint after every epoch.

The paper gives no schedule. The constants are pfdp's, and were set by trial.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from pfdp.array_types import Array
from pfdp.atomic import replacing
from pfdp.learn.augment import augmented
from pfdp.learn.folds import balance
from pfdp.recipes.influenza.multiview import MultiView

_PATIENTS_PER_BATCH = 16
_WEIGHT_DECAY = 0.05
#: The highest learning rate of the layers on clinical values. They start from nothing, so they must move faster.
_CLINICAL_RATE = 0.02
#: Rates rise in a line over this share of the fit, while a squared cosine takes them down to 0 at its end.
_WARM_UP = 0.15
#: Targets are this far inside 0 and 1, which keeps the network from certainty.
_LABEL_SMOOTHING = 0.05

#: A view's contrast is scaled about a middling grey, and now and then it is blurred.
_FLIP_PROBABILITY = 0.5
_CONTRAST_GAINS = (0.8, 1.2)
_MIDDLE_GREY = 120
_BLUR_PROBABILITY = 0.2
_BLUR_SIGMAS = (0.3, 1)


@dataclass(frozen=True)
class Examples:
    #: For each patient, uint8 views.
    views: Sequence[Sequence[Array]]
    #: (patients, clinical values).
    values: Array
    truth: Array

    @property
    def clinical_values(self) -> int:
        return int(self.values.shape[1])

    def __getitem__(self, rows: Array) -> Examples:
        return Examples([self.views[row] for row in rows], self.values[rows], self.truth[rows])


def train(
    network: MultiView,
    examples: Examples,
    epochs: int,
    rate: float,
    seed: int,
    checkpoint: Path | None = None,
    tick: Callable[[], object] | None = None,
) -> MultiView:
    """Every epoch has its own seed, so a resumed fit ends where an unbroken one would.

    `tick` is called after each epoch, and also for each that the checkpoint already holds.
    """
    run = _Run(network, examples, epochs, rate)
    done = run.resume(checkpoint) if checkpoint and checkpoint.exists() else 0
    for epoch in range(epochs):
        if epoch >= done:
            run.train_epoch(epoch, np.random.default_rng([seed, epoch]))
            if checkpoint:
                run.save(checkpoint, done=epoch + 1)
        if tick is not None:
            tick()
    run.optimiser.zero_grad()  # the gradients take as much memory as the weights
    return network.eval()


class _Run:
    """One network's training, with its optimiser."""

    def __init__(self, network: MultiView, examples: Examples, epochs: int, rate: float) -> None:
        self.network = network
        self.examples = examples
        self.epochs = epochs
        groups = [{"params": network.image_parameters()}, {"params": network.clinical_parameters()}]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=_WEIGHT_DECAY, fused=True)
        self.peak_rates = (rate, _CLINICAL_RATE)
        self.weights = torch.tensor(balance(examples.truth), dtype=torch.float32)
        smoothed = np.where(examples.truth == 1, 1 - _LABEL_SMOOTHING, _LABEL_SMOOTHING)
        self.targets = torch.tensor(smoothed, dtype=torch.float32)

    def train_epoch(self, epoch: int, random: np.random.Generator) -> None:
        patients = len(self.examples.truth)
        batches = np.array_split(random.permutation(patients), math.ceil(patients / _PATIENTS_PER_BATCH))
        self.network.train()
        with torch.random.fork_rng(devices=[]):  # the caller's generator is left as it was
            torch.manual_seed(int(random.integers(2**31)))
            for step, rows in enumerate(batches):
                self._set_rates(progress=(epoch + (step + 0.5) / len(batches)) / self.epochs)
                self._train_batch(rows, random)

    def _set_rates(self, progress: float) -> None:
        warm_up = min(progress / _WARM_UP, 1)
        decay = math.cos(progress * math.pi / 2) ** 2
        for group, peak in zip(self.optimiser.param_groups, self.peak_rates, strict=True):
            group["lr"] = peak * warm_up * decay

    def _train_batch(self, rows: Array, random: np.random.Generator) -> None:
        batch = self.examples[rows]
        views, present = _varied_views(batch, random)
        size = int(random.choice(self.network.sizes))
        logits = self.network.logits(views, present, torch.tensor(batch.values), size)
        loss = nn.functional.binary_cross_entropy_with_logits(logits[:, 0], self.targets[rows], self.weights[rows])
        self.optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        self.optimiser.step()

    def save(self, checkpoint: Path, done: int) -> None:
        # The optimiser's state is twice the size of the weights, and a finished fit does not need it.
        optimiser = self.optimiser.state_dict() if done < self.epochs else None
        with replacing(checkpoint, "wb") as file:
            torch.save({"epochs": done, "network": self.network.state_dict(), "optimiser": optimiser}, file)

    def resume(self, checkpoint: Path) -> int:
        """Take up what `save` wrote, and return the number of epochs done."""
        saved = torch.load(checkpoint, weights_only=True)
        done: int = saved["epochs"]
        self.network.load_state_dict(saved["network"])
        if done < self.epochs:
            self.optimiser.load_state_dict(saved["optimiser"])
        return done


def _varied_views(batch: Examples, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    """All patients' views in a row, and the table `present` that `MultiView.logits` takes with them."""
    varied = [_varied(view, random) for views in batch.views for view in views]
    counts = torch.tensor([len(views) for views in batch.views])
    present = torch.arange(int(counts.max())) < counts[:, None]
    return torch.from_numpy(np.array(varied, np.float32)), present


def _varied(view: Array, random: np.random.Generator) -> Array:
    """Flipped, turned and so on; then with other contrast, and now and then a little blurred."""
    flip = random.random() < _FLIP_PROBABILITY
    view = augmented(view, random, flip)
    gain = random.uniform(*_CONTRAST_GAINS)
    view = cv2.addWeighted(view, gain, view, 0, (1 - gain) * _MIDDLE_GREY)  # it rounds and clips in one pass
    if random.random() < _BLUR_PROBABILITY:
        view = cv2.GaussianBlur(view, (0, 0), random.uniform(*_BLUR_SIGMAS))
    return view
