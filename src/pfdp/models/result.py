"""The answer for one image."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pfdp.array_types import Box
from pfdp.errors import Code, ImageError, Unusable

#: More would bury the ones that matter.
MOST_REASONS = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """The answer for one image. With a `problem`, there is no label and no score.

    Attributes
    ----------
    path : str or None
        The image's file, if it has one.
    label : str or None
        The class.
    score : float or None
        The probability of the positive class or, with more than two classes, of the label.
    reasons : tuple of str
        What moved the score most.
    problem : str or None
        Why the image cannot be judged, and what to do.
    counts : dict
        Matches by template name, for a model that counts them.
    probabilities : dict
        Each class's probability.
    box : (int, int, int, int) or None
        Where the subject is: (top, left, bottom, right), half open, in the upright photo's own pixels.
        None without a finder or a subject.
    code : str or None
        A stable name for the problem, such as "no_subject", "too_dark" or "unreadable".
    uncertain : bool
        Whether the score is too near the threshold to rely on.
    turn : int
        The counter-clockwise quarter turns that make the subject upright: the box's content, or the whole image.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> [result] = pfdp.load_model("throat").screen(np.zeros((480, 640, 3), np.uint8))
    >>> result.label, result.code
    (None, 'too_dark')
    """

    path: str | None
    label: str | None = None
    score: float | None = None
    reasons: tuple[str, ...] = ()
    problem: str | None = None
    counts: dict[str, int] = field(default_factory=dict)
    probabilities: dict[str, float] = field(default_factory=dict)
    box: Box | None = None
    code: Code | None = None
    uncertain: bool = False
    turn: int = 0

    @property
    def name(self) -> str | None:
        """What a person knows the case by: here, the image's path.

        Examples
        --------
        >>> import pfdp
        >>> pfdp.Result(path="photos/1.jpg").name
        'photos/1.jpg'
        """
        return self.path


class Reason(NamedTuple):
    """One thing that moved a score."""

    text: str
    #: The template behind it, if there is one.
    template: str | None = None


def refused(path: str | None, error: ImageError | Unusable, box: Box | None = None, turn: int = 0) -> Result:
    return Result(path=path, problem=str(error), code=error.code, box=box, turn=turn)
