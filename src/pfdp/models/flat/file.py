"""The file of a flat model: a header, and the block that the core reads. `core/flat/opening.pxi` opens it."""

import struct
import zlib
from collections.abc import Iterable
from copy import deepcopy
from typing import TYPE_CHECKING, Any

import numpy as np

from pfdp.errors import ModelError
from pfdp.models.file import FLAT_MAGIC
from pfdp.models.flat.texts import add_texts, texts_of
from pfdp.models.image.model import Model
from pfdp.models.image.one_call import obstacle_to_one_call
from pfdp.runtime import isa

if TYPE_CHECKING:
    from pfdp.models.base import ScreeningModel

#: It rises with any change to the structs in the block, or to what their fields mean.
VERSION = 1
#: These mirror `core/flat/audit.pxi`.
MOST_SIDE = 1024
MOST_TEMPLATES = 4096
#: The magic, the version, the file's size and the checksum of all that follows.
HEADER = struct.Struct("<8sIII")
_BLOCK_SIZE = struct.Struct("<I")
#: The bytes that are copied, and the int8 weights that follow them.
_PIECE = struct.Struct("<II")


def flat_bytes(model: ScreeningModel[Any]) -> bytes:
    """The content of a model's flat file. Raises `ModelError` for a model that the core cannot run alone."""
    if not isinstance(model, Model):
        raise _unsupported("it judges patients, with networks that need ONNX Runtime")
    if obstacle := _obstacle(model):
        raise _unsupported(obstacle)
    call = model._one_call
    assert call
    writer = deepcopy(call.writer)
    writer.header["texts_at"] = add_texts(writer, texts_of(model, call.findings))
    file = packed(writer.finish().tobytes(), writer.narrow_spans)
    try:
        isa.core.opened_flat(file)
    except ValueError:
        raise _unsupported("it is too large, or would take too long for each photo") from None
    return file


def packed(block: bytes, narrow_spans: Iterable[tuple[int, int]] = ()) -> bytes:
    """A block as a file. In each span, from a start to a stop, the block holds int16 numbers that fit int8."""
    body = _BLOCK_SIZE.pack(len(block))
    done = 0
    for start, stop in [*narrow_spans, (len(block), len(block))]:
        narrow = np.frombuffer(block[start:stop], np.int16).astype(np.int8).tobytes()
        body += _PIECE.pack(start - done, len(narrow)) + block[done:start] + narrow
        done = stop
    return sealed(body)


def sealed(body: bytes) -> bytes:
    return HEADER.pack(FLAT_MAGIC, VERSION, HEADER.size + len(body), zlib.crc32(body)) + body


def _obstacle(model: Model) -> str | None:
    if obstacle := obstacle_to_one_call(model):
        return obstacle
    if model.resampler != "pfdp":
        return "it was fitted on Pillow's resizing, without which its answers would change; fit it again"
    if max(model.size) > MOST_SIDE:
        return f"it sees photos at {model.size[0]}x{model.size[1]}, and the limit is {MOST_SIDE} a side"
    if len(model.counted) > MOST_TEMPLATES:
        return f"it has {len(model.counted)} templates, and the limit is {MOST_TEMPLATES}"
    return None


def _unsupported(cause: str) -> ModelError:
    return ModelError(
        f"export is not supported for this model: {cause}. "
        "A flat model can hold the bundled throat model, or one that `pfdp fit throat` makes"
    )
