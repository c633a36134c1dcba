"""What every model offers, whether it judges images or patients."""

# Some types are imported for checking alone, and `inspect.signature` would otherwise look for them.
from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar, Unpack

from pfdp import arguments
from pfdp.atomic import replacing
from pfdp.features.finder.finder import Finder
from pfdp.io.images.reading import Source
from pfdp.models import file, operating_point
from pfdp.models.band import Band
from pfdp.models.patient.result import PatientResult
from pfdp.models.result import Result
from pfdp.models.views import View

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from pfdp.io.tables.options import ListingOptions
    from pfdp.io.tables.patients import Patient

#: What one result is about.
type Case = Source | Patient
#: A model of patients is a model of results too. A type checker would not infer that, since `screen` gives a list.
R = TypeVar("R", bound=Result, covariant=True)


class TemplateNumbers(NamedTuple):
    """What lies behind one finding."""

    name: str
    matches: int
    usual: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ScreeningModel(ABC, Generic[R]):  # noqa: UP046
    """A fitted model: all that decides its answers. It is a `Model` of images, or a `PatientModel`.

    Get one from `pfdp.load_model`, or as a fitted recipe's ``model_``. Any number of threads may share it.

    Attributes
    ----------
    classes : tuple of str
        The labels that it can give. Of two, the negative one comes first.
    about : dict
        Where the model came from, and how it did when measured. It plays no part in the answer.
    threshold : float
        The least score that gives the positive one of two classes.
    uncertain : Band
        The scores, between its ``low`` and ``high``, that are too near the threshold to rely on.
    prevalence : float
        The share of positive cases that its scores assume: a half, unless it was `adjusted`.
    finder : Finder or None
        What finds the subject in a photo. Without one, the whole photo is judged.

    Examples
    --------
    >>> import pfdp
    >>> model = pfdp.load_model("throat")
    >>> isinstance(model, pfdp.ScreeningModel), model.classes
    (True, ('normal', 'pharyngitis'))
    """

    #: The heading over the cases' names in a table.
    case_word: ClassVar[str]

    classes: tuple[str, ...]
    about: dict[str, Any] = field(default_factory=dict)
    threshold: float = 0.5
    uncertain: Band = field(default_factory=Band)
    prevalence: float = operating_point.EVEN
    finder: Finder | None = None

    def __post_init__(self) -> None:
        arguments.number(self.threshold, "the threshold", 1e-300, 1)
        arguments.number(self.prevalence, "the prevalence", *operating_point.SHARE_LIMITS)
        if not isinstance(self.about, dict):
            raise ValueError("'about' must hold names and values")

    def __repr__(self) -> str:
        return f"<pfdp.{type(self).__name__} for {', '.join(self.classes)}>"

    @property
    def cautions(self) -> list[str]:
        """Why the figures in `about` will not carry over, as its fit found. Show them wherever results are shown.

        Examples
        --------
        >>> import pfdp
        >>> pfdp.load_model("throat").cautions
        []
        """
        recorded = self.about.get("cautions")  # a model file may hold anything here
        return [str(caution) for caution in recorded] if isinstance(recorded, list) else []

    def _require_classes(self, count: int) -> None:
        names = {name for name in self.classes if isinstance(name, str)}
        if not len(names) == len(self.classes) == count:
            raise ValueError(f"the model needs {count} class names, not {self.classes}")

    def screen(
        self,
        sources: Case | Iterable[Case],
        *,
        workers: int | None = None,
        executor: Executor | None = None,
        threshold: float | None = None,
        sensitivity: float | None = None,
        specificity: float | None = None,
        prevalence: float | None = None,
    ) -> list[R]:
        """Judge images or patients. One that cannot be judged gets a result with a `problem`, and raises nothing.

        Parameters
        ----------
        sources : one case, or any iterable of them
            For a `Model`: paths, folders, bytes, binary files, uint8 arrays, `Frame` objects or `Patient` objects.
            A video clip gets one answer, as a patient does, and needs the extra ``video``.
            For a `PatientModel`: `Patient` objects, or the path of a table of patients.
        workers : int, optional
            The most threads to use. By default, all usable cores.
        executor : concurrent.futures.Executor, optional
            Runs the work in place of those threads, such as on other processes.
        threshold, sensitivity, specificity, prevalence : float, optional
            As in `adjusted`, which is quicker to call once than for each of many frames.

        Returns
        -------
        list of Result
            One for each image or patient, in their order.

        Raises
        ------
        TypeError
            If a source is of a kind that this model does not judge.
        TableError
            If a table of patients cannot be read.
        ValueError
            As in `adjusted`.

        Examples
        --------
        >>> import pfdp
        >>> from pfdp.cli.synthetic import draw_throat
        >>> photos = [draw_throat(inflamed=False, seed=0), draw_throat(inflamed=True, seed=0), b"no photo"]
        >>> [result.label or result.code for result in pfdp.load_model("throat").screen(photos)]
        ['normal', 'pharyngitis', 'unreadable']
        """
        model = self.adjusted(
            threshold=threshold, sensitivity=sensitivity, specificity=specificity, prevalence=prevalence
        )
        return list(model.iter_screen(sources, workers=workers, executor=executor))

    def iter_screen(
        self,
        sources: Case | Iterable[Case],
        *,
        workers: int | None = None,
        executor: Executor | None = None,
        threshold: float | None = None,
        sensitivity: float | None = None,
        specificity: float | None = None,
        prevalence: float | None = None,
    ) -> Iterator[R]:
        """Judge images or patients as a stream, with memory that does not grow with their number.

        Parameters
        ----------
        sources, workers, executor, threshold, sensitivity, specificity, prevalence
            As in `screen`.

        Returns
        -------
        iterator of Result
            In the order of the sources.

        Examples
        --------
        >>> import pfdp
        >>> from pfdp.cli.synthetic import draw_throat
        >>> frames = (draw_throat(inflamed=True, seed=seed) for seed in range(2))
        >>> for result in pfdp.load_model("throat").iter_screen(frames):
        ...     print(result.label)
        pharyngitis
        pharyngitis
        """
        model = self.adjusted(
            threshold=threshold, sensitivity=sensitivity, specificity=specificity, prevalence=prevalence
        )
        return model._stream(sources, workers, executor)

    def adjusted(
        self,
        *,
        threshold: float | None = None,
        sensitivity: float | None = None,
        specificity: float | None = None,
        prevalence: float | None = None,
    ) -> Self:
        """A copy of a model of two classes, at another operating point or for a local prevalence.

        The uncertain band moves with the threshold. The copy can be saved and exported.

        Parameters
        ----------
        threshold : float, optional
            The least score that gives the positive class, on the scale of the scores that the copy gives.
        sensitivity, specificity : float, optional
            In place of `threshold`, one of these, from 0.5 to 1: the share of positives or of negatives to be judged
            rightly, by the cross-validation in the model's fit.
        prevalence : float, optional
            The share of positives among those to be screened, such as 0.05. Scores become probabilities among them.
            By itself it changes no label, since the threshold moves with the scores.

        Returns
        -------
        ScreeningModel
            Of the same kind. With no option, it is this model.

        Raises
        ------
        ValueError
            If more than one option sets the threshold, or the model cannot take one. The message says why.

        Examples
        --------
        >>> import pfdp
        >>> local = pfdp.load_model("throat").adjusted(prevalence=0.1)
        >>> round(local.threshold, 3), local.adjusted(sensitivity=0.98).threshold < local.threshold
        (0.1, True)
        """
        if threshold is None and sensitivity is None and specificity is None and prevalence is None:
            return self
        if sum(option is not None for option in (threshold, sensitivity, specificity)) > 1:
            raise ValueError("give only one of threshold, sensitivity and specificity")
        self.require_scores()
        model = self if prevalence is None else operating_point.at_prevalence(self, prevalence)
        if sensitivity is not None:
            return operating_point.at_rate(model, "sensitivity", sensitivity)
        if specificity is not None:
            return operating_point.at_rate(model, "specificity", specificity)
        if threshold is not None:
            threshold = arguments.number(threshold, "threshold", *operating_point.SHARE_LIMITS)
            return operating_point.at_threshold(model, threshold)
        return model

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as one file. An earlier file is replaced only once the new one is whole.

        Parameters
        ----------
        path : str or path
            The file to write. `pfdp.load_model` opens it whatever its extension.

        Raises
        ------
        OSError
            If the file cannot be written.

        Examples
        --------
        >>> import pfdp, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     pfdp.load_model("throat").save(f"{folder}/copy.json")
        ...     pfdp.load_model(f"{folder}/copy.json").classes
        ('normal', 'pharyngitis')
        """
        file.write(path, self)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the flat model that the C library and the browser read. Python cannot open it, so `save` too.

        Parameters
        ----------
        path : str or path
            The file to write. An earlier file is replaced only once the new one is whole.

        Raises
        ------
        ModelError
            If it is not of the throat recipe's kind, which the core runs alone. The message says what is in the way.
        OSError
            If the file cannot be written.

        Examples
        --------
        >>> import pathlib, pfdp, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "model.bin")
        ...     pfdp.load_model("throat").export(path)
        ...     path.read_bytes()[:8]
        b'PFDPFLAT'
        """
        from pfdp.models.flat.file import flat_bytes  # not at the top, since it builds on this module

        content = flat_bytes(self)
        with replacing(path, "wb") as opened:
            opened.write(content)

    # What follows serves the commands, and is not part of the public interface.

    @abstractmethod
    def _stream(self, sources: Any, workers: int | None, executor: Executor | None) -> Iterator[R]:
        """What `iter_screen` gives."""

    @abstractmethod
    def try_out(self) -> None:
        """Run every part once, so that parts which do not fit together fail now."""

    @abstractmethod
    def with_depth(self, depth: int) -> Self:
        """The same model, for 16-bit files that use this many bits."""

    def require_scores(self) -> None:
        """Raises `ValueError` unless it gives scores, of one of two classes, on which a threshold can move."""
        if len(self.classes) != 2:
            raise ValueError(f"an operating point and a prevalence need two classes, not {len(self.classes)}")

    @abstractmethod
    def with_scores_shifted(self, shift: float) -> Self:
        """What `adjusted` starts from, to add `shift` to the log odds of each score."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """The content of its file."""

    @abstractmethod
    def cases_in(
        self, places: Sequence[str], group: str | None = None, **listing: Unpack[ListingOptions]
    ) -> Callable[[], Iterable[Case]]:
        """What lists the cases in a command's files, folders or tables, each time that it is called."""

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """The columns that this model adds to a CSV row."""

    @abstractmethod
    def cells(self, result: Any) -> list[object]:
        """A result's values for `columns`."""

    @abstractmethod
    def views(self, case: Any, result: Any) -> list[View]:
        """The pictures that go with a case's result. Those that cannot be read again are left out."""

    def template_numbers(self, result: Result) -> list[TemplateNumbers]:
        """The numbers behind each finding among a result's reasons."""
        return []

    def result_from_json(self, fields: Mapping[str, Any]) -> Result:
        """A result from its fields as JSON gives them back, with lists for tuples."""
        restored: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()
        }
        return PatientResult(**restored) if "group" in restored else Result(**restored)
