"""The tongue paper's quantum neural network (its equations 13 to 18). It runs on an ordinary processor."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.learn.onnx_export import graph_from_text
from pfdp.learn.political import political_minimize

_QUARTER_TURN = np.pi / 2
#: How far from 0 the search goes. Rotations cover the circle, and controls nearly all of the sigmoid's range.
_ROTATION_BOUND = np.pi
_CONTROL_BOUND = 5
#: Set by trial.
_WEIGHT_BOUND = 10

#: `_outputs` and `predict_proba` in ONNX, which has no complex numbers.
_GRAPH = """
    chosen = Gather <axis = 1> (values, columns)
    stretched = Mul(chosen, scale)
    shifted = Add(stretched, offset)
    angles = Clip(shifted, zero, quarter)
    cosines = Cos(angles)
    sines = Sin(angles)
    qubits = Concat <axis = 1> (cosines, sines)
    real = MatMul(qubits, to_real)
    imaginary = MatMul(qubits, to_imaginary)
    real_squared = Mul(real, real)
    imaginary_squared = Mul(imaginary, imaginary)
    squared = Sum(real_squared, imaginary_squared, tiny)
    length = Sqrt(squared)
    hidden = Div(imaginary, length)
    sums = MatMul(hidden, weights)
    outputs = Sigmoid(sums)
    probabilities = LpNormalization <axis = 1, p = 1> (outputs)
"""


class _Parameters(NamedTuple):
    """Each has a row for each hidden neuron."""

    rotations: Array
    controls: Array
    weights: Array


@dataclass(eq=False, repr=False, kw_only=True)
class QuantumClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The tongue paper's quantum neural network, as a scikit-learn classifier. It runs on an ordinary processor.

    Each feature is scaled to a qubit's angle from 0 to pi / 2. A hidden neuron rotates every qubit, sums them,
    and gives ``sin(pi / 2 * sigmoid(control) - arg(sum))``. The outputs are sigmoids of weighted sums of those.
    `political_minimize` fits all parameters to the squared error.

    Parameters
    ----------
    hidden : int, default 8
        The number of hidden neurons.
    evaluations : int, default 8000
        The most sets of parameters to try, and at least 64.
    random_state : int, numpy.random.RandomState or None, default 0
        The source of the search's randomness. None gives another fit each time.

    Attributes
    ----------
    classes_ : numpy.ndarray
        The classes, sorted.
    n_features_in_ : int
        The number of features.
    scaler_ : sklearn.preprocessing.MinMaxScaler
        From features to angles.
    rotations_ : numpy.ndarray
        (hidden, features): the angle by which each neuron rotates each qubit.
    controls_ : numpy.ndarray
        (hidden, 1): each neuron's control.
    weights_ : numpy.ndarray
        (hidden, classes): the weights of the outputs.
    loss_ : float
        The mean squared error on the training cases.

    References
    ----------
    .. [1] E. A. AlQaralleh, H. Nassif and B. A. Y. Alqaralleh, "Fusion Based Tongue Color Image Analysis Model for
       Biomedical Applications", Computers, Materials & Continua, 2022, equations 13 to 18.
       doi:10.32604/cmc.2022.024364

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from pfdp.learn import QuantumClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> QuantumClassifier(hidden=3).fit(X, y).score(X, y) > 0.9
    True
    """

    hidden: int = 8
    evaluations: int = 8000
    random_state: int | np.random.RandomState | None = 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Search for the parameters with the least squared error.

        Parameters
        ----------
        X : array_like
            (cases, features), finite.
        y : array_like
            The class of each case.

        Returns
        -------
        self
            The fitted classifier.

        Raises
        ------
        ValueError
            If `X` is not a finite table, `y` does not hold a class for each case, or a parameter is out of range.

        Examples
        --------
        >>> from pfdp.learn import QuantumClassifier
        >>> network = QuantumClassifier(hidden=2, evaluations=500).fit([[0], [1], [8], [9]], ["a", "a", "b", "b"])
        >>> network.weights_.shape
        (2, 2)
        """
        values, labels = validate_data(self, X, y, dtype=float)
        check_classification_targets(labels)
        hidden = arguments.whole(self.hidden, "hidden", 1)
        classes, truth = np.unique(labels, return_inverse=True)
        scaler = MinMaxScaler((0, _QUARTER_TURN), clip=True).fit(values)
        # The search runs in single precision, for speed.
        qubits = _qubits(scaler, values).astype(np.complex64)
        targets = np.eye(len(classes), dtype=np.float32)[truth]
        features = values.shape[1]

        def unpack(vector: Array) -> _Parameters:
            table = vector.reshape(-1, hidden)
            return _Parameters(table[:features].T, table[features : features + 1].T, table[features + 1 :].T)

        def squared_error(vector: Array) -> float:
            outputs = _outputs(qubits, unpack(vector.astype(np.float32)))
            return float(np.square(outputs - targets).mean())

        counts = [hidden * features, hidden, hidden * len(classes)]
        limits = np.repeat([_ROTATION_BOUND, _CONTROL_BOUND, _WEIGHT_BOUND], counts)
        bounds = np.column_stack([-limits, limits])
        seed = check_random_state(self.random_state).randint(2**31)
        best = political_minimize(squared_error, bounds, evaluations=self.evaluations, seed=seed)

        self.classes_: Array = classes
        self.scaler_ = scaler
        self.rotations_, self.controls_, self.weights_ = unpack(best.x)
        self.loss_: float = best.fun
        return self

    def __sklearn_is_fitted__(self) -> bool:
        """A fit that fails has already set `n_features_in_`, which scikit-learn would take for success."""
        return hasattr(self, "loss_")

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Give the network's outputs, scaled so that each case's sum to 1.

        Parameters
        ----------
        X : array_like
            (cases, features). A value beyond the range of the training cases counts as the end of that range.

        Returns
        -------
        numpy.ndarray
            (cases, classes), in the order of `classes_`.

        Raises
        ------
        sklearn.exceptions.NotFittedError
            If the classifier has not been fitted.
        ValueError
            If `X` is not a finite table with the features that it was fitted on.

        Examples
        --------
        >>> from pfdp.learn import QuantumClassifier
        >>> network = QuantumClassifier(evaluations=500).fit([[0], [1], [8], [9]], ["a", "a", "b", "b"])
        >>> network.predict_proba([[0], [9]]).round().tolist()
        [[1.0, 0.0], [0.0, 1.0]]
        """
        check_is_fitted(self)
        values = validate_data(self, X, dtype=float, reset=False)
        parameters = _Parameters(self.rotations_, self.controls_, self.weights_)
        outputs = _outputs(_qubits(self.scaler_, values), parameters)
        return np.asarray(outputs / outputs.sum(axis=1, keepdims=True))

    def predict(self, X: ArrayLike) -> Array:
        """Give each case the class with the highest output.

        Parameters
        ----------
        X : array_like
            (cases, features).

        Returns
        -------
        numpy.ndarray
            One of `classes_` for each case.

        Raises
        ------
        sklearn.exceptions.NotFittedError
            If the classifier has not been fitted.
        ValueError
            If `X` is not a finite table with the features that it was fitted on.

        Examples
        --------
        >>> from pfdp.learn import QuantumClassifier
        >>> network = QuantumClassifier(evaluations=500).fit([[0], [1], [8], [9]], ["a", "a", "b", "b"])
        >>> network.predict([[0], [9]]).tolist()
        ['a', 'b']
        """
        probabilities = self.predict_proba(X)
        return np.asarray(self.classes_[probabilities.argmax(axis=1)])

    def to_onnx(self, columns: ArrayLike, inputs: int) -> bytes:
        """Export `predict_proba` as an ONNX graph, which first picks its features out of a wider table.

        Parameters
        ----------
        columns : array_like of int
            For each feature that the classifier was fitted on, its column in the graph's input.
        inputs : int
            The number of columns in the graph's input.

        Returns
        -------
        bytes
            A graph from float32 ``values`` (N, inputs) to ``probabilities`` (N, classes).

        Raises
        ------
        sklearn.exceptions.NotFittedError
            If the classifier has not been fitted.

        Examples
        --------
        >>> import numpy as np, onnxruntime
        >>> from pfdp.learn import QuantumClassifier
        >>> network = QuantumClassifier(evaluations=500).fit([[0], [1], [8], [9]], ["a", "a", "b", "b"])
        >>> session = onnxruntime.InferenceSession(network.to_onnx(columns=[2], inputs=3))
        >>> [probabilities] = session.run(None, {"values": np.float32([[5, 5, 9]])})
        >>> np.allclose(probabilities, network.predict_proba([[9]]), atol=1e-4)
        True
        """
        check_is_fitted(self)
        # sin(a - arg z) is -Im(z exp(-ia)) / |z|, so the control angle joins the rotations.
        turns = (self.rotations_ - _QUARTER_TURN * expit(self.controls_)).T
        constants = {
            "columns": columns,
            "scale": self.scaler_.scale_,
            "offset": self.scaler_.min_,
            "zero": 0.0,
            "quarter": _QUARTER_TURN,
            "tiny": 1e-30,  # so that a sum of 0 is not divided by 0
            "to_real": np.vstack([np.cos(turns), -np.sin(turns)]),
            "to_imaginary": np.vstack([np.sin(turns), np.cos(turns)]),
            "weights": -self.weights_,
        }
        return graph_from_text(_GRAPH, inputs, len(self.classes_), constants)


def _qubits(scaler: MinMaxScaler, values: Array) -> Array:
    """Each value as a complex number of length 1."""
    return np.asarray(np.exp(1j * scaler.transform(values)))


def _outputs(qubits: Array, parameters: _Parameters) -> Array:
    """A rotation is a complex factor, so every sum of rotated qubits is one matrix product."""
    gates = np.empty(parameters.rotations.shape, qubits.dtype)
    gates.real = np.cos(parameters.rotations)
    gates.imag = np.sin(parameters.rotations)
    control_angles = _QUARTER_TURN * expit(parameters.controls.T)
    hidden = np.sin(control_angles - np.angle(qubits @ gates.T))
    return np.asarray(expit(hidden @ parameters.weights))
