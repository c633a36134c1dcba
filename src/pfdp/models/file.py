"""The model file: versioned JSON laid out for people, inside a ZIP archive if it has large arrays or ONNX."""

import io
import json
import os
import zipfile
import zlib
from functools import cache
from typing import IO, Any

import numpy as np

from pfdp.atomic import replacing
from pfdp.models.migration import migrated

FORMAT = "pfdp-model"
VERSION = 3
#: The first bytes of what `export` writes, which is for other hosts.
FLAT_MAGIC = b"PFDPFLAT"
#: The "kind" of a model of patients. A model of images has none.
PATIENTS = "patients"
#: Far above any model that pfdp fits, so that a wrong file is refused quickly.
MAX_JSON_BYTES = 16 * 2**20
MAX_ARCHIVE_BYTES = 8 * 2**30
_MAIN = "model.json"
#: A longer array is kept in binary, beside the JSON.
_LONGEST_LIST = 4096
#: The bit among a ZIP entry's flags.
_ENCRYPTED = 1
#: Records that lie deeper, such as templates, stand on one line each.
_DEEPEST_INDENT = 6


def write(path: str | os.PathLike[str], model: Any) -> None:
    members: dict[str, bytes] = {}
    plain = {"format": FORMAT, "version": VERSION, **_plain(model, members)}
    text = (_lay_out(plain, "") + "\n").encode(errors="backslashreplace")
    if len(text) > MAX_JSON_BYTES or sum(map(len, members.values())) > MAX_ARCHIVE_BYTES - 2 * MAX_JSON_BYTES:
        raise ValueError("the model is over the format's size limit, and could not be opened again")
    with replacing(path, "wb") as file:
        if not members:
            file.write(text)
            return
        with zipfile.ZipFile(file, "w") as archive:
            for name, data in {_MAIN: text, **members}.items():
                archive.writestr(zipfile.ZipInfo(name), data)  # no date, so that equal models are equal files


def fingerprint(model: Any) -> str:
    """The same for two models that would save as the same file."""
    members: dict[str, bytes] = {}
    check = zlib.crc32(json.dumps(_plain(model, members)).encode())
    for data in members.values():
        check = zlib.crc32(data, check)
    return f"{check:08x}"


def read(file: IO[bytes]) -> dict[str, Any]:
    """The content in the current format. Raises `ValueError` with the cause."""
    start = file.read(len(FLAT_MAGIC))
    if start == FLAT_MAGIC:
        raise ValueError("it is a flat model, for C and the browser; Python needs the file that it was exported from")
    try:
        content = _from_archive(file) if start.startswith(b"PK") else _from_json(file)
    except (json.JSONDecodeError, UnicodeError, RecursionError, zipfile.BadZipFile, LookupError, EOFError) as error:
        raise ValueError(f"it is damaged, or no pfdp model ({error})") from None
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        raise ValueError("it is not a pfdp model")
    version = content.pop("version", None)
    if isinstance(version, int) and version > VERSION:
        raise ValueError(f"its format version {version} is newer than this pfdp's {VERSION}; upgrade pfdp")
    if version not in range(1, VERSION + 1):
        raise ValueError(f"it is damaged: {version!r} is no format version")
    return migrated(content, version)


def _from_json(file: IO[bytes], **options: Any) -> Any:
    file.seek(0)
    data = file.read(MAX_JSON_BYTES + 1)
    if len(data) > MAX_JSON_BYTES:
        raise ValueError(f"it is over the limit of {MAX_JSON_BYTES >> 20} MB for a model's JSON")
    return json.loads(data, **options)


def _from_archive(file: IO[bytes]) -> Any:
    size = file.seek(0, os.SEEK_END)
    if size > MAX_ARCHIVE_BYTES:
        raise ValueError(f"it is over the limit of {MAX_ARCHIVE_BYTES >> 30} GB for a model")
    with zipfile.ZipFile(file) as archive:
        entries = archive.infolist()
        # Stored members cannot hold more than the file does, so none can swell in memory.
        is_packed = any(entry.compress_type or entry.flag_bits & _ENCRYPTED for entry in entries)
        if is_packed or sum(entry.file_size for entry in entries) > size:
            raise ValueError("it is not a pfdp model, whose archive is neither compressed nor encrypted")

        @cache
        def member(name: str) -> Any:
            data = archive.read(name)
            return np.lib.format.read_array(io.BytesIO(data), allow_pickle=False) if name.endswith(".npy") else data

        def with_members(record: dict[str, Any]) -> Any:
            return member(str(record["$file"])) if "$file" in record else record

        with archive.open(_MAIN) as main:
            return _from_json(main, object_hook=with_members)


def _plain(value: Any, members: dict[str, bytes]) -> Any:
    """JSON's types alone. Graphs and large arrays move to `members`."""
    if hasattr(value, "to_json"):
        kind = {"kind": value.kind} if hasattr(value, "kind") else {}
        value = kind | value.to_json()
    if isinstance(value, dict):
        return {key: _plain(item, members) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, members) for item in value]
    if isinstance(value, np.ndarray | np.generic) and value.size <= _LONGEST_LIST:
        return value.tolist()
    if not isinstance(value, np.ndarray | bytes):
        return value
    if isinstance(value, np.ndarray):
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        name, data = f"{len(members)}.npy", buffer.getvalue()
    else:
        name, data = f"{len(members)}.onnx", value
    members[name] = data
    return {"$file": name}


def _lay_out(value: Any, indent: str) -> str:
    """JSON with one line for each template, where `indent=` would give one for each number."""
    inner = indent + "  "
    if isinstance(value, dict) and value and len(indent) < _DEEPEST_INDENT:
        items = [f"{json.dumps(str(key))}: {_lay_out(item, inner)}" for key, item in value.items()]
        opening, closing = "{", "}"
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        items = [_lay_out(item, inner) for item in value]
        opening, closing = "[", "]"
    else:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    body = f",\n{inner}".join(items)
    return f"{opening}\n{inner}{body}\n{indent}{closing}"
