"""Runs an ONNX graph."""

from __future__ import annotations

from typing import Any

from pfdp.errors import require
from pfdp.kernels.batch import Array


class Network:
    """Each call takes one thread: pfdp's own pool spreads the images, and it survives `fork`."""

    def __init__(self, graph: bytes) -> None:
        if not isinstance(graph, bytes):  # a string would be taken for a path
            raise TypeError(f"a network must be ONNX bytes, not {type(graph).__name__}")
        self.graph = graph
        runtime = require("onnxruntime", "onnx", "this model")
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = runtime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors share no base class
            raise ValueError(f"its network cannot be loaded ({_brief(error)})") from None
        self._names = [one.name for one in self._session.get_inputs()]
        self.input_shapes: list[Any] = [one.shape for one in self._session.get_inputs()]
        self.output_shape: list[Any] = self._session.get_outputs()[-1].shape

    def __call__(self, *inputs: Array) -> Array:
        """The graph's last output."""
        try:
            outputs: list[Array] = self._session.run(None, dict(zip(self._names, inputs, strict=True)))
        except Exception as error:
            raise ValueError(f"the model's network failed ({_brief(error)})") from None
        return outputs[-1]

    def to_json(self) -> dict[str, Any]:
        return {"graph": self.graph}

    def __reduce__(self) -> tuple[type[Network], tuple[bytes]]:
        return Network, (self.graph,)


def _brief(error: Exception) -> str:
    return " ".join(str(error).split())[:200]
