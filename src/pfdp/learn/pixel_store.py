"""Keeps the pixels of a large data set out of memory, in temporary files that have no name."""

import errno
import os
import tempfile
import threading
import weakref
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np

from pfdp.array_types import Array
from pfdp.io.images.photo import Photo

#: About 1,000 throats, so that a small fit writes nothing.
_MOST_BYTES_IN_MEMORY = 200_000_000
#: A file lasts as long as any photo in it. Starting new ones lets a long-running program give the space back.
_MOST_BYTES_IN_A_FILE = 1_000_000_000
#: The core takes the address of `photo.pixels` and no reference, so what a thread read last is kept alive here.
_last_read = threading.local()


class _PixelFile:
    """The system removes it when it is closed, even by a crash. Reads are mapped, so threads may share it."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self.size = 0

    def append(self, pixels: Array) -> _Place:
        with self._lock:
            start = self._file.seek(0, os.SEEK_END)
            if self._file.write(pixels.tobytes()) < pixels.size:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            self.size = start + pixels.size
        return _Place(self, start, pixels.shape)

    def read(self, start: int, shape: tuple[int, ...]) -> Array:
        _last_read.pixels = pixels = np.array(np.memmap(self._file, np.uint8, "r", start, shape))
        return pixels


class _Place(NamedTuple):
    file: _PixelFile
    start: int
    shape: tuple[int, ...]


class _StoredPhoto(Photo):
    """Its pixels are read from their file at each use. `dataclasses.replace` gives one that holds them."""

    __slots__ = ("_pixels",)

    @property
    def pixels(self) -> Array:
        if isinstance(self._pixels, _Place):
            return self._pixels.file.read(self._pixels.start, self._pixels.shape)
        return self._pixels

    @pixels.setter
    def pixels(self, pixels: Array | _Place) -> None:
        self._pixels = pixels

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets a plain photo."""
        return Photo, tuple(getattr(self, field.name) for field in fields(Photo))


class PixelStore:
    """Leaves photos in memory up to a total size, and moves the pixels of further ones to a file."""

    def __init__(self, most_bytes: int = _MOST_BYTES_IN_MEMORY) -> None:
        self._most_bytes = most_bytes
        self._bytes = 0
        self._start_afresh()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._start_afresh)  # two processes must not append to one file

    def _start_afresh(self) -> None:
        self._lock = threading.RLock()  # the garbage collector may call `_release` at any line
        self._open_files: weakref.WeakSet[_PixelFile] = weakref.WeakSet()

    def hold(self, photo: Photo, owner: object) -> Photo:
        """The photo or its stand-in. The memory that it takes is counted for as long as `owner` lives."""
        if isinstance(photo, _StoredPhoto):
            return photo
        size = photo.pixels.size
        with self._lock:
            if self._bytes + size <= self._most_bytes:
                self._bytes += size
                weakref.finalize(owner, self._release, size)
                return photo
        values = {field.name: getattr(photo, field.name) for field in fields(Photo)}
        try:
            values["pixels"] = self._file_with_room().append(photo.pixels)
        except OSError as error:
            advice = "set TMPDIR to a folder with room"
            raise OSError(f"a large set's photos need a temporary file ({error}); {advice}") from error
        return _StoredPhoto(**values)

    def _release(self, size: int) -> None:
        with self._lock:
            self._bytes -= size

    def _file_with_room(self) -> _PixelFile:
        with self._lock:
            for file in self._open_files:
                if file.size < _MOST_BYTES_IN_A_FILE:
                    return file
            file = _PixelFile()
            self._open_files.add(file)
            return file


#: One for the process, since all its fits share its memory.
STORE = PixelStore()
