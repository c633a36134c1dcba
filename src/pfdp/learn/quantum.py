"""The tongue paper's quantum neural network (its equations 13 to 18). It runs on an ordinary processor."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.learn.onnx_export import graph_from_text
from pfdp.learn.political import political_minimize

_GRAPH = """
    chosen = Gather <axis = 1> (values, columns)
    stretched = Mul(chosen, scale)
    shifted = Add(stretched, offset)
    angles = Clip(shifted, zero, quarter)
    cosines = Cos(angles)
    sines = Sin(angles)
    qubits = Concat <axis = 1> (cosines, sines)
    real = MatMul(qubits, to_real)
    imaginary = MatMul(qubits, to_imaginary)
    real_squared = Mul(real, real)
    imaginary_squared = Mul(imaginary, imaginary)
    squared = Sum(real_squared, imaginary_squared, tiny)
    length = Sqrt(squared)
    hidden = Div(imaginary, length)
    sums = MatMul(hidden, weights)
    outputs = Sigmoid(sums)
    chances = LpNormalization <axis = 1, p = 1> (outputs)
"""


@dataclass(eq=False, repr=False, kw_only=True)
class QuantumClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Each feature is a qubit's angle from 0 to pi / 2. A hidden neuron rotates every qubit, sums them,
    and gives `sin(pi / 2 * sigmoid(gamma) - arg(sum))`. Outputs are sigmoids of weighted sums of those.

    The political optimiser fits all parameters to the squared error, in `evaluations` trials.
    """

    hidden: int = 8
    evaluations: int = 8000
    random_state: Any = 0

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        self.classes_, truth = np.unique(y, return_inverse=True)
        self.scaler_ = MinMaxScaler((0, np.pi / 2), clip=True).fit(X)
        hidden, targets = arguments.whole(self.hidden, "hidden", 1), np.eye(len(self.classes_), dtype=np.float32)[truth]
        qubits, sizes = self._qubits(X).astype(np.complex64), [X.shape[1] * hidden, hidden, hidden * targets.shape[1]]

        def unpack(vector: Array) -> list[Array]:
            return [part.reshape(-1, hidden).T for part in np.split(vector, np.cumsum(sizes)[:2])]

        def error(vector: Array) -> float:
            return float(np.square(_forward(qubits, *unpack(vector.astype(np.float32))) - targets).mean())

        reach = np.repeat([np.pi, 5, 10], sizes)
        seed = check_random_state(self.random_state).randint(2**31)
        best = political_minimize(error, np.column_stack([-reach, reach]), evaluations=self.evaluations, seed=seed)
        self.rotations_, self.controls_, self.weights_ = unpack(best.x)
        self.loss_ = best.fun
        return self

    def _qubits(self, X: Array) -> Array:
        return np.asarray(np.exp(1j * self.scaler_.transform(X)))

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        outputs = _forward(self._qubits(X), self.rotations_, self.controls_, self.weights_)
        return np.asarray(outputs / outputs.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> Array:
        chances = self.predict_proba(X)
        return np.asarray(self.classes_[chances.argmax(axis=1)])

    def to_onnx(self, columns: Array, inputs: int) -> bytes:
        """A graph on `inputs` values, of which the network was fitted on `columns`."""
        # sin(a - arg z) is -Im(z exp(-ia)) / |z|, so the control angle joins the rotations.
        turns = (self.rotations_ - np.pi / 2 * expit(self.controls_)).T
        constants = {
            "scale": self.scaler_.scale_,
            "offset": self.scaler_.min_,
            "zero": 0.0,
            "quarter": np.pi / 2,
            "tiny": 1e-30,
            "to_real": np.vstack([np.cos(turns), -np.sin(turns)]),
            "to_imaginary": np.vstack([np.sin(turns), np.cos(turns)]),
            "weights": -self.weights_,
        }
        return graph_from_text(_GRAPH, inputs, len(self.classes_), {"columns": columns, **constants})


def _forward(qubits: Array, rotations: Array, controls: Array, weights: Array) -> Array:
    """A rotation is a complex factor, so every sum of rotated qubits is one matrix product."""
    gates = np.empty(rotations.shape, qubits.dtype)
    gates.real, gates.imag = np.cos(rotations), np.sin(rotations)
    return np.asarray(expit(np.sin(np.pi / 2 * expit(controls.T) - np.angle(qubits @ gates.T)) @ weights))
