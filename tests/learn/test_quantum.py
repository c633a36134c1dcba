import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from pfdp.learn import QuantumClassifier
from pfdp.models.image.decisions import Exported


@parametrize_with_checks([QuantumClassifier(evaluations=3000)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_failed_fit_leaves_it_unfitted():
    network = QuantumClassifier(hidden=0)
    with pytest.raises(ValueError, match="hidden must be at least 1"):
        network.fit([[0], [1]], [0, 1])
    with pytest.raises(NotFittedError):
        network.predict([[0]])
    with pytest.raises(NotFittedError):
        network.to_onnx([0], 1)


def test_equals_the_papers_rotations_and_its_export():
    X, y = load_iris(return_X_y=True)
    network = QuantumClassifier(hidden=3).fit(X, y)
    assert network.score(X, y) > 0.9
    angles, hidden = network.scaler_.transform(X[70:71])[0], []
    for turns, control in zip(network.rotations_, network.controls_[:, 0], strict=True):
        gates = [np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) for turn in turns]
        x, z = sum(gate @ [np.cos(angle), np.sin(angle)] for gate, angle in zip(gates, angles, strict=True))
        hidden.append(np.sin(np.pi / 2 * expit(control) - np.arctan2(z, x)))
    outputs = expit(hidden @ network.weights_)
    assert network.predict_proba(X[70:71])[0] == pytest.approx(outputs / outputs.sum())
    decision = Exported(network.to_onnx(np.arange(1, 5), 5))
    assert np.array([decision(np.r_[9, row]) for row in X * 1.1]) == pytest.approx(
        network.predict_proba(X * 1.1), abs=1e-4
    )
