"""From feature values to class probabilities, with reasons that a person can check."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.features.flat import FlatWriter
from pfdp.models.result import MOST_REASONS, Reason
from pfdp.records import from_record
from pfdp.runtime import isa
from pfdp.runtime.onnx_graph import Network

#: Added to a count before its logarithm, so that a few stray matches weigh little.
COUNT_OFFSET = 4
#: It mirrors `core/screening/decision.pxi`.
DECISION_STRUCT = np.dtype(
    [
        ("inputs", "i4"),
        ("classes", "i4"),
        ("at_least", "i4"),
        ("log_counts", "i4"),
        ("centre_at", "i4"),
        ("weights_at", "i4"),
        ("biases_at", "i4"),
        ("unused", "i4"),
    ]
)


class Decision:
    """The step from a model's feature values to its answer."""

    kind: ClassVar[str]
    inputs: int
    classes = 2

    def __call__(self, values: Array) -> Array:
        """One probability for each class."""
        raise NotImplementedError

    def choose(self, probabilities: Array) -> int:
        return int(probabilities.argmax())

    def reasons(self, values: Array, names: Sequence[str], chosen: int, classes: Sequence[str]) -> list[Reason]:
        return []

    def to_json(self) -> dict[str, Any]:
        raise NotImplementedError

    @classmethod
    def from_json(cls, data: dict[str, Any], size: tuple[int, int]) -> Decision:
        return from_record(cls, data, "the decision")


class CoreDecision(Decision):
    """A decision that the core makes."""

    #: For each value, whether more of it speaks for the last class.
    signs: list[bool]

    def flatten(self, writer: FlatWriter) -> tuple[int, ...]:
        """Add the arrays to a flat model, and return the fields of `DECISION_STRUCT`."""
        raise NotImplementedError

    def pushes(self, values: Array, chosen: int) -> Array:
        """How much each value speaks for the chosen class."""
        pushes = np.empty(self.inputs)
        isa.core.pushes(self._flat, np.ascontiguousarray(values, float), chosen, pushes)
        return pushes

    @cached_property
    def _flat(self) -> Array:
        writer = FlatWriter(DECISION_STRUCT)
        writer.header[()] = self.flatten(writer)
        return writer.finish()

    def __call__(self, values: Array) -> Array:
        if values.shape != (self.inputs,):
            raise ValueError(f"the decision takes {self.inputs} values, not {values.shape}")
        probabilities = np.empty(self.classes)
        isa.core.decide(self._flat, np.ascontiguousarray(values, float), probabilities)
        return probabilities


class Rules(CoreDecision):
    """Positive if at least `at_least` templates reach their own minimum count."""

    kind = "rules"

    def __init__(self, minimum: Sequence[int], at_least: int = 1) -> None:
        self.minimum = np.array([arguments.whole(count, "the minimum count", 1, 2**62) for count in minimum])
        self.at_least = arguments.whole(at_least, "at_least", 1, len(minimum))
        self.inputs = len(minimum)
        self.signs = [True] * self.inputs

    def flatten(self, writer: FlatWriter) -> tuple[int, ...]:
        return self.inputs, 2, self.at_least, False, writer.add(self.minimum, float), 0, 0, 0

    def reasons(self, values: Array, names: Sequence[str], chosen: int, classes: Sequence[str]) -> list[Reason]:
        met = np.flatnonzero(values >= self.minimum).tolist()
        reasons = [] if chosen else [Reason(f"{len(met)} of {self.inputs} templates matched (needs {self.at_least})")]
        for index in met:
            reasons.append(Reason(f"{names[index]}: count {values[index]} (needs {self.minimum[index]})", names[index]))
        return reasons

    def to_json(self) -> dict[str, Any]:
        return {"minimum": self.minimum.tolist(), "at_least": self.at_least}


class Linear(CoreDecision):
    """Softmax of `weights @ (values - usual) + bias`. Two classes need only the positive one's row.

    With `log_counts`, a value is the logarithm of a count plus `COUNT_OFFSET`, and `usual` is a count too.
    """

    kind = "linear"

    def __init__(self, weights: ArrayLike, usual: ArrayLike, bias: ArrayLike, log_counts: bool = False) -> None:
        self.weights = np.asarray(weights, float)
        self.usual = np.asarray(usual, float)
        self.bias = np.asarray(bias, float)
        self.log_counts = bool(log_counts)
        if self.weights.ndim != 2 or (*self.bias.shape, *self.usual.shape) != self.weights.shape:
            raise ValueError("the weights need a row for each bias and a column for each usual value")
        if not all((abs(array) < 1e30).all() for array in (self.weights, self.usual, self.bias)):
            raise ValueError("the weights must be finite")
        if log_counts and (self.usual <= -COUNT_OFFSET).any():
            raise ValueError(f"a usual count must be above {-COUNT_OFFSET}")
        self.inputs = len(self.usual)
        self.classes = max(len(self.bias), 2)
        self._rows, self._bias = self.weights, self.bias
        if len(self.bias) == 1:  # each class takes half of the log odds
            self._rows = np.vstack([-self.weights, self.weights]) / 2
            self._bias = np.append(-self.bias, self.bias) / 2
        self.signs = (self._rows[-1] > self._rows.mean(axis=0)).tolist()
        self._centre = np.log(self.usual + COUNT_OFFSET) if log_counts else self.usual
        self._neutral = [round(max(count, 0)) for count in self.usual.tolist()] if log_counts else []

    def flatten(self, writer: FlatWriter) -> tuple[int, ...]:
        offsets = [writer.add(array, float) for array in (self._centre, self._rows.T, self._bias)]
        return self.inputs, self.classes, 0, self.log_counts, *offsets, 0

    def shifted(self, shift: float) -> Linear:
        """With `shift` added to the log odds of the last class."""
        bias = self.bias.copy()
        bias[-1] += shift
        return Linear(self.weights, self.usual, bias, self.log_counts)

    def reasons(self, values: Array, names: Sequence[str], chosen: int, classes: Sequence[str]) -> list[Reason]:
        """The features that pushed hardest towards the chosen class."""
        pushes, verdict = self.pushes(values, chosen), f"points to {classes[chosen]}"
        if self.log_counts:
            return [
                Reason(f"{names[at]}: count {values[at]} (neutral {self._neutral[at]}) {verdict}", names[at])
                for at in _strongest(pushes)
            ]
        parts, part_of = _parts(tuple(names))
        return [Reason(f"{parts[at]} {verdict}") for at in _strongest(np.bincount(part_of, pushes))]

    def to_json(self) -> dict[str, Any]:
        return {"weights": self.weights, "usual": self.usual, "bias": self.bias, "log_counts": self.log_counts}


class Exported(Decision):
    """An ONNX graph from float32 (N, inputs) to probabilities (N, classes)."""

    kind = "onnx"

    def __init__(self, graph: bytes) -> None:
        self.network = Network(graph)
        [(_, self.inputs)] = self.network.input_shapes
        [self.classes] = self(np.zeros(self.inputs)).shape

    def __call__(self, values: Array) -> Array:
        return np.asarray(self.network(np.asarray(values[None], np.float32))[0], float).clip(0, 1)

    def to_json(self) -> dict[str, Any]:
        return self.network.to_json()


class Hierarchy(Decision):
    """Three classes in two steps: class `first` against the rest, then the later of the rest against the earlier."""

    kind = "hierarchy"
    classes = 3

    def __init__(self, first: int, steps: Sequence[Decision]) -> None:
        self.first = arguments.whole(first, "the first class", 0, 2)
        self.steps = list(steps)
        self.inputs = steps[0].inputs
        if [(step.inputs, step.classes) for step in steps] != [(self.inputs, 2)] * 2:
            raise ValueError("a hierarchy has two steps, each between two classes and on the same values")

    def __call__(self, values: Array) -> Array:
        rest, first = self.steps[0](values)
        return np.insert(rest * self.steps[1](values), self.first, first)

    def choose(self, probabilities: Array) -> int:
        if probabilities[self.first] >= 0.5:
            return self.first
        return int(np.where(np.arange(3) == self.first, -1, probabilities).argmax())

    def to_json(self) -> dict[str, Any]:
        return {"first": self.first, "steps": self.steps}


def _strongest(pushes: Array) -> list[int]:
    return [at for at in np.argsort(-pushes, kind="stable")[:MOST_REASONS].tolist() if pushes[at] > 0]


@lru_cache(maxsize=8)
def _parts(names: tuple[str, ...]) -> tuple[Array, Array]:
    parts, part_of = np.unique([name.partition(":")[0] for name in names], return_inverse=True)
    return parts, part_of
