"""The ensemble's members on tables: LightGBM, CatBoost and logistic regression, on values that are all numbers.

Each takes one thread, since pfdp's pool spreads the folds. The paper gives no settings, and these were set by trial.
"""

import os
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import Any

import catboost
import lightgbm
import numpy as np
import onnx
from onnxmltools import convert_lightgbm
from onnxmltools.convert.common.data_types import FloatTensorType
from sklearn.linear_model import LogisticRegression

from pfdp.array_types import Array
from pfdp.learn.folds import balance
from pfdp.learn.onnx_export import exported, graph_bytes
from pfdp.recipes.influenza.members import Fitted

#: From values, classes and a seed to a member and the importance of each value.
type Learner = Callable[[Array, Array, int], tuple[Fitted, Array]]

_LEARNING_RATE = 0.03
_LIGHTGBM_TREES = 150
_CATBOOST_TREES = 200
#: Small tables bear only shallow trees. The most leaves are LightGBM's default.
_CASES_PER_LEAF = 150
_FEWEST_LEAVES = 3
_MOST_LEAVES = 31
#: LightGBM's default for the fewest cases in a leaf. A small table lowers it to a tenth of its cases.
_SMALLEST_LEAF = 20
#: The share of the values that each LightGBM tree sees, and the penalty on its leaves.
_FEATURE_FRACTION = 0.5
_LEAF_PENALTY = 5
_LOGISTIC_PENALTY = 1 / 0.03
#: Trees see values in steps of this many spreads. They split halfway between two patients' values, and a saved model
#: would otherwise give those away.
_STEP = 1 / 16


def _coarse(values: Array) -> Array:
    return np.asarray(np.round(values / _STEP) * _STEP)


def _leaves(cases: int) -> int:
    return int(np.clip(cases // _CASES_PER_LEAF, _FEWEST_LEAVES, _MOST_LEAVES))


def _lightgbm(values: Array, truth: Array, seed: int) -> tuple[Fitted, Array]:
    options = {
        "objective": "binary",
        "learning_rate": _LEARNING_RATE,
        "feature_fraction": _FEATURE_FRACTION,
        "lambda_l2": _LEAF_PENALTY,
        "num_leaves": _leaves(len(truth)),
        "min_data_in_leaf": int(np.clip(len(truth) // 10, 1, _SMALLEST_LEAF)),
        "verbose": -1,
        "num_threads": 1,
        # These three make a fit repeatable.
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
    }
    table = lightgbm.Dataset(_coarse(values), truth, weight=balance(truth))
    booster = lightgbm.train(options, table, num_boost_round=_LIGHTGBM_TREES)

    def predict(rows: Array) -> Array:
        positive = np.asarray(booster.predict(rows, num_threads=1))
        return np.column_stack([1 - positive, positive])

    def export() -> bytes:
        inputs = [("values", FloatTensorType([None, values.shape[1]]))]
        return graph_bytes(convert_lightgbm(booster, initial_types=inputs, zipmap=False))

    return Fitted(predict, export), booster.feature_importance("gain")


def _catboost(values: Array, truth: Array, seed: int) -> tuple[Fitted, Array]:
    booster: Any = catboost.CatBoostClassifier(
        iterations=_CATBOOST_TREES,
        learning_rate=_LEARNING_RATE,
        depth=_leaves(len(truth)).bit_length(),  # the least that holds more leaves than that
        random_seed=seed,
        thread_count=1,
        verbose=False,
        allow_writing_files=False,
    )
    try:
        # Given plain arrays, CatBoost would read them on every core.
        booster.fit(catboost.Pool(_coarse(values), truth, weight=balance(truth), thread_count=1))
    except catboost.CatBoostError as error:
        _source_line, _, cause = str(error).rpartition(": ")
        raise ValueError(f"CatBoost cannot fit these patients: {cause}") from None

    def predict(rows: Array) -> Array:
        return np.asarray(booster.predict_proba(rows, thread_count=1))

    return Fitted(predict, lambda: _catboost_graph(booster)), booster.feature_importances_


def _catboost_graph(booster: Any) -> bytes:
    """CatBoost's own export ends by turning the table of probabilities into dictionaries. That node is cut off."""
    with TemporaryDirectory() as folder:
        path = os.path.join(folder, "trees.onnx")
        booster.save_model(path, format="onnx")
        model = onnx.load(path)
    [to_dictionaries] = [node for node in model.graph.node if node.op_type == "ZipMap"]
    probabilities = onnx.helper.make_tensor_value_info(to_dictionaries.input[0], onnx.TensorProto.FLOAT, [None, 2])
    model.graph.node.remove(to_dictionaries)
    del model.graph.output[:]
    model.graph.output.append(probabilities)
    return graph_bytes(model)


def _logistic(values: Array, truth: Array, seed: int) -> tuple[Fitted, Array]:
    logistic = LogisticRegression(alpha=_LOGISTIC_PENALTY, class_weight="balanced", max_iter=1000)
    logistic.fit(values.astype(float), truth)

    def export() -> bytes:
        return exported(logistic, values.shape[1]).network.graph

    variance_of_each_term = (logistic.coef_[0] * values.std(axis=0)) ** 2
    return Fitted(logistic.predict_proba, export), variance_of_each_term


#: The paper's members, and the default's.
BOOSTERS: dict[str, Learner] = {"LightGBM": _lightgbm, "CatBoost": _catboost}
WITH_LOGISTIC: dict[str, Learner] = {**BOOSTERS, "logistic regression": _logistic}
