"""The errors that pfdp raises for bad files, unusable photos and missing extras."""

from importlib import import_module
from typing import Any, ClassVar, Literal, TypeAlias

#: Stable names for the problems that keep a case from a verdict.
Code: TypeAlias = Literal[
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


class ImageError(OSError, ValueError):
    """An image that cannot be read. The message names the file and the cause."""

    code: ClassVar[Code] = "unreadable"


class Unusable(ValueError):
    """A photo that was read but cannot be judged. The message says what to retake, and `code` names the problem."""

    def __init__(self, message: str, code: Code = "unusable") -> None:
        super().__init__(message)
        self.code: Code = code


class ModelError(ValueError):
    """A model file that cannot be opened. The message names the file and the cause."""


class TableError(ValueError):
    """A table that cannot be read, or is ambiguous. The message names the file, the row and the cause."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


def require(module: str, extra: str, purpose: str) -> Any:
    """Import an optional dependency, or say in one line how to get it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise missing_extra(error, extra, purpose) from None


def missing_extra(error: ModuleNotFoundError, extra: str, purpose: str) -> MissingExtraError:
    return MissingExtraError(
        f"{purpose} needs {error.name}: install pfdp's '{extra}' extra, "
        f'as in pip install ".[{extra}]" from its source folder'
    )


def bare(error: ImageError | Unusable) -> ImageError | Unusable:
    """A copy to keep, without the traceback, whose frames hold a photo's pixels."""
    return Unusable(str(error), error.code) if isinstance(error, Unusable) else ImageError(str(error))


def one_line(error: Exception) -> str:
    """Another library's message, made fit to stand inside one of ours."""
    return " ".join(str(error).split())[:400] or type(error).__name__
