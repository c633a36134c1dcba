"""A bank of templates with 8-bit weights: the finder's sliding window, and each layer of its network."""

import base64
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pfdp import arguments
from pfdp.features.flat import FlatWriter

#: These mirror `core/finder/network.pxi` and `core/finder/finder.pxi`.
OUTPUT_UNIT = 8
MOST_CHANNELS = 128
LAYER_STRUCT = np.dtype(
    [
        ("side", "i4"),
        ("inputs", "i4"),
        ("outputs", "i4"),
        ("pooled", "i4"),
        ("scale", "f4"),
        ("weights_at", "i4"),
        ("biases_at", "i4"),
    ]
)
#: Keeps every output finite in float32.
_LARGEST_NUMBER = 1e9


@dataclass(frozen=True, eq=False)
class Layer:
    """An output is `scale * sum(weights * inputs) + bias`, at each place where the weights fit."""

    #: (side, side, inputs, outputs).
    weights: NDArray[np.int8]
    scale: float
    biases: NDArray[np.float32]
    #: Whether only the highest of each 2x2 outputs goes on to the next layer.
    pooled: bool = False

    def __post_init__(self) -> None:
        height, width, _, outputs = self.weights.shape
        if height != width or height < 1 or self.biases.shape != (outputs,):
            raise ValueError("a layer needs square weights, and a bias for each output")
        arguments.whole(outputs, "a layer's outputs", 1, MOST_CHANNELS)
        arguments.number(self.scale, "a layer's scale", 0, _LARGEST_NUMBER)
        if not (abs(self.biases) <= _LARGEST_NUMBER).all():
            raise ValueError("a layer's biases must be finite")

    @property
    def side(self) -> int:
        return int(self.weights.shape[0])

    @property
    def inputs(self) -> int:
        return int(self.weights.shape[2])

    @property
    def outputs(self) -> int:
        return int(self.weights.shape[3])

    def flatten(self, writer: FlatWriter) -> tuple[float, ...]:
        """Add the arrays to a flat model, and return the fields of `LAYER_STRUCT`."""
        spare = -self.outputs % OUTPUT_UNIT
        weights = np.pad(self.weights, [(0, 0), (0, 0), (0, 0), (0, spare)])
        # The core multiplies two neighbouring inputs at once.
        paired = weights.reshape(-1, 2, self.outputs + spare).transpose(0, 2, 1)
        weights_at = writer.add_widened(paired)
        biases_at = writer.add(np.pad(self.biases, (0, spare)), np.float32)
        return self.side, self.inputs, self.outputs + spare, self.pooled, self.scale, weights_at, biases_at

    def to_json(self) -> dict[str, Any]:
        return {
            "shape": list(self.weights.shape),
            "pooled": self.pooled,
            "scale": self.scale,
            "biases": [float(str(bias)) for bias in self.biases],  # the fewest digits that give the same float32
            "weights": base64.b64encode(self.weights.tobytes()).decode(),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Layer:
        weights = np.frombuffer(base64.b64decode(data["weights"], validate=True), np.int8).reshape(data["shape"])
        biases = [arguments.number(bias, "a bias", -_LARGEST_NUMBER, _LARGEST_NUMBER) for bias in data["biases"]]
        return cls(weights, data["scale"], np.array(biases, np.float32), bool(data["pooled"]))
