"""The model file: versioned JSON, laid out for people to read."""

import json
import os
from pathlib import Path
from typing import Any

from pfdp.atomic import replacing

FORMAT = "pfdp-model"
VERSION = 1
MAX_BYTES = 16 * 2**20


def write(path: str | os.PathLike[str], content: dict[str, Any]) -> None:
    text = _lay_out({"format": FORMAT, "version": VERSION, **content}, "") + "\n"
    if len(text.encode(errors="backslashreplace")) > MAX_BYTES:
        raise ValueError(f"the model is over the limit of {MAX_BYTES >> 20} MB, and could not be opened again")
    with replacing(path) as file:
        file.write(text)


def read(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES >> 20} MB for a model")
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is damaged, or no pfdp model ({error})") from None
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        raise ValueError("it is not a pfdp model")
    version = content.pop("version", None)
    if isinstance(version, int) and version > VERSION:
        raise ValueError(f"its format version {version} is newer than this pfdp's {VERSION}; upgrade pfdp")
    if version != VERSION:
        raise ValueError(f"it is damaged: {version!r} is no format version")
    return content


def _lay_out(value: Any, indent: str) -> str:
    """JSON with one line for each template, where `indent=` would give one for each number."""
    inner = indent + "  "
    if isinstance(value, dict) and value and len(indent) < 6:
        items, ends = [f"{json.dumps(key)}: {_lay_out(item, inner)}" for key, item in value.items()], "{}"
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        items, ends = [_lay_out(item, inner) for item in value], "[]"
    else:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    return f"{ends[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{ends[1]}"
