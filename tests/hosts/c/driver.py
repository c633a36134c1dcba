"""The library's functions, called through driver.c in another process."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from pfdp.arguments import BORDERS
from pfdp.kernels.keypoints import RECORD
from pfdp.kernels.lbp import METHODS

HEADER = Path(__file__).parents[3] / "hosts/c/pfdp.h"
#: The header's constants, without their prefix.
CONSTANTS = {name: int(value) for name, value in re.findall(r"PFDP_(\w+) = (\d+)", HEADER.read_text(encoding="utf-8"))}
COMMANDS = (
    "instruction_set", "open_model", "model_text", "screen", "add_frame", "burst_answer",
    "match_ranges", "lbp", "lbp_histogram", "kaze",
)  # fmt: skip
NO_PLANE = (None, 0, 0)


class LibraryError(Exception):
    def __init__(self, status, text):
        super().__init__(text)
        self.status = status


def refusal(status):
    return pytest.raises(LibraryError, check=lambda error: error.status == CONSTANTS[status])


@dataclass
class Frame:
    """A `pfdp_frame`. A plane is its bytes, its row stride and its pixel stride."""

    format: int
    width: int
    height: int
    planes: list
    rotation: int = 0
    matrix: int = 0

    def fields(self):
        planes = self.planes + [NO_PLANE] * (3 - len(self.planes))
        flattened = [field for plane in planes for field in plane]
        return self.format, self.width, self.height, self.rotation, self.matrix, *flattened


@dataclass
class Image:
    """A `pfdp_image`."""

    data: bytes | None
    width: int = 0
    height: int = 0
    channels: int = 1
    row_stride: int = 0
    pixel_stride: int = 0

    def fields(self):
        return self.data, self.row_stride, self.pixel_stride, self.width, self.height, self.channels


NO_IMAGE = Image(None)


def rgb_frame(pixels):
    return Frame(CONSTANTS["RGB"], pixels.shape[1], pixels.shape[0], [(pixels.tobytes(), 0, 0)])


def image_of(pixels):
    height, width, channels = np.atleast_3d(pixels).shape
    return Image(pixels.tobytes(), width, height, channels)


@dataclass
class Result:
    label: str | None
    code: str | None
    problem: str | None
    score: float
    positive: bool
    uncertain: bool
    turn: int
    box: tuple | None
    reasons: tuple
    findings: tuple


def assert_same(ours, python):
    """`ours` is from the library."""
    for field in ("label", "code", "box", "turn", "uncertain", "reasons"):
        assert getattr(ours, field) == getattr(python, field), field
    assert ours.problem == (python.problem and re.sub(r" \(\d+x\d+\)", "", python.problem))  # Python adds the size
    if python.label is None:
        assert np.isnan(ours.score)
    else:
        assert ours.score == pytest.approx(python.score, abs=1e-12)


class Library:
    def __init__(self, process):
        self.process = process

    def _call(self, command, *arguments):
        for argument in (COMMANDS.index(command), *arguments):
            if isinstance(argument, bytes):
                self.process.stdin.write(struct.pack("d", len(argument)) + argument)
            else:
                self.process.stdin.write(struct.pack("d", -1 if argument is None else argument))
        self.process.stdin.flush()
        status, text = self._integer(), self._text()
        if status:
            raise LibraryError(status, text)

    def _number(self):
        data = self.process.stdout.read(8)
        assert data, f"the driver ended with {self.process.wait()}"
        return struct.unpack("d", data)[0]

    def _integer(self):
        return int(self._number())

    def _bytes(self):
        size = self._integer()
        return None if size < 0 else self.process.stdout.read(size)

    def _text(self):
        data = self._bytes()
        return None if data is None else data.decode()

    def _array(self, dtype):
        data = self._bytes()
        return None if data is None else np.frombuffer(data, dtype)

    def _result(self):
        label, code, problem, score = self._text(), self._text(), self._text(), self._number()
        positive, uncertain, turn, has_box, *box, count = (self._integer() for _ in range(9))
        texts = tuple(self._text() for _ in range(2 * count))
        box = tuple(box) if has_box else None
        return Result(label, code, problem, score, bool(positive), bool(uncertain), turn, box, texts[::2], texts[1::2])

    def instruction_set(self):
        self._call("instruction_set")
        return self._text()

    def open_model(self, file):
        """It starts a new burst too."""
        self._call("open_model", file)

    def model_text(self, kind, index):
        self._call("model_text", kind, index)
        return self._text()

    def screen(self, frame):
        self._call("screen", *frame.fields())
        return self._result()

    def add_frame(self, frame):
        self._call("add_frame", *frame.fields())
        return self._result(), self._integer()

    def burst_answer(self):
        self._call("burst_answer")
        result, counts = self._result(), self._array(np.int32).tolist()
        return result, dict(zip(("seen", "usable", "used", "slots", "slot", "number"), counts, strict=True))

    def match_ranges(self, image, low, high, window, *, mask=NO_IMAGE, circular=0, counts=True, marks=True):
        places = max(image.height - window[0] + 1, 0) * max(image.width - window[1] + 1, 0)
        sizes = 8 * len(low) if counts else None, len(low) * places if marks else None
        templates = np.uint8(low).tobytes(), np.uint8(high).tobytes(), len(low), circular
        self._call("match_ranges", *image.fields(), *mask.fields(), *templates, *window, *sizes)
        return self._array(np.int64), self._array(np.uint8)

    def lbp(self, image, **options):
        size = 4 * image.height * image.width * image.channels
        self._call("lbp", *image.fields(), *_lbp_options(**options), size)
        return self._array(np.uint32)

    def lbp_histogram(self, image, grid=(1, 1), mask=NO_IMAGE, **options):
        self._call("lbp_histogram", *image.fields(), *mask.fields(), *_lbp_options(**options), *grid)
        return self._array(np.int64)

    def kaze(
        self, image, mask=NO_IMAGE, threshold=0, max_keypoints=0, octaves=0, sublevels=0, upright=False, extended=False
    ):
        options = threshold, max_keypoints, octaves, sublevels, upright, extended
        self._call("kaze", *image.fields(), *mask.fields(), *options)
        length, points = self._integer(), self._array(RECORD)
        return points, self._array(np.float32).reshape(len(points), length)


def _lbp_options(points=0, radius=0, method="default", square=False, border="mirror"):
    """A name stands for the header's constant, and a number for itself."""
    method = CONSTANTS[f"LBP_{method.upper()}"] if method in METHODS else method
    border = CONSTANTS[border.upper()] if border in BORDERS else border
    return points, radius, method, square, border
