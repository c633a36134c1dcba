"""The single frames among a patient's photos and clips."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from pfdp.errors import ImageError
from pfdp.io.images.clips import is_clip, read_clip
from pfdp.io.images.reading import Source, name_of


class Shot(NamedTuple):
    """A photo, or one frame of a clip."""

    #: An error stands for the rest of a clip that cannot be read.
    source: Source | ImageError
    #: Of the photo or the clip.
    path: str | None
    #: Within its clip, from 0.
    number: int | None = None

    def image(self) -> Source:
        if isinstance(self.source, ImageError):
            raise self.source
        return self.source


def shots_in(sources: Iterable[Source], threads: int = 1) -> Iterator[Shot]:
    """A clip's frames are decoded only as they are asked for."""
    for source in sources:
        path = name_of(source)
        if not is_clip(source):
            yield Shot(source, path)
            continue
        try:
            for number, frame in enumerate(read_clip(source, threads)):
                yield Shot(frame, path, number)
        except ImageError as error:
            yield Shot(error, path)


def shot_again(source: Source, number: int | None) -> Source:
    """The image of an earlier `Shot` from this source. Raises `ImageError`."""
    if number is None:
        return source
    with closing(read_clip(source)) as frames:
        for frame in islice(frames, number, None):
            return frame
    raise ImageError(f"{name_of(source)}: it no longer has a frame {number}")
