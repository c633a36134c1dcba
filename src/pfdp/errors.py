"""The errors that pfdp raises for bad files, unusable photos and missing extras."""

from importlib import import_module
from typing import Any, ClassVar, Literal

#: Stable names for the problems that keep a case from a verdict.
type Code = Literal[
    "unreadable",
    "too_small",
    "no_subject",
    "too_far",
    "too_dark",
    "too_bright",
    "glare",
    "no_colour",
    "blurred",
    "foggy",
    "noisy",
    "bad_mask",
    "bad_frame",
    "no_photo",
    "bad_data",
    "unusable",
]

#: Characters. Another library's message can quote a whole damaged file.
_LONGEST_QUOTED_MESSAGE = 400


class ImageError(OSError, ValueError):
    """An image that cannot be read. The message names the file and the cause.

    It is both an `OSError` and a `ValueError`, since the file may be missing or its content may be wrong.
    Screening does not raise it, but reports it as that photo's ``problem``.

    Attributes
    ----------
    code : str
        Always ``"unreadable"``, as in `Result.code`.

    Examples
    --------
    >>> import pfdp
    >>> try:
    ...     pfdp.read_image(b"")
    ... except pfdp.ImageError as error:
    ...     print(error.code, "-", error)
    unreadable - the image: the file is empty
    """

    code: ClassVar[Code] = "unreadable"


class Unusable(ValueError):
    """A photo that was read but cannot be judged, or a patient whose data cannot be used.

    Screening does not raise it, but reports it as that case's ``problem`` and ``code``.

    Parameters
    ----------
    message : str
        What is wrong and what to do, for a person. Its wording may change between versions.
    code : str, default "unusable"
        A stable name for the problem, for a program: ``"no_subject"``, ``"too_dark"``, ``"bad_mask"`` and so on.

    Attributes
    ----------
    code : str
        As given.

    Examples
    --------
    >>> import pfdp
    >>> try:
    ...     raise pfdp.Unusable("the photo is too dark; add light", "too_dark")
    ... except pfdp.Unusable as error:
    ...     print(error.code, "-", error)
    too_dark - the photo is too dark; add light
    """

    def __init__(self, message: str, code: Code = "unusable") -> None:
        super().__init__(message)
        self.code: Code = code


class ModelError(ValueError):
    """A model file that cannot be opened, or a model that cannot be exported. The message names the cause.

    Examples
    --------
    >>> import pathlib, tempfile, pfdp
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "damaged.json")
    ...     _ = path.write_text("{")
    ...     try:
    ...         pfdp.load_model(path)
    ...     except pfdp.ModelError as error:
    ...         print("damaged.json" in str(error))
    True
    """


class TableError(ValueError):
    r"""A table that cannot be read, or is ambiguous. The message names the file, the row and the cause.

    Rows are numbered as a spreadsheet shows them, from 1 and with the header counted.

    Examples
    --------
    >>> import pathlib, tempfile, pfdp
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "visits.csv")
    ...     _ = path.write_text("label,temperature\nno,36.8\nyes,39.1\nyes,high\n")
    ...     try:
    ...         pfdp.read_cohort(path)
    ...     except pfdp.TableError as error:
    ...         print(str(error).replace(str(path), path.name))
    visits.csv, row 4: in column 'temperature', 'high' is not a number
    """


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


def require(module: str, extra: str, purpose: str) -> Any:
    """Import an optional dependency, or say in one line how to get it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise missing_extra(error, extra, purpose) from None


def missing_extra(error: ModuleNotFoundError, extra: str, purpose: str) -> MissingExtraError:
    """The error to raise in place of a failed import: it names the extra that holds the module."""
    return MissingExtraError(
        f"{purpose} needs {error.name}: install pfdp's '{extra}' extra, "
        f'as in pip install ".[{extra}]" from its source folder'
    )


def bare(error: ImageError | Unusable) -> ImageError | Unusable:
    """A copy to keep, without the traceback, whose frames hold a photo's pixels."""
    if isinstance(error, Unusable):
        return Unusable(str(error), error.code)
    return ImageError(str(error))


def one_line(error: Exception) -> str:
    """Another library's message, made fit to stand inside one of ours."""
    message = " ".join(str(error).split())
    return message[:_LONGEST_QUOTED_MESSAGE] or type(error).__name__
