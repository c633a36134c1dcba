"""Trains the finder's small network by gradient descent, and rounds it to the layers that the core runs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit

from pfdp.array_types import Array
from pfdp.features.finder.cells import CELL_CHANNELS
from pfdp.features.finder.finder import NETWORK_OUTPUTS
from pfdp.features.finder.layers import Layer

#: Each layer's side, outputs and whether it is pooled. They take 12x12 cells to one place.
LAYOUT = ((3, 32, True), (3, 48, False), (3, 64, False), (1, NETWORK_OUTPUTS, False))
#: Cells are brought near a mean of 0 and a deviation of 1 by these.
_CELL_MEAN, _CELL_SPREAD = 80, 40
#: The core holds a hidden value in 16 bits, in steps of one over this.
_HIDDEN_STEPS = 256
#: The network gives moves in this unit, which makes them about as large as its scores' errors.
_MOVE_UNIT = 0.1
_MOVE_WEIGHT = 0.25
_WEIGHT_DECAY = 0.1
_DROPOUT = 0.2


def standardised(cells: Array) -> Array:
    return (cells.astype(np.float32) - _CELL_MEAN) / np.float32(_CELL_SPREAD)


def rounded_layer(weights: Array, biases: Array, *, on_cells: bool, gain: float = 1, pooled: bool = False) -> Layer:
    """A layer on standardised cells or on hidden values, as the core's integers. Its outputs gain `gain`."""
    step = float(abs(weights).max()) / 127 or 1
    levels = np.rint(weights / step).astype(np.int8)
    scale = step / (_CELL_SPREAD if on_cells else _HIDDEN_STEPS)
    if on_cells:
        biases = biases - scale * _CELL_MEAN * levels.sum(axis=(0, 1, 2))
    return Layer(levels, float(f"{gain * scale:.6g}"), (gain * biases).round(3).astype(np.float32), pooled)


class _Parameter:
    """An array that Adam adjusts, with decoupled weight decay."""

    def __init__(self, values: Array, decay: float) -> None:
        self.values = values.astype(np.float32)
        self._decay = decay
        self._mean = np.zeros_like(self.values)
        self._square = np.zeros_like(self.values)
        self._steps = 0

    def descend(self, gradient: Array, rate: float) -> None:
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.01 * (gradient * gradient - self._square)
        unbiased = (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        self.values *= 1 - rate * self._decay
        self.values -= rate * unbiased * self._mean / (np.sqrt(self._square) + 1e-8)


@dataclass
class _Pass:
    """What one layer computed, which its gradient needs."""

    patches: Array
    unpooled: Array
    outputs: Array


class Network:
    """Convolutions with rectifiers between them. Arrays are (windows, rows, columns, channels)."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._weights: list[_Parameter] = []
        self._biases: list[_Parameter] = []
        inputs = CELL_CHANNELS
        for side, outputs, _ in LAYOUT:
            spread = (1 / (side * side * inputs)) ** 0.5
            self._weights.append(_Parameter(random.normal(0, spread, (side * side * inputs, outputs)), _WEIGHT_DECAY))
            self._biases.append(_Parameter(np.zeros(outputs), 0))
            inputs = outputs

    def __call__(self, cells: Array) -> Array:
        """For each window, the log odds of a subject and the moves of its edges."""
        return self._forward(cells, 0)[-1].outputs[:, 0, 0] * (1, *[_MOVE_UNIT] * 4)

    def _forward(self, cells: Array, dropout: float) -> Sequence[_Pass]:
        values, passes = standardised(cells), []
        for index, (side, _, pooled) in enumerate(LAYOUT):
            windows = sliding_window_view(values, (side, side), axis=(1, 2)).transpose(0, 1, 2, 4, 5, 3)
            patches = windows.reshape(-1, side * side * values.shape[3])
            unpooled = (patches @ self._weights[index].values).reshape(*windows.shape[:3], -1)
            values = (_pooled(unpooled) if pooled else unpooled) + self._biases[index].values
            if index + 1 < len(LAYOUT):
                np.maximum(values, 0, out=values)
                if dropout and index == 1:
                    values *= (self._random.random(values.shape, np.float32) >= dropout) / np.float32(1 - dropout)
            passes.append(_Pass(patches, unpooled, values))
        return passes

    def learn(self, cells: Array, wanted: Array, rate: float) -> None:
        """One step on a batch: cross-entropy for the score, and Huber's loss for the moves of windows on a subject."""
        passes = self._forward(cells, _DROPOUT)
        said = passes[-1].outputs[:, 0, 0]
        errors = np.empty_like(said)
        errors[:, 0] = expit(said[:, 0]) - wanted[:, 0]
        errors[:, 1:] = _MOVE_WEIGHT * (wanted[:, :1] > 0) * (said[:, 1:] - wanted[:, 1:] / _MOVE_UNIT).clip(-1, 1)
        gradient = errors[:, None, None] / len(errors)
        for index in reversed(range(len(LAYOUT))):
            side, outputs, pooled = LAYOUT[index]
            self._biases[index].descend(gradient.reshape(-1, outputs).sum(axis=0), rate)
            if pooled:
                gradient = _through_pooling(gradient, passes[index].unpooled)
            flat = gradient.reshape(-1, outputs)
            if index > 0:
                before = passes[index - 1].outputs
                gradient = _through_patches(flat @ self._weights[index].values.T, side, before.shape) * (before > 0)
            self._weights[index].descend(passes[index].patches.T @ flat, rate)

    def rounded(self) -> tuple[Layer, ...]:
        layers = []
        for index, (side, outputs, pooled) in enumerate(LAYOUT):
            weights, biases = self._weights[index].values.reshape(side, side, -1, outputs), self._biases[index].values
            if index + 1 == len(LAYOUT):
                units = np.array([1, *[_MOVE_UNIT] * 4])
                layers.append(rounded_layer(weights * units, biases * units, on_cells=False))
            else:
                layers.append(rounded_layer(weights, biases, on_cells=index == 0, gain=_HIDDEN_STEPS, pooled=pooled))
        return tuple(layers)


def _pooled(values: Array) -> Array:
    rows = np.maximum(values[:, ::2], values[:, 1::2])
    return np.asarray(np.maximum(rows[:, :, ::2], rows[:, :, 1::2]))


def _through_pooling(gradient: Array, unpooled: Array) -> Array:
    """Each gradient goes back to the highest of its four values."""
    count, rows, cols, channels = gradient.shape
    is_highest = unpooled.reshape(count, rows, 2, cols, 2, channels) == _pooled(unpooled)[:, :, None, :, None]
    return np.asarray(is_highest * gradient[:, :, None, :, None])


def _through_patches(gradient: Array, side: int, shape: tuple[int, ...]) -> Array:
    """Each value gets the gradients of all the patches that hold it."""
    places = shape[1] - side + 1
    patches = gradient.reshape(shape[0], places, places, side, side, shape[3])
    total = np.zeros(shape, np.float32)
    for row in range(side):
        for col in range(side):
            total[:, row : row + places, col : col + places] += patches[:, :, :, row, col]
    return total
