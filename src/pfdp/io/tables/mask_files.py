"""Tells the masks in a folder from its images, and finds the image that each one outlines.

A mask is named after its image, and something marks it out: a folder, as in `masks/1.png`, or a few more words, as in
`1_seg.png`. The files that share a mark are judged together. Where nothing is so marked, a mask may still lie beside
its image: as `1.png` beside `1.jpg`, or as `mask.png` in a patient's folder.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pfdp.errors import ImageError
from pfdp.io.images.reading import read_image
from pfdp.io.tables.table import MASK, words_in

type _Words = tuple[str, ...]
type _Place = tuple[tuple[_Words, ...], _Words]

_MASK_WORDS = frozenset([MASK, "masks"])
#: They are passed over in a file's name, so that `img_1` goes with `mask_1`.
_IMAGE_WORDS = frozenset(["img", "image"])
_LONGEST_AFFIX = 3
#: A mark without the word "mask" is looked into only if this share of the files have it. It bounds the reading.
_LEAST_SHARE = 0.05
#: A drawing has a level for each thing that it outlines.
_MOST_LEVELS = 8
#: JPEG blurs a drawing's edges: this share of its pixels must still lie within so many levels of black or white.
_FLAT_SHARE = 0.95
_NEAR_BLACK = 16
_MENTIONS_MASKS = re.compile(MASK, re.IGNORECASE)


@dataclass(frozen=True)
class FoundMasks:
    #: The path of every mask, whether or not it is used.
    files: set[str] = field(default_factory=set)
    #: The path of each image's mask, by the image's.
    of_image: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class _Mark(NamedTuple):
    is_folder: bool
    words: _Words


#: These need no look at the pictures. A folder `mask` may be a class, of people who wear one.
_SURE_MARKS = (_Mark(is_folder=True, words=("masks",)), _Mark(is_folder=False, words=(MASK,)))


class _File(NamedTuple):
    path: str
    folders: tuple[_Words, ...]
    name: _Words

    def shorter_names(self) -> Iterator[tuple[_Words, _Mark]]:
        """Its name less a few words at either end, with those words. The longest comes first."""
        for count in range(1, min(_LONGEST_AFFIX + 1, len(self.name))):
            for rest, affix in ((self.name[:-count], self.name[-count:]), (self.name[count:], self.name[:count])):
                if letters := tuple(word for word in affix if word.isalpha()):
                    yield rest, _Mark(is_folder=False, words=letters)


def mentions_masks(paths: Iterable[str], root: str | os.PathLike[str]) -> bool:
    """Whether any path below the root has the word. It holds no list of them."""
    start = len(os.fspath(root))
    return any(_MENTIONS_MASKS.search(path, start) for path in paths)


def masks_among(paths: Iterable[str], root: str | os.PathLike[str]) -> FoundMasks:
    """The paths lie below the root, whose own name says nothing about them."""
    files = [_described(path, root) for path in paths]
    by_name: dict[_Words, list[_File]] = defaultdict(list)
    for file in files:
        by_name[file.name].append(file)

    marked: dict[_Mark, set[_File]] = defaultdict(set)
    for file in files:
        for folder in file.folders:
            marked[_Mark(is_folder=True, words=folder)].add(file)
        for rest, mark in file.shorter_names():
            if rest in by_name:
                marked[mark].add(file)

    marks_of: dict[_File, set[_Mark]] = defaultdict(set)
    for mark, family in marked.items():
        is_worth_a_look = _MASK_WORDS.intersection(mark.words) or len(family) >= _LEAST_SHARE * len(files)
        if is_worth_a_look and _are_masks(mark, family, files):
            for file in family:
                marks_of[file].add(mark)
    if not marks_of:
        return _beside_their_images(files)
    return _paired([file for file in files if file not in marks_of], marks_of)


def _beside_their_images(files: Sequence[_File]) -> FoundMasks:
    """Files are judged together if they have one name in many folders, or one extension where a name has two."""
    families: dict[_Words | str, list[str]] = defaultdict(list)
    #: The files among which each one's image would be.
    company: dict[tuple[_Words | str, str], list[str]] = {}
    in_folder: dict[str, list[str]] = defaultdict(list)
    with_stem: dict[str, list[str]] = defaultdict(list)
    for file in files:
        in_folder[os.path.dirname(file.path)].append(file.path)
        with_stem[os.path.splitext(file.path)[0]].append(file.path)
    for file in files:
        stem, extension = os.path.splitext(file.path)
        kind: _Words | str
        if len(with_stem[stem]) > 1:
            kind, near = extension.lower(), with_stem[stem]
        else:
            kind, near = file.name, in_folder[os.path.dirname(file.path)]
        if len(near) > 1 and (isinstance(kind, str) or (kind and all(map(str.isalpha, kind)))):
            families[kind].append(file.path)
            company[kind, file.path] = near

    near_masks: list[dict[str, list[str]]] = []
    for kind, family in families.items():
        if kind == (MASK,) or len(family) >= max(_LEAST_SHARE * len(files), 2):
            others = {path: [other for other in company[kind, path] if other != path] for path in family}
            if kind == (MASK,) or _are_drawings_of(family, [paths[0] for paths in others.values()]):
                near_masks.append(others)

    masks = {mask for family in near_masks for mask in family}
    if len(near_masks) != 1:
        return _of_several_kinds(masks) if masks else FoundMasks()
    return _found(masks, {near[0]: mask for mask, near in near_masks[0].items() if len(near) == 1}, len(files))


def _described(path: str, root: str | os.PathLike[str]) -> _File:
    relative = Path(path).relative_to(root)
    name = tuple(word for word in words_in(relative.stem) if word not in _IMAGE_WORDS)
    return _File(path, tuple(words_in(folder) for folder in relative.parts[:-1]), name)


def _are_masks(mark: _Mark, family: set[_File], files: Sequence[_File]) -> bool:
    names = {file.name for file in family} | {rest for file in family for rest, _ in file.shorter_names()}
    namesakes = [file.path for file in files if file.name in names and file not in family]
    if not namesakes:
        return False
    return mark in _SURE_MARKS or _are_drawings_of([file.path for file in family], namesakes)


def _are_drawings_of(paths: Sequence[str], images: Sequence[str]) -> bool:
    return all(map(_is_drawing, _sample(sorted(paths)))) and not all(map(_is_drawing, _sample(images)))


def _sample(paths: Sequence[str]) -> Sequence[str]:
    """Neighbours as well as both ends, so that it shows both kinds where images and masks take turns."""
    middle = len(paths) // 2
    return [*paths[:2], *paths[middle : middle + 2], paths[-1]]


def _is_drawing(path: str) -> bool:
    """Whether it is a few flat levels on black, as no photo or scan is."""
    try:
        levels = read_image(path).max(axis=2)
    except ImageError:
        return False
    counts = np.bincount(levels.ravel(), minlength=256)
    black, white = counts[:_NEAR_BLACK].sum(), counts[-_NEAR_BLACK:].sum()
    if not black:
        return False
    return bool(np.count_nonzero(counts) <= _MOST_LEVELS or (white and black + white >= _FLAT_SHARE * levels.size))


def _paired(images: Sequence[_File], marks_of: dict[_File, set[_Mark]]) -> FoundMasks:
    finder = _ImageFinder(images)
    masks_of: dict[str, list[_File]] = defaultdict(list)
    in_order = sorted(marks_of, key=lambda mask: (len(mask.name), mask.path))
    # Names alone serve only where no mask lies near its image. Else a stray mask would take another class's image.
    for find in (finder.near, finder.anywhere):
        for mask in in_order:
            if image := find(mask, marks_of[mask]):
                masks_of[image].append(mask)
        if masks_of:
            break

    files = {mask.path for mask in marks_of}
    if any(marks_of[mask] != marks_of[masks[0]] for masks in masks_of.values() for mask in masks):
        return _of_several_kinds(files)
    return _found(files, {image: masks[0].path for image, masks in masks_of.items()}, len(images) + len(files))


def _of_several_kinds(masks: set[str]) -> FoundMasks:
    """None is used: one kind may outline the disease itself, and so give the answer away."""
    note = f"{len(masks)} masks of several kinds are left out; a table's column 'mask' chooses among them"
    return FoundMasks(masks, notes=[note])


def _found(masks: set[str], of_image: dict[str, str], file_count: int) -> FoundMasks:
    images = file_count - len(masks)
    notes = [f"masks go with {len(of_image)} of the {images} images, by their names"] if of_image else []
    if unused := len(masks) - len(of_image):
        notes.append(f"{unused} of the masks are left out, as they are not the first mask of any one image")
    return FoundMasks(masks, of_image, notes)


class _ImageFinder:
    """Finds the one image that has a mask's name. Where several have it and none lies nearer, it finds none."""

    def __init__(self, images: Sequence[_File]) -> None:
        self._by_name: dict[_Words, set[str]] = defaultdict(set)
        #: By an image's folders and name; and by all its folders but one, such as `images`, and its name.
        self._by_place: dict[_Place, set[str]] = defaultdict(set)
        self._by_wider_place: dict[_Place, set[str]] = defaultdict(set)
        for path, folders, name in images:
            self._by_name[name].add(path)
            self._by_place[folders, name].add(path)
            for level in range(len(folders)):
                self._by_wider_place[folders[:level] + folders[level + 1 :], name].add(path)

    def near(self, mask: _File, marks: set[_Mark]) -> str | None:
        unmarked = tuple(folder for folder in mask.folders if _Mark(is_folder=True, words=folder) not in marks)
        # `normal_masks` goes with `normal`.
        renamed = tuple(tuple(word for word in folder if word not in _MASK_WORDS) for folder in mask.folders)
        name = self._name_of_image(mask, marks)
        return _only(
            self._by_place[renamed, name] or self._by_place[unmarked, name] or self._by_wider_place[unmarked, name]
        )

    def anywhere(self, mask: _File, marks: set[_Mark]) -> str | None:
        return _only(self._by_name[self._name_of_image(mask, marks)])

    def _name_of_image(self, mask: _File, marks: set[_Mark]) -> _Words:
        shorter = [rest for rest, mark in mask.shorter_names() if mark in marks]
        return next((name for name in (mask.name, *shorter) if self._by_name[name]), mask.name)


def _only(paths: set[str]) -> str | None:
    return min(paths) if len(paths) == 1 else None
