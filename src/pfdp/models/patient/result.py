"""The answer for one patient."""

from dataclasses import dataclass, field

from pfdp.models.result import Result


@dataclass(frozen=True, slots=True, kw_only=True)
class PatientResult(Result):
    """The answer for one patient or clip. It has the fields of `Result`.

    Its `path`, `box` and `turn` are those of one frame: the best that was used or, from a `Model`, the best whose own
    label agrees, which also gives the `reasons` and the `counts`.

    Attributes
    ----------
    group : str or None
        The patient's name.
    frames : tuple
        The paths of the frames that were used, the best first; None for one that came from memory.
    components : dict
        The probability of the positive class by each part of a `PatientModel`'s ensemble.
    frame_numbers : tuple
        For each of `frames`, its number within its clip, from 0; or None for a photo.
    frame_number : int or None
        The same for the frame that `path` and `box` are of.
    seen, usable : int
        How many frames there were, and how many of them passed the checks.
    unread : tuple of str
        The problem of each file that could not be read, or not to its end. The answer comes from the rest.

    Examples
    --------
    >>> import pfdp
    >>> pfdp.PatientResult(path="visit/1.jpg", group="patient 7", label="no", score=0.1).name
    'patient 7'
    """

    group: str | None = None
    frames: tuple[str | None, ...] = ()
    components: dict[str, float] = field(default_factory=dict)
    frame_numbers: tuple[int | None, ...] = ()
    frame_number: int | None = None
    seen: int = 0
    usable: int = 0
    unread: tuple[str, ...] = ()

    @property
    def name(self) -> str | None:
        """What a person knows the case by: here, the patient's name, or else the path.

        Examples
        --------
        >>> import pfdp
        >>> pfdp.PatientResult(path=None, group="patient 7").name
        'patient 7'
        """
        return self.path if self.group is None else self.group
