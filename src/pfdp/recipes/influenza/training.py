"""Fine-tunes a multi-view network, with a checkpoint after every epoch."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from pfdp.array_types import Array
from pfdp.atomic import replacing
from pfdp.learn.augment import augmented
from pfdp.learn.folds import balance
from pfdp.recipes.influenza.multiview import MultiView

_BATCH = 16


@dataclass(frozen=True)
class Examples:
    #: For each patient, uint8 views.
    views: Sequence[Sequence[Array]]
    values: Array
    truth: Array

    def __getitem__(self, rows: Array) -> Examples:
        return Examples([self.views[row] for row in rows], self.values[rows], self.truth[rows])


def train(
    network: MultiView,
    examples: Examples,
    epochs: int,
    rate: float,
    seed: int,
    checkpoint: Path | None = None,
    tick: Callable[[], object] = int,
) -> MultiView:
    """Every epoch has its own seed, so a resumed fit ends where an unbroken one would."""
    fresh = [one for name, one in network.named_parameters() if name.startswith(("clinical", "joint"))]
    tuned = [one for name, one in network.named_parameters() if name.startswith(("backbone", "head"))]
    optimiser = torch.optim.AdamW([{"params": tuned}, {"params": fresh}], weight_decay=0.05, fused=True)
    done = 0
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        done = saved["epochs"]
        network.load_state_dict(saved["network"])
        if done < epochs:
            optimiser.load_state_dict(saved["optimiser"])
    count, weights = len(examples.truth), torch.tensor(balance(examples.truth), dtype=torch.float32)
    targets = torch.tensor(0.05 + 0.9 * examples.truth, dtype=torch.float32)
    for epoch in range(epochs):
        random = np.random.default_rng([seed, epoch])
        batches = np.array_split(random.permutation(count), math.ceil(count / _BATCH)) if epoch >= done else []
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(int(random.integers(2**31)))
            for step, rows in enumerate(batches):
                along = (epoch + (step + 0.5) / len(batches)) / epochs
                for group, peak in zip(optimiser.param_groups, (rate, 0.02), strict=True):
                    group["lr"] = peak * min(along / 0.15, 1) * math.cos(along * math.pi / 2) ** 2
                logits = network.train().logits(*_batch(examples[rows], random), int(random.choice(network.sizes)))
                loss = nn.functional.binary_cross_entropy_with_logits(logits[:, 0], targets[rows], weights[rows])
                optimiser.zero_grad()
                loss.backward()  # type: ignore[no-untyped-call]
                optimiser.step()
        if checkpoint and batches:
            state = optimiser.state_dict() if epoch + 1 < epochs else None
            with replacing(checkpoint, "wb") as file:
                torch.save({"epochs": epoch + 1, "network": network.state_dict(), "optimiser": state}, file)
        tick()
    optimiser.zero_grad()
    return network.eval()


def _batch(examples: Examples, random: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    counts = torch.tensor([len(own) for own in examples.views])
    views = np.array([_varied(view, random) for own in examples.views for view in own], np.float32)
    return torch.from_numpy(views), torch.arange(int(counts.max())) < counts[:, None], torch.tensor(examples.values)


def _varied(view: Array, random: np.random.Generator) -> Array:
    """Flipped, turned and so on; then with other contrast, and now and then a little blurred."""
    view, gain = augmented(view, random, random.random() < 0.5), random.uniform(0.8, 1.2)
    view = cv2.addWeighted(view, gain, view, 0, (1 - gain) * 120)
    return cv2.GaussianBlur(view, (0, 0), random.uniform(0.3, 1)) if random.random() < 0.2 else view
