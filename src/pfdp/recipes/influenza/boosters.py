"""The ensemble's members on tables: LightGBM, CatBoost and logistic regression, on values that are all numbers."""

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
Learner = Callable[[Array, Array, int], tuple[Fitted, Array]]


def _lightgbm(values: Array, truth: Array, seed: int) -> tuple[Fitted, Array]:
    options = {"objective": "binary", "learning_rate": 0.03, "feature_fraction": 0.5, "lambda_l2": 5, "seed": seed}
    sizes = {"num_leaves": _leaves(len(truth)), "min_data_in_leaf": min(max(len(truth) // 10, 1), 20)}
    quiet = {"verbose": -1, "num_threads": 1, "deterministic": True, "force_col_wise": True}
    booster = lightgbm.train(options | sizes | quiet, lightgbm.Dataset(values, truth, weight=balance(truth)), 150)

    def predict(rows: Array) -> Array:
        chance = np.asarray(booster.predict(rows, num_threads=1))
        return np.column_stack([1 - chance, chance])

    def export() -> bytes:
        inputs = [("values", FloatTensorType([None, values.shape[1]]))]
        return graph_bytes(convert_lightgbm(booster, initial_types=inputs, zipmap=False))

    return Fitted(predict, export), booster.feature_importance("gain")


def _catboost(values: Array, truth: Array, seed: int) -> tuple[Fitted, Array]:
    options = {"iterations": 200, "learning_rate": 0.03, "depth": _leaves(len(truth)).bit_length(), "random_seed": seed}
    booster: Any = catboost.CatBoostClassifier(**options, thread_count=1, verbose=False, allow_writing_files=False)
    try:
        booster.fit(values, truth, sample_weight=balance(truth))
    except catboost.CatBoostError as error:
        raise ValueError(f"CatBoost cannot fit these patients: {str(error).rpartition(': ')[2]}") from None

    def export() -> bytes:
        with TemporaryDirectory() as folder:
            booster.save_model(path := os.path.join(folder, "trees.onnx"), format="onnx")
            model = onnx.load(path)
        [to_dictionaries] = [node for node in model.graph.node if node.op_type == "ZipMap"]
        model.graph.node.remove(to_dictionaries)
        del model.graph.output[:]
        model.graph.output.append(onnx.helper.make_tensor_value_info(to_dictionaries.input[0], 1, [None, 2]))
        return graph_bytes(model)

    return Fitted(lambda rows: booster.predict_proba(rows, thread_count=1), export), booster.feature_importances_


def _logistic(values: Array, truth: Array, seed: int) -> tuple[Fitted, Array]:
    fitted = LogisticRegression(C=0.03, class_weight="balanced", max_iter=1000).fit(values.astype(float), truth)
    member = Fitted(fitted.predict_proba, lambda: exported(fitted, values.shape[1]).network.graph)
    return member, (fitted.coef_[0] * values.std(axis=0)) ** 2


def _leaves(cases: int) -> int:
    """Small tables bear only shallow trees."""
    return min(max(cases // 150, 3), 31)


BOOSTERS: dict[str, Learner] = {"LightGBM": _lightgbm, "CatBoost": _catboost}
WITH_LOGISTIC: dict[str, Learner] = {**BOOSTERS, "logistic regression": _logistic}
