"""Fitted classifiers as ONNX, so that screening needs none of the libraries that fitted them."""

import warnings
from typing import Any

import numpy as np
import onnx

from pfdp.models.image.decisions import Exported

OPSETS = {"": 18, "ai.onnx.ml": 3}
_IR_VERSION = 10  # the newest that the oldest supported ONNX Runtime opens


def exported(classifier: Any, inputs: int) -> Exported:
    """A scikit-learn classifier or pipeline."""
    from skl2onnx import to_onnx

    with warnings.catch_warnings(action="ignore"):
        model = to_onnx(
            classifier, np.zeros((1, inputs), np.float32), name="pfdp", options={"zipmap": False}, target_opset=OPSETS
        )
    return Exported(graph_bytes(model))


def graph_from_text(nodes: str, inputs: int, classes: int, constants: dict[str, Any]) -> bytes:
    """From `values` to `chances`, in ONNX's text syntax."""
    head = f'<opset_import: ["": {OPSETS[""]}]> pfdp (float[N, {inputs}] values) => (float[N, {classes}] chances)'
    model = onnx.parser.parse_model(f"{head} {{ {nodes} }}")
    for name, value in constants.items():
        array = np.asarray(value)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    return graph_bytes(model)


def graph_bytes(model: onnx.ModelProto) -> bytes:
    """Without exporters' notes, which hold paths of the machine that fitted the model."""
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer]
    for part in parts:
        part.ClearField("doc_string")
        part.ClearField("metadata_props")
    model.ir_version, graph.name = _IR_VERSION, "pfdp"
    return bytes(model.SerializeToString())
