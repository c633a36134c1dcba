"""Deals out training scenes, with more of those pictures that the finder still mistakes for a subject."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from pfdp.features.finder.finder import Finder
from pfdp.learn.finder.scenes import Scene, other_scene, subject_scene
from pfdp.runtime import pool

_SUBJECT_SHARE = 0.55


class Studio:
    """The scenes depend on the seed alone, whatever the number of threads."""

    def __init__(self, subjects: list[Scene], others: list[Scene], seed: int, threads: int) -> None:
        self.subjects = subjects
        self._others = others
        self._seed = seed
        self._threads = threads
        self._dealt = 0
        self._chances = np.full(len(others), 1 / len(others))

    def shoot[R](self, count: int, use: Callable[[Scene, np.random.Generator], R]) -> list[R]:
        """What `use` makes of each of `count` new scenes."""

        def one(number: int) -> R:
            random = np.random.default_rng([self._seed, number])
            subject, partner = (self.subjects[at] for at in random.integers(len(self.subjects), size=2))
            other, background = (self._others[at].pixels for at in random.choice(len(self._others), 2, p=self._chances))
            if random.random() < _SUBJECT_SHARE:
                return use(subject_scene(subject, partner, background, random), random)
            return use(other_scene(other, background, subject.pixels, random), random)

        numbers = range(self._dealt, self._dealt + count)
        self._dealt += count
        return list(pool.stream(one, numbers, self._threads))

    def favour_mistakes(self, finder: Finder) -> None:
        """From now on, half of the other pictures are drawn by how much `finder` takes them for a subject."""
        scores = np.array([*pool.stream(lambda one: finder.best_window(one.pixels).score, self._others, self._threads)])
        mistakes = expit(scores / 2) + 1e-9
        self._chances = (1 / len(mistakes) + mistakes / mistakes.sum()) / 2
