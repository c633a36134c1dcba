"""How often the 95% intervals hold the true figure, on synthetic data."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from benchmarks.pages import markdown, rewrite
from pfdp.array_types import Array
from pfdp.learn import metrics
from pfdp.learn.folds import USUAL_FOLDS, group_folds
from pfdp.learn.intervals import intervals

#: A coverage near 95% is then known to about 1%.
TRIALS = 500
#: Patients in the sample that stands for the population.
_POPULATION = 100_000
#: The share of a value's variance that all of a patient's images have in common.
_SHARED_VARIANCE = 0.7
#: Values that a cross-validated classifier is given, of which one for each class tells anything.
_VALUES = 8
#: Cases on which each trial's fitted classifier gets its true figures.
_NEW_CASES = 5000
_SEPARATIONS = (0, 1, 3)


class Setting(NamedTuple):
    #: Of each class.
    patients: tuple[int, ...]
    #: How far the value of a case's own class lies above the others, in standard deviations.
    separation: float
    #: Each patient has from one to this many.
    most_images: int = 1


class Sample(NamedTuple):
    """A row for each image."""

    truth: Array
    values: Array
    groups: Array


def draw(setting: Setting, random: np.random.Generator) -> Sample:
    class_of = np.repeat(np.arange(len(setting.patients)), setting.patients)
    groups = np.repeat(np.arange(len(class_of)), random.integers(1, setting.most_images + 1, len(class_of)))
    shared = random.normal(0, np.sqrt(_SHARED_VARIANCE), (len(class_of), _VALUES))
    own = random.normal(0, np.sqrt(1 - _SHARED_VARIANCE), (len(groups), _VALUES))
    truth = class_of[groups]
    return Sample(truth, setting.separation * np.eye(_VALUES)[truth] + shared[groups] + own, groups)


def population(setting: Setting, patients: int, random: np.random.Generator) -> Sample:
    times = patients // sum(setting.patients)
    return draw(setting._replace(patients=tuple(times * count for count in setting.patients)), random)


def nearest_mean(sample: Sample, rows: Array, values: Array) -> Array:
    """The probabilities that a classifier which is fitted on these rows gives to the values."""
    truth, known = sample.truth[rows], sample.values[rows]
    means = np.array([known[truth == label].mean(axis=0) for label in np.unique(truth)])
    return softmax(values @ means.T - np.sum(means**2, axis=1) / 2, axis=1)


def figures(truth: Array, probabilities: Array) -> dict[str, Array]:
    return metrics.measure(truth, probabilities.argmax(axis=1), probabilities)


def coverage(setting: Setting, trials: int = TRIALS, *, out_of_fold: bool = False) -> dict[str, float]:
    """By metric, the share of the samples that define it whose interval holds the true figure.

    That is a fixed model's on the population or, out of fold, that of the classifier fitted on the whole sample.
    """
    random = np.random.default_rng(0)
    classes = len(setting.patients)
    everyone = population(setting, _POPULATION, random)
    true_figures = figures(everyone.truth, softmax(everyone.values[:, :classes], axis=1))

    held: dict[str, list[bool]] = {name: [] for name in metrics.NAMES}
    for trial in range(trials):
        sample = draw(setting, random)
        probabilities = softmax(sample.values[:, :classes], axis=1)
        if out_of_fold:
            for train, test in group_folds(sample.truth, sample.groups, USUAL_FOLDS, trial):
                probabilities[test] = nearest_mean(sample, train, sample.values[test])
            new = population(setting, _NEW_CASES, random)
            true_figures = figures(new.truth, nearest_mean(sample, np.arange(len(sample.truth)), new.values))
        chosen = probabilities.argmax(axis=1)
        found = intervals(sample.truth, chosen[None], probabilities[None], sample.groups, out_of_fold=out_of_fold)
        for name, (low, high) in found.items():
            if low is not None and high is not None:
                held[name].append(low <= true_figures[name][0] <= high)
    return {name: float(np.mean(outcomes)) for name, outcomes in held.items()}


def main() -> None:
    rows = []
    for patients, most_images in [((10, 10), 1), ((10, 10), 6), ((40, 10), 1), ((50, 50), 1), ((10, 10, 10), 1)]:
        row = [", ".join(map(str, patients)), "1" if most_images == 1 else f"1 to {most_images}"]
        settings = [Setting(patients, separation, most_images) for separation in _SEPARATIONS]
        for out_of_fold in (False, True):
            shares = [share for one in settings for share in coverage(one, out_of_fold=out_of_fold).values()]
            row.append(f"{min(shares):.1%}, {np.mean(shares):.1%}")
        print(row, flush=True)
        rows.append(row)
    head = ["Patients in each class", "Images of each", "A model as it is: least, mean", "Cross-validated: least, mean"]
    rewrite("docs/evaluation.md", "coverage", markdown(head, rows))
