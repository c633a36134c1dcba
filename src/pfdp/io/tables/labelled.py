"""Labelled images, from a folder of classes or a table."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pfdp.io.images.reading import Masked, Source, is_one_source, name_of
from pfdp.io.tables.cells import spelled_alike
from pfdp.io.tables.class_folders import ClassFolder
from pfdp.io.tables.groups import groups_in
from pfdp.io.tables.labels import labels_in
from pfdp.io.tables.listed import listed_images
from pfdp.io.tables.table import GROUP, LABEL, PATH, read_table


@dataclass(frozen=True, init=False)
class Labelled:
    """Images with their classes and, where they are known, their patients.

    `read_labelled` makes one from a folder or a table, and `pfdp.learn.evaluate` takes one.

    Parameters
    ----------
    images : iterable of images
        Paths, bytes, binary files, arrays or `Masked` images. None is read here.
    labels : iterable
        The class of each image. Numbers and booleans become text.
    groups : iterable, optional
        The patient of each image. An evaluation never splits a patient between fitting and testing.
    sites : iterable, optional
        The clinic, camera or other source of each image. An evaluation then gives figures for each.
    held_out : iterable of bool, optional
        True for each image of a test split that is to be kept as the test.
    grouping : str, optional
        Where the groups came from, in words. Fitting and evaluation repeat it.

    Attributes
    ----------
    images : list of images
    labels : list of str
    groups : list of str or None
    sites : list of str or None
    held_out : list of bool or None
    grouping : str

    Raises
    ------
    TypeError
        If one image, path or name stands where a collection of them belongs.
    ValueError
        If there are more or fewer labels, groups, sites or flags than images.

    Examples
    --------
    >>> import pfdp
    >>> data = pfdp.Labelled(["a.jpg", "b.jpg", "c.jpg"], [0, 0, 1], groups=["Ann", "Ann", "Bo"])
    >>> data.labels
    ['0', '0', '1']
    """

    images: list[Source]
    labels: list[str]
    groups: list[str] | None
    sites: list[str] | None
    held_out: list[bool] | None
    grouping: str

    def __init__(
        self,
        images: Iterable[Source],
        labels: Iterable[object],
        groups: Iterable[object] | None = None,
        *,
        sites: Iterable[object] | None = None,
        held_out: Iterable[bool] | None = None,
        grouping: str | None = None,
    ) -> None:
        if isinstance(images, str | os.PathLike):
            raise TypeError(
                f"images must be a list, not the one path {os.fspath(images)!r}; "
                "pfdp.read_labelled reads a folder or a table"
            )
        if is_one_source(images):
            raise TypeError("images must be a list, not one image")
        object.__setattr__(self, "images", list(images))
        object.__setattr__(self, "labels", one_name_each(labels, "labels", len(self.images), "images"))
        if groups is not None:
            groups = one_name_each(groups, "groups", len(self.images), "images")
        object.__setattr__(self, "groups", groups)
        if sites is not None:
            sites = one_name_each(sites, "sites", len(self.images), "images")
        object.__setattr__(self, "sites", sites)
        if held_out is not None:
            held_out = [bool(flag) for flag in held_out]
            one_name_each(held_out, "flags in held_out", len(self.images), "images")
        object.__setattr__(self, "held_out", held_out)
        if grouping is None:
            grouping = "each image is taken for its own patient" if groups is None else "the patients were given"
        object.__setattr__(self, "grouping", grouping)


def one_name_each(values: Iterable[object], argument: str, count: int, cases: str) -> list[str]:
    """The values as text, checked to be one for each of `count` cases. The two words are for the messages."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{argument} must be a list with one for each of the {cases}, not {values!r}")
    names = [str(value) for value in values]
    if len(names) != count:
        raise ValueError(f"there are {count} {cases} but {len(names)} {argument}")
    return names


def read_labelled(data: str | os.PathLike[str], label: str = LABEL) -> Labelled:
    r"""List the images of a data set with their classes and patients. The images themselves are not read.

    Parameters
    ----------
    data : str or os.PathLike
        A folder with one subfolder for each class, or a table (CSV or .xlsx) with the columns ``path`` and ``label``,
        and optionally ``group`` (the patient) and ``mask``. Paths start at the table's own folder. A ``labels.csv``
        inside a folder of classes gives the groups and masks of the images that it lists.
    label : str, default "label"
        The column that holds the classes.

    Returns
    -------
    Labelled
        Each image once, as its path or, with a mask, as a `Masked`. Labels or groups that differ only in letter case
        or spacing take their commonest spelling.

    Raises
    ------
    TableError
        If the table cannot be read, lists a missing file, has a blank label or group, or labels an image in two ways.
    ValueError
        If the folder has no table, and its images are not all in subfolders of classes.
    OSError
        If `data` does not exist or cannot be opened.

    Examples
    --------
    >>> import pathlib, tempfile, pfdp
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for name in ("a.jpg", "b.jpg", "c.jpg"):
    ...         pathlib.Path(folder, name).touch()
    ...     table = pathlib.Path(folder, "photos.csv")
    ...     _ = table.write_text("path,label,patient_id\na.jpg,normal,7\nb.jpg,Normal,7\nc.jpg,ill,8\n")
    ...     data = pfdp.read_labelled(table)
    >>> data.labels, data.groups
    (['normal', 'normal', 'ill'], ['7', '7', '8'])
    """
    if os.path.isdir(data):
        return _from_folder(ClassFolder(Path(data)), label)
    return _from_table(data, label)


def _from_table(path: str | os.PathLike[str], label: str) -> Labelled:
    table = read_table(path, [PATH, label, GROUP])
    images = listed_images(table)
    labels = labels_in(table, label)
    groups = groups_in(table)

    first_rows: dict[str, int] = {}
    for row, image in enumerate(images):
        name = name_of(image) or ""
        first = first_rows.setdefault(os.path.abspath(name), row)
        if labels[first] != labels[row] or (groups and groups[first] != groups[row]):
            raise table.error(row, f"row {table.numbers[first]} gives {name} another label or group")

    kept = first_rows.values()
    return Labelled(
        images=[images[row] for row in kept],
        labels=[labels[row] for row in kept],
        groups=[groups[row] for row in kept] if groups else None,
    )


def _from_folder(folder: ClassFolder, label: str) -> Labelled:
    if folder.table_path.is_file() and (label != LABEL or not folder.shows_classes()):
        return _from_table(folder.table_path, label)
    images = folder.images()
    groups = None
    if any(image.group for image in images):
        groups = [image.group or image.path for image in images]  # an image that is not listed is a patient by itself
    return Labelled(
        images=[Masked(image.path, image.mask) if image.mask else image.path for image in images],
        labels=spelled_alike(image.subfolder for image in images),
        groups=groups,
    )
