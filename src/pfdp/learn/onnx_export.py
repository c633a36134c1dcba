"""Fitted classifiers as ONNX, so that screening needs none of the libraries that fitted them."""

import warnings
from typing import Any

import numpy as np
import onnx

from pfdp.models.image.decisions import Exported

#: The versions of the standard and the machine-learning operators, fixed so that older runtimes open new models.
OPSETS = {"": 18, "ai.onnx.ml": 3}
#: The newest that the oldest supported ONNX Runtime opens.
_IR_VERSION = 10


def exported(classifier: Any, inputs: int) -> Exported:
    """A scikit-learn classifier or pipeline."""
    example = np.zeros((1, inputs), np.float32)
    with warnings.catch_warnings(action="ignore"):
        from skl2onnx import to_onnx  # its import warns too

        # Without "zipmap" the probabilities are a table, not a dictionary for each row.
        model = to_onnx(classifier, example, name="pfdp", options={"zipmap": False}, target_opset=OPSETS)
    return Exported(graph_bytes(model))


def graph_from_text(nodes: str, inputs: int, classes: int, constants: dict[str, Any]) -> bytes:
    """From nodes in ONNX's text syntax. Their input is named `values`, and the last gives the probabilities."""
    header = f'<opset_import: ["": {OPSETS[""]}]>'
    signature = f"pfdp (float[N, {inputs}] values) => (float[N, {classes}] output)"
    model = onnx.parser.parse_model(f"{header} {signature} {{ {nodes} }}")
    model.graph.output[0].name = model.graph.node[-1].output[0]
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
    model.ir_version = _IR_VERSION
    graph.name = "pfdp"
    return bytes(model.SerializeToString())
