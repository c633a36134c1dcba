"""Any scikit-learn classifier of images, judged as a recipe is."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.utils.metadata_routing import get_routing_for_object

from pfdp.array_types import Array
from pfdp.errors import ImageError, Unusable
from pfdp.io.images.reading import Masked, Source, name_of, read_photo
from pfdp.io.tables.labelled import Labelled
from pfdp.learn.base_data_set import DataSet
from pfdp.learn.data_sets import ImageSet
from pfdp.learn.folds import Judge
from pfdp.learn.inputs import attempts
from pfdp.learn.training import Example
from pfdp.models.result import Result, refused

#: Of the photos in which near-copies are sought and the baselines are measured. A pipeline reads the images itself.
_SIDE = 256


def read_for_pipeline(data: Labelled, workers: int | None) -> ImageSet:
    """Images that cannot be read are refused here, as one would stop a whole fit."""
    images = [_readable_again(image) for image in data.images]
    read = attempts(lambda image: Example(read_photo(image, _SIDE)), images, workers)
    return ImageSet(data, read, workers, sources=images)


def _readable_again(source: Any) -> Any:
    """An open file gives its content only once, and every fold asks for it."""
    if isinstance(source, Masked):
        return Masked(_readable_again(source.image), _readable_again(source.mask))
    return source.read() if hasattr(source, "read") else source


def pipeline_judge(pipeline: Any, data_set: DataSet, truth: Array, classes: tuple[str, ...]) -> Judge[Result]:
    labels = np.array(classes)[truth]
    splitter = getattr(pipeline, "cv", None)
    splits_by_group = hasattr(splitter, "split") and get_routing_for_object(splitter).consumes("split", ["groups"])

    def judge(train: Array, test: Array) -> list[Result]:
        groups = {"groups": data_set.groups[train]} if splits_by_group else {}
        fitted = clone(pipeline).fit([data_set.source_of(row) for row in train], labels[train], **groups)
        return _results(fitted, [data_set.source_of(row) for row in test], classes)

    return judge


def _results(fitted: Any, images: Sequence[Source], classes: tuple[str, ...]) -> list[Result]:
    """One image that cannot be measured fails its whole batch, which is then judged one image at a time."""
    try:
        labels, rows = fitted.predict(images), _probabilities(fitted, images)
    except (ImageError, Unusable) as error:
        if len(images) == 1:
            return [refused(name_of(images[0]), error)]
        return [result for image in images for result in _results(fitted, [image], classes)]
    results = []
    for image, label, row in zip(images, map(str, labels), rows.tolist(), strict=True):
        probabilities = dict(zip(map(str, fitted.classes_), row, strict=True))
        score = probabilities[classes[1] if len(classes) == 2 else label]
        results.append(Result(path=name_of(image), label=label, score=score, probabilities=probabilities))
    return results


def _probabilities(fitted: Any, images: Sequence[Source]) -> Array:
    """(images, `classes_`). Where a classifier has none, numbers that rank the images as its decisions do."""
    if hasattr(fitted, "predict_proba"):
        return np.asarray(fitted.predict_proba(images))
    if not hasattr(fitted, "decision_function"):
        return np.asarray(np.equal.outer(fitted.predict(images), fitted.classes_), float)
    margins = np.arcsinh(fitted.decision_function(images))  # so that large margins do not all round to 0 or 1
    if margins.ndim == 1:
        return np.column_stack([expit(-margins), expit(margins)])
    return np.asarray(softmax(margins, axis=1))
