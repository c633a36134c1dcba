"""Runs an ONNX graph that may come from an untrusted file."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Timer
from typing import Any

import numpy as np

from pfdp.array_types import Array
from pfdp.errors import one_line, require

#: The time allowed to load a graph, and again for its first run. It is far more than any recipe's graph needs.
SECONDS = 10
#: A large graph is allowed one more second for each megabyte.
_BYTES_PER_EXTRA_SECOND = 10**6
#: A Loop node's operator, as protocol buffers store it: field 4, of 4 bytes. Such a node may never end.
_LOOP_OPERATOR = b"\x22\x04Loop"
#: ONNX Runtime's level for fatal messages alone. Its other errors are raised, and need not be printed too.
_LOG_FATAL_ONLY = 4


class Network:
    """Each call takes one thread: pfdp's own pool spreads the images, and it survives `fork`."""

    def __init__(self, graph: bytes) -> None:
        if not isinstance(graph, bytes):  # a string would be taken for a path
            raise TypeError(f"a network must be ONNX bytes, not {type(graph).__name__}")
        if _LOOP_OPERATOR in graph:
            raise ValueError("its network has a Loop, which no pfdp model needs")
        self.graph = graph
        self._runtime = require("onnxruntime", "onnx", "this model")
        self._session = self._load()
        self._has_run = False
        inputs = self._session.get_inputs()
        self._input_names = [tensor.name for tensor in inputs]
        self.input_shapes: list[Any] = [tensor.shape for tensor in inputs]
        self.output_shape: list[Any] = self._session.get_outputs()[-1].shape

    def _load(self) -> Any:
        self._runtime.disable_telemetry_events()
        options = self._runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        options.log_severity_level = _LOG_FATAL_ONLY
        # A graph can name other files for its weights. None may be read.
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
        try:
            with self._deadline(lambda: options.set_load_cancellation_flag(True)):
                return self._runtime.InferenceSession(self.graph, options, ["CPUExecutionProvider"], enable_fallback=0)
        except Exception as error:  # its errors share no base class
            raise ValueError(f"its network cannot be loaded ({one_line(error)})") from None

    def __call__(self, *inputs: Array) -> Array:
        """The graph's last output. The first run, which opening a model makes, has a deadline."""
        try:
            feed = dict(zip(self._input_names, inputs, strict=True))
            outputs = self._session.run(None, feed) if self._has_run else self._first_run(feed)
        except Exception as error:
            raise ValueError(f"the model's network failed ({one_line(error)})") from None
        self._has_run = True
        table = outputs[-1]
        if not (isinstance(table, np.ndarray) and table.ndim == 2 and table.size and np.isfinite(table).all()):
            raise ValueError("the model's network gives no table of finite numbers")
        return table

    def _first_run(self, feed: dict[str, Array]) -> Any:
        options = self._runtime.RunOptions()

        def terminate() -> None:
            options.terminate = True

        with self._deadline(terminate):
            return self._session.run(None, feed, options)

    @contextmanager
    def _deadline(self, stop: Callable[[], None]) -> Iterator[None]:
        timer = Timer(SECONDS + len(self.graph) / _BYTES_PER_EXTRA_SECOND, stop)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def to_json(self) -> dict[str, Any]:
        return {"graph": self.graph}

    def __reduce__(self) -> tuple[type[Network], tuple[bytes]]:
        return Network, (self.graph,)
