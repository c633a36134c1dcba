"""Runs an ONNX graph."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from threading import Timer
from typing import Any

import numpy as np

from pfdp.array_types import Array
from pfdp.errors import one_line, require

#: To load a graph, and again for its first run. Each megabyte of graph adds a second.
SECONDS = 10
# A node's operator as protocol buffers store it.
_ENDLESS = b"\x22\x04Loop"


class Network:
    """Each call takes one thread: pfdp's own pool spreads the images, and it survives `fork`."""

    def __init__(self, graph: bytes) -> None:
        if not isinstance(graph, bytes):  # a string would be taken for a path
            raise TypeError(f"a network must be ONNX bytes, not {type(graph).__name__}")
        self.graph = graph
        if _ENDLESS in graph:
            raise ValueError("its network has a Loop, which no pfdp model needs")
        runtime = require("onnxruntime", "onnx", "this model")
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        # A graph can name other files for its weights. None may be read.
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
        self._run_options, self._proven = runtime.RunOptions, False
        try:
            with self._deadline(lambda: options.set_load_cancellation_flag(True)):
                self._session = runtime.InferenceSession(graph, options, ["CPUExecutionProvider"], enable_fallback=0)
        except Exception as error:  # its errors share no base class
            raise ValueError(f"its network cannot be loaded ({one_line(error)})") from None
        self._names = [one.name for one in self._session.get_inputs()]
        self.input_shapes: list[Any] = [one.shape for one in self._session.get_inputs()]
        self.output_shape: list[Any] = self._session.get_outputs()[-1].shape

    def __call__(self, *inputs: Array) -> Array:
        """The graph's last output. The first run, which opening a model makes, has a deadline."""
        options = self._run_options()
        try:
            with nullcontext() if self._proven else self._deadline(lambda: setattr(options, "terminate", True)):
                outputs: list[Array] = self._session.run(None, dict(zip(self._names, inputs, strict=True)), options)
        except Exception as error:
            raise ValueError(f"the model's network failed ({one_line(error)})") from None
        self._proven, last = True, outputs[-1]
        if not (isinstance(last, np.ndarray) and last.ndim == 2 and last.size and np.isfinite(last).all()):
            raise ValueError("the model's network gives no table of finite numbers")
        return last

    @contextmanager
    def _deadline(self, stop: Callable[[], None]) -> Iterator[None]:
        timer = Timer(SECONDS + len(self.graph) / 10**6, stop)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def to_json(self) -> dict[str, Any]:
        return {"graph": self.graph}

    def __reduce__(self) -> tuple[type[Network], tuple[bytes]]:
        return Network, (self.graph,)
