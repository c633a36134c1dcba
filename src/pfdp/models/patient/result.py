"""The answer for one patient."""

from dataclasses import dataclass, field

from pfdp.models.result import Result


@dataclass(frozen=True, slots=True, kw_only=True)
class PatientResult(Result):
    """The answer for one patient. It has the fields of `Result`, whose `path`, `box` and `turn` are the best frame's.

    Attributes
    ----------
    group : str or None
        The patient's name.
    frames : tuple
        The paths of the frames that were used, the best first; None for one that came from memory.
    components : dict
        The probability of the positive class by each part of the ensemble.

    Examples
    --------
    >>> import pfdp
    >>> pfdp.PatientResult(path="visit/1.jpg", group="patient 7", label="no", score=0.1).name
    'patient 7'
    """

    group: str | None = None
    frames: tuple[str | None, ...] = ()
    components: dict[str, float] = field(default_factory=dict)

    @property
    def name(self) -> str | None:
        """What a person knows the case by: here, the patient's name.

        Examples
        --------
        >>> import pfdp
        >>> pfdp.PatientResult(path=None, group="patient 7").name
        'patient 7'
        """
        return self.group
