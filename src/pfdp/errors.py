"""The errors that pfdp raises for bad files and missing extras."""

from importlib import import_module
from typing import Any


class ImageError(OSError, ValueError):
    """An image that cannot be read. The message names the file and the cause."""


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
        raise MissingExtraError(
            f"{purpose} needs {error.name}: install pfdp's '{extra}' extra, "
            f'as in pip install ".[{extra}]" from its source folder'
        ) from None


def one_line(error: Exception) -> str:
    """Another library's message, made fit to stand inside one of ours."""
    return " ".join(str(error).split())[:400] or type(error).__name__
