"""The images in the places that a command is given."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from pfdp.io.images.folders import image_paths
from pfdp.io.images.reading import Source
from pfdp.io.tables.listed import listed_images
from pfdp.io.tables.table import is_table, read_table


def images_in(places: Sequence[str]) -> Callable[[], Iterable[Source]]:
    """What lists the images among files and folders, or those of one table. An error at once if there is none."""
    if len(places) == 1 and is_table(places[0]):
        listed = listed_images(read_table(places[0], ["path"]), must_exist=False)
        return lambda: listed

    def walk() -> Iterator[str]:
        for place in places:
            yield from image_paths(place)

    if next(walk(), None) is None:
        raise ValueError(f"there are no images in {', '.join(places)}")
    return walk
