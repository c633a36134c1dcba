"""A fitted member of the ensemble, which predicts with its own library and becomes ONNX when it is saved."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pfdp.array_types import Array
from pfdp.runtime.onnx_graph import Network


@dataclass(frozen=True)
class Fitted:
    """It stands in for a `Network`, and is pickled as one."""

    #: Gives the probabilities (N, 2) of the negative and the positive class.
    predict: Callable[..., Array]
    #: Gives the same as an ONNX graph. It may take seconds, so it waits until it is needed.
    export: Callable[[], bytes]

    def __call__(self, *inputs: Array) -> Array:
        return self.predict(*inputs)

    @property
    def graph(self) -> bytes:
        return self.export()

    def to_json(self) -> dict[str, Any]:
        return {"graph": self.graph}

    def __reduce__(self) -> tuple[type[Network], tuple[bytes]]:
        return Network, (self.graph,)
